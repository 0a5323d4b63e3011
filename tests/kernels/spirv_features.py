# SPDX-License-Identifier: MIT
"""spirv_features.py [CLANG OPTION]...: the language's features, by way of SPIR-V."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

import language
import spirv
import sub_groups
import tap
from device import Device

HALVES = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *x) {
    half3 v = vload3(get_global_id(0), x);
    v = fma(v, v, (half3)(0.5h)) + sqrt(v.x) + convert_half3_rtz((int3)(4095));
    vstore3(fmax(v, 1.0h), get_global_id(0), x);
}"""

VARIABLES = """
int table[4] = { 1, 2, 3, 4 }, unset;
global int *next = table + 1;
kernel void k(global int *out) { static int calls = 7; *out = 100 * calls++ + *next++ + unset++; }
"""

# Until version 1.4, SPIR-V does not say whether a colour is signed.
PIXELS = """
constant sampler_t nearest = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP_TO_EDGE;
kernel void k(read_only image2d_t in, write_only image2d_t out, read_write image2d_t both) {
    int2 at = (int2)(get_global_id(0), 0);
    write_imageS(out, at, read_imageS(in, nearest, at + (int2)(1, 0)));
    write_imageS(both, at, read_imageS(both, at) * 2);
}"""


class SpirvDevice(Device):
    def build(self, source, options=""):
        module = spirv.from_source(source, *options.split(), *sys.argv[1:],
                                   bits=self.device.address_bits)
        return cl.Program(self.context, module).build(cache_dir=False)


def test_ids(device, program):
    """The kernel also asks for a fourth dimension, which SPIR-V does not have."""
    items, group, offset = (6, 4, 2), (3, 2, 1), (5, 6, 7)
    out = np.zeros((2, 4, 6, 22), np.uint64)
    device.run(program.ids, items, group, out, offset=offset)
    tap.eq(out[1, 3, 4, :17].tolist(), [3, 4, 9, 1, 1, 3, 6, 9, 1, 1, 2, 4, 8, 0, 1, 1, 2],
           "ids and sizes")


def test_halves(device):
    x = (np.arange(12) ** 2).astype(np.float16)
    rows = x.reshape(4, 3)
    wanted = (rows.astype(float) ** 2 + 0.5).astype(np.float16) + np.sqrt(rows[:, :1])
    wanted += np.float16(4094)
    device.run(device.build(HALVES).k, 4, 4, x)
    tap.eq(x.tolist(), wanted.ravel().tolist(), "halves")


def test_variables(device):
    kernel, out = device.build(VARIABLES).k, np.zeros((3, 1), np.int32)
    for row in out:
        device.run(kernel, 1, 1, row)
    tap.eq(out.ravel().tolist(), [702, 804, 906], "variables keep their values between launches")


def test_pixels(device):
    for suffix, name, dtype in (("i", "SIGNED_INT8", np.int8), ("ui", "UNSIGNED_INT8", np.uint8),
                                ("ui", "UNSIGNED_INT16", np.uint16),
                                ("ui", "UNSIGNED_INT32", np.uint32)):
        limits = np.iinfo(dtype)
        pixels = np.linspace(limits.min, limits.max, 32).astype(dtype).reshape(1, 8, 4)
        layout = cl.ImageFormat(cl.channel_order.RGBA, getattr(cl.channel_type, name))
        images = [cl.Image(device.context, cl.mem_flags.COPY_HOST_PTR, layout, (8, 1),
                           hostbuf=pixels) for _ in range(3)]
        device.run(device.build(PIXELS.replace("imageS", f"image{suffix}")).k, 8, 8, *images)
        got = np.zeros((2, 8, 4), dtype)
        for image, each in zip(images[1:], got):
            cl.enqueue_copy(device.queue, each, image, origin=(0, 0), region=(8, 1))
        doubled = (pixels[0].astype(np.int64) * 2).astype(np.uint32 if limits.min == 0 else int)
        tap.eq(got.tolist(), [pixels[0, [*range(1, 8), 7]].tolist(),
                              doubled.clip(limits.min, limits.max).tolist()], f"images of {name}")


