# SPDX-License-Identifier: MIT
"""Sub-group functions, against NumPy and against a model of which work-items meet.

With --vectors, it also checks which kernels loops mode leaves to SPMD mode.
"""

import contextlib
import math
import os
import sys

import numpy as np
import pyopencl as cl

import tap
from capture import capture
from device import Device

RANDOM = np.random.default_rng(1)
SIZE = 16
VECTORS = "--vectors" in sys.argv
OPERATIONS = {"add": np.add, "min": np.minimum, "max": np.maximum}
# Each type takes another global size and local size.
TYPES = [("int", np.int32, (128, 1), (64, 1)), ("uchar", np.uint8, (42, 1), (21, 1)),
         ("long", np.int64, (32, 6), (32, 3)), ("half", np.float16, (5, 14), (5, 7)),
         ("float", np.float32, (1, 100), (1, 48)), ("double", np.float64, (6, 1), (3, 1))]

FUNCTIONS = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define THREE(name) *row++ = sub_group_reduce_##name(x);\\
    *row++ = sub_group_scan_inclusive_##name(x);\\
    *row++ = sub_group_scan_exclusive_##name(x);
kernel void k(global const T *in, global T *out) {
    uint lane = get_sub_group_local_id(), n = get_sub_group_size();
    global T *row = out + 20 * get_global_linear_id();
    T x = in[get_global_linear_id()], y;
    THREE(add) THREE(min) THREE(max)
    *row++ = sub_group_broadcast((V)(0, 1, x), n / 2).z;
    *row++ = sub_group_shuffle(x, (lane * 3 + 1) % n);
    y = sub_group_shuffle_xor(x, 5), *row++ = (lane ^ 5) < n ? y : 0;
    y = sub_group_shuffle_up(x, 2), *row++ = lane >= 2 ? y : 0;
    y = sub_group_shuffle_down(x, 3), *row++ = lane + 3 < n ? y : 0;
    *row++ = lane, *row++ = n, *row++ = get_sub_group_id(), *row++ = get_num_sub_groups();
    *row++ = get_max_sub_group_size(), *row++ = get_enqueued_num_sub_groups();
}"""

# The body has x, which is the lane's input, and sets r.
FLOW = """
#define BALLOT(p) sub_group_ballot(p).x
uint helper(uint x) { for (uint i = 0;; i++) if (i == x %% 3) return BALLOT(1); }
kernel void k(global const uint *in, global uint *out, global atomic_uint *count) {
    local uint tile[64];
    uint l = get_local_id(0), lane = get_sub_group_local_id(), x = in[get_global_id(0)], r = 0;
    %s
    out[get_global_id(0)] = r;
}"""


def bits(chosen):
    return int(sum(1 << lane for lane in np.flatnonzero(chosen)))


def alike(keys):
    """For each lane, the lanes that have the same key."""
    return [bits(keys == key) for key in keys]


def rounds(x, _):
    """Each of three iterations has a sum of all lanes, and then a ballot of some."""
    taken = [x >> i & 1 for i in range(3)]
    return 3 * x.sum() + sum(each * bits(each) << i for i, each in enumerate(taken))


ROUNDS = """for (uint i = 0; i < in[999]; i++) {
    r += sub_group_reduce_add(x);
    %s
    if (!(x >> i & 1)) continue;
    r += BALLOT(1) << i; }"""

WAITING = """global atomic_uint *own = count + get_group_id(0) * 8 + get_sub_group_id();
    if (!lane && get_sub_group_id() + 1 < get_num_sub_groups()) %s
    r = sub_group_broadcast(x, 0) + lane;
    if (!lane) atomic_store(own, 1u);"""

# A name, the body, a sub-group's results from its inputs and its number, and whether it is widened.
# That is None where it depends on the cores' library.
FLOWS = [
    ("both ways of a branch", "if (x & 1) r = BALLOT(1); else r = BALLOT(1);",
     lambda x, _: alike(x & 1), True),
    ("a loop that lanes leave one by one, and what follows it",
     "for (uint i = 0; i < x % 4; i++) r += BALLOT(1); r += sub_group_reduce_max(x);",
     lambda x, _: sum((x % 4 > i) * bits(x % 4 > i) for i in range(3)) + x.max(), True),
    *((f"what follows a loop with two entries, {way}", f"""uint turns = 0;
        if ({entry}) goto middle;
        top: tile[l] = turns;
        middle: {branch}
        r = BALLOT(1) + sub_group_shuffle(x, 1);""",
       lambda x, _: [bits(x) + x[1]] * len(x), None)
      for way, entry, branch in (
          ("left at its end", "x & 4", "if (++turns < x % 4) goto top;"),
          ("left by a jump", "!(x & 4)", "if (++turns >= x % 4) goto after; goto top; after:"))),
    ("a loop with continue", ROUNDS % "", rounds, True),
    ("that with a barrier", ROUNDS % "barrier(CLK_LOCAL_MEM_FENCE);", rounds, True),
    ("that with a conditional barrier", ROUNDS % "if (in[i] & 1) barrier(CLK_LOCAL_MEM_FENCE);",
     rounds, False),
    ("a ballot before a break", """while (true) {
        uint first = sub_group_broadcast_first(x % 5);
        if (first == x % 5) { r = BALLOT(1); break; } }""", lambda x, _: alike(x % 5), True),
    ("that in a macro", """
        #define SERVE(key) for (uint i = 0; i < 5; i++) if (i == key) { r = BALLOT(1); break; } \\
            r += BALLOT(1);
        SERVE(x % 5)""", lambda x, _: np.add(alike(x % 5), bits(x)), True),
    ("a ballot in a helper's return", "r = helper(x) + helper(x / 3);",
     lambda x, _: np.add(alike(x % 3), alike(x // 3 % 3)), True),
    ("a loop that is as long as the sub-group's number",
     "for (uint i = 0; i < get_sub_group_id(); i++) r += sub_group_scan_inclusive_add(x);",
     lambda x, number: number * x.cumsum(), True),
    ("votes in a branch", """if (x & 1) r = sub_group_elect() + 2 * sub_group_non_uniform_any(x & 2)
        + 4 * sub_group_non_uniform_all(x) + 8 * sub_group_non_uniform_all_equal(x & 1);""",
     lambda x, _: (x & 1) * (((x & 1).cumsum() == 1) + 2 * (x & 3 == 3).any() + 12), True),
    ("a value that only one lane has set",
     "uint v; if (!lane) v = x; r = 1; if (sub_group_broadcast(v, 0) & 1) r = 7;",
     lambda x, _: [7 if x[0] & 1 else 1] * len(x), True),
    ("barriers in odd sub-groups", """if (get_sub_group_id() & 1) for (int i = 0; i < 3; i++) {
        tile[l] = x + r;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        r = tile[l - lane + get_sub_group_size() - 1 - lane];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE); }""",
     lambda x, number: number % 2 * (x + 2 * x[::-1]), True),
    ("atomics beside shuffles", """uint old = 0;
        if (x & 1) old = atomic_fetch_add(count + 1 + get_global_id(0) - lane, 1u) + 1;
        r = sub_group_reduce_add(old);""",
     lambda x, _: [sum(range((x & 1).sum() + 1))] * len(x), True),
    ("a lane that takes long to come", """uint n = x % 8 == 1 ? 20000 : 0, sum = 0;
        for (uint i = 0; i < n; i++) sum += in[i % 3];
        r = BALLOT(sum);""", lambda x, _: [bits(x % 8 == 1)] * len(x), True),
    ("a private array, a sine and a fence", """uint few[20] = { 0 };
        few[x % 20] = sin((float)x) < 2;
        atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_sub_group);
        r = sub_group_reduce_add(few[in[2]]);""", lambda x, _: [sum(x % 20 == 5)] * len(x), None),
    ("each sub-group waits for the next", WAITING % "while (!atomic_load(own + 1));",
     lambda x, _: x[0] + np.arange(len(x)), False),
    ("that with an exchange whose result is not used",
     WAITING % "for (uint seen = 0; !seen;) atomic_compare_exchange_strong(own + 1, &seen, 0u);",
     lambda x, _: x[0] + np.arange(len(x)), False),
]


def sub_groups(items, local):
    """For each: its global linear ids, its number, and the number of them in its group."""
    ids = np.arange(math.prod(items)).reshape(items[::-1])
    for y in range(0, items[1], local[1]):
        for x in range(0, items[0], local[0]):
            group = ids[y:y + local[1], x:x + local[0]].ravel()
            starts = range(0, len(group), SIZE)
            for number, start in enumerate(starts):
                yield group[start:start + SIZE], number, len(starts)


def expected_columns(x):
    real, n, lanes = x.dtype.kind == "f", len(x), np.arange(len(x))
    limits = (-np.inf, np.inf) if real else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    for operation, identity in zip(OPERATIONS.values(), (0, limits[1], limits[0])):
        scan = operation.accumulate(x, dtype=x.dtype)
        yield from (scan[-1], scan, np.array([identity, *scan[:-1]], x.dtype))
    yield from (x[n // 2], x[(lanes * 3 + 1) % n])
    for source in lanes ^ 5, lanes - 2, lanes + 3:
        yield np.where((source >= 0) & (source < n), x[source % n], 0)
    yield from (lanes, n)


def test_types(device):
    for name, dtype, items, local in TYPES:
        if name == "double" and not device.has_doubles:
            continue
        count, whole = math.prod(items), math.prod(local)
        # Sums of these reals are exact, in any order.
        values = (RANDOM.integers(-99, 99, count) / 4).astype(dtype) if name[0] in "hfd" else \
            RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype)
        out, wanted = np.zeros((2, count, 20), dtype)
        kernel = device.build(FUNCTIONS, f"-cl-std=CL3.0 -DT={name} -DV={name}3").k
        device.run(kernel, items, local, values, out)
        told = [kernel.get_sub_group_info(device.device, query, local) for query in (
            cl.kernel_sub_group_info.MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
            cl.kernel_sub_group_info.SUB_GROUP_COUNT_FOR_NDRANGE)]
        for ids, *numbers in sub_groups(items, local):
            for column, each in enumerate([*expected_columns(values[ids]), *numbers, *told]):
                wanted[ids, column] = each
        tap.ok((out == wanted).all() and told == [min(whole, SIZE), -(-whole // SIZE)],
               f"{name}, {items} in groups of {local}", np.argwhere(out != wanted)[:8])


def run_flow(device, body, items, local):
    values, out = RANDOM.integers(1, 999, 1000, np.uint32), np.zeros(items, np.uint32)
    values[[0, 1, 2, 999]] = 1, 2, 5, 3
    device.run(device.build(FLOW % body, "-cl-std=CL3.0").k, items, local, values, out,
               np.zeros(256, np.uint32))
    return values.astype(np.int64), out


def test_flows(device):
    # The last group has a whole sub-group and part of one.
    items, local = 87, 64
    for name, body, model, widened in FLOWS:
        with capture(2) as said:
            values, out = run_flow(device, body, items, local)
        wanted = np.concatenate([model(values[ids], number)
                                 for ids, number, _ in sub_groups((items, 1), (local, 1))])
        tap.eq(out.tolist(), wanted.tolist(), name)
        if VECTORS and widened is not None:
            tap.eq("@ferry_meet(" not in said.text, widened, f"{name}: widened is {widened}")
        elif said.text and not VECTORS:
            tap.ok(False, f"{name}: nothing is said", said.text)


def test_declarations(device):
    out = np.zeros(20, np.uint32)
    device.run(device.build("""uint get_sub_group_size(void) { return 3; }
        kernel void k(global uint *out) {
            uint sub_group_any = 4;
            out[get_global_id(0)] = get_sub_group_size() + sub_group_any;
        }""").k, 20, 20, out)
    tap.eq(out.tolist(), [7] * 20, "a program of OpenCL C 1.2 may use the names for itself")

    source = """kernel __attribute__((intel_reqd_sub_group_size(%d))) void k(global uint *out) {
        out[get_global_id(0)] = sub_group_reduce_add(1); }"""
    with capture(2) as said:
        device.run(device.build(source % SIZE, "-cl-std=CL3.0").k, 20, 20, out)
        with contextlib.suppress(cl.Error):
            device.run(device.build(source % 32, "-cl-std=CL3.0").k, 20, 20, out)
    tap.ok(out.tolist() == [16] * 16 + [4] * 4 and "sub-groups of 32" in said.text,
           "a kernel may require the size that sub-groups have, and no other")


def test_divergence(device):
    """It is last, since it costs the context."""
    failed = False
    with capture(2) as said:
        try:
            run_flow(device, "if (l != 20) r = sub_group_reduce_add(x);", 32, 32)
        except cl.Error:
            failed = True
    tap.ok(failed and "barrier" in said.text, "a sum that a lane leaves out fails the launch")


if __name__ == "__main__":
    if VECTORS:
        os.environ |= {"FERRY_COMPILER_DUMP": "1", "POCL_KERNEL_CACHE": "0"}
    with capture(2):
        test_types(Device())
    test_flows(Device())
    if "--checked" not in sys.argv:
        test_declarations(Device())
        test_divergence(Device())
    tap.done()
