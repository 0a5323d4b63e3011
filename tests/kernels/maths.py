# SPDX-License-Identifier: MIT
"""The functions that the compiler takes from vector code, against the host's long doubles."""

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


def main():
    np.seterr(all="ignore")
    device = Device()
    for name in BOUNDS:
        check(device, name, "float", np.float32)
        if device.has_doubles:
            check(device, name, "double", np.float64)
    test_exact(device)
    tap.done()


if __name__ == "__main__":
    main()
