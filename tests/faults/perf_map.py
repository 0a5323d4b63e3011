#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""With --perf-map, and only then, the cores' process has a map that names its kernel's code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import tap

# While its context lives, the program finds its cores, and prints their map and their mappings.
PROGRAM = r'''
import glob, os, pyopencl as cl
context = cl.create_some_context(False)
source = "kernel void k(global int *p) { p[get_global_id(0)] = 1; }"
cl.Program(context, source).build(cache_dir=False).k(
    cl.CommandQueue(context), (64,), (16,), cl.Buffer(context, 0, 256)).wait()
pid, = "".join(open(path).read() for path in glob.glob("/proc/self/task/*/children")).split()
print(open(f"/proc/{pid}/maps").read(), "descriptors:", len(os.listdir(f"/proc/{pid}/fd")))
if os.listdir(f"/proc/{pid}/fd"):
    print(open(f"/tmp/perf-{pid}.map").read())
    os.remove(f"/tmp/perf-{pid}.map")
'''


def run(*options, **variables):
    return subprocess.run([os.environ["FERRY"], "run", *options, "--", sys.executable, "-c",
                           PROGRAM], env=os.environ | variables, text=True, check=True,
                          stdout=subprocess.PIPE, cwd=Path(__file__).parent).stdout


for name, output in [("loops mode", run("--perf-map")),
                     ("SPMD mode", run("--spmd", FERRY_PERF_MAP="1"))]:
    code = [(int(start, 16), int(end, 16))
            for start, end in re.findall(r"^(\w+)-(\w+) r-xp \w+ 00:00 0 *$", output, re.M)]
    # perf skips a name of under three characters, so a short one is padded.
    named = [(int(start, 16), int(size, 16))
             for start, size in re.findall(r"^(\w+) (\w+) k  $", output, re.M)]
    tap.ok(named and all(any(first <= start < start + size <= end for first, end in code)
                         for start, size in named), f"{name}: the map names the kernel's code",
           output)
tap.ok("descriptors: 0" in run(FERRY_PERF_MAP="0"), "otherwise the cores can write to no file")
tap.done()
