# SPDX-License-Identifier: MIT
"""The rows of compiled code: kernels with and without copies, and printf."""

from harness import BUILD, Mean, Row, Side, ferry
from peers import CONDA_LABEL, guest_peer, peers

PROGRAM = BUILD / "bench/kernels"
TILED = {
    "matrix_product": "A tiled product of 512x512 matrices",
    "transpose": "A tiled transpose of 2048x2048 floats",
    "stencil": "A tiled seven-point stencil on 128x128x128 floats",
    "stream": "64 MiB in and out through 4 KiB tiles",
}
PLAIN = {
    "arithmetic": "A chain of integer arithmetic",
    "reduction": "Sums of 4 Mi floats, by halving in local memory",
}


def row_name(kernel: str) -> str:
    return "kernel-" + kernel.replace("_", "-")


def group(titles: dict[str, str], at_most: float) -> list[Row]:
    return [Row(row_name(kernel), title, "ms",
                Side("Ferry", ferry("run", "--", PROGRAM, *titles), kernel),
                peers(PROGRAM, *titles, key=kernel), at_most=at_most, rounds=3)
            for kernel, title in titles.items()]


def rows() -> list[Row | Mean]:
    printing = ferry("run", "--", PROGRAM, "print", FERRY_PRINTF_BUFFER="32MiB")
    summing = ferry("run", "--", PROGRAM, "collective", "reduction")
    # That release now and then loses some of its output, and is far from the fastest here.
    printers = [peer for peer in peers(PROGRAM, "print", key="print") if peer.label != CONDA_LABEL]
    return [
        *group(TILED, 1.0),
        Mean("kernel-tiled", "Tiled kernels with async copies",
             ["convolution", *map(row_name, TILED)], at_most=0.2),
        *group(PLAIN, 1.05),
        Row("kernel-collective", "Those sums by work_group_reduce_add()", "ms",
            Side("Ferry", summing, "collective"), [Side("by halving", summing, "reduction")],
            at_most=1.0),
        Row("kernel-guest", "That arithmetic in an emulated guest: speed against its CPU", "ms",
            Side("Ferry", ferry("run", "--vm", "--", PROGRAM, "arithmetic"), "arithmetic"),
            [guest_peer(PROGRAM, "arithmetic", key="arithmetic")], "speedup", at_least=10,
            rounds=1),
        Row("printf", "A million printf calls", "ms", Side("Ferry", printing, "print"),
            printers, "speedup", at_least=2, rounds=3),
    ]
