# SPDX-License-Identifier: MIT
"""The rows of the compiler's own time: a kernel ten times as large, against the small one."""

from harness import BUILD, Row, Side, ferry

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
    return [row(shape, *details) for shape, details in SHAPES.items()]
