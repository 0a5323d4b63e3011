# SPDX-License-Identifier: MIT
"""Devices of different chips in one context. The arguments name the chips, in their order."""

import sys
import warnings

import numpy as np
import pyopencl as cl

import tap

# PyOpenCL warns of its own cache when a program is compiled and linked.
warnings.simplefilter("ignore")

CHIPS = sys.argv[1:]
ITEMS = 256

# Each chip's instruction set as a number, the bits of its addresses, and its cores if it has a
# fixed number.
KINDS = {"host": (1, 64, None), "rv64": (2, 64, 4), "rv64v": (2, 64, 4), "rv32": (2, 32, 4)}

SOURCE = """
#if defined(__x86_64__)
#define ISA 1
#elif defined(__riscv)
#define ISA 2
#endif

typedef struct { char tag; long factor; short4 terms; } Step;

kernel void describe(global uint *out)
{
    out[0] = ISA;
    out[1] = 8 * sizeof(size_t);
    out[2] = 8 * sizeof(global int *);
}

kernel void advance(global long *data, local long *tile, Step step, global const long *ones)
{
    size_t i = get_local_id(0), count = get_local_size(0);
    event_t copied = async_work_group_copy(tile, data + get_group_id(0) * count, count, 0);

    wait_group_events(1, &copied);
    data[get_global_id(0)] = tile[count - 1 - i] * step.factor + step.terms.z + step.tag + ones[i];
}
"""
STEP = np.dtype([("tag", np.int8), ("factor", np.int64), ("terms", np.int16, 4)], align=True)

devices = cl.get_platforms()[0].get_devices()
context = cl.Context(devices)
queues = [cl.CommandQueue(context, device) for device in devices]


def buffer_of(array, flags=0):
    return cl.Buffer(context, flags | cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def describe(program, queue):
    out = np.zeros(3, np.uint32)
    buffer = buffer_of(out)
    program.describe(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, out, buffer)
    return tuple(out)


def check_program(program, name):
    tap.eq([describe(program, queue) for queue in queues],
           [(isa, bits, bits) for isa, bits, _ in map(KINDS.get, CHIPS)],
           f"{name}: each device runs code for its own cores")

    # Only events order these, so each device gets the buffer while the one before is at work.
    want = np.arange(ITEMS, dtype=np.int64) << 33
    data, ones = buffer_of(want), buffer_of(np.ones(ITEMS, np.int64), cl.mem_flags.READ_ONLY)
    kernel, events = program.advance, []
    for turn, queue in enumerate(queues * 2 + queues[::-1]):
        step = np.array((turn, 3, (0, 0, -7, 0)), STEP)
        events = [kernel(queue, (ITEMS,), (16,), data, cl.LocalMemory(16 * 8), step, ones,
                         wait_for=events)]
        want = want.reshape(-1, 16)[:, ::-1].flatten() * 3 - 7 + turn + 1
    got = np.empty_like(want)
    cl.enqueue_copy(queues[-1], got, data, wait_for=events)
    tap.eq(got.tolist(), want.tolist(), f"{name}: a buffer passes from each device to the next")


def refuses(device, binary):
    try:
        cl.Program(context, [device], [binary]).build(devices=[device])
    except cl.Error:
        return True
    return False


tap.eq([(device.address_bits, cores and device.max_compute_units)
        for device, (_, _, cores) in zip(devices, map(KINDS.get, CHIPS), strict=True)],
       [KINDS[chip][1:] for chip in CHIPS], "the devices are the chips, in their order")

built = cl.Program(context, SOURCE).build(cache_dir=False)
check_program(built, "source")
check_program(cl.Program(context, SOURCE).build(cache_dir=False), "the cache")
check_program(cl.Program(context, devices, built.binaries).build(), "binaries")
check_program(cl.link_program(context, [cl.Program(context, SOURCE).compile()]), "a link")

for chip, device, queue in zip(CHIPS, devices, queues):
    tap.eq([refuses(device, binary) for binary in built.binaries],
           [KINDS[other][:2] != KINDS[chip][:2] for other in CHIPS],
           f"{chip} takes only binaries of its own kind")
    alone = cl.Program(context, SOURCE).build(devices=[device], cache_dir=False)
    tap.eq(describe(alone, queue)[:2], KINDS[chip][:2], f"a program can be built for {chip} alone")

try:
    shared = cl.SVMAllocation(context, 64, 0, cl.svm_mem_flags.READ_WRITE)
except cl.Error:
    shared = None
tap.eq(shared, None, "different kinds of cores share no virtual memory")
tap.done()
