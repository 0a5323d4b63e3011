# SPDX-License-Identifier: MIT
"""What widened code has to get right: its guesses, its divisions, and the lanes' turns."""

from itertools import count, product

import numpy as np

import tap
from capture import capture
from device import Device

ITEMS = 384
GROUPS = 64, 24, 128

# Each index has leaps, which a vector may or may not straddle. i is the id less a, and b is not 0.
INDICES = {
    "i < b ? i : 7": lambda i, b: i if i < b else 7,
    "clamp(i, 0, (int)abs(b))": lambda i, b: min(max(i, 0), abs(b)),
    "min((uint)i, (uint)b) % 4096": lambda i, b: min(i % 2 ** 32, b % 2 ** 32) % 4096,
    "i % b": lambda i, b: int(np.fmod(i, b)),
    "i / b": lambda i, b: int(i / b),
    "i / b * 3 + i % b": lambda i, b: int(i / b) * 3 + int(np.fmod(i, b)),
    "(500 - 2 * i) % 100": lambda i, b: int(np.fmod(500 - 2 * i, 100)),
    "i & b": lambda i, b: i & b,
    "i & b ? i : -i": lambda i, b: i if i & b else -i,
    "i ^ b": lambda i, b: i ^ b,
    "i >> (b & 7)": lambda i, b: i >> (b & 7),
    "2 * i - (i & (b - 1))": lambda i, b: 2 * i - (i & b - 1),
}
MIDDLE = 4096

# A wrong guess starts its work-items again, so the first statement must not run twice.
GUESSES = """kernel void k%d(global const int *in, global int *out, int a, int b) {
    int i = get_global_id(0) - a, x = in[%d + (int)(%s)];
    out[get_global_id(0)] += x;
    if (i < 2 * b)
        out[get_global_id(0)] += 1000000;
}"""

# The lanes agree on a bound that is a multiple of their number, and perhaps on one in a variable.
BOUNDS = ["i < 1024", "i <= 1023", "i < 1000", "i <= 1024", "1024 > i", "i - 512 < 512", "i < n",
          "i < 64 * (n / 64)", "i <= 64 * (n / 64)", "n > i", "(uint)(i - 64) < 512"]
STEPS = """kernel void k%d(global int *out, int n) {
    int l = get_local_id(0), sum = l < n %% 64 ? 100 : 0;
    for (int i = l; %s; i += get_local_size(0))
        sum += out[ITEMS + i];
    out[get_global_id(0)] = sum;
}"""

DIVISIONS = """kernel void k(global const T *in, global T *out) {
    size_t i = get_global_id(0), n = get_global_size(0);
    T a = in[i], b = in[n + i];
    if (b && (b != -1 || a != LOW))
        out[i] = a / b, out[n + i] = a % b;
}"""

TURNS = """
__attribute__((noinline)) int bump(int *own, int by) { return *own += by; }
int spin(int x) { for (int k = 0; k < 30; k++) x = x * 5 + k; return x; }
kernel void tickets(global int *out, global int *next) {
    int i = get_global_id(0), x = spin(i);
    out[2 * i] = i % 3 ? atomic_add(next + (i & 1), 2) : -1;
    out[2 * i + 1] = x;
}
kernel void counts(global int *out) {
    local int bins[8], low, swapped;
    int l = get_local_id(0);
    if (l < 8)
        bins[l] = 0, low = 99, swapped = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < l % 5; k++)
        atomic_inc(&bins[spin(l + k) & 7]);
    atomic_min(&low, l + 3);
    atomic_cmpxchg(&swapped, 0, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bins[l & 7] * 100 + low * 10 + swapped;
}
kernel void calls(global int *out) {
    int i = get_global_id(0), own = spin(i);
    if (i & 2)
        bump(&own, i);
    out[i] = bump(&own, 1);
    if (i % 50 == 7)
        printf("%d %d\\n", i, own);
}
kernel void locks(global int *total) {
    local int lock, sum;
    if (!get_local_id(0))
        lock = sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int x = spin(get_global_id(0));
    while (atomic_xchg(&lock, 1))
        ;
    *(volatile local int *)&sum += x & 15;
    atomic_xchg(&lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_xchg(total + 1, 1))
        ;
    *(volatile global int *)total += sum;
    atomic_xchg(total + 1, 0);
}"""

STORES = """kernel void k(global const int *in, global int *out) {
    int i = get_global_id(0), x = in[2 * i];
    if (x % 3 == 0)
        out[i] = 5;
    else if (x % 5 == 0)
        out[i] = x;
    else if (x % 7)
        out[i] = in[2 * i + 1];
}"""

