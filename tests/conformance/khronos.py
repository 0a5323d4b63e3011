# SPDX-License-Identifier: MIT
"""The programs in a build of the Khronos suite (OpenCL-CTS), and the tests in each."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from suites import Test, matches


@dataclass
class Suite:
    """One program. Each test runs once with each variant's words, and with the sample's if slow."""

    program: str
    variants: tuple[str, ...] = ("",)
    sample: str = ""
    list_option: str = "-h"
    devices: int = 1


def images(program: str, *variants: str) -> Suite:
    return Suite(program, variants or ("",), "CL_UNORM_INT8")


LAYOUTS = ("", "use_pitches", "max_images")

SUITES = {
    "basic": Suite("test_basic"),
    "buffers": Suite("test_buffers", devices=2),
    **{name: Suite(f"test_{name}") for name in (
        "computeinfo", "api", "compiler", "events", "profiling", "printf",
        "atomics", "mem_host_flags", "device_timer", "vectors", "commonfns", "geometrics",
        "relationals", "integer_ops", "contractions", "workgroups",
        "non_uniform_work_group", "subgroups", "spirv_new",
        "cl_khr_command_buffer", "cl_khr_semaphore")},
    "c11_atomics": Suite("test_c11_atomics",
                         sample="-internalIterations 100 -noGenericAddressSpace"),
    "generic_address_space": Suite("test_generic_address_space"),
    "SVM": Suite("test_svm", devices=2),
    "multiple_device_context": Suite("test_multiples", devices=2),
    "allocations": Suite("test_allocations", ("single", "multiple"), "10%"),
    "thread_dimensions": Suite("test_thread_dimensions", sample="-n 256"),
    "select": Suite("test_select", sample="-[4096]"),
    "half": Suite("test_half", sample="-[4096]"),
    "conversions": Suite("test_conversions", sample="-[4096]"),
    "math_brute_force": Suite("test_bruteforce", sample="-[1024]", list_option="-p"),
    "images/clGetInfo": images("test_cl_get_info"),
    "images/kernel_image_methods": images("test_kernel_image_methods"),
    "images/clCopyImage": images("test_cl_copy_images", "", "max_images"),
    "images/clFillImage": images("test_cl_fill_images", *LAYOUTS),
    "images/clReadWriteImage": images("test_cl_read_write_images", *LAYOUTS),
    "images/samplerlessReads": images("test_samplerless_reads", *LAYOUTS, "read_write"),
    "images/kernel_read_write": Suite(
        "test_image_streams",
        tuple(f"CL_FILTER_NEAREST {variant}" for variant in (*LAYOUTS, "read_write")),
        "CL_RGBA CL_UNORM_INT8"),
}

# Tests of v2024-12-17-00 that are wrong in themselves: the output that shows it, and the fault.
BROKEN = {
    "compiler/compiler_defines_for_extensions": (
        r"extensions:\nFAIL: Extension cl_khr_async_work_group_copy_fence is not .*\n\S+ FAILED$",
        "its list of Khronos's extensions lacks cl_khr_async_work_group_copy_fence"),
    "profiling/read_array_half": (r"casting to type 'half' is not allowed",
                                  "it uses cl_khr_fp16 without enabling it"),
    "profiling/write_array_half": (r"half1 data failed to verify",
                                   "it takes its kernel's floats for halves"),
    # That crashes before it prints anything.
    "profiling/execute_multipass": (r"^execute_multipass\.\.\.\n\Z",
                                    "it reads 16 MiB into an array of 4 MiB"),
    "cl_khr_command_buffer/negative_create_command_buffer_not_supported_properties": (
        r"Got CL_SUCCESS, expected CL_INVALID_PROPERTY",
        "it takes simultaneous use for unsupported without asking the device"),
}

# Tests that run after another in one process. Until a program has shown which prototypes it has,
# this one's wrong call is the same as a right one with Debian 12's headers.
AFTER = {"negative_command_buffer_barrier_mutable_handle_not_null": ["copy_buffer"]}

NOT_APPLICABLE = [
    r"^\S+ test (not supported|currently not implemented)$",
    r" skipped \(requires at least ",
    r"^SKIPPED \d+ of ",
    # The suite says "passed" of a test that has done no more than say that it is skipped.
    r"(?i)^(\w+)\.\.\.\n([\s-]*\n)?"
    r"(.*(skipping|not support(ed)?\b|CL_WIMPY_MODE).*\n)+[\s-]*\1 passed$",
]

INTEGERS = ("uchar", "char", "ushort", "short", "uint", "int", "ulong", "long")
NUMBERS = (*INTEGERS, "half", "float", "double")
ROUNDINGS = ("", "_rte", "_rtp", "_rtn", "_rtz")


def conversions() -> dict[str, list[str]]:
    """That program is a single test, so this makes one of each pair of types."""
    return {f"{to}_{source}": [f"{to}{saturation}{rounding}_{source}" for rounding in ROUNDINGS
                               for saturation in (("", "_sat") if to in INTEGERS else ("",))]
            for to in NUMBERS for source in NUMBERS}


def listed(program: Path, suite: Suite) -> dict[str, list[str]]:
    """Each test's name, and the words that select it."""
    if suite is SUITES["conversions"]:
        return conversions()
    text = subprocess.run([program, suite.list_option], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, text=True, errors="replace").stdout
    # Some options are listed like tests, but before them.
    names = re.findall(r"^\t+(\w+)$", text.rpartition("\nTest names")[2], re.MULTILINE)
    if not names:
        raise SystemExit(f"'{program} {suite.list_option}' names no test")
    return {name: [*AFTER.get(name, []), name] for name in names}


