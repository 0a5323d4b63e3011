# SPDX-License-Identifier: MIT
"""The measuring program of rows_everyday.py: run.py FAMILY [KERNEL...], on the first device."""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from job import Array, Job, Picture, np

cl = import_module("pyopencl")

SAMPLES = 7


def argument(context: Any, value: Any) -> Any:
    if isinstance(value, (int, float)):
        return np.int32(value) if isinstance(value, int) else np.float32(value)
    if isinstance(value, Picture):
        channels = value.pixels.shape[2] if value.pixels.ndim == 3 else 1
        return cl.image_from_array(context, value.pixels, channels,
                                   norm_int=value.pixels.dtype == np.uint8)
    if callable(value):
        return value(context)
    return cl.Buffer(context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=value)


def sample(key: str, action: Callable[[], object]) -> None:
    for _ in range(SAMPLES):
        start = time.perf_counter()
        action()
        print(key, (time.perf_counter() - start) * 1e3)


def check(name: str, job: Job, results: Array) -> None:
    got, expected = results[::job.step], job.expected.ravel().astype(float)
    wrong = np.flatnonzero(~(abs(got - expected) <= job.tolerance * abs(expected).max()))
    if wrong.size:
        sys.exit(f"{name} gave {got[wrong[0]]} at {wrong[0] * job.step}, "
                 f"and not {expected[wrong[0]]}")


def measure(queue: Any, kernel: Any, job: Job) -> None:
    results = np.zeros(job.results or job.expected.size, job.result_type)
    out = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=results)
    arguments = [out, *(argument(queue.context, value) for value in job.inputs)]
    kernel.set_args(*arguments)

    def launch() -> None:
        cl.enqueue_nd_range_kernel(queue, kernel, job.global_size, job.local_size).wait()

    launch()
    cl.enqueue_copy(queue, results, out)
    check(kernel.function_name, job, results)
    sample(kernel.function_name, launch)
    if kernel.function_name == "scale":
        sample("memcpy", lambda: np.copyto(results, job.inputs[0]))


def main(family: str, *names: str) -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    source = (Path(__file__).parent / f"{family}.cl").read_text()
    program = cl.Program(context, source).build(cache_dir=False)
    for make in import_module(family).JOBS:
        if not names or make.__name__ in names:
            measure(queue, cl.Kernel(program, make.__name__), make())


if __name__ == "__main__":
    main(*sys.argv[1:])
