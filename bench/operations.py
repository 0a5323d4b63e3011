#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""Trace the convolution with these options, and print its times and its rate of operations."""

import json
import subprocess
import sys
import tempfile

from harness import BUILD

with tempfile.NamedTemporaryFile(suffix=".json") as trace:
    output = subprocess.run([BUILD / "bin/ferry", "trace", *sys.argv[1:], "-o", trace.name, "--",
                             BUILD / "bench/opencl", "convolution"],
                            stdout=subprocess.PIPE, text=True, check=True).stdout
    kernel = next(kernel for kernel in json.load(trace)["otherData"]["kernels"]
                  if kernel["name"] == "double_buffered")

for line in output.splitlines():
    milliseconds = float(line.split()[1])
    print(line)
    print("rate", kernel["operations"] / kernel["launches"] / milliseconds / 1e6)
