# SPDX-License-Identifier: MIT
"""A source and its build options mean the same to "ferry compile" as to clBuildProgram."""

import re
import subprocess
import warnings

import numpy as np
import pyopencl as cl

import tap
from command import SCRATCH, ferry
from images import run_image

OPTIONS = ["", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL3.0 -cl-fast-relaxed-math",
           "-cl-opt-disable -cl-finite-math-only -g -w",
           "-cl-unsafe-math-optimizations -cl-denorms-are-zero -cl-single-precision-constant"]

# Each is the body of a kernel, after what comes before the kernel.
PROBES = [
    ("inline int one(void) { return 1; }", "*out = one();"),
    ("int get(int *p) { return *p; }", "*out = get(in);"),
    ("", "*out = sizeof(1.0) + (char)200;"),
    ("", "*out = atomic_fetch_add((global atomic_int *)in, 1);"),
    ("", "half h = 1; *out = h;"),
    ("global int counter;", "*out = counter;"),
    ("#include <stddef.h>", "*out = 1;"),
    ("", "*out = as_int(in[1] * 1e-20f * 1e-20f);"),
    ("", "float a = in[0] + 0x1p-12f; *out = as_int(a * a - 1);"),
    ("", "local int t[1]; event_t e = async_work_group_copy_2D2D(t, 0, in, 2, 4, 1, 1, 1, 1, 0);"
         "wait_group_events(1, &e); *out = t[0];"),
]

CONTEXT = cl.create_some_context(interactive=False)
QUEUE = cl.CommandQueue(CONTEXT)


def by_opencl(source: str, options: str, count: int) -> list[int]:
    try:
        program = cl.Program(CONTEXT, source).build(options, cache_dir=False)
    except cl.Error:
        return []
    data = np.arange(1, 3 * count + 9, 3, dtype=np.int32)
    buffers = [cl.Buffer(CONTEXT, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for _ in range(2)]
    program.k(QUEUE, (count,), (1,), *buffers)
    cl.enqueue_copy(QUEUE, data, buffers[1])
    return data[:count].tolist()


def by_command(source: str, options: str, count: int) -> list[int]:
    path, image = SCRATCH / "k.cl", SCRATCH / "k.img"
    path.write_text(source)
    if ferry("compile", path, "-o", image, "--", *options.split()).returncode:
        return []
    return run_image(image, count).out


def kernel(before: str, body: str) -> str:
    return f"{before}\nkernel void k(global int *in, global int *out)\n{{\n{body}\n}}\n"


def macro_names() -> list[str]:
    """All that Clang may define for this language, and those that only PoCL does."""
    text = subprocess.check_output(
        "clang-16 -x cl -cl-std=CL3.0 -march=skylake-avx512 -fblocks -fPIC -O2 -dM -E /dev/null"
        .split(), text=True)
    names = set(re.findall(r"^#define (\w+) ", text, re.M))
    names |= set(CONTEXT.devices[0].extensions.split())
    names |= {"inline", "cl_khr_int64", "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", "__OPENCL_VERSION__",
              "__IMAGE_SUPPORT__", "__FAST_RELAXED_MATH__", "__FAST_MATH__", "__NO_INLINE__"}
    return sorted(names)


def check_macros(names: list[str], options: str) -> None:
    """Each result is a hash of what one name expands to."""
    source = kernel("#define TEXT(...) #__VA_ARGS__\n#define EXPAND(name) TEXT(name)\n"
                    "constant char texts[][96] = {" + ",".join(f"EXPAND({n})" for n in names)
                    + "};",
                    "uint i = get_global_id(0), hash = 0;"
                    "for (int at = 0; at < 96; at++) hash = hash * 31 + texts[i][at];"
                    "out[i] = hash;")
    ours, theirs = (way(source, options, len(names)) for way in (by_command, by_opencl))
    tap.ok(ours and ours == theirs, f"the macros with '{options}'",
           [name for name, a, b in zip(names, ours, theirs) if a != b] or (ours, theirs))


warnings.simplefilter("ignore")
MACROS = macro_names()
for build_options in OPTIONS:
    check_macros(MACROS, build_options)
for build_options in OPTIONS[0], OPTIONS[2], OPTIONS[-1]:
    results = [[way(kernel(*probe), build_options, 1) for probe in PROBES]
               for way in (by_command, by_opencl)]
    tap.ok(results[0] == results[1] and any(results[0]) and not all(results[0]),
           f"what builds with '{build_options}', and what it computes", results)
tap.done()
