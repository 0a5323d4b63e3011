# SPDX-License-Identifier: MIT
"""Program binaries, the kernel cache, long output, and which kernels become vector code."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pyopencl as cl

import tap
from capture import capture
from device import Device

HEAD = "kernel void k(global const int *in, global int *out)"
PRINTING = HEAD + """ {
    local int shared;
    if (get_local_id(0) == 3)
        shared = clz(in[1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!get_local_id(0))
        printf("%s %v2d\\n", "kept", (int2)(shared, in[2]));
}"""

# Each must come out with vector arithmetic, and with no lane-by-lane access to memory.
WIDENED = {
    "a loop inside a bounds check": HEAD + """ {
        int i = get_global_id(0), sum = 0;
        if (i < in[100]) {
            for (int k = 0; k < in[3]; k++)
                sum += in[k] * in[k * 64 + i];
            out[i] = sum;
        }
    }""",
    "a loop whose trips differ": HEAD + """ {
        uint n = in[get_global_id(0)], steps = 0;
        for (; n > 1; steps++)
            n = n & 1 ? n * 3 + 1 : n / 2;
        out[get_global_id(0)] = steps;
    }""",
    "a counter that starts from an id and crosses barriers": HEAD + """ {
        for (int i = get_local_id(0), t = 0; t < in[9]; i += 64, t++) {
            out[i] = in[i] * in[i];
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
    }""",
    "a call of exp()": HEAD + """ {
        out[get_global_id(0)] = exp(in[get_global_id(0)] * 0.01f) + in[get_global_id(0)] * 7;
    }""",
    "code round an atomic and a printf": HEAD + """ {
        int x = in[get_global_id(0)];
        for (int k = 0; k < in[9]; k++)
            x = x * x + k;
        if (x == 5)
            printf("five\\n"), atomic_inc(out);
    }""",
    "a conversion of a vector": HEAD + """ {
        float2 x = (float2)(in[get_global_id(0)], 1);
        for (int k = 0; k < in[9]; k++)
            x = x * x.y + k;
        out[get_global_id(0)] = as_int(convert_short2(x)) * 7;
    }""",
    "a column of a table": HEAD + """ {
        int x = in[33 * get_global_id(0)];
        out[get_global_id(0)] = (x * x + 3 * x ^ x >> 3) * (x + 5);
    }""",
    "double buffering": Path("tests/cases/valid/double_buffer.cl").read_text(),
}


def run_binary(path: str) -> None:
    device = Device()
    program = cl.Program(device.context, [device.device], [Path(path).read_bytes()]).build()
    device.run_case(program.k, 8, 8)


def flipped(data: bytes, at: int) -> bytes:
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1:]


def sealed(data: bytes) -> bytes:
    """With its 64-bit FNV-1a hash after it."""
    value = 0xcbf29ce484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001b3 % 2**64
    return data + value.to_bytes(8, "little")


def test_binaries(device: Device) -> None:
    binary = device.build(PRINTING).binaries[0]
    for spmd in "01":
        with tempfile.TemporaryDirectory() as cache:
            path = Path(cache, "binary")
            path.write_bytes(binary)
            for attempt in ("an empty", "a warm", "a damaged"):
                out = subprocess.run([sys.executable, __file__, path], stdout=subprocess.PIPE,
                                     env=os.environ | {"FERRY_SPMD": spmd, "POCL_CACHE_DIR": cache},
                                     text=True, check=False).stdout
                tap.eq(out, "kept 29,7\n", f"a binary prints with {attempt} cache, SPMD {spmd}")
                if attempt == "a warm":
                    for image in Path(cache).rglob("ferry-*-*"):
                        image.write_bytes(image.read_bytes()[:100])

    # After PoCL's eight-byte mark comes the hash of the binary's version, ABI, triple and CPU.
    tap.eq(sealed(binary[:-8]), binary, "a binary ends with its checksum")
    others = {"for another ABI or CPU": sealed(flipped(binary, 8)[:-8]),
              "with a flipped bit": flipped(binary, len(binary) // 2),
              **{f"cut to {size} bytes": binary[:size]
                 for size in (1, 20, 100, len(binary) // 2, len(binary) - 1)},
              "of bare bitcode": binary[binary.index(b"BC\xc0\xde"):],
              "of text": b"kernel void k() {}" * 20}
    for name, other in others.items():
        code = None
        try:
            cl.Program(device.context, [device.device], [other])
        except cl.Error as error:
            code = error.code
        tap.eq(code, cl.status_code.INVALID_BINARY, f"a binary {name} is refused")


def test_stored_binaries(device: Device) -> None:
    """stored/VERSION-CPU.bin is PRINTING, as the first release of that binary version made it."""
    stored = sorted(Path("tests/kernels/stored").glob("*.bin"))
    outputs = {path.name.partition("-")[0]: [] for path in stored}
    for path in stored:
        try:
            program = cl.Program(device.context, [device.device], [path.read_bytes()])
        except cl.Error:
            continue
        with capture(1) as out:
            device.run_case(program.build().k, 8, 8)
        outputs[path.name.partition("-")[0]].append(out.text)
    tap.eq(outputs, {"1": ["kept 29,7\n"]}, "each released version's binary for this CPU runs")


def test_long_output(device: Device) -> None:
    """Several threads format it, which the printf tests' small buffer never calls for."""
    program = device.build(HEAD + """ {
        for (long i = -50000; i < 50000; i++)
            printf(i % 9999 ? "%ld %lu\\n" : "%ld %60000lu\\n", i, i * i * i);
    }""")
    with capture(1) as out:
        device.run_case(program.k, 1, 1)
    tap.ok(out.text == "".join(f"{i} {i ** 3 % 2 ** 64:{1 if i % 9999 else 60000}}\n"
                               for i in range(-50000, 50000)), "long output keeps its order")

    program = device.build(HEAD + """ {
        int i = get_global_id(0);
        printf("%d%s\\n", i, i % 3 ? "" : " is a multiple of three");
    }""")
    with capture(1) as out, capture(2) as errors:
        device.run(program.k, 100000, 100, None, None)
    lines = sorted(f"{i}{'' if i % 3 else ' is a multiple of three'}" for i in range(100000))
    tap.ok(sorted(out.text.splitlines()) == lines and not errors.text,
           "and all cores' lines are there, each once", errors.text)


def test_widening(device: Device) -> None:
    os.environ["FERRY_COMPILER_DUMP"] = "1"
    for name, source in WIDENED.items():
        with capture(2) as code:
            device.run_case(device.build(source).k, 64, 32)
        tap.ok(re.search(r"= (add|mul)[a-z ]* <\d+ x i32>", code.text)
               and not re.search(r"masked\.(gather|scatter)", code.text),
               f"{name} is widened", code.text)


def main() -> None:
    if len(sys.argv) > 1:
        run_binary(sys.argv[1])
        return
    with tempfile.TemporaryDirectory() as cache:
        os.environ["POCL_CACHE_DIR"] = cache
        device = Device()
        test_binaries(device)
        test_stored_binaries(device)
        test_long_output(device)
        test_widening(device)
    tap.done()


if __name__ == "__main__":
    main()
