# SPDX-License-Identifier: MIT
"""The rows of the checker: its speed, its memory, and the time to compile for it."""

import sys
from importlib.util import find_spec

from harness import BUILD, ROOT, Row, Side, Word, command, ferry

BLUR = BUILD / "bench/small-blur"
CHECKED = (sys.executable, "-B", ROOT / "bench/checked.py")


def memory(name: str, title: str, at_most: int) -> Row:
    return Row(f"checker-{name}", f"Memory for y += x on {title}, in times the buffers'", "times",
               Side("ferry check", ferry("check", "--", *CHECKED, name), "memory"),
               at_most=at_most, rounds=1)


def compile_time(name: str, title: str, key: str, *argv: Word) -> Row:
    checked, plain = (ferry(verb, *argv, POCL_KERNEL_CACHE=0, OPENCV_OPENCL_CACHE_ENABLE=0)
                      for verb in ("check", "run"))
    return Row(f"checker-{name}", f"{title}: time to build and first launch, checked", "ms",
               Side("checked", checked, key), [Side("plain", plain, key)], at_most=5, rounds=3)


def rows() -> list[Row]:
    oclgrind = command("oclgrind", "--data-races", "--uniform-writes", "--uninitialized",
                       "--local-mem-size", 256 << 10, BLUR)
    flow = compile_time("optical-flow", "OpenCV's calcOpticalFlowPyrLK", "time", "--device-type",
                        "gpu", "--", *CHECKED, "optical-flow")
    return [
        Row("checker", "All checks on the convolution: speed against Oclgrind", "ms",
            Side("ferry check", ferry("check", "--same-value-races", "--", BLUR)),
            [Side("Oclgrind", oclgrind)], "speedup", at_least=100, rounds=2),
        memory("words", "ints", 6),
        memory("bytes", "chars", 15),
        compile_time("barriers", "100 conditional pairs of barriers", "large", "--",
                     BUILD / "bench/compile", "barriers"),
        compile_time("copies", "100 copies and waits", "large", "--", BUILD / "bench/compile",
                     "copies"),
        *([flow] if find_spec("cv2") else []),
    ]