# Each stores a record. n is the number of work-items, less a few.
RECORDS = """
kernel void whole(global const T *in, global T *out, int n) {
    int i = get_global_id(0);
    STORE(i, in[i] * in[i + 1] % 61);
}
kernel void some(global const T *in, global T *out, int n) {
    int i = get_global_id(0);
    if (i < n && in[i] % 3)
        STORE(i, in[i] * in[i + 1] % 61);
}
kernel void looped(global const T *in, global T *out, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        STORE(i, in[i] * in[i + 1] % 61);
}"""
# For each way to store x: the elements from one work-item's to the next's, and what is added to x.
PARTS = {
    "out[i] = x": (1, [0]),
    "vstore2((T)(x) + (V(2))(0, 1), i, out)": (2, [0, 1]),
    "vstore3((T)(x) + (V(3))(0, 1, 2), i, out)": (3, [0, 1, 2]),
    "((global V(4) *)out)[i] = (T)(x) + (V(4))(3, 1, 0, 2)": (4, [3, 1, 0, 2]),
    "vstore2((T)(x) + (V(2))(0, 1), 2 * i, out)": (4, [0, 1]),
    "out[2 * i] = x, out[2 * i + 1] = x + 1": (2, [0, 1]),
    "out[3u * i] = x, out[3u * i + 1] = x + 1, out[3u * i + 2] = x + 2": (3, [0, 1, 2]),
    "out[3L * i] = x, out[3L * i + 1] = x + 5": (3, [0, 5]),
    "out[2 * i + 1] = x + 1, out[2 * i] = x": (2, [0, 1]),
    "out[2 * i] = x, out[2 * i + 1] = out[2 * i + (x < 0) - (n < 0)] + 1": (2, [0, 1]),
    "vstore8((T)(x) + (V(8))(0, 1, 2, 3, 4, 5, 6, 7), i, out)": (8, range(8)),
}


def spin(x):
    for k in range(30):
        x = x * 5 + k
    return (x + 2 ** 31) % 2 ** 32 - 2 ** 31


def test_guesses(device):
    program = device.build("".join(GUESSES % (n, MIDDLE, index)
                                   for n, index in enumerate(INDICES)))
    values = np.arange(1, 6 * MIDDLE, 3, dtype=np.int32)
    for n, (index, right) in enumerate(INDICES.items()):
        wrong = []
        for group, a, b in product(GROUPS, (0, 1, 203), (1, 3, 8, 37, 64, 127, 200, -50)):
            out = np.ones(ITEMS, np.int32)
            device.run(getattr(program, f"k{n}"), ITEMS, group, values, out, np.int32(a),
                       np.int32(b))
            if out.tolist() != [1 + values[MIDDLE + right(i, b)] + 1000000 * (i < 2 * b)
                                for i in range(-a, ITEMS - a)]:
                wrong.append((group, a, b))
        tap.eq(wrong, [], f"in[{index}]")


