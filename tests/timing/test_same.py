#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Chip time is the same under any load, and for any of the cores' CPUs."""

import os
import shutil
import subprocess

import tap
from timed import BUILD, CASES, LAUNCH, SCRATCH, Trace, durations, ferry, kernel_file

CPUS = ("x86-64", "nehalem", "haswell", "skylake-avx512")
LIBRARIES = BUILD / "lib/ferry/pocl/share/pocl"

# How a float16 is passed, and how far a loop is unrolled, depend on the CPU.
HELPER = """
float16 mix16(float16 a, float16 b, int n) { return n & 1 ? a * b : a + b; }
constant float weights[5] = {1, 4, 6, 4, 1};
"""
OWN_CODE = """
float16 x = in[l], y = vload16(l, (global const float *)in);
for (int t = 0; t < i % 13; t++) x = mix16(x, y * weights[t % 5], t + l);
for (int t = 0; t < 24; t++) x.s3 += in[(t * 97 + i * 5) % 4096] / (t + l + 1);
out[i] = x.s0 + x.s3 + x.sf;
"""
BUILTINS = """
float8 x = convert_float8(vload8(l, in)), whole;
x = fma(sin(x), fract(x * 0.3f, &whole), vload_half8(i, (global const half *)in));
vstore_half3(pow(x.s012, whole.s456), i, (global half *)out);
atomic_add(out + 9999, clz(i) + popcount(l));
"""
FILES = [*CASES.glob("*.cl"), kernel_file("own_code", "4096 32", OWN_CODE, HELPER),
         kernel_file("builtins", "2048 64", BUILTINS)]


def test_load():
    options = ["--chip", "cluster", "--cores", 24]
    idle = durations(options, *FILES)
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as busy:
        try:
            tap.eq(durations(options, *FILES), idle, "a busy loop beside the run changes nothing")
        finally:
            busy.kill()
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    tap.eq(durations(options, *FILES, before=pin), idle, "nor does one CPU for all cores")
    kernels = Trace(options, *LAUNCH, *FILES).kernels
    tap.eq({name: kernel["time_ns"] for name, kernel in kernels.items()}, idle,
           "a trace has the times that profiling has")


def test_built_cpus():
    """Only a build with several POCL_CPUS can run the others."""
    cpus = [cpu for cpu in CPUS if list(LIBRARIES.glob(f"kernel-*-gnu-{cpu}.bc")) and
            not ferry("info", "--cpu", cpu).returncode]
    for chip in ("cluster", "manycore") if len(cpus) > 1 else ():
        times = {cpu: durations(["--chip", chip, "--cpu", cpu], *FILES) for cpu in cpus}
        tap.ok(all(found == times[cpus[0]] for found in times.values()),
               f"{chip} takes the same on {', '.join(cpus)}", times)


def count_table(tree, cpu, source):
    image = SCRATCH / "image"
    subprocess.run([tree / "bin/ferry", "compile", "--chip", "cluster", "--cpu", cpu,
                    "--local-size", "32", source, "-o", image], check=True)
    notes = subprocess.run(["readelf", "--notes", "--wide", image], capture_output=True, text=True,
                           check=True).stdout
    return [line for line in notes.splitlines() if "Ferry" in line and "0x00000003)" in line]


def test_tables():
    """A kernel without the library's built-ins compiles for any CPU, whichever library is there."""
    tree = SCRATCH / "tree"
    shutil.copytree(BUILD / "lib", tree / "lib", copy_function=os.symlink)
    for program in ("bin/ferry", "lib/ferry/ferry-compile"):
        (tree / program).parent.mkdir(exist_ok=True)
        (tree / program).unlink(missing_ok=True)
        shutil.copy(BUILD / program, tree / program)
    library = next(LIBRARIES.glob("kernel-*.bc"))
    for cpu in CPUS:
        name = tree / LIBRARIES.relative_to(BUILD) / f"kernel-x86_64-pc-linux-gnu-{cpu}.bc"
        if not name.exists():
            name.symlink_to(library)

    for source in FILES[:-1]:
        tables = [count_table(tree, cpu, source) for cpu in CPUS]
        tap.ok(tables[0] and all(table == tables[0] for table in tables),
               f"{source.name} counts the same for every CPU", tables)


test_load()
test_built_cpus()
test_tables()
tap.done()
