# SPDX-License-Identifier: MIT
"""What a kernel of the everyday set needs for a launch, and what it has to give."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

# It comes without types that mypy can use.
np = import_module("numpy")
Array = Any

MILLION = 1 << 20
SIDE = 1024
GROUP = (256,)
TILE = (16, 16)

# Where the whole reference would take long, it has every STEP-th result. A prime visits all lanes.
STEP = 97


@dataclass
class Picture:
    """An image argument: rows of pixels, each of one channel or four."""

    pixels: Array


@dataclass
class Job:
    """One launch. The kernel's first argument takes its results, and starts as zeros.

    A result may differ from the expected one by the tolerance times the largest that is expected.
    Among the inputs, an int or a float stands for OpenCL's type of that name.
    """

    inputs: list[Any]
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    expected: Array
    result_type: str = "float32"
    step: int = 1
    results: int = 0
    tolerance: float = 1e-5


Maker = Callable[[], Job]

chance = np.random.default_rng(1)


def floats(*shape: int) -> Array:
    """From 0 to 1."""
    return chance.random(shape, np.float32)


def ints(below: int, *shape: int) -> Array:
    return chance.integers(0, below, shape, np.int32)


def neighbours(grid: Array) -> tuple[Array, Array, Array, Array]:
    """Each cell's to the north, south, west and east. At an edge it is its own."""
    wide = np.pad(grid, 1, "edge")
    return wide[:-2, 1:-1], wide[2:, 1:-1], wide[1:-1, :-2], wide[1:-1, 2:]
