# SPDX-License-Identifier: MIT
"""The rows of RISC-V cores, and of chip time's counts against the instructions that one retires."""

import re

from harness import ROOT, Mean, Row, Side, command, ferry

HARTS = ROOT / "bench/harts.py"
KINDS = re.findall(r"^KERNEL\((\w+)\)", (ROOT / "bench/retired.cl").read_text(), re.M)


def rows() -> list[Row | Mean]:
    costs, loop = (ferry("run", "--chip", "rv64", "--", HARTS, name) for name in ("costs", "loop"))
    counts = command(HARTS, "counts")
    retired = [Row(f"retired-{kind.replace('_', '-')}",
                   "Operations that chip time counts, against instructions on rv64", "thousand",
                   Side("counted", counts, f"counted-{kind}"),
                   [Side("retired", counts, f"retired-{kind}")],
                   at_least=0.7, at_most=1.3, rounds=1) for kind in KINDS]
    return [
        Row("riscv-start", "A context on rv64, until its first launch has run", "s",
            Side("Ferry", costs, "start"), at_most=0.3, rounds=3),
        Row("riscv-idle", "CPU time of an idle context on rv64", "%",
            Side("Ferry", costs, "idle"), at_most=1, rounds=3),
        Row("riscv-loop", "A loop that only computes, against the same in C under qemu-user", "ms",
            Side("Ferry", loop), [Side("qemu-user", command(HARTS, "user-loop"))], at_most=1.3),
        *retired,
        Mean("retired", "Geometric mean of the ten", [row.name for row in retired],
             at_least=0.85, at_most=1.15),
    ]