def test_group_functions(device):
    source = """kernel void k(global uint *x) {
        uint own = x[get_global_id(0)];
        x[get_global_id(0)] = work_group_reduce_max(own) - work_group_scan_inclusive_add(1)
            + get_local_size(0) * get_enqueued_local_size(0) + work_group_any(own & 1); }"""
    x = np.arange(20, dtype=np.uint32) * 200000000
    wanted = [int(x[:16].max()) - i - 1 + 256 for i in range(16)]
    wanted += [int(x.max()) - i - 1 + 64 for i in range(4)]
    device.run(device.build(source).k, 20, 16, x)
    tap.eq(x.tolist(), wanted, "work-group functions, with a smaller last group")


def test_dot_products(device):
    """Clang writes only the forms for vectors."""
    a, b = 0x80FF7F03, 0x80FF0205
    for name, signs, limit in (("UDot", "BB", 2**32 - 1), ("SDot", "bb", 2**31 - 1),
                               ("SUDot", "bB", -2**31)):
        module = spirv.kernel_module(
            f"""%x = OpBitcast %chars %a  %y = OpBitcast %chars %b
                %r0 = Op{name} %int %x %y  %r1 = Op{name} %int %a %b PackedVectorFormat4x8Bit
                %r2 = Op{name}AccSat %int %x %y %limit
                %r3 = Op{name}AccSat %int %a %b %limit PackedVectorFormat4x8Bit
                %each = OpCompositeConstruct %ints %r0 %r1 %r2 %r3
                %result = OpVectorExtractDynamic %int %each %id""",
            head="""OpCapability DotProduct  OpCapability DotProductInput4x8Bit
                OpCapability DotProductInput4x8BitPacked
                OpExtension "SPV_KHR_integer_dot_product" """,
            values=f"""%chars = OpTypeVector %char 4  %ints = OpTypeVector %int 4
                %a = OpConstant %int {a}  %b = OpConstant %int {b}
                %limit = OpConstant %int {limit % 2**32}""", bits=device.device.address_bits)
        x, y = (np.array([v], np.uint32).view(sign).astype(int) for v, sign in zip((a, b), signs))
        kernel = cl.Program(device.context, module).build(cache_dir=False).k
        tap.eq(device.run_case(kernel, 4, 4)[:4].tolist(),
               np.array([x @ y, x @ y, limit, limit]).astype(np.int32).tolist(), f"Op{name}")


def test_flows(device):
    """A doubtful flow has the same module as one with another result, so it may be refused."""
    doubtful = ("a ballot before a break", "that in a macro", "a ballot in a helper's return",
                "a lane that takes long to come")
    flows = [flow for flow in sub_groups.FLOWS
             if flow[0] in (*doubtful, "votes in a branch", "a loop with continue")]
    flows.append(("a ballot after a loop and a barrier", """for (uint i = 0; i < x % 4; i++)
        r += in[i] > 999; sub_group_barrier(CLK_LOCAL_MEM_FENCE); r += BALLOT(x & 1);""",
                  lambda x, _: [sub_groups.bits(x & 1)] * len(x), None))
    # So that a module lacks the helper unless it calls it.
    sub_groups.FLOW = sub_groups.FLOW.replace("uint helper", "static uint helper")
    for name, body, model, _ in flows:
        try:
            values, out = sub_groups.run_flow(device, body, 23, 32)
        except cl.Error as error:
            tap.ok(name in doubtful and "follows a loop" in str(error), f"{name} is refused", error)
            continue
        wanted = np.concatenate([model(values[ids], number)
                                 for ids, number, _ in sub_groups.sub_groups((23, 1), (32, 1))])
        tap.eq(out.tolist(), wanted.tolist(), name)


def main():
    device = SpirvDevice()
    program = device.build(Path(language.__file__).with_suffix(".cl").read_text(), "-w")
    for test in language.test_atomics, language.test_division, language.test_arguments:
        test(device, program)
    test_ids(device, program)
    tap.eq(device.run_case(program.spaces, 1, 1)[:4].tolist(), [1, 2, 4, 1],
           "a generic pointer tells its address space")
    for test in (test_halves, test_variables, test_pixels, test_group_functions, test_dot_products,
                 test_flows):
        test(device)
    sub_groups.test_types(device)
    tap.done()


main()
