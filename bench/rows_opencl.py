# SPDX-License-Identifier: MIT
"""The rows of the OpenCL runtime and of the convolution example."""

from harness import BUILD, Row, Side, ferry
from peers import peers

PROGRAM = BUILD / "bench/opencl"


def beside_peers(name: str, title: str, unit: str, at_most: float) -> Row:
    return Row(name, title, unit, Side("Ferry", ferry("run", "--", PROGRAM, name)),
               peers(PROGRAM, name), at_most=at_most)


def rows() -> list[Row]:
    # One core, so that the calibration does not depend on where the host runs a second.
    overlap = ferry("run", "--cores", "1", "--", PROGRAM, "overlap")
    return [
        beside_peers("convolution", "The example's convolution of 1920x1080 pixels", "ms", 1.0),
        Row("convolution-overlap",
            "The convolution, double- against single-buffered, when copying is as slow as "
            "computing", "ms", Side("double", overlap, "double"),
            [Side("single", overlap, "single")], "speedup", at_least=1.5),
        beside_peers("launch", "An empty launch and clFinish, embedded", "µs", 1.0),
        beside_peers("gemm", "CLBlast's sgemm of 512x512 matrices", "ms", 1.05),
    ]
