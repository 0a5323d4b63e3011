# SPDX-License-Identifier: MIT
"""What a seed settles before any statement is made: features, launch, arrays and variables."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

from place import Use

BITS = {"char": 8, "uchar": 8, "short": 16, "ushort": 16, "int": 32, "uint": 32,
        "long": 64, "ulong": 64}
TYPES = list(BITS)

# Each kernel has a few of these features, with these odds. Kernels that had them all would be
# alike, and too rich for the compiler to vectorise.
FEATURES = {
    "branches": 0.7, "loops": 0.45, "switches": 0.2, "gotos": 0.2, "jumps": 0.35, "helpers": 0.25,
    "barriers": 0.5, "leaders": 0.4, "copies": 0.3, "atomics": 0.15, "aggregates": 0.3,
    "pairs": 0.12, "vectors": 0.2, "parts": 0.15, "private arrays": 0.25, "wraps": 0.35,
    "types": 0.5, "built-ins": 0.3, "divisions": 0.25, "floats": 0.12, "gathers": 0.4,
    "disguises": 0.4, "offsets": 0.3, "halves": 0.2, "collectives": 0.15,
    "sub-groups": 0.25, "small groups": 0.2,
}
LOCAL_SIZES = [
    (8,), (16,), (16,), (32,), (32,), (64,), (128,), (8, 4), (16, 3), (32, 2), (1, 16), (8, 2, 2),
    (1, 1, 8), (16, 1, 3), (1,), (3,), (4,), (13,), (21,), (37,), (5, 2), (9, 3), (3, 7),
    (3, 5, 3), (7, 1, 3), (11, 3, 2),
]


@dataclass(frozen=True)
class Array:
    """Memory that a group shares. If @parts is given, the elements are vectors, and each of a
    vector's parts (such as "xz") belongs to another work-item."""

    name: str
    space: str
    type: str
    length: int
    parts: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return sum(len(part) for part in self.parts) or 1

    @property
    def element(self) -> str:
        return vector_type(self.type, self.width)

    @property
    def bytes(self) -> int:
        return self.length * (4 if self.width == 3 else self.width) * BITS[self.type] // 8


def vector_type(type: str, width: int) -> str:
    return f"{type}{width}" if width > 1 else type


def unsigned(type: str) -> str:
    return "u" + type.removeprefix("u")


def swizzle(lanes: str, width: int) -> str:
    """@lanes has a hexadecimal digit for each component."""
    return "." + lanes.translate(str.maketrans("0123", "xyzw")) if width <= 4 else f".s{lanes}"


class Plan:
    """A narrow plan is for 32-bit cores: no doubles, no 64-bit atomics, and ids below 2^32."""

    def __init__(self, seed: int, narrow: bool = False) -> None:
        self.narrow = narrow
        self.random = random.Random(seed)
        self.features = {name for name, odds in FEATURES.items() if self.chance(odds)}
        self.statements = self.pick(3, 5, 8, 8, 12, 20, 30)
        self.value_depth = self.pick(0, 1, 1, 2, 2, 3)
        self.names = 0

        self.local_size = self.pick(*LOCAL_SIZES)
        self.items = math.prod(self.local_size)
        self.groups = self.pick_groups()
        self.last_size = tuple(self.random.randint(1, size) if self.has("small groups") else size
                               for size in self.local_size)
        self.offset = tuple(self.pick_offset(size) for size in self.local_size)
        self.leader = self.pick(0, 0, 0, self.items - 1, self.random.randrange(self.items))

        self.variables = {f"v{i}": self.pick_type() for i in range(self.pick(1, 2, 3, 4))}
        self.vector = self.pick(*TYPES), self.pick(2, 3, 4, 4, 8, 16)
        self.private_arrays = {"few": (self.pick_type(), self.pick(2, 4, 7)),
                               "many": (self.pick_type(), self.pick(9, 12))}
        self.arrays = self.pick_arrays()
        self.atomic = self.pick("add", "sub", "min", "max", "and", "or", "xor")
        # Unless the work-items hand global memory to each other, barriers need not order it.
        self.shares_global = self.has("copies") or self.chance(0.3)
        self.fence = "CLK_LOCAL_MEM_FENCE" + " | CLK_GLOBAL_MEM_FENCE" * self.shares_global

    def has(self, *features: str) -> bool:
        return not self.features.isdisjoint(features)

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def pick(self, *choices):
        return self.random.choice(choices)

    def weighted(self, *choices: tuple[float, Callable]) -> Callable:
        return self.random.choices([make for _, make in choices], [odds for odds, _ in choices])[0]

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def pick_type(self) -> str:
        return self.pick("uint", "int", *TYPES) if self.has("types") else "uint"

    def pick_groups(self) -> tuple[int, ...]:
        groups = [1] * len(self.local_size)
        for _ in range(2 if self.items <= 16 else 1):
            groups[self.random.randrange(len(groups))] += 1
        return tuple(groups)

    def pick_offset(self, size: int) -> int:
        if not self.has("offsets"):
            return 0
        # A dimension has at most three groups.
        top = (1 << 32) - (3 * size + 1) * self.narrow
        return self.pick(1 << 31, top, top, 300) - self.random.randrange(2 * size)

    def pick_lanes(self, width: int, count: int) -> str:
        return "".join(f"{lane:x}" for lane in self.random.sample(range(width), count))

    def pick_arrays(self) -> list[Array]:
        type, items = self.pick_type(), self.items
        arrays = [Array("sums", "global", type, items)]
        if self.has("barriers", "copies", "aggregates", "atomics"):
            arrays += [Array(name, "local", type, items)
                       for name in self.pick(["tile"], ["lent"], ["tile", "lent"])]
        if self.has("leaders"):
            arrays.append(Array("total", "local", self.pick_type(), self.pick(1, 1, 1, 2)))
        if self.has("pairs"):
            arrays += [Array(name, "local", type, items) for name in ("pair.front", "pair.back")]
        if self.has("parts"):
            name, space = self.pick(("quads", "local"), ("lent_quads", "local"),
                                    ("global_quads", "global"))
            # The fourth component of a three-lane vector is padding, which may hold anything.
            width = self.pick(2, 4, 4, 8, 16, 3 if space == "local" else 4)
            lanes = self.pick("0123456789abcdef"[:width], self.pick_lanes(width, width))
            size = 1 if width < 4 else width // self.pick(2, 4)
            parts = tuple(lanes[at:at + size] for at in range(0, width, size))
            arrays.append(Array(name, space, self.pick(*TYPES), -(-items // len(parts)), parts))
        return arrays

    def pick_uses(self, before: dict[str, Use]) -> dict[str, Use]:
        """What each array is used for after a barrier."""
        uses = {}
        for array in self.arrays:
            choices = [Use.OWN, Use.OWN, Use.MIRRORED, Use.READ, Use.READ, Use.READ]
            if array.length < self.items and not array.parts:
                choices = [Use.LEADER, Use.LEADER, Use.READ]
            elif self.has("leaders"):
                choices.append(Use.LEADER)
            if self.has("atomics") and array.element in ("int", "uint"):
                choices += [Use.ATOMIC] * 2
            uses[array.name] = self.pick(*choices)
            if array.space == "global" and not self.shares_global:
                uses[array.name] = before.get(array.name, Use.OWN)
        return uses
