# SPDX-License-Identifier: MIT
"""Runs kernels on the first OpenCL device, for the tests of the kernel language."""

from typing import Any

import numpy as np
import pyopencl as cl

Array = np.ndarray[Any, np.dtype[Any]]
Size = int | tuple[int, ...]


class Device:
    def __init__(self) -> None:
        self.device = cl.get_platforms()[0].get_devices()[0]
        self.context = cl.Context([self.device])
        self.queue = cl.CommandQueue(self.context)
        self.has_doubles = "cl_khr_fp64" in self.device.extensions
        self.has_wide_atomics = "cl_khr_int64_base_atomics" in self.device.extensions

    def build(self, source: str, options: str = "") -> Any:
        # PyOpenCL's own cache would stand between the source and the device's.
        return cl.Program(self.context, source).build(options, cache_dir=False)

    def run(self, kernel: Any, items: Size, group: Size | None, *arguments: Any,
            offset: tuple[int, ...] | None = None) -> None:
        """Each array becomes a buffer, and gets that buffer's contents afterwards."""
        def extent(size: Size | None) -> tuple[int, ...] | None:
            return (size,) if isinstance(size, int) else size

        buffers = [cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=argument)
                   if isinstance(argument, np.ndarray) else argument for argument in arguments]
        kernel(self.queue, extent(items), extent(group), *buffers, global_offset=offset).wait()
        for argument, buffer in zip(arguments, buffers):
            if isinstance(argument, np.ndarray):
                cl.enqueue_copy(self.queue, argument, buffer)

    def run_case(self, kernel: Any, items: int, group: int) -> Array:
        """Run k(in, out) with the buffers that tests/cases has, and return all of out."""
        count = max(4096, 16 * items)
        out = np.zeros(count, np.int32)
        self.run(kernel, items, group, np.arange(1, 3 * count, 3, dtype=np.int32), out)
        return out
