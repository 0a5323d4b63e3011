# SPDX-License-Identifier: MIT
"""The measuring programs of rows_checker.py: checked.py words|bytes|optical-flow."""

import sys
import time
from importlib import import_module
from pathlib import Path

# These come without types that mypy can use.
np = import_module("numpy")

BUFFER_BYTES = 32 << 20
SMALL_BYTES = 4096


def resident_bytes() -> int:
    """Of this process and of its cores, with the pages that they share counted once."""
    children = [pid for path in Path("/proc/self/task").glob("*/children")
                for pid in path.read_text().split()]
    return sum(1024 * int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
               for pid in ("self", *children))


def memory(element: str, dtype: str) -> None:
    """The growth for y += x, over the size of x and y."""
    cl = import_module("pyopencl")
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    add = cl.Program(context, f"kernel void add(global const {element} *x, global {element} *y)"
                     "{ y[get_global_id(0)] += x[get_global_id(0)]; }").build().add
    one, last, used = np.ones(1, dtype), np.zeros(1, dtype), []
    for size in SMALL_BYTES, BUFFER_BYTES:
        buffers = [cl.Buffer(context, cl.mem_flags.READ_WRITE, size) for _ in range(2)]
        for buffer in buffers:
            cl.enqueue_fill_buffer(queue, buffer, one, 0, size)
        add(queue, (size // one.itemsize,), (256,), *buffers)
        cl.enqueue_copy(queue, last, buffers[1], device_offset=size - one.itemsize)
        if last[0] != 2:
            sys.exit("the sum is wrong")
        used.append(resident_bytes())
    print("memory", (used[1] - used[0]) / (2 * BUFFER_BYTES))


def optical_flow() -> None:
    """The first call, nearly all of which is the time to compile OpenCV's kernels."""
    cv2 = import_module("cv2")
    chance = np.random.default_rng(1)
    before = cv2.GaussianBlur(chance.integers(0, 255, (128, 128), dtype=np.uint8), (5, 5), 0)
    points = chance.uniform(30, 90, (1, 4, 2)).astype(np.float32)
    arguments = [cv2.UMat(each) for each in (before, np.roll(before, 1, 1), points)]
    start = time.monotonic()
    moved = cv2.calcOpticalFlowPyrLK(*arguments, None)[0].get() - points
    print("time", (time.monotonic() - start) * 1e3)
    if not cv2.ocl.useOpenCL() or abs(moved - (1, 0)).max() > 0.1:
        sys.exit("OpenCV has not used OpenCL, or the flow is wrong")


if sys.argv[1] == "optical-flow":
    optical_flow()
else:
    memory(*{"words": ("int", "int32"), "bytes": ("char", "int8")}[sys.argv[1]])
