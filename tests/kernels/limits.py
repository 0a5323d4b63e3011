# SPDX-License-Identifier: MIT
"""What the compiler refuses, and that it says why. And what it must not refuse."""

from pathlib import Path

import numpy as np
import pyopencl as cl

import tap
from capture import capture
from device import Device

HEAD = "kernel void k(global const int *in, global int *out)"
# A stored binary may hold Clang's own event type, which this option selects.
CLANG_EVENTS = "-D__FERRY_CLANG_EVENTS"
DOUBLING = "void f0(global int *p) { p[get_local_id(0)]++; }\n" + "".join(
    f"void f{i + 1}(global int *p) {{ f{i}(p); f{i}(p); }}\n" for i in range(40))

REFUSED = {
    "instructions": DOUBLING + HEAD + "{ f40(out); }",
    "recursion": "int f(int n) { return n < 2 ? get_local_id(0) : f(n - 1) ^ f(n - 2); }"
                 + HEAD + "{ out[0] = f(in[3]); }",
    "'ferry_barrier' is called but not defined": "void ferry_barrier(void);"
                                                 + HEAD + "{ ferry_barrier(); }",
    "private memory takes more": HEAD + """{
        int big[1 << 26];
        big[in[get_local_id(0)]] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_id(0)] = big[in[1]];
    }""",
}


def refusal(device, source):
    text = ""
    with capture(2) as errors:
        try:
            device.run_case(device.build(source).k, 8, 8)
        except cl.Error as error:
            text = str(error)
    return text and text + errors.text


def main():
    device = Device()
    for cause, source in REFUSED.items():
        said = refusal(device, source)
        tap.ok(cause in said, f"a refusal says: {cause}", said)

    source = Path("tests/cases/valid/double_buffer.cl").read_text()
    want = device.run_case(device.build(source).k, 64, 32).tolist()
    for options in "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL3.0", CLANG_EVENTS:
        kernel = device.build(source, options + " -Werror").k
        tap.eq(device.run_case(kernel, 64, 32).tolist(), want, f"copies work with {options}")

    fetch = "event_t __attribute__((overloadable)) fetch(local int *a, global int *b, event_t e)"
    parts = (fetch + "{ return async_work_group_copy(a, b, 1, e); }", fetch + ";" + HEAD + """{
        local int x;
        event_t e = fetch(&x, (global int *)in + 2, 0);
        wait_group_events(1, &e);
        out[0] = x;
    }""")
    for stored in 0, 1:
        objects = [cl.Program(device.context, part).compile(CLANG_EVENTS * (i == stored))
                   for i, part in enumerate(parts)]
        tap.eq(device.run_case(cl.link_program(device.context, objects).k, 1, 1)[0], 7,
               f"objects link where only part {stored} has Clang's events")

    sampling = device.build("""typedef sampler_t filter; typedef read_only image2d_t picture;
        kernel void k(picture p, filter f, global int *out) {
            out[0] = read_imagei(p, f, (int2)(9, 0)).x;
        }""")
    pixels, out = np.array([[3, 4]], np.int32), np.zeros(1, np.int32)
    sampler = cl.Sampler(device.context, False, cl.addressing_mode.CLAMP_TO_EDGE,
                         cl.filter_mode.NEAREST)
    device.run(sampling.k, 1, 1, cl.image_from_array(device.context, pixels), sampler, out)
    tap.eq(out[0], 4, "an image and a sampler may have typedefs")

    generic = device.build("int first(const int *p) { return *p; }" + HEAD + """{
        int own = 5;
        out[0] = first(in + 1) + first(&own) + (__OPENCL_C_VERSION__ == 300);
    }""")
    tap.eq(device.run_case(generic.k, 1, 1)[0], 10, "without -cl-std, pointers are generic")
    tap.done()


if __name__ == "__main__":
    main()
