# SPDX-License-Identifier: MIT
"""The rows of the cores' firmware."""

from harness import BUILD, Row, Side, ferry
from peers import peers

CORES = BUILD / "bench/cores"
RAYS = BUILD / "bench/rays"


def rows() -> list[Row]:
    copies, overlap = (ferry("run", "--", CORES, name) for name in ("small-copies", "overlap"))
    return [
        Row("barrier", "A barrier in SPMD mode, for each of 1,024 work-items", "ns",
            Side("Ferry", ferry("run", "--spmd", "--", CORES, "barriers")), at_most=30, rounds=3),
        Row("small-copy", "Starting and waiting for 64 bytes in a kernel: time beyond memcpy", "ns",
            Side("Ferry", copies), [Side("memcpy", copies, "memcpy")], "difference", at_most=50,
            rounds=3),
        Row("overlap", "Double against single buffering: 64 tiles, copying as long as computing",
            "ms", Side("double", overlap, "double"), [Side("single", overlap, "single")],
            "speedup", at_least=1.9),
        Row("raytracer", "The ray tracer: time against PoCL's CPU device", "ms",
            Side("Ferry", ferry("run", "--", RAYS)), peers(RAYS), at_most=0.7, rounds=3),
        Row("two-cores", "Two cores against one, on the ray tracer", "ms",
            Side("2 cores", ferry("run", "--cores", 2, "--", RAYS)),
            [Side("1 core", ferry("run", "--cores", 1, "--", RAYS))], "speedup", at_least=1.9),
    ]
