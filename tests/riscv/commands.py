# SPDX-License-Identifier: MIT
"""The ferry command on RISC-V chips."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import tap

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
SAXPY = BUILD / "examples/saxpy"
PASSED = "4096 of 4096 results are right"


def run(*words):
    done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, timeout=400, check=False)
    return done.stdout


def ferry(*words):
    return run(BUILD / "bin/ferry", *words)


def says(text, wanted, name):
    tap.ok(wanted in text, name, text)


def test_images(directory):
    images = {chip: directory / f"{chip}.img" for chip in ("rv64", "rv64v")}
    for chip, image in images.items():
        ferry("compile", "--chip", chip, "examples/saxpy.cl", "-o", image)
        code = run("llvm-objdump-16", "-d", "--mattr=+v", image)
        says(code, "elf64-littleriscv", f"an image for {chip} is RISC-V code")
        tap.eq("vsetivli" in code or "vsetvli" in code, chip == "rv64v",
               f"whether the image for {chip} has vector instructions")
        says(ferry("run", "--chip", chip, "--", SAXPY, image), PASSED, f"libaccel runs on {chip}")
    says(ferry("run", "--vm", "--chip", "rv64", "--", SAXPY, images["rv64"]), PASSED,
         "it runs through the driver")
    says(ferry("run", "--chip", "rv64v", "--", SAXPY, images["rv64"]), PASSED,
         "vector cores run scalar code")
    says(ferry("run", "--chip", "rv64", "--", SAXPY, images["rv64v"]), "rv64gcv",
         "scalar cores refuse vector code")
    says(ferry("run", "--chip", "rv64", "--", SAXPY, f"{SAXPY}.img"), "riscv64",
         "they refuse the host's code")


def test_tools(directory):
    source, trace = directory / "k.cl", directory / "trace.json"
    launch = ["--", "/usr/bin/python3", "tests/faults/launch.py", source]
    source.write_text("""kernel void k(global int *in, global int *out) {
        local int tile[16];
        event_t e = async_work_group_copy(tile, in, 16, 0);
        out[get_global_id(0)] = tile[get_local_id(0)];
        wait_group_events(1, &e);
    }""")
    says(ferry("check", "--chip", "rv64", *launch), "tile[get_local_id(0)];",
         "the checker finds a read before its wait")

    source.write_text("""kernel void k(global int *in, global int *out) {
        local int tile[16];
        event_t e = async_work_group_copy(tile, in, 16, 0);
        wait_group_events(1, &e);
        out[get_global_id(0)] = tile[get_local_id(0)];
    }""")

    def traced(*options):
        ferry("trace", *options, "-o", trace, *launch)
        return json.loads(trace.read_text())["otherData"]["kernels"][0]

    tap.ok(traced("--chip", "rv64")["time_ns"] > 0, "a trace has the kernel's time")
    tap.eq(traced("--chip", "manycore", "--set", "chip.isa=rv64gc")["time_ns"],
           traced("--chip", "manycore")["time_ns"], "chip time is that of the host's cores")


def test_refusals():
    says(ferry("info", "--chip", "rv64", "--cores", 65), "from 1 to 64", "too many harts")
    says(ferry("info", "--chip", "rv64", "--cpu", "x86-64"), "isa is rv64gc", "a CPU of the host")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        test_images(Path(scratch))
        test_tools(Path(scratch))
    test_refusals()
    tap.done()
