# SPDX-License-Identifier: MIT
"""Pointers in memory under the checker, with --spmd, in chip time and beside a peer."""

import json
import os
import subprocess
from pathlib import Path

import tap

PROGRAM = f"{os.environ['BUILD']}/tests/extensions-pointers"
OUTPUT = Path(os.environ["TMPDIR"], "output.json")


def ferry(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["FERRY"], *map(str, words)], capture_output=True, text=True)


for name, *options in (("the checker finds nothing in correct kernels", "check"),
                       ("they run in SPMD mode", "run", "--spmd"),
                       ("and in chip time", "trace", "--chip", "fpga", "-o", str(OUTPUT))):
    done = ferry(*options, "--", PROGRAM, "correct")
    tap.ok(not done.returncode and "\n1.." in done.stdout and "not ok" not in done.stdout, name,
           done.stdout + done.stderr)

ferry("check", "--json", OUTPUT, "--", PROGRAM, "misuse")
tap.eq({(finding["kind"], finding["kernel"])
        for finding in map(json.loads, OUTPUT.read_text().splitlines())},
       {("data-race", "walk"), ("out-of-bounds", "double_before")},
       "it finds a race in memory that is no argument, and an access before an allocation")

ASK = """import pyopencl as cl
print(*(bool(device.svm_capabilities) for device in cl.get_platforms()[0].get_devices()))"""
done = ferry("run", "--", "env", "FERRY_POCL_DEVICES=ferry cpu", "/usr/bin/python3", "-c", ASK)
tap.eq(done.stdout, "False True\n",
       "beside the CPU device, only that one claims shared virtual memory")
tap.done()
