# SPDX-License-Identifier: MIT
"""32-bit cores beside a 64-bit host: what the device says, and what it has no instructions for."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

import tap

sys.path.append(str(Path(__file__).parents[1] / "kernels"))
from capture import capture  # noqa: E402
from device import Device  # noqa: E402

RANDOM = np.random.default_rng(1)


def refusal(action):
    try:
        action()
    except cl.Error as error:
        return str(error)
    return ""


def test_description(device):
    info = device.device
    tap.eq((info.address_bits, info.double_fp_config, info.preferred_vector_width_double,
            info.profile), (32, 0, 0, "FULL_PROFILE"), "the device describes 32-bit cores")
    tap.eq([name for name in info.extensions.split() if "64" in name], [],
           "it has no extension for doubles or 64-bit atomics")
    for name, body in {"a double": "double d = *p; *p = d / 3;",
                       "a 64-bit atomic": "atomic_fetch_add((global atomic_long *)p, 1);"}.items():
        said = refusal(lambda: device.build(f"kernel void k(global long *p) {{ {body} }}",
                                            "-cl-std=CL3.0"))
        tap.ok("BUILD_PROGRAM_FAILURE" in said, f"{name} does not build", said)


def test_ids(device):
    kernel = device.build("""kernel void k(global ulong *out) {
        out[0] = sizeof(size_t); out[1] = sizeof(out); out[2] = get_global_id(0); }""").k
    out = np.zeros(3, np.uint64)
    device.run(kernel, 1, 1, out, offset=(2**32 - 2,))
    tap.eq(out.tolist(), [4, 4, 2**32 - 2], "ids go up to the end of a 32-bit size_t")
    said = refusal(lambda: device.run(kernel, 2**32, 1, out))
    tap.ok("INVALID_GLOBAL_WORK_SIZE" in said, "a larger global size is refused", said)
    said = refusal(lambda: device.run(kernel, 2, 1, out, offset=(2**32 - 1,)))
    tap.ok("INVALID_GLOBAL_OFFSET" in said, "so are ids that would wrap", said)


def test_printed_ids(device):
    kernel = device.build('kernel void k(void) { printf("%lu\\n", get_global_id(0)); }', "-w").k
    with capture(1) as printed:
        kernel(device.queue, (1,), (1,), global_offset=(3 << 30,)).wait()
    tap.eq(printed.text, f"{3 << 30}\n", "%lu prints a large id")


def test_signed_operands(device):
    """Here an atomic_uint is an atomic_uintptr_t too, whose operand is signed."""
    kernel = device.build("""kernel void k(global atomic_uint *n) {
        atomic_fetch_add(n, 5);
        atomic_fetch_add(n, 1u);
        atomic_fetch_sub_explicit(n, -2, memory_order_relaxed);
        atomic_fetch_add_explicit(n, -1, memory_order_relaxed, memory_scope_device);
    }""", "-cl-std=CL3.0").k
    total = np.zeros(1, np.uint32)
    device.run(kernel, 8, 4, total)
    tap.eq(int(total[0]), 8 * 7, "an int is added to an atomic_uint")


def test_longs(device):
    kernel = device.build("""kernel void k(global long2 *in, global long8 *out, global float2 *f) {
        size_t i = get_global_id(0);
        long a = in[i].x, b = in[i].y;
        f[i] = (float2)((float)a, (float)(ulong)a);
        out[i] = (long8)(a / b, a % b, (ulong)a / (ulong)b, (ulong)a % (ulong)b, a >> b, a << b,
                         mul_hi(a, b), (long)(f[i].x / 2) + (ulong)(f[i].y / 4));
    }""").k
    pairs = RANDOM.integers(-2**63, 2**63, (256, 2)) >> RANDOM.integers(0, 60, (256, 2)) | 1
    out, floats = np.zeros((256, 8), np.uint64), np.zeros((256, 2), np.float32)
    device.run(kernel, 256, 16, pairs, out, floats)
    expected = []
    for (a, b), (signed, unsigned) in zip(pairs.tolist(), floats.tolist()):
        quotient, big_a, big_b = abs(a) // abs(b) * (1 if a * b > 0 else -1), a % 2**64, b % 2**64
        expected.append([value % 2**64 for value in (
            quotient, a - quotient * b, big_a // big_b, big_a % big_b, a >> b % 64, a << b % 64,
            a * b >> 64, int(signed / 2) + int(unsigned / 4))])
    tap.eq(out.tolist(), expected, "arithmetic on longs")
    tap.eq(floats.T.tolist(), [pairs[:, 0].astype(kind).astype(np.float32).tolist()
                               for kind in (np.int64, np.uint64)], "longs become floats")


def test_pictures(device):
    """An image's description starts with a pointer."""
    kernel = device.build("""kernel void k(read_only image2d_t in, sampler_t sampler,
                                           write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagei(out, at.yx, read_imagei(in, sampler, at - 1) + get_image_height(in));
    }""").k
    pixels = RANDOM.integers(0, 1000, (6, 10, 4), np.int32)
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.SIGNED_INT32)
    given = cl.Image(device.context, cl.mem_flags.COPY_HOST_PTR, form, (10, 6), hostbuf=pixels)
    made = cl.Image(device.context, cl.mem_flags.WRITE_ONLY, form, (6, 10))
    device.run(kernel, (10, 6), None, given,
               cl.Sampler(device.context, False, cl.addressing_mode.CLAMP_TO_EDGE,
                          cl.filter_mode.NEAREST), made)
    out = np.zeros((10, 6, 4), np.int32)
    cl.enqueue_copy(device.queue, out, made, origin=(0, 0), region=(6, 10))
    expected = np.pad(pixels, ((1, 0), (1, 0), (0, 0)), "edge")[:-1, :-1].swapaxes(0, 1) + 6
    tap.eq(out.tolist(), expected.tolist(), "images are read and written")


def test_stacks(device):
    """Launches take turns at more addresses for stacks than an even share."""
    source = """kernel void k(global int *in, global int *out) {
        volatile int own[WORDS];
        own[in[0]] = own[WORDS - in[0]] = get_global_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = own[1] + own[WORDS - 1];
    }"""
    for words, group in (4, 8), (2 << 20, 12), (4, 2048), (4, 8):
        out = device.run_case(device.build(source, f"-DWORDS={words}").k, 4 * group, group)
        tap.eq(out[:4 * group].tolist(), list(range(0, 8 * group, 2)),
               f"groups of {group} work-items keep {words} words each")


if __name__ == "__main__":
    shared = Device()
    for test in (test_description, test_ids, test_printed_ids, test_signed_operands, test_longs,
                 test_pictures, test_stacks):
        test(shared)
    tap.done()