def test_bounds(device):
    program = device.build("".join(STEPS % each for each in enumerate(BOUNDS)), f"-DITEMS={ITEMS}")
    for number, bound in enumerate(BOUNDS):
        holds = eval("lambda i, n: " + bound.replace("/", "//")
                     .replace("(uint)(i - 64)", "(i - 64) % 2 ** 32"))
        wrong = []
        for group, n in product(GROUPS, (1024, 1001, 1056)):
            out = np.ones(ITEMS + 2048, np.int32)
            device.run(getattr(program, f"k{number}"), ITEMS, group, out, np.int32(n))
            right = [100 * (first < n % 64) + next(
                turn for turn in count() if not holds(first + turn * group, n))
                for first in range(group)]
            if out[:ITEMS].tolist() != right * (ITEMS // group):
                wrong.append((group, n))
        tap.eq(wrong, [], f"a loop from the local id while {bound}")


def test_divisions(device):
    chance = np.random.default_rng(1)
    for name, dtype in ("int", np.int32), ("uint", np.uint32), ("short", np.int16), \
            ("uchar", np.uint8), ("long", np.int64):
        low, high, bits = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max), np.iinfo(dtype).bits
        edges = [low, low + 1, -1 if low else 2, 0, 1, 3, high // 2, high // 2 + 1, high - 1, high]
        pairs = list(product(edges, repeat=2))
        # The largest multiples of a divisor, and the numbers just below them.
        while len(pairs) < 8 * ITEMS:
            b = int(chance.integers(1, 2 ** int(chance.integers(1, bits - 1)) + 1))
            pairs += [(high // b * b, b), (high // b * b - 1, b)]
        out = np.zeros((2, len(pairs)), dtype)
        device.run(device.build(DIVISIONS, f"-DT={name} -DLOW=({low + 1}L-1)").k, len(pairs), 64,
                   np.array(pairs, dtype).T.copy(), out)
        right = [(q := abs(a) // abs(b) * (-1) ** ((a < 0) != (b < 0)), a - q * b)
                 if b and (b != -1 or a != low) else (0, 0) for a, b in pairs]
        tap.eq([pair for pair, got, want in zip(pairs, out.T.tolist(), right)
                if tuple(got) != want], [], f"{name} / and %")


def test_turns(device, group):
    program, ids = device.build(TURNS), np.arange(ITEMS)
    out, counters = np.zeros((ITEMS, 2), np.int32), np.zeros(2, np.int32)
    device.run(program.tickets, ITEMS, group, out, counters)
    tap.eq([sorted(out[(ids % 3 > 0) & (ids % 2 == odd), 0]) for odd in (0, 1)]
           + [out[::3, 0].tolist(), out[:, 1].tolist()],
           [list(range(0, 2 * ITEMS // 3, 2))] * 2
           + [[-1] * (ITEMS // 3), [*map(spin, range(ITEMS))]],
           f"in groups of {group}, each work-item that asks gets its own ticket")

    out = np.zeros(ITEMS, np.int32)
    device.run(program.counts, ITEMS, group, out)
    bins = np.bincount([spin(i + k) & 7 for i in range(group) for k in range(i % 5)], minlength=8)
    tap.eq(out.tolist(), (bins[ids % 8] * 100 + 31).tolist(), "local atomics lose no count")

    with capture(1) as printed:
        device.run(program.calls, ITEMS, group, out)
        device.queue.finish()
    right = np.array([spin(i) + (i if i & 2 else 0) + 1 for i in range(ITEMS)]).astype(np.int32)
    tap.eq((out.tolist(), sorted(printed.text.splitlines())),
           (right.tolist(), sorted(f"{i} {right[i]}" for i in range(7, ITEMS, 50))),
           "a call has its own work-item's arguments")

    total = np.zeros(2, np.int32)
    device.run(program.locks, ITEMS, group, total)
    tap.eq(total.tolist(), [group * sum(spin(i) & 15 for i in range(ITEMS)), 0],
           "work-items that take a lock do not wait for each other for ever")


def test_stores(device):
    values, out = np.arange(1, 6 * ITEMS, 3, dtype=np.int32) // 2, np.full(ITEMS, -1, np.int32)
    device.run(device.build(STORES).k, ITEMS, 64, values, out)
    tap.eq(out.tolist(), [5 if x % 3 == 0 else x if x % 5 == 0 else y if x % 7 else -1
                          for x, y in values.reshape(-1, 2).tolist()],
           "branches store to one place, or not at all")


def test_records(device, name, dtype):
    values = np.random.default_rng(1).integers(0, 100, ITEMS + 1)
    ids, n = np.arange(ITEMS), ITEMS - 5
    for store, (step, parts) in PARTS.items():
        program = device.build(f"#define T {name}\n#define V(n) {name}##n\n"
                               f"#define STORE(i, value) {{ T x = value; {store}; }}{RECORDS}")
        wrong = []
        for kernel, items, stored in (program.whole, ITEMS, ids), (program.looped, 64, ids[:n]), \
                (program.some, ITEMS, ids[(ids < n) & (values[:-1] % 3 > 0)]):
            out, right = np.full((2, ITEMS, step), 99, dtype)
            device.run(kernel, items, 32, values.astype(dtype), out, np.int32(n))
            right[stored, :len(parts)] = (values[:-1] * values[1:] % 61)[stored, None] + parts
            if not np.array_equal(out, right):
                wrong.append(kernel.function_name)
        tap.eq(wrong, [], f"{name}: {store} writes its parts and no more")


def test_choices(device):
    """The condition's lanes are wider than those that it chooses between."""
    values = np.random.default_rng(1).integers(-9, 9, (3, ITEMS))
    for name, dtype in ("int", np.int32), ("uint", np.uint32), ("short", np.int16):
        kernel = device.build(f"""kernel void k(global const {name} *in, global long *out) {{
            size_t i = get_global_id(0);
            {name} a = in[i], b = in[{ITEMS} + i];
            out[i] = out[i] == 0 ? a : b;
        }}""").k
        choices, out = values[:2].astype(dtype), values[2] // 5
        right = np.where(out == 0, *choices).tolist()
        device.run(kernel, ITEMS, 64, choices, out)
        tap.eq(out.tolist(), right, f"a choice between two {name}s becomes a long")


def main():
    device = Device()
    test_guesses(device)
    test_bounds(device)
    test_divisions(device)
    for group in GROUPS[:2]:
        test_turns(device, group)
    test_stores(device)
    for name, dtype in ("uchar", np.uint8), ("int", np.int32), ("long", np.int64):
        test_records(device, name, dtype)
    test_choices(device)
    tap.done()


if __name__ == "__main__":
    main()
