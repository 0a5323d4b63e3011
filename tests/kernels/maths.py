# SPDX-License-Identifier: MIT
"""The functions that the compiler takes from vector code, against the host's long doubles."""

import math

import numpy as np

import tap
from device import Device

# OpenCL's bounds, in ulps.
BOUNDS = {"exp": 3, "exp2": 3, "log": 3, "log2": 3, "log10": 3, "sin": 4, "cos": 4, "pow": 16}
COUNT = 48 * 1024
HALF_PI = 2 * np.arctan(np.longdouble(1))

SOURCE = """
kernel void one(global const T *x, global const T *y, global T *out) {
    size_t i = get_global_id(0);
    out[i] = F(x[i], y[i]);
}
kernel void some(global const T *x, global const T *y, global T *out) {
    size_t i = get_global_id(0);
    if (i % 3)
        out[i] = F(x[i], y[i]);
}
kernel void three(global const T *x, global const T *y, global T *out) {
    size_t i = get_global_id(0);
    vstore3(F(vload3(i, x), vload3(i, y)), i, out);
}
kernel void sixteen(global const T *x, global const T *y, global T *out) {
    size_t i = get_global_id(0);
    vstore16(F(vload16(i, x), vload16(i, y)), i, out);
}"""


def operands(name, dtype):
    """Special values, then hard ones for this function, then any bits; all mixed in the lanes."""
    chance, info = np.random.default_rng(1), np.finfo(dtype)
    special = np.array([0, 1, 2, 0.5, 3, 8, 100, 32768, 32769, 1e9, np.inf, np.nan, info.max,
                        info.tiny, info.tiny / 8, 1 + info.eps, 1 - info.epsneg,
                        np.log(info.max) * (1 - 4 * info.eps)], dtype)
    special = np.concatenate([special, -special])
    if name in ("sin", "cos"):
        hard = np.arange(1, 30000) * HALF_PI
    elif name.startswith("exp"):
        hard = chance.uniform(-1.2, 1.2, 30000) * info.maxexp
    else:
        hard = 1 + chance.normal(0, 1, 30000) * 10 ** chance.uniform(-7, 1, 30000)
    x, y = np.frombuffer(chance.bytes(2 * COUNT * info.bits // 8), dtype).reshape(2, -1).copy()
    pairs = np.meshgrid(special, special)
    x[:pairs[0].size], y[:pairs[1].size] = pairs[0].ravel(), pairs[1].ravel()
    x[-hard.size:], y[-hard.size:] = hard, chance.uniform(-40, 40, hard.size).round(1)
    order = chance.permutation(COUNT)
    # Only quiet NaNs, since OpenCL does not tell the kinds apart.
    return [np.where(np.isnan(each), dtype(np.nan), each)[order] for each in (x, y)]


def wrong_places(got, exact, bound):
    rounded = exact.astype(got.dtype)
    ulp = np.spacing(np.minimum(abs(rounded), np.finfo(got.dtype).max / 1.5))
    close = (abs(got - exact) <= bound * ulp) & (exact != 0)
    same = (got == rounded) & (np.signbit(got) == np.signbit(rounded))
    return np.flatnonzero(~(close | same | np.isnan(got) & np.isnan(exact)))


def check(device, name, type_name, dtype):
    call = "pow(x, y)" if name == "pow" else f"{name}(x)"
    program = device.build(f"#define T {type_name}\n#define F(x, y) {call}\n{SOURCE}")
    x, y = operands(name, dtype)
    wide = x.astype(np.longdouble)
    exact = wide ** y.astype(np.longdouble) if name == "pow" else getattr(np, name)(wide)

    def run(kernel, width, group):
        out = np.zeros(COUNT, dtype)
        device.run(kernel, COUNT // width, group, x, y, out)
        return out

    widened = run(program.one, 1, 64)
    for what, got in ("", widened), (3, run(program.three, 3, 64)), \
            (16, run(program.sixteen, 16, 64)):
        tap.eq([(x[i], y[i], got[i]) for i in wrong_places(got, exact, BOUNDS[name])[:5]], [],
               f"{name}({type_name}{what}) is within {BOUNDS[name]} ulps")
    tap.ok(np.array_equal(widened, run(program.one, 1, 1), equal_nan=True)
           and np.array_equal(np.where(np.arange(COUNT) % 3, widened, 0), run(program.some, 1, 64),
                              equal_nan=True),
           "and the same for a work-item alone, and under a mask")


def test_exact(device):
    """OpenCL does not ask for these, but programs truncate them to integers."""
    kernel = device.build("""kernel void k(global float *out) {
        int i = get_global_id(0);
        float n = out[4 * i], two = out[4 * i + 1];
        vstore4((float4)(exp2(n), log2(ldexp(1.0f, i)), pow(two, n), pow(n, two)), i, out);
    }""").k
    out = np.array([[n, 2, 0, 0] for n in range(64)], np.float32)
    device.run(kernel, 64, 64, out)
    tap.eq(out.tolist(), [[2 ** n, n, 2 ** n, n * n] for n in range(64)],
           "powers of two and squares are exact")


def run_widened_and_alone(device, type_name, call, x, y):
    kernel = device.build(f"""kernel void k(global {type_name} *x, global const Y *y) {{
        size_t i = get_global_id(0);
        x[i] = {call};
    }}""", f"-DY={'int' if y.dtype == np.int32 else type_name}").k
    for group in 64, 1:
        out = x.copy()
        device.run(kernel, x.size, group, out, y)
        yield out


def test_scaling(device, type_name, dtype):
    info, chance = np.finfo(dtype), np.random.default_rng(2)
    x = operands("ldexp", dtype)[1]
    n = chance.integers(-3 * info.maxexp, 3 * info.maxexp, COUNT, np.int32)
    # Results round the least number there is, where a second rounding would show.
    n[::2] = info.minexp - np.frexp(x[::2])[1] - chance.integers(-2, info.nmant + 3, COUNT // 2)
    n[::7] = chance.choice([-2 ** 31, 2 ** 31 - 1, 0, info.maxexp, info.minexp - 1], n[::7].size)
    exact = np.ldexp(x.astype(np.longdouble), n.clip(-9999, 9999)).astype(dtype)
    for got in run_widened_and_alone(device, type_name, "ldexp(x[i], y[i])", x, n):
        tap.eq([(x[i], n[i], got[i]) for i in wrong_places(got, exact, 0)[:5]], [],
               f"ldexp({type_name}) is rounded once")


def test_remainders(device):
    x, y = operands("fmod", np.float32)
    # Multiples and their neighbours, with quotients on both sides of what a double can serve.
    chance = np.random.default_rng(2)
    near = (y[::2] * np.floor(2 ** chance.uniform(0, 34, COUNT // 2))).astype(np.float32)
    x[::2] = np.nextafter(near, near * chance.integers(0, 3, near.size).astype(np.float32))
    exact = np.fmod(x.astype(np.longdouble), y)
    for got in run_widened_and_alone(device, "float", "fmod(x[i], y[i])", x, y):
        tap.eq([(x[i], y[i], got[i]) for i in wrong_places(got, exact, 0)[:5]], [],
               "fmod(float) is exact")


def test_pairs_of_doubles(device):
    """The library works these out in two doubles each."""
    x = (np.arange(-1792, 1792) + 0.3) / 256
    for name, function in ("erf", math.erf), ("erfc", math.erfc), ("tgamma", math.gamma):
        exact = np.array([function(each) for each in x])
        for got in run_widened_and_alone(device, "double", f"{name}(x[i])", x, x):
            tap.eq(x[wrong_places(got, exact, 16)][:5].tolist(), [],
                   f"{name}(double) is within 16 ulps")


def test_signed_zeros(device):
    """A comparison with zero lets -0 through, also on the way to a wider type."""
    kinds = [("half", np.float16, "float", np.float32), ("float", np.float32, "double", np.float64)]
    for name, dtype, wide, wide_dtype in kinds[:1 + device.has_doubles]:
        least = np.finfo(dtype).smallest_subnormal
        x = np.resize(np.array([0, -0.0, least, -least, 2, -2, np.nan, -np.inf], dtype), 64)
        out = np.ones((64, 4), wide_dtype)
        device.run(device.build(f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
            kernel void k(global const {name} *in, global {wide}4 *out) {{
                {name} x = in[get_global_id(0)], zero = 0;
                {wide} y = x;
                out[get_global_id(0)] = ({wide}4)(x < zero ? 0 : y, x > zero ? 0 : y,
                                                  zero > x ? 0 : y, zero < x ? 0 : y);
            }}""").k, 64, 32, x, out)
        right = np.stack([np.where(x < 0, 0, x), np.where(x > 0, 0, x)] * 2, 1).astype(wide_dtype)
        tap.eq(repr(out.tolist()), repr(right.tolist()), f"the sign of a {name} zero stays")


def main():
    np.seterr(all="ignore")
    device = Device()
    for name in BOUNDS:
        check(device, name, "float", np.float32)
        if device.has_doubles:
            check(device, name, "double", np.float64)
    test_exact(device)
    test_scaling(device, "float", np.float32)
    test_remainders(device)
    if device.has_doubles:
        test_scaling(device, "double", np.float64)
        test_pairs_of_doubles(device)
    test_signed_zeros(device)
    tap.done()


if __name__ == "__main__":
    main()
