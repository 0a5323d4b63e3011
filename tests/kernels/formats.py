# SPDX-License-Identifier: MIT
"""One kernel meets many formats and samplers. The first get their own code, and the rest share."""

from itertools import product

import numpy as np
import pyopencl as cl

import tap
from device import Device

WIDTH, HEIGHT = 12, 8
ORDER, TYPE, ADDRESS = cl.channel_order, cl.channel_type, cl.addressing_mode
# The places of a pixel's channels in its colour, and what stands for 1.
ORDERS = {ORDER.RGBA: [0, 1, 2, 3], ORDER.BGRA: [2, 1, 0, 3], ORDER.R: [0]}
TYPES = {TYPE.UNORM_INT8: (np.uint8, 255), TYPE.UNORM_INT16: (np.uint16, 65535),
         TYPE.FLOAT: (np.float32, 1), TYPE.HALF_FLOAT: (np.float16, 1)}
PADDING = {ADDRESS.CLAMP: "constant", ADDRESS.CLAMP_TO_EDGE: "edge", ADDRESS.REPEAT: "wrap"}

SOURCE = """
kernel void sample(read_only image2d_t in, sampler_t sampler, global float4 *out,
                   global const float2 *unit) {
    int x = get_global_id(0), y = get_global_id(1);
    float2 at = (float2)(x - 1.25f, y - 0.25f) * *unit;
    out[y * get_global_size(0) + x] = read_imagef(in, sampler, at);
}
float4 pixel(read_only image2d_t image, int2 at) { return read_imagef(image, at); }
kernel void mix_two(read_only image2d_t a, read_only image2d_t b, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, at.x % 3 ? pixel(a, at) : pixel(b, at));
}"""


def picture(device, order, kind):
    """An image, and the colours of its pixels."""
    dtype, one = TYPES[kind]
    shape = HEIGHT, WIDTH, len(ORDERS[order])
    pixels = (np.random.default_rng([order, kind]).random(shape) * one).astype(dtype)
    colours = np.tile([0.0, 0, 0, 1], (HEIGHT, WIDTH, 1))
    colours[..., ORDERS[order]] = pixels / one
    return cl.Image(device.context, cl.mem_flags.COPY_HOST_PTR, cl.ImageFormat(order, kind),
                    (WIDTH, HEIGHT), hostbuf=pixels), colours


def sampled(colours, order, address, linear):
    """The kernel's points lie a quarter of a pixel past the centres of these."""
    wide = np.pad(colours, ((1, 2), (2, 3), (0, 0)), PADDING[address])
    if order == ORDER.R:
        wide[..., 3] = 1
    if not linear:
        return wide[:-1, :-1]
    rows = 0.75 * wide[:-1] + 0.25 * wide[1:]
    return 0.75 * rows[:, :-1] + 0.25 * rows[:, 1:]


def test_samplers(device, kernel, formats):
    choices, wrong = list(product(formats, PADDING, (False, True))), []
    for n in np.random.default_rng(1).permutation(len(choices)):
        (order, kind), address, linear = choices[n]
        image, colours = picture(device, order, kind)
        normalised = address == ADDRESS.REPEAT
        sampler = cl.Sampler(device.context, normalised, address,
                             cl.filter_mode.LINEAR if linear else cl.filter_mode.NEAREST)
        unit = np.float32((1 / WIDTH, 1 / HEIGHT) if normalised else (1, 1))
        out = np.zeros((HEIGHT + 2, WIDTH + 4, 4), np.float32)
        device.run(kernel, (WIDTH + 4, HEIGHT + 2), (16, 2), image, sampler, out, unit)
        if not np.allclose(out, sampled(colours, order, address, linear), atol=1e-5):
            wrong.append(choices[n])
    tap.eq(wrong, [], f"one kernel samples in {len(choices)} ways")


def test_change_of_code(device, kernel):
    image, results = picture(device, ORDER.RGBA, TYPE.UNORM_INT16)[0], set()
    sampler = cl.Sampler(device.context, True, ADDRESS.MIRRORED_REPEAT, cl.filter_mode.LINEAR)
    for _ in range(40):
        out = np.zeros((HEIGHT + 2, WIDTH + 4, 4), np.float32)
        device.run(kernel, (WIDTH + 4, HEIGHT + 2), (16, 2), image, sampler, out,
                   np.float32((0.137, 0.291)))
        results.add(out.tobytes())
    tap.eq(len(results), 1, "a way that stays in use gives the same bits in its own code")


def test_pairs(device, kernel, formats):
    wrong = []
    for first, second in zip(formats, formats[3:] + formats[:3]):
        (a, a_colours), (b, b_colours) = picture(device, *first), picture(device, *second)
        out, pixels = picture(device, ORDER.RGBA, TYPE.FLOAT)[0], np.zeros((HEIGHT, WIDTH, 4), "f")
        device.run(kernel, (WIDTH, HEIGHT), (WIDTH, 1), a, b, out)
        cl.enqueue_copy(device.queue, pixels, out, origin=(0, 0), region=(WIDTH, HEIGHT))
        if not np.allclose(pixels, np.where(np.arange(WIDTH)[:, None] % 3, a_colours, b_colours)):
            wrong.append((first, second))
    tap.eq(wrong, [], "each of two images is read in its own format")


def main():
    device = Device()
    program = device.build(SOURCE)
    formats = [(order, kind) for order, kind in product(ORDERS, TYPES)
               if order != ORDER.BGRA or kind == TYPE.UNORM_INT8]
    test_samplers(device, program.sample, formats)
    test_change_of_code(device, program.sample)
    test_pairs(device, program.mix_two, formats)
    tap.done()


if __name__ == "__main__":
    main()
