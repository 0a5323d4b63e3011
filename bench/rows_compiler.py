# SPDX-License-Identifier: MIT
"""The rows of the compiler's own time: to the first result, and as a kernel grows."""

from harness import BUILD, Row, Side, ferry
from peers import peers

FIRST = BUILD / "bench/first"
STARTS = {
    "cold": "From the first OpenCL call to the first result, with an empty kernel cache",
    "warm": "The same in the next process",
    "size": "The first launch with each further local size",
}

SHAPES = {
    "barriers": ("Conditional pairs of barriers", 10),
    "copies": ("Copies and waits", 10),
    "nesting": ("Nested loops with barriers", 3),
}


def row(shape: str, title: str, steps: int) -> Row:
    run = ferry("run", "--", BUILD / "bench/compile", shape, POCL_KERNEL_CACHE=0)
    return Row(f"compile-{shape}", f"{title}: time to build and first launch", "ms",
               Side(str(10 * steps), run, "large"), [Side(str(steps), run, "small")], at_most=15)


def rows() -> list[Row]:
    return [
        *(Row(f"first-{key}", title, "ms", Side("Ferry", ferry("run", "--", FIRST), key),
              peers(FIRST, key=key), at_most=1) for key, title in STARTS.items()),
        *(row(shape, *details) for shape, details in SHAPES.items()),
    ]
