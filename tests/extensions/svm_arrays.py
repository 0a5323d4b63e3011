# SPDX-License-Identifier: MIT
"""PyOpenCL's arrays in shared virtual memory, against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.tools

import tap

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
numbers = np.random.default_rng(1).integers(-99, 99, 5000, np.int32)

plain = cl.tools.SVMAllocator(context, queue=queue)
for name, allocator in ("an allocator", plain), ("a pool", cl.tools.SVMPool(plain)):
    array = cl.array.to_device(queue, numbers, allocator=allocator)
    tap.ok(isinstance(array.data, cl.SVMPointer), f"{name} gives shared virtual memory")
    tap.eq((array * array + array).get().tolist(), (numbers * numbers + numbers).tolist(),
           "arithmetic on it agrees")
    tap.eq(int(cl.array.sum(array[7:]).get()), int(numbers[7:].sum()), "and the sum of a slice")
    tap.eq(cl.array.zeros(queue, 9, np.int32, allocator=allocator).get().tolist(), [0] * 9,
           "and a fill")

shared = cl.SVM(cl.csvm_empty(context, len(numbers), np.int32))
with shared.map_rw(queue) as mapped:
    mapped[:] = numbers
program = cl.Program(context, "kernel void k(global int *p) { p[get_global_id(0)] *= 2; }")
program.build(cache_dir=False).k(queue, numbers.shape, None, shared)
with shared.map_ro(queue) as mapped:
    tap.eq(mapped.tolist(), (2 * numbers).tolist(), "a kernel changes a NumPy array in it")
queue.finish()
tap.done()
