# SPDX-License-Identifier: MIT
"""Programs from SPIR-V: constants, binaries, links, copies, and modules that have to be refused.

It needs --dma deferred.
"""

import ctypes
import random
import struct

import numpy as np
import pyopencl as cl

import spirv
import tap

CONTEXT = cl.create_some_context(interactive=False)
QUEUE = cl.CommandQueue(CONTEXT)
DEVICE = CONTEXT.devices[0]
CL = ctypes.CDLL("libOpenCL.so.1")
HEAD = "kernel void k(global const int *in, global int *out)"

CONSTANTS = spirv.kernel_module(
    """%picked = OpSelect %int %flag %number %zero
       %whole = OpConvertFToS %int %real
       %result = OpIAdd %int %picked %whole""",
    names="OpDecorate %flag SpecId 1\nOpDecorate %number SpecId 2\nOpDecorate %real SpecId 7",
    values="""%flag = OpSpecConstantTrue %bool
              %number = OpSpecConstant %int 5
              %real = OpSpecConstant %float 100""")


def create(module):
    """PyOpenCL would take what lacks SPIR-V's first word for a source."""
    function, error = CL.clCreateProgramWithIL, ctypes.c_int()
    function.restype = ctypes.c_void_p
    made = function(ctypes.c_void_p(CONTEXT.int_ptr), module, ctypes.c_size_t(len(module)),
                    ctypes.byref(error))
    return cl.Program.from_int_ptr(made, retain=False) if made else error.value


def build(program):
    return CL.clBuildProgram(ctypes.c_void_p(program.int_ptr), 0, None, None, None, None)


def set_constant(program, number, value):
    return CL.clSetProgramSpecializationConstant(ctypes.c_void_p(program.int_ptr), number,
                                                 ctypes.c_size_t(len(value)), value)


