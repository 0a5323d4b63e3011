# SPDX-License-Identifier: MIT
"""Work-group functions and integer dot products, against NumPy."""

import math

import numpy as np

import tap
from device import Device

RANDOM = np.random.default_rng(1)
TYPES = {"int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
         "float": np.float32, "double": np.float64}
OPERATIONS = {"add": np.add, "min": np.minimum, "max": np.maximum}
# Each type takes another shape of group.
GROUPS = [(5, 3, 2), (64, 1, 1), (1, 1, 1), (7, 9, 1), (1024, 1, 1), (2, 2, 8)]
ROWS = 3 * len(OPERATIONS) + 3

# Groups lie along z, so that a group's work-items have consecutive linear ids.
COLLECTIVES = """
#define ROW(n) out[(n) * get_global_size(0) * get_global_size(1) * get_global_size(2) + i]
#define THREE(n, name) ROW(n) = work_group_reduce_##name(x);\\
    ROW(n + 1) = work_group_scan_inclusive_##name(x);\\
    ROW(n + 2) = work_group_scan_exclusive_##name(x);
kernel void k(global const T *in, global T *out) {
    size_t i = get_global_linear_id(), w = get_local_size(0), h = get_local_size(1);
    T x = in[i];
    THREE(0, add) THREE(3, min) THREE(6, max)
    ROW(9) = work_group_broadcast(x, w - 1);
    ROW(10) = work_group_broadcast(x, w / 2, h - 1);
    ROW(11) = work_group_broadcast(x, 0, h / 2, get_local_size(2) - 1);
}"""


def expected_rows(values, shape):
    """@values has a row for each group."""
    real = values.dtype.kind == "f"
    limits = (-np.inf, np.inf) if real else (np.iinfo(values.dtype).min, np.iinfo(values.dtype).max)
    for name, identity in zip(OPERATIONS, (0, limits[1], limits[0])):
        scan = OPERATIONS[name].accumulate(values, axis=1, dtype=values.dtype)
        shifted = np.roll(scan, 1, axis=1)
        shifted[:, 0] = identity
        yield from (scan[:, -1:], scan, shifted)
    w, h, d = shape
    for x, y, z in (w - 1, 0, 0), (w // 2, h - 1, 0), (0, h // 2, d - 1):
        yield values[:, [(z * h + y) * w + x]]


def test_types(device):
    for (name, dtype), shape in zip(TYPES.items(), GROUPS):
        if name == "double" and not device.has_doubles:
            continue
        size = (3, math.prod(shape))
        # Sums of these reals are exact, in any order.
        values = (RANDOM.integers(-999, 999, size) / 4).astype(dtype) if name[0] in "fd" else \
            RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, size, dtype)
        out = np.zeros((ROWS, *size), dtype)
        device.run(device.build(COLLECTIVES, f"-cl-std=CL3.0 -DT={name}").k,
                   (*shape[:2], 3 * shape[2]), shape, values, out)
        tap.eq([row for row, wanted in enumerate(expected_rows(values, shape))
                if (out[row] != wanted).any()], [], f"{name}, in groups of {shape}")


def test_dot_products(device):
    forms = [("uint", "uchar", "uchar"), ("int", "char", "char"), ("int", "uchar", "char"),
             ("int", "char", "uchar")]
    words = RANDOM.choice([0, 1, 127, 128, 255, 77], (2, 256, 4)).astype(np.uint8)
    for result, first, second in forms:
        name = f"4x8packed_{'su'[first[0] == 'u']}{'su'[second[0] == 'u']}_{result}"
        kernel = device.build(f"""kernel void k(global uint *in, global {result} *sums,
                                                global {result}4 *out) {{
            size_t i = get_global_id(0);
            uint a = in[i], b = in[256 + i];
            out[i] = ({result}4)(dot(as_{first}4(a), as_{second}4(b)), dot_{name}(a, b),
                                 dot_acc_sat(as_{first}4(a), as_{second}4(b), sums[i]),
                                 dot_acc_sat_{name}(a, b, sums[i]));
        }}""", "-cl-std=CL1.2" if result == "uint" else "-cl-std=CL3.0").k
        limits = np.iinfo(TYPES[result])
        sums = RANDOM.choice([limits.min, limits.max, limits.max - 20000, 5], 256)
        out = np.zeros((256, 4), TYPES[result])
        device.run(kernel, 256, 64, words, sums.astype(out.dtype), out)
        a, b = (side.view(np.uint8 if kind[0] == "u" else np.int8).astype(np.int64)
                for side, kind in zip(words, (first, second)))
        dots = (a * b).sum(axis=1)
        saturated = np.clip(dots + sums, limits.min, limits.max)
        tap.eq(out.T.tolist(), [dots.tolist()] * 2 + [saturated.tolist()] * 2,
               f"dot products of {first} and {second}")


def test_fresh_lanes(device):
    """The group's maximum is of lanes that widened code has just made, in several branches."""
    kernel = device.build("""uint any_one(uint x) { return !!work_group_any(x % 8 == 1); }
    kernel void k(global const uint *in, global ulong *restrict out) {
        uint group = get_group_id(0), l = get_local_id(0), g = group * 32 + l, none = 1;
        ulong4 w = vload4(l % 32, (global const ulong *)(in + 512)), ids = g;
        local uint tile[32];
        tile[l] = g * 77 + 5;
        barrier(CLK_LOCAL_MEM_FENCE);
        barrier(CLK_GLOBAL_MEM_FENCE);
        none ^= any_one(tile[l] > 0 ? 39u % tile[l] : 1);
        out[g] = ((ulong)none * 31 + (w ^ ids).s2) * 31 + (w ^ ids).s3;
    }""", "-cl-std=CL3.0").k
    out = np.zeros(64, np.uint64)
    device.run(kernel, 64, 32, np.zeros(768, np.uint32), out)
    tap.eq(out.tolist(), [961 + 32 * g for g in range(64)], "a vote on remainders")


if __name__ == "__main__":
    for test in test_types, test_dot_products, test_fresh_lanes:
        test(Device())
    tap.done()
