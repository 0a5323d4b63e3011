# SPDX-License-Identifier: MIT
"""What the calling convention, the firmware's own imports or the emulator could get wrong."""

import contextlib
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

import tap

sys.path.append(str(Path(__file__).parents[1] / "kernels"))
from capture import capture  # noqa: E402
from device import Device  # noqa: E402

TYPES = {"char": np.int8, "short": np.int16, "int": np.int32, "long": np.int64}
RANDOM = np.random.default_rng(1)


def test_vector_accesses(device):
    """A small vector travels in a larger register, and a wide one behind a bare pointer."""
    widths = (2, 4, 8, 16)
    for name, dtype in TYPES.items():
        program = device.build("".join(
            f"kernel void k{n}(global {name} *a, global {name} *b) {{"
            f"size_t i = get_global_id(0); vstore{n}(vload{n}(i, a + 1), i, b + 1); }}"
            for n in widths))
        for n in widths:
            given, out = RANDOM.integers(1, 100, 256).astype(dtype), np.zeros(256, dtype)
            device.run(getattr(program, f"k{n}"), 8, 4, given, out)
            given[0] = given[8 * n + 1:] = 0
            tap.eq(out.tolist(), given.tolist(), f"vload{n} and vstore{n} of {name}")


def test_vector_widths(device):
    lanes = 4 if "--vectors" in sys.argv else 1
    tap.eq((device.device.native_vector_width_float, device.device.preferred_vector_width_int),
           (lanes, lanes), "vector widths are the cores' own")


def test_large_recursive_frames(device):
    """LLVM cannot probe the stack here, so such a frame would reach into the next stack."""
    source = """int f(int depth, global int *in) {
            volatile int a[N];
            a[in[0]] = 2;
            return depth ? f(depth - 1, in) * a[in[0]] + a[in[0]] : 0;
        }
        kernel void k(global int *in) { in[2] = f(in[1], in); }"""
    data = np.array([0, 3, 0], np.int32)
    device.run(device.build(source, "-DN=1000").k, 1, 1, data)
    tap.eq(int(data[2]), 14, "recursion with small frames works")
    with capture(2) as said, contextlib.suppress(cl.Error):
        device.run(device.build(source, "-DN=40000").k, 1, 1, data)
    tap.ok("does not allow recursion" in said.text, "with large ones it is refused", said.text)


def widest_real(device):
    return "double" if device.has_doubles else "float"


def same_floats(got, expected, name):
    bits = f"u{got.itemsize}"
    wrong = (got.view(bits) != expected.view(bits)) & ~(np.isnan(got) & np.isnan(expected))
    tap.ok(not wrong.any(), name, f"got {got[wrong][:5]}, not {expected[wrong][:5]}")


def test_halves(device):
    """Clang's own conversions are calls to the firmware."""
    program = device.build("""
        kernel void widen(global half *h, global float *f) {
            f[get_global_id(0)] = __builtin_load_halff(h + get_global_id(0));
        }
        kernel void there_and_back(global half *h, global half *again) {
            vstore_half4(vload_half4(get_global_id(0), h), get_global_id(0), again);
        }
        kernel void narrow(global REAL *d, global half *h) {
            __builtin_store_half(d[get_global_id(0)], h + get_global_id(0));
        }""", f"-DREAL={widest_real(device)}")
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    floats = np.zeros(halves.size, np.float32)
    device.run(program.widen, halves.size, 64, halves, floats)
    same_floats(floats, halves.astype(np.float32), "every half becomes a float")
    again = np.zeros_like(halves)
    device.run(program.there_and_back, halves.size // 4, 64, halves, again)
    same_floats(again, halves, "and comes back through the library")

    with np.errstate(all="ignore"):
        exact = halves.astype(np.float64)
        ties = (exact + np.roll(exact, 1)) / 2
        doubles = np.concatenate([exact, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf),
                                  np.resize([65519.9, 65520, 1e300, -1e-300], 64)])
        doubles = doubles if device.has_doubles else doubles.astype(np.float32)
        out = np.zeros(doubles.size, np.float16)
        device.run(program.narrow, doubles.size, 64, doubles, out)
        same_floats(out, doubles.astype(np.float16), "doubles round to the nearest half")


def test_truncations(device):
    """Debian 12's emulator would end if these reached the vector unit."""
    program = device.build("""
        kernel void k(global float *x, global int *i, global float *t, global long4 *l) {
            size_t n = get_global_id(0);
            i[n] = (int)x[n];
            t[n] = trunc(x[n]);
            l[n] = convert_long4((REAL4)(1, 2, 4, 8) * (REAL)x[n]);
        }""".replace("REAL", widest_real(device)))
    x = RANDOM.uniform(-1000, 1000, 1024).astype(np.float32)
    ints, whole, longs = np.zeros(1024, np.int32), np.zeros_like(x), np.zeros((1024, 4), np.int64)
    device.run(program.k, 1024, 64, x, ints, whole, longs)
    tap.eq(ints.tolist(), x.astype(np.int32).tolist(), "floats become ints")
    same_floats(whole, np.trunc(x), "trunc() rounds towards zero")
    tap.eq(longs.tolist(), np.outer(x.astype(float), [1, 2, 4, 8]).astype(np.int64).tolist(),
           "vectors of doubles become longs")


if __name__ == "__main__":
    for test in (test_vector_accesses, test_vector_widths, test_large_recursive_frames,
                 test_halves, test_truncations):
        test(Device())
    tap.done()
