# SPDX-License-Identifier: MIT
"""Runs kernels on a chip with a clock, for the tests of chip time."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

FERRY = os.environ["FERRY"]
BUILD = Path(os.environ["BUILD"]).resolve()
SCRATCH = Path(tempfile.mkdtemp(prefix="with space "))
CASES = Path("tests/cases/timing")
PLAIN = ["--chip", CASES / "plain.chip"]
LAUNCH = ["/usr/bin/python3", "tests/timing/launch.py"]


def ferry(*words, before=(), **more):
    return subprocess.run([*before, FERRY, *map(str, words)], capture_output=True, text=True,
                          check=False, **more)


def kernel_file(name, launch, body, before="", options=""):
    """Write k(in, out) for launch.py. Its body has l for the local id, and i for the global one."""
    path = SCRATCH / f"{name}.cl"
    path.write_text(f"// launch: {launch}\n// options: {options}\n{before}\n"
                    "kernel void k(global const int *in, global int *out)\n"
                    "{\nint l = get_local_id(0), i = get_global_id(0);\n"
                    f"{body}\n}}\n")
    return path


def durations(options, *files, before=()):
    """Each kernel's duration in OpenCL's profiling, or what went wrong."""
    done = ferry("run", *options, "--", *LAUNCH, *files, before=before)
    if done.returncode:
        raise SystemExit(f"{files} failed: {done.stderr}")
    return {name: int(ns) for name, ns in map(str.split, done.stdout.splitlines())}


class Trace:
    def __init__(self, options, *program):
        path = SCRATCH / "trace.json"
        path.unlink(missing_ok=True)
        self.done = ferry("trace", *options, "-o", path, "--", *program)
        self.report = self.done.stderr
        self.data = json.loads(path.read_text())
        self.other = self.data["otherData"]
        self.kernels = {kernel["name"]: kernel for kernel in self.other["kernels"]}


def near(got, want, tolerance):
    return abs(got - want) <= tolerance * want