def find_programs(build: Path) -> dict[str, Path]:
    """The suites that have been built."""
    files = {path.name: path for path in sorted(build.resolve().rglob("test_*"))
             if path.is_file() and os.access(path, os.X_OK)}
    return {name: files[suite.program] for name, suite in SUITES.items() if suite.program in files}


def environment_of(test: str) -> dict[str, str]:
    environment = {"CL_WIMPY_MODE": "1"}
    # The copy tests take buffers of hundreds of times the local memory. With much of it, the 2D
    # and 3D ones skip their cases one by one, and then say that they passed.
    if matches(test, ["basic/async*"]):
        environment |= {"FERRY_SCRATCHPAD": "32K", "FERRY_MEMORY": "64M"}
    return environment


def tests_of(name: str, program: Path, time_limit: float) -> list[Test]:
    suite = SUITES[name]
    return [Test(f"{name}/{'-'.join([test, *variant.split()])}",
                 [str(program), *words, *variant.split()],
                 wanted=[r"^PASSED (\d+ of \d+ )?tests?\."], unwanted=[r"^FAILED "],
                 skipped=NOT_APPLICABLE, environment=environment_of(f"{name}/{test}"),
                 # They look beside the program, for headers and for the modules in spirv_bin.
                 directory=str(program.parent) if name in ("compiler", "spirv_new") else None,
                 devices=suite.devices, broken=BROKEN.get(f"{name}/{test}", (None,))[0],
                 sample=suite.sample.split(),
                 sample_after=time_limit)
            for test, words in listed(program, suite).items() for variant in suite.variants]


def may_match(suite: str, pattern: str) -> bool:
    start = re.split(r"[*?[]", pattern)[0]
    return f"{suite}/".startswith(start) or start.startswith(f"{suite}/")


def select(programs: dict[str, Path], patterns: list[str], time_limit: float) -> list[Test]:
    """Only a program that may be wanted is asked for its tests, which is slow in a guest."""
    return [test for name, program in programs.items()
            if any(may_match(name, pattern) for pattern in patterns)
            for test in tests_of(name, program, time_limit) if matches(test.name, patterns)]
