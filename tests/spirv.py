# SPDX-License-Identifier: MIT
"""Makes SPIR-V modules for the tests, with the distribution's tools and nothing of Ferry's."""

import subprocess
import tempfile


class Untranslatable(Exception):
    """Clang or the translator has failed."""


def pipe(command: list[str], data: bytes, directory: str | None = None) -> bytes:
    result = subprocess.run(command, input=data, capture_output=True, cwd=directory)
    if result.returncode:
        raise Untranslatable(f"{command[0]}: {result.stderr.decode(errors='replace')[:400]}")
    return result.stdout


def from_source(source: str, *options: str, bits: int = 64, path: str = "-") -> bytes:
    """Debug information names @path, which then has to hold the source."""
    # The translator reads the bitcode of its own release, and needs the pointers' types.
    clang = ["clang-15", "-x", "cl", "-cl-std=CL3.0", f"--target=spir{64 if bits == 64 else ''}",
             "-Xclang", "-no-opaque-pointers", "-fno-crash-diagnostics", "-O0", "-emit-llvm", "-c"]
    if bits == 32:
        clang += ["-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64,-cl_khr_int64_base_atomics,"
                  "-cl_khr_int64_extended_atomics"]
    bitcode = pipe([*clang, *options, "-o", "-", path], source.encode())
    return pipe(["llvm-spirv-15", "--spirv-ext=+SPV_KHR_integer_dot_product",
                 "--spirv-max-version=1.3", "-o", "-", "-"], bitcode)


def assemble(text: str, version: str = "1.2") -> bytes:
    with tempfile.NamedTemporaryFile() as module:
        pipe(["spirv-as", "--target-env", f"spv{version}", "-o", module.name, "-"], text.encode())
        return module.read()


def kernel_module(body: str, head: str = "", names: str = "", values: str = "",
                  bits: int = 64) -> bytes:
    """k(in, out), as in tests/cases. @body has the work-item's %id, and has to set %result."""
    return assemble(f"""
        OpCapability Addresses
        OpCapability Kernel
        OpCapability Linkage
        OpCapability Int64
        OpCapability Int8
        {head}
        %std = OpExtInstImport "OpenCL.std"
        OpMemoryModel Physical{bits} OpenCL
        OpEntryPoint Kernel %k "k" %ids
        {names}
        OpDecorate %ids BuiltIn GlobalInvocationId
        %void = OpTypeVoid
        %bool = OpTypeBool
        %char = OpTypeInt 8 0
        %int = OpTypeInt 32 0
        %long = OpTypeInt 64 0
        %float = OpTypeFloat 32
        %sizes = OpTypeVector %{'long' if bits == 64 else 'int'} 3
        %input = OpTypePointer Input %sizes
        %global = OpTypePointer CrossWorkgroup %int
        %private = OpTypePointer Function %int
        %kernel = OpTypeFunction %void %global %global
        %zero = OpConstant %int 0
        %one = OpConstant %int 1
        %two = OpConstant %int 2
        %ids = OpVariable %input Input
        {values}
        %k = OpFunction %void None %kernel
        %in = OpFunctionParameter %global
        %out = OpFunctionParameter %global
        %start = OpLabel
        {"".join(line for line in body.splitlines(True) if "OpVariable" in line)}
        %all = OpLoad %sizes %ids
        %index = OpCompositeExtract %{'long' if bits == 64 else 'int'} %all 0
        %id = {'OpUConvert' if bits == 64 else 'OpCopyObject'} %int %index
        {"".join(line for line in body.splitlines(True) if "OpVariable" not in line)}
        %place = OpInBoundsPtrAccessChain %global %out %index
        OpStore %place %result
        OpReturn
        OpFunctionEnd
        """)
