# SPDX-License-Identifier: MIT
"""The rows of the OpenCL runtime and of the convolution example."""

from harness import BUILD, Row, Side, ferry
from peers import peers

PROGRAM = BUILD / "bench/opencl"


def beside_peers(name: str, title: str, unit: str, at_most: float) -> Row:
    return Row(name, title, unit, Side("Ferry", ferry("run", "--", PROGRAM, name)),
               peers(PROGRAM, name), at_most=at_most)


def growth(name: str, title: str, large: str, small: str, at_most: float = 15,
           clock: str = "") -> Row:
    both = ferry("run", "--", BUILD / "bench/growth", name)
    return Row(f"growth-{name}", title, "ms", Side(large, both, f"large{clock}"),
               [Side(small, both, f"small{clock}")], at_most=at_most)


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
        beside_peers("gemm", "CLBlast's sgemm of 512x512 matrices", "ms", 0.7),
        growth("barriers", "Launches out of order, with a barrier after each", "2,000", "200"),
        growth("markers", "Markers out of order, behind a user event", "2,000", "200"),
        # The smaller size is over within a time slice, so another process delays only the larger.
        growth("kernels", "Releasing kernels, in CPU time", "20,000", "2,000", clock="-cpu"),
        growth("maps", "Live maps of one buffer for writing", "20,000", "2,000"),
        growth("image-maps", "Live maps of one image for writing", "20,000", "2,000"),
        growth("wait-list", "A wait list of user events", "20,000", "2,000"),
        growth("command-list", "A wait list of held commands", "20,000", "2,000"),
        growth("threads", "4,000 launches and waits, from threads with a queue each",
               "40 threads", "4 threads", 2),
        growth("sharing-threads", "The same, from threads that share a queue",
               "40 threads", "4 threads", 2),
    ]
