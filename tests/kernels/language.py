# SPDX-License-Identifier: MIT
"""The kernel language in the mode that is set: ids, atomics, arguments, and kernels that fail."""

import functools
import itertools
import operator
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl import cltypes

import tap
from capture import capture
from device import Device


def test_ids(device: Device, program: Any) -> None:
    items, group, offset = (40, 6, 4, 1), (20, 3, 2, 1), (5, 6, 7, 0)
    out = np.zeros((40 * 6 * 4, 22), np.uint64)
    device.run(program.ids, items[:3], group[:3], out, offset=offset[:3])
    expected = []
    for z, y, x in itertools.product(range(4), range(6), range(40)):
        row = [3, (z % 2 * 3 + y % 3) * 20 + x % 20]
        for i, size, whole, first in zip((x, y, z, 0), group, items, offset):
            row += [first + i, i % size, i // size, size, whole]
        expected.append(row)
    tap.eq(out.tolist(), expected, "ids and sizes, in three dimensions and beyond")


def test_atomics(device: Device, program: Any) -> None:
    items = 1 << 18
    wide_type, shift = (np.int64, 32) if device.has_wide_atomics else (np.int32, 8)
    for name in ("old_atomics", "c11_atomics"):
        narrow, wide = np.zeros(4, np.int32), np.zeros(3, wide_type)
        device.run(getattr(program, name), items, 64, narrow, wide)
        tap.eq(narrow.tolist() + wide.tolist(),
               [items, items - 1, functools.reduce(operator.xor, range(items + 1)), -2 * items,
                items << shift, (1 - items) << shift, 3 * items],
               f"{name} hold across groups")

    state = np.zeros(3, np.int32)
    device.run(program.chain, 200 * 8, 8, state)
    tap.eq(state.tolist(),
           [200, 200, functools.reduce(lambda a, b: (a * 3 + b) % 1000003, range(200))],
           "a group can wait for one that has started")


def test_division(device: Device, program: Any) -> None:
    a = np.array([-1 << 31, 7, -1 << 31, *range(100, 129)], np.int32)
    b = np.array([-1, 0, 0, *range(1, 30)], np.int32)
    out = np.zeros((32, 4), np.int32)
    device.run(program.divide, 32, 32, a, b, out)
    tap.eq(out[3:].tolist(), [[a[i] // b[i], a[i] % b[i], a[i] // (i % 5) if i % 5 else 0,
                               a[i] // b[i] + a[i]] for i in range(3, 32)],
           "division by zero or with overflow neither traps nor harms other lanes")


def test_memory(device: Device, program: Any) -> None:
    tap.eq(device.run_case(program.large_private, 2048, 1024)[:2048].tolist(),
           list(range(1, 8192, 4)), "1024 work-items keep 32 KiB each across a barrier")
    tap.eq(device.run_case(program.restricted, 64, 64)[:64].tolist(), list(range(191, 0, -3)),
           "a restrict pointer sees other work-items' stores after a barrier")
    tap.eq(device.run_case(program.columns, 64, 64)[:64].tolist(),
           [(3 * 33 * i + 1) - (3 * (1000 - 7 * i) + 1) for i in range(64)],
           "loads with wide strides, up and down")
    tap.eq(device.run_case(program.spaces, 1, 1)[:4].tolist(), [1, 2, 4, 1],
           "a generic pointer tells its address space")
    tap.eq(device.run_case(program.own_memcpy, 1, 1)[:1024].tolist(), [5, *range(4, 3072, 3)],
           "a function may have the name of an import")


def test_arguments(device: Device, program: Any) -> None:
    mixed = np.array((2, 30, (400, 0, 0)),
                     np.dtype([("small", "i1"), ("wide", "i8"), ("list", "i2", 3)], align=True))
    out = np.zeros(4, np.int64)
    device.run(program.arguments, 4, 4, np.int8(1), mixed.tobytes(),
               cltypes.make_float3(0, 0, 5000).tobytes(), cl.LocalMemory(5),
               (np.arange(16) * 4000).tobytes(), cl.LocalMemory(128), None, out)
    tap.eq((out - 65441).tolist(), [102, 3, 5, 107], "arguments of every kind, and constants")


def is_riscv(device: Device) -> bool:
    source = "#ifdef __riscv\nkernel void riscv() {}\n#endif\nkernel void k() {}"
    return "riscv" in device.build(source).kernel_names


def test_denormals(device: Device) -> None:
    source = "kernel void k(global float *x) { x[get_global_id(0)] *= 2; }"
    # The option only allows flushing, which RISC-V cannot do.
    flushed = 128 if is_riscv(device) else 0
    for options, bits in (("-cl-denorms-are-zero", flushed), ("", 128)):
        numbers = np.full(4096, 64, np.int32)
        device.run(device.build(source, options).k, 4096, 16, numbers)
        tap.eq(set(numbers), {bits}, f"a denormal doubles to {bits} with options '{options}'")


def failure(source: str, group: int = 32) -> str:
    """What a kernel that cannot run says. It gets a context to itself."""
    device, message = Device(), ""
    with capture(2) as errors:
        try:
            device.run_case(device.build(source).k, group, group)
        except cl.Error as error:
            message = str(error)
    return message and f"{message}\n{errors.text}"


def test_failures() -> None:
    head = "kernel void k(global const int *in, global int *out)"
    barrier = "barrier(CLK_LOCAL_MEM_FENCE);"
    divergent = "barrier that only some work-items reached"
    kernels = {
        "an early return": (Path("tests/cases/misuse/early_return.cl").read_text(), divergent),
        "a barrier in whole vectors' branch":
            (f"{head} {{ if (get_local_id(0) < 16) {barrier} }}", divergent),
        "uneven trips round a barrier":
            (f"{head} {{ for (int i = 0; i < in[get_local_id(0)]; i++) {barrier} }}", divergent),
        "too much scratchpad":
            (f"{head} {{ volatile local int t[300000]; *out = t[*in]; }}",
             f"OUT_OF_RESOURCES.*1200000.*{Device().device.local_mem_size}"),
        "a syntax error":
            (f"{head} {{\n*out = 1 }}", "BUILD_PROGRAM_FAILURE.*:2:9: expected ';'"),
        "an undefined function":
            (f"int lost(int); {head} {{ *out = lost(1); }}", "BUILD_PROGRAM_FAILURE.*'lost'"),
        "an undefined constant":
            (f"extern constant int lost; {head} {{ *out = lost; }}", "PROGRAM_FAILURE.*'lost'"),
        "recursion through a barrier":
            (f"int f(int n) {{ {barrier} return n ? f(n - 1) + f(n / 2) : 1; }}"
             f"{head} {{ *out = f(*in); }}", "recursion"),
    }
    for name, (source, pattern) in kernels.items():
        message = failure(source)
        tap.ok(re.search(pattern, message, re.DOTALL), f"{name} fails and says why", message)


def test_unaligned_halves(device: Device) -> None:
    # The loop keeps the store apart from the conversion, which needs no alignment.
    source = """kernel void k(global half *in, global half *out) {
        floatN v = vload_halfN(0, in + 1);
        for (int i = 0, n = vload_half(0, in); i < n; i++) vstore_halfN(v, i, out + 1); }"""
    for width in (8, 16):
        given, out = np.arange(3, 20, dtype=np.float16), np.zeros(1 + 3 * width, np.float16)
        device.run(device.build(source.replace("N", str(width))).k, 1, 1, given, out)
        tap.eq(out.tolist(), [0] + 3 * list(range(4, 4 + width)),
               f"vload_half{width} and vstore_half{width} need only the alignment of a half")


def main() -> None:
    device = Device()
    program = device.build(Path(__file__).with_suffix(".cl").read_text(), "-w -cl-std=CL3.0")
    for test in (test_ids, test_atomics, test_division, test_memory, test_arguments):
        test(device, program)
    test_denormals(device)
    test_unaligned_halves(device)
    test_failures()
    tap.done()


if __name__ == "__main__":
    main()
