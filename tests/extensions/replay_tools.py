# SPDX-License-Identifier: MIT
"""Command buffers under the checker, in a trace, with --spmd, in chip time and beside a peer."""

import json
import os
import subprocess
from pathlib import Path

import tap

PROGRAM = f"{os.environ['BUILD']}/tests/extensions-command-buffers"
OUTPUT = Path(os.environ["TMPDIR"], "output.json")


def ferry(*words: object, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["FERRY"], *map(str, words)], capture_output=True, text=True,
                          env=os.environ | variables)


def passes(name: str, *words: object) -> None:
    done = ferry(*words)
    tap.ok(not done.returncode and "\n1.." in done.stdout, name, done.stdout + done.stderr)


passes("the checker finds nothing in correct replays", "check", "--", PROGRAM, "correct")
ferry("check", "--json", OUTPUT, "--", PROGRAM, "misuse")
tap.eq([(finding["kind"], finding["kernel"])
        for finding in map(json.loads, OUTPUT.read_text().splitlines())],
       [("uninitialised-read", "careless")], "it follows a recorded fill, and finds a bad launch")

passes("replays are traced", "trace", "-o", OUTPUT, "--", PROGRAM, "correct")
tap.eq({kernel["name"]: kernel["launches"]
        for kernel in json.loads(OUTPUT.read_text())["otherData"]["kernels"]},
       {"affine": 100, "measure": 6, "say": 4, "shout": 3},
       "with each of their launches")

passes("they run in SPMD mode", "run", "--spmd", "--", PROGRAM, "correct")
passes("they have a chip time", "run", "--chip", "fpga", "--", PROGRAM, "timed")

ASK = """import pyopencl as cl
print(*("cl_khr_command_buffer" in d.extensions for d in cl.get_platforms()[0].get_devices()))"""
tap.eq(ferry("run", "--", "/usr/bin/python3", "-c", ASK, FERRY_POCL_DEVICES="ferry cpu").stdout,
       "False True\n", "beside the CPU device, only that one claims the extension")
tap.done()
