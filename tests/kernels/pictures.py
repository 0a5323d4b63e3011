# SPDX-License-Identifier: MIT
"""Images that a kernel both reads and writes, and 2D images of buffers."""

import ctypes
import struct
from typing import Any

import numpy as np
import pyopencl as cl

import tap

DEVICES = cl.get_platforms()[0].get_devices()
CONTEXT = cl.Context(DEVICES)
# With two devices, what one queue writes has to reach the other.
FIRST, LAST = cl.CommandQueue(CONTEXT, DEVICES[0]), cl.CommandQueue(CONTEXT, DEVICES[-1])
FLAGS, KIND = cl.mem_flags, cl.mem_object_type
INTS = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
WIDTH, HEIGHT, PITCH, START = 12, 6, 17, 256

# Each work-item changes its pixel twice, and the second change must see the first.
TWICE = """
#define ID(n) (int)get_global_id(n)
#define TWICE(name, type, at) kernel void name(read_write type image) {           \\
    write_imagei(image, at, read_imagei(image, at) * 3);                          \\
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel,             \\
                           memory_scope_work_item);                               \\
    write_imagei(image, at, read_imagei(image, at) + get_image_width(image)); }
TWICE(plane, image2d_t, (int2)(ID(0), ID(1)))
TWICE(volume, image3d_t, (int4)(ID(0), ID(1), ID(2), 0))
kernel void mirror(read_write image2d_t image) {
    int4 other = read_imagei(image, (int2)(get_image_width(image) - 1 - ID(0), ID(1)));
    barrier(CLK_IMAGE_MEM_FENCE);
    write_imagei(image, (int2)(ID(0), ID(1)), other);
    barrier(CLK_IMAGE_MEM_FENCE);
    other = read_imagei(image, (int2)(0, ID(1)));
    barrier(CLK_IMAGE_MEM_FENCE);
    write_imagei(image, (int2)(ID(0), ID(1)), read_imagei(image, (int2)(ID(0), ID(1))) - other);
}"""
PROGRAM = cl.Program(CONTEXT, TWICE).build("-cl-std=CL3.0", cache_dir=False)


def numbers(*shape: int) -> Any:
    return np.random.default_rng(len(shape)).integers(-999, 999, shape, np.int32)


def image_of(pixels: Any) -> Any:
    return cl.Image(CONTEXT, FLAGS.READ_WRITE | FLAGS.COPY_HOST_PTR, INTS, pixels.shape[::-1],
                    hostbuf=pixels)


def pixels_of(image: Any, *shape: int) -> Any:
    pixels = np.zeros(shape, np.int32)
    cl.enqueue_copy(LAST, pixels, image, origin=(0,) * len(shape), region=shape[::-1])
    return pixels


def test_read_write() -> None:
    formats = [len(cl.get_supported_image_formats(CONTEXT, flags, KIND.IMAGE2D))
               for flags in (FLAGS.KERNEL_READ_AND_WRITE, FLAGS.READ_WRITE)]
    tap.ok(formats[0] == formats[1] > 0, "every format can be read and written", formats)
    for kernel, shape in (PROGRAM.plane, (HEIGHT, WIDTH)), (PROGRAM.volume, (3, HEIGHT, WIDTH)):
        pixels = numbers(*shape)
        image = image_of(pixels)
        kernel(FIRST, shape[::-1], None, image).wait()
        tap.eq(pixels_of(image, *shape).tolist(), (pixels * 3 + WIDTH).tolist(),
               f"a work-item reads what it has written, in {len(shape)}D")

    pixels = numbers(HEIGHT, WIDTH)
    image = image_of(pixels)
    PROGRAM.mirror(FIRST, (WIDTH, HEIGHT), (WIDTH, 2), image).wait()
    tap.eq(pixels_of(image, HEIGHT, WIDTH).tolist(), (pixels[:, ::-1] - pixels[:, -1:]).tolist(),
           "and after a barrier, what the others have")


def view_of(buffer: Any, height: int = HEIGHT) -> Any:
    """None if it is refused. PyOpenCL makes only 1D images of buffers."""
    create = ctypes.CDLL("libOpenCL.so.1").clCreateImage
    create.argtypes, create.restype = [ctypes.c_void_p] * 6, ctypes.c_void_p
    description = struct.pack("I6N2IP", KIND.IMAGE2D, WIDTH, height, 0, 0, 4 * PITCH, 0, 0, 0,
                              buffer.int_ptr)
    image = create(CONTEXT.int_ptr, FLAGS.READ_WRITE,
                   struct.pack("2I", INTS.channel_order, INTS.channel_data_type), description,
                   None, None)
    return cl.Image.from_int_ptr(image, retain=False) if image else None


def test_image_of_buffer() -> None:
    """The image starts inside its buffer, and has gaps between its rows that must not change."""
    model = numbers(START + HEIGHT * PITCH + 5)
    rows = model[START:][:HEIGHT * PITCH].reshape(HEIGHT, PITCH)[:, :WIDTH]
    buffer = cl.Buffer(CONTEXT, FLAGS.COPY_HOST_PTR, hostbuf=model)
    part = buffer.get_sub_region(4 * START, 4 * HEIGHT * PITCH)
    image, box = view_of(part), {"origin": (2, 1), "region": (5, 3)}

    def agrees(event: Any, what: str) -> None:
        event.wait()
        got = np.zeros_like(model)
        cl.enqueue_copy(LAST, got, buffer)
        tap.eq(got.tolist(), model.tolist(), f"the buffer shows {what}")

    tap.eq(pixels_of(image, HEIGHT, WIDTH).tolist(), rows.tolist(), "an image shows its buffer")
    rows[:] = rows * 3 + WIDTH
    agrees(PROGRAM.plane(FIRST, (WIDTH, HEIGHT), None, image), "a kernel's pixels")
    rows[1:4, 2:7] = 77
    agrees(cl.enqueue_fill_image(FIRST, image, np.full(4, 77, np.int32), **box), "a fill")
    rows[1:4, 2:7] = patch = numbers(3, 5)
    agrees(cl.enqueue_copy(FIRST, image, patch, **box), "a write")
    rows[3:6, 7:12] = patch
    agrees(cl.enqueue_copy(FIRST, image, image_of(patch), src_origin=(0, 0), dest_origin=(7, 3),
                           region=(5, 3)), "a copy from an image")
    rows[1:4, 2:7] = -patch
    other = cl.Buffer(CONTEXT, FLAGS.COPY_HOST_PTR, hostbuf=-patch)
    agrees(cl.enqueue_copy(FIRST, image, other, offset=0, **box), "a copy from a buffer")
    model[:15] = rows[1:4, 2:7].ravel()
    agrees(cl.enqueue_copy(FIRST, buffer, image, offset=0, **box), "a copy to itself")

    # Two maps whose rows take turns in memory do not overlap.
    maps = [cl.enqueue_map_image(FIRST, image, cl.map_flags.READ | cl.map_flags.WRITE, (x, 1),
                                 (5, 3), (3, 5), np.int32, strides=(4 * PITCH, 4))[0]
            for x in (0, 6)]
    tap.eq([each.tolist() for each in maps], [rows[1:4, x:x + 5].tolist() for x in (0, 6)],
           "maps show the pixels")
    for each, x in zip(maps, (0, 6)):
        rows[1:4, x:x + 5] = each[:] = patch + x
    maps[1].base.release(FIRST)
    agrees(maps[0].base.release(FIRST), "what was written through them")

    tap.eq(view_of(part, HEIGHT + 1), None, "an image that is larger than its buffer is refused")


test_read_write()
test_image_of_buffer()
tap.done()