def run(program):
    data = np.arange(1, 13, 3, dtype=np.int32)
    buffers = [cl.Buffer(CONTEXT, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for _ in range(2)]
    cl.Kernel(program, "k")(QUEUE, (4,), (4,), *buffers)
    cl.enqueue_copy(QUEUE, data, buffers[1])
    return data.tolist()


def result(module):
    program = create(module)
    return log_of(program) if build(program) else run(program)


def log_of(program):
    return program.get_build_info(DEVICE, cl.program_build_info.LOG)


def test_constants():
    program = create(CONSTANTS)
    for settings, wanted in (({}, 105), ({2: struct.pack("i", -9)}, 91),
                             ({7: struct.pack("f", 30.5)}, 21), ({1: b"\0"}, 30),
                             ({1: b"\2"}, 21)):
        errors = [set_constant(program, *setting) for setting in settings.items()]
        tap.eq((any(errors), build(program), run(program)), (False, 0, [wanted] * 4),
               f"a build after setting {settings}")
        again = cl.Program(CONTEXT, [DEVICE], program.binaries).build()
        tap.eq(run(again), [wanted] * 4, "its binary has the same values")
    tap.eq([set_constant(program, 3, b"1234"), set_constant(program, 2, b"12")],
           [cl.status_code.INVALID_SPEC_ID, cl.status_code.INVALID_VALUE],
           "a wrong id or size is refused")


def test_wide_constants():
    """As doubles, these are a number of each kind, and NaNs of both kinds and signs."""
    wanted = [0, 1, 1 << 63, 2**64 - 1, 0x3FF88D6F544BB1AF, 0x7FF << 52, 0xFFF << 52,
              (0x7FF << 52) + 1, (0xFFF << 52) + 5, 0xFFF << 51, (1 << 52) - 1, 1 << 52]
    stores = "".join(f"out[{i}] = __spirv_SpecConstant({i}, 9L);" for i in range(len(wanted)))
    program = create(spirv.from_source(
        "long __attribute__((overloadable)) __spirv_SpecConstant(int, long);"
        f"kernel void k(global long *out) {{ {stores} }}"))
    for i, value in enumerate(wanted):
        set_constant(program, i, struct.pack("Q", value))
    if not tap.ok(not build(program), "64-bit constants can be set", log_of(program)):
        return
    got = np.zeros(len(wanted), np.uint64)
    buffer = cl.Buffer(CONTEXT, cl.mem_flags.READ_WRITE, got.nbytes)
    cl.Kernel(program, "k")(QUEUE, (1,), None, buffer)
    cl.enqueue_copy(QUEUE, got, buffer)
    tap.eq(got.tolist(), wanted, "each keeps all its bits")


def test_link():
    caller = "float2 twice(float2); " + HEAD + \
        "{ out[get_global_id(0)] = twice((float2)(0, in[get_global_id(0)])).y; }"
    callee = "float2 twice(float2 x) { return 2 * x; }"
    for name, parts in (("SPIR-V calls OpenCL C", (spirv.from_source(caller), callee)),
                        ("OpenCL C calls SPIR-V", (caller, spirv.from_source(callee)))):
        objects = [cl.Program(CONTEXT, part).compile() for part in parts]
        tap.eq(run(cl.link_program(CONTEXT, objects)), [2, 8, 14, 20], name)

    shared = spirv.assemble("""OpCapability Addresses OpCapability Linkage OpCapability Kernel
        OpExtension "SPV_KHR_linkonce_odr"
        OpMemoryModel Physical64 OpenCL
        OpDecorate %f LinkageAttributes "seven" LinkOnceODR
        %int = OpTypeInt 32 0  %type = OpTypeFunction %int  %seven = OpConstant %int 7
        %f = OpFunction %int None %type  %start = OpLabel  OpReturnValue %seven  OpFunctionEnd""")
    parts = shared, shared, "int seven(void);" + HEAD + "{ out[get_global_id(0)] = seven(); }"
    tap.eq(run(cl.link_program(CONTEXT, [cl.Program(CONTEXT, part).compile() for part in parts])),
           [7] * 4, "a LinkOnceODR function may come twice, and before its user")


def test_copy():
    tap.eq(result(spirv.from_source(HEAD + """{
        local int tile[4];
        volatile local int *own = tile + get_local_id(0);
        *own = 1000;
        barrier(CLK_LOCAL_MEM_FENCE);
        event_t event = async_work_group_copy(tile, in, 4, 0);
        int before = *own;
        wait_group_events(1, &event);
        out[get_global_id(0)] = before + *own; }""")), [1001, 1004, 1007, 1010],
           "OpGroupAsyncCopy is in flight until its wait")


def test_translator_faults():
    tap.eq(result(spirv.kernel_module("%result = OpIAdd %int %id %null",
                                      names='OpName %k "other"',
                                      values="%null = OpConstantNull %int")),
           [0, 1, 2, 3], "a scalar OpConstantNull, and a kernel with another OpName")
    tap.eq(result(spirv.kernel_module("""%own = OpVariable %private Function %two
        %old = OpLoad %int %own
        %result = OpIAdd %int %old %id
        OpStore %own %result""")), [2, 3, 4, 5], "each work-item has its own initialised variable")


def test_other_producers():
    """Clang and the translator write none of these. Each gives the work-item's id."""
    types = """%pair = OpTypeVector %int 2  %triple = OpTypeVector %int 3
        %pairs = OpTypeArray %pair %two  %record = OpTypeStruct %int %pairs
        %empty = OpConstantNull %record  %wide = OpConstant %long 1  %ones = OpConstant %long 255
        %one_size = OpTypePointer Input %long  %variable = OpVariable %global CrossWorkgroup %two"""
    reads = "%a = OpLoad %int %variable  %b = OpIMul %int %a %id  %result = OpUDiv %int %b %two"
    for name, body, names in (
            ("OpCompositeConstruct", """%a = OpCompositeConstruct %pair %one %id
                %b = OpCompositeConstruct %triple %two %a  %c = OpVectorShuffle %pair %b %b 0 2
                %d = OpCompositeConstruct %pairs %a %c  %e = OpCompositeConstruct %record %one %d
                %result = OpCompositeExtract %int %e 1 1 1""", ""),
            ("a component in a structure", """%a = OpCompositeInsert %record %id %empty 1 0 1
                %b = OpCompositeInsert %record %two %a 1 0 0
                %result = OpCompositeExtract %int %b 1 0 1""", ""),
            ("OpCopyMemory", """%from = OpVariable %private Function
                %to = OpVariable %private Function
                OpStore %from %id  OpCopyMemory %to %from Aligned 4  %result = OpLoad %int %to""",
             ""),
            ("a wider shift count", """%a = OpShiftLeftLogical %int %id %wide
                %result = OpShiftRightArithmetic %int %a %wide""", ""),
            ("a narrower count of bits", """%a = OpBitCount %int %ones  %b = OpIAdd %int %a %id
                %result = OpBitwiseXor %int %a %b""", ""),
            ("a pointer to one id", """%a = OpAccessChain %one_size %ids %zero
                %b = OpLoad %long %a  %result = OpUConvert %int %b""", ""),
            ("a long source", reads,
             '%f = OpString "f"  OpSource OpenCL_C 120 %f "\\"\nOpName"  OpSourceContinued "\n"'),
            *((f"a variable called {name}", reads, f'OpName %variable "{name}"')
              for name in ("k", "__spirv_BuiltInWorkDim", "llvm.used"))):
        tap.eq(result(spirv.kernel_module(body, names=names, values=types)), [0, 1, 2, 3], name)

    program = create(spirv.kernel_module(
        "%result = OpCopyObject %int %size", values="%size = OpSpecConstant %int 8",
        names="OpExecutionModeId %k LocalSizeId %size %one %two  OpDecorate %size SpecId 5"))
    for size in 8, 4:
        error = build(program)
        tap.eq(error or cl.Kernel(program, "k").get_work_group_info(
            cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, DEVICE), [size, 1, 2], "LocalSizeId")
        set_constant(program, 5, struct.pack("i", 4))


def test_refusals():
    for name, module, cause in (
            ("32-bit pointers", spirv.kernel_module("%result = OpCopyObject %int %id", bits=32),
             "Physical32"),
            ("a wrong type", spirv.kernel_module("%result = OpFAdd %int %id %id"), "spirv-val"),
            ("half a module", CONSTANTS[:len(CONSTANTS) // 8 * 4], "spirv-val"),
            ("a missing function", spirv.from_source("int lost(void);" + HEAD + "{*out = lost();}"),
             "'lost'"),
            ("a pipe", spirv.from_source("kernel void k(read_only pipe int p) {}", "-cl-std=CL2.0"),
             "argument 0")):
        log = result(module)
        tap.ok(cause in log, f"{name} is refused, with a log", log)
    tap.eq([create(CONSTANTS[:size]) for size in (3, 20, 24)], [cl.status_code.INVALID_VALUE] * 3,
           "a mere header is no module")


def test_damage():
    generator, silent, refused = random.Random(1), [], 0
    for trial in range(24):
        module = bytearray(CONSTANTS)
        module[generator.randrange(40, len(module))] ^= 1 << generator.randrange(8)
        program = create(bytes(module))
        if build(program):
            refused += 1
            silent += [] if log_of(program).strip() else [trial]
    tap.ok(refused and not silent, "each damaged module builds, or fails with a log", silent)


for test in (test_constants, test_wide_constants, test_link, test_copy, test_translator_faults,
             test_other_producers, test_refusals, test_damage):
    test()
tap.done()
