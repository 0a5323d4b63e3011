# SPDX-License-Identifier: MIT
"""The integer built-ins at their types' limits, against Python's integers.

Each result is also asked for its sign in the kernel. LLVM would answer that from the operands if it
believed that a built-in's arithmetic cannot overflow.
"""

from itertools import product

import numpy as np

import tap
from device import Device

TYPES = {"char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16,
         "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64}
GROUP = 8
OF_24_BITS = {"mul24(a >> 8, a >> 8)": lambda a, b, c: (a >> 8) ** 2,
              "mad24(a >> 8, b >> 8, c)": lambda a, b, c: (a >> 8) * (b >> 8) + c}

# LLVM works out this loop's sums without running it, and divides in 65 bits for that.
CLOSED_FORM = """kernel void k(global ulong *out, global ulong *restrict sums) {
    uint l = get_local_id(1) * get_local_size(0) + get_local_id(0), back = 0;
    local ulong tile[21];
    tile[l] = l + 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = l, end = (uint)sums[l] % 4 * 21; i < end; i += 21) {
        sums[l] += i;
        back -= tile[l];
    }
    out[l] = -back;
}"""


def functions(low, high, bits):
    def saturated(value):
        return max(low, min(high, value))

    return {
        "abs(a)": lambda a, b, c: abs(a),
        "abs_diff(a, b)": lambda a, b, c: abs(a - b),
        "add_sat(a, b)": lambda a, b, c: saturated(a + b),
        "sub_sat(a, b)": lambda a, b, c: saturated(a - b),
        "hadd(a, b)": lambda a, b, c: a + b >> 1,
        "rhadd(a, b)": lambda a, b, c: a + b + 1 >> 1,
        "mul_hi(a, b)": lambda a, b, c: a * b >> bits,
        "mad_hi(a, b, c)": lambda a, b, c: (a * b >> bits) + c,
        "mad_sat(a, b, c)": lambda a, b, c: saturated(a * b + c),
    } | (OF_24_BITS if bits == 32 else {})


def kernel(name, width, calls):
    vector, signed, lane = name + width, name.lstrip("u"), ".s1" if width else ""
    lines = [f"r = as_{name}(({call}){lane}); *out++ = r; *out++ = as_{signed}(r) < 0;"
             for call in calls]
    return f"""kernel void k{width}(global const {name} *in, global {name} *out) {{
        size_t i = get_global_id(0);
        {vector} a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
        {name} r;
        out += {2 * len(calls)} * i;
        {" ".join(lines)}
    }}"""


def check(device, name, dtype):
    low, high, bits = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max), np.iinfo(dtype).bits
    edges = [low, low + 1, -1 if low else high // 2 + 1, 0, 1, high // 2, high - 1, high]
    operands, calls = list(product(edges, repeat=3)), functions(low, high, bits)
    program = device.build("".join(kernel(name, width, calls) for width in ("", "4")))
    for width in "", "4":
        out = np.zeros((len(operands), len(calls), 2), dtype)
        device.run(getattr(program, "k" + width), len(operands), GROUP, np.array(operands, dtype),
                   out)
        wrong = [(call, triple, got) for triple, results in zip(operands, out.tolist())
                 for (call, right), got in zip(calls.items(), results)
                 if (got[0] - right(*triple)) % 2 ** bits
                 or got[1] != right(*triple) >> bits - 1 & 1]
        tap.eq(wrong, [], f"the built-ins on {name}{width}")


def test_closed_form(device):
    out, sums = np.zeros(21, np.uint64), np.arange(21, dtype=np.uint64)
    device.run(device.build(CLOSED_FORM).k, (3, 7), (3, 7), out, sums)
    tap.eq((out.tolist(), sums.tolist()),
           ([i % 4 * (i + 5) for i in range(21)],
            [i + sum(range(i, i % 4 * 21, 21)) for i in range(21)]), "a sum in closed form")


def main():
    device = Device()
    for name, dtype in TYPES.items():
        check(device, name, dtype)
    test_closed_form(device)
    tap.done()


if __name__ == "__main__":
    main()
