# SPDX-License-Identifier: MIT
"""What a kernel may do at one place in its source. These rules keep it free of races."""

from dataclasses import dataclass, replace
from enum import Enum, auto


class Use(Enum):
    """How the group uses an array from one barrier to the next."""

    READ = auto()       # anyone reads any element
    OWN = auto()        # each work-item reads and writes one element, which no other touches
    MIRRORED = auto()   # the same, with the elements dealt out in reverse
    LEADER = auto()     # one work-item reads and writes any element
    ATOMIC = auto()     # anyone updates any element, with one operation that commutes
    IN_FLIGHT = auto()  # a copy writes it


@dataclass(frozen=True)
class Place:
    uses: dict[str, Use]
    depth: int = 0
    # All of the group's work-items come here, equally often. Only then may the code have a
    # barrier or a copy, or change a variable that is the same for the group.
    together: bool = True
    # Only the leader comes here.
    leading: bool = False
    # A copy is in flight, so the arrays keep their uses.
    copying: bool = False
    in_helper: bool = False
    # Jumps that the whole group may take at once, and jumps that any work-item may take.
    group_jumps: tuple[str, ...] = ()
    own_jumps: tuple[str, ...] = ()
    # Other ways to write x, the first local id, that hold here.
    x_spellings: tuple[str, ...] = ()
    # Loop counters of type uint, each with whether it is the same for the group.
    counters: tuple[tuple[str, bool], ...] = ()

    def inside(self, uniform: bool = True, **changes: object) -> "Place":
        """The place within a statement that all work-items enter alike, or not."""
        if not uniform:
            changes = {"together": False, "group_jumps": ()} | changes
        return replace(self, depth=self.depth + 1, **changes)
