# SPDX-License-Identifier: MIT
"""The rows of the everyday kernels: those in everyday/, which are written for any device."""

import re
import sys
from pathlib import Path

from harness import Mean, Row, Side, ferry
from peers import peers

DIRECTORY = Path(__file__).with_name("everyday")
FAMILIES = {kernel: path.stem for path in sorted(DIRECTORY.glob("*.cl"))
            for kernel in re.findall(r"^kernel void (\w+)", path.read_text(), re.MULTILINE)}

# A peer that does not know these variables keeps the host's best instructions.
PEERS_ON_AVX2 = {"POCL_LLVM_CPU_NAME": "haswell", "POCL_KERNELLIB_NAME": "avx2"}


def program(kernel: str) -> list[str]:
    return [sys.executable, "-B", str(DIRECTORY / "run.py"), FAMILIES[kernel]]


def on_ferry(label: str, kernel: str, *options: str, **environment: str) -> Side:
    return Side(label, ferry("run", *options, "--", *program(kernel), **environment), kernel)


def with_mean(name: str, title: str, sides: dict[str, tuple[Side, list[Side]]], each: float,
              mean: float) -> list[Row | Mean]:
    members = [Row(f"{name}-{kernel.replace('_', '-')}", f"{title}: {kernel}", "ms", *both,
                   at_most=each, rounds=3) for kernel, both in sides.items()]
    return [*members, Mean(name, f"{title}: the mean", [row.name for row in members], at_most=mean)]


def rows() -> list[Row | Mean]:
    best = {kernel: (on_ferry("Ferry", kernel), peers(*program(kernel), key=kernel))
            for kernel in FAMILIES}
    avx2 = {kernel: (on_ferry("Ferry", kernel, "--cpu", "haswell"),
                     peers(*program(kernel), key=kernel, **PEERS_ON_AVX2)) for kernel in FAMILIES}
    choices = {kernel: (on_ferry("as estimated", kernel),
                        [on_ferry(f"{way} widened", kernel, FERRY_COMPILER_WIDEN=way)
                         for way in ("always", "never")]) for kernel in FAMILIES}
    scale = on_ferry("Ferry", "scale")
    return [
        *with_mean("everyday", "Everyday kernels", best, 1.1, 0.4),
        *with_mean("avx2", "Everyday kernels on AVX2", avx2, 1.1, 0.4),
        *with_mean("estimate", "The choice to widen, against the better one", choices, 1.25, 1.05),
        Row("memory-bound", "out = a * in + b, against memcpy of as many bytes", "ms", scale,
            [Side("memcpy", scale.command, "memcpy")], at_most=1.1, rounds=3),
    ]
