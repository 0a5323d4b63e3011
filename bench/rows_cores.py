# SPDX-License-Identifier: MIT
"""The rows of the cores' firmware, and of its checker."""

from harness import BUILD, Row, Side, command, ferry

CORES = BUILD / "bench/cores"
BLUR = BUILD / "bench/small-blur"


def rows() -> list[Row]:
    copies, overlap = (ferry("run", "--", CORES, name) for name in ("small-copies", "overlap"))
    oclgrind = command("oclgrind", "--data-races", "--local-mem-size", 256 << 10, BLUR)
    return [
        Row("barrier", "A barrier in SPMD mode, for each of 1,024 work-items", "ns",
            Side("Ferry", ferry("run", "--spmd", "--", CORES, "barriers")), at_most=30, rounds=3),
        Row("small-copy", "Starting and waiting for 64 bytes in a kernel: time beyond memcpy", "ns",
            Side("Ferry", copies), [Side("memcpy", copies, "memcpy")], "difference", at_most=50,
            rounds=3),
        Row("overlap", "Double against single buffering: 64 tiles, copying as long as computing",
            "ms", Side("double", overlap, "double"), [Side("single", overlap, "single")],
            "speedup", at_least=1.9),
        Row("checker", "The checker on the convolution: speed against Oclgrind", "ms",
            Side("ferry check", ferry("check", "--", BLUR)),
            [Side("oclgrind --data-races", oclgrind)], "speedup",
            at_least=50, rounds=3),
    ]
