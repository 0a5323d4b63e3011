# SPDX-License-Identifier: MIT
"""A 32-bit index wraps in the middle of a group, in a buffer that both sides of the wrap lie in."""

import numpy as np
import pyopencl as cl

import tap
from device import Device

ITEMS = 32
BEFORE_WRAP = 5
SOURCE = """
kernel void put(global uchar *bytes, uint first)
{
    uint index = first + get_local_id(0);
    bytes[index] = bytes[index] + get_local_id(0) + 1;
}

kernel void put_through(global ulong *address, uint first)
{
    put((global uchar *)*address, first);
}"""


def read(device, buffer, offset, count):
    part = np.zeros(count, np.uint8)
    cl.enqueue_copy(device.queue, part, buffer, src_offset=offset)
    return part.tolist()


def test_argument(device):
    put = device.build(SOURCE).put
    small = cl.Buffer(device.context, cl.mem_flags.READ_WRITE, ITEMS)
    large = cl.Buffer(device.context, cl.mem_flags.READ_WRITE, 2 ** 32 + ITEMS)
    for offset in 0, 2 ** 32 - ITEMS, 2 ** 32:
        cl.enqueue_fill_buffer(device.queue, large, np.uint8(0), offset, ITEMS)

    # What is compiled for small buffers must not then serve the large one.
    device.run(put, ITEMS, ITEMS, small, np.uint32(0))
    device.run(put, ITEMS, ITEMS, large, np.uint32(2 ** 32 - BEFORE_WRAP))
    tap.eq(read(device, large, 2 ** 32 - BEFORE_WRAP, ITEMS),
           [*range(1, BEFORE_WRAP + 1), *[0] * (ITEMS - BEFORE_WRAP)], "the end of the first 4 GiB")
    tap.eq(read(device, large, 0, ITEMS), [*range(BEFORE_WRAP + 1, ITEMS + 1), *[0] * BEFORE_WRAP],
           "the start of the buffer")
    large.release()


def test_stored_pointer(device):
    """All arguments are small, and the large memory is shared virtual memory."""
    large = cl.SVMAllocation(device.context, 2 ** 32 + ITEMS, 0, cl.svm_mem_flags.READ_WRITE)
    view = cl.Buffer(device.context, cl.mem_flags.USE_HOST_PTR, hostbuf=large.buf)
    cl.enqueue_fill_buffer(device.queue, view, np.uint8(0), 0, ITEMS)
    device.run(device.build(SOURCE).put_through, ITEMS, ITEMS, np.array([large.svm_ptr], np.uint64),
               np.uint32(2 ** 32 - BEFORE_WRAP))
    tap.eq(read(device, view, 0, ITEMS), [*range(BEFORE_WRAP + 1, ITEMS + 1), *[0] * BEFORE_WRAP],
           "the start of memory that is no argument")


if __name__ == "__main__":
    for test in test_argument, test_stored_pointer:
        test(Device())
    tap.done()
