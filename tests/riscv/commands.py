# SPDX-License-Identifier: MIT
"""The ferry command on RISC-V chips."""

import json
import os
import re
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
    images = {chip: directory / f"{chip}.img" for chip in ("rv64", "rv64v", "rv32")}
    for chip, image in images.items():
        ferry("compile", "--chip", chip, "examples/saxpy.cl", "-o", image)
        code = run("llvm-objdump-16", "-d", "--mattr=+v", image)
        says(code, f"elf{chip[2:4]}-littleriscv", f"an image for {chip} is RISC-V code")
        tap.eq("vsetivli" in code or "vsetvli" in code, chip == "rv64v",
               f"whether the image for {chip} has vector instructions")
        says(ferry("run", "--chip", chip, "--", SAXPY, image), PASSED, f"libaccel runs on {chip}")
    for chips in "rv64,host", "rv32,rv64":
        first = chips.partition(",")[0]
        output = ferry("run", "--vm", "--chip", chips, "--", "sh", "-c", '"$0" info && "$1" "$2"',
                       BUILD / "bin/ferry", SAXPY, images[first])
        says(output, PASSED, f"it runs on {first} through the driver")
        tap.eq(",".join(re.findall(r"^  Chip +(.*)", output, re.M)), chips,
               "a guest has a device of each chip")
    says(ferry("run", "--chip", "rv32", "--", SAXPY, images["rv64"]), "is not 32-bit",
         "32-bit cores refuse 64-bit code")
    says(ferry("run", "--chip", "rv64", "--", SAXPY, images["rv32"]), "is not 64-bit",
         "and the other way round")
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
    on_host = traced("--chip", "manycore")["time_ns"]
    tap.eq(traced("--chip", "manycore", "--set", "chip.isa=rv64gc")["time_ns"], on_host,
           "chip time is that of the host's cores")
    narrow = traced("--chip", "manycore", "--set", "chip.isa=rv32imafc")["time_ns"]
    tap.ok(abs(narrow - on_host) < on_host / 10, "and nearly so with 32-bit ids",
           f"{narrow} against {on_host}")


def test_limits(narrow_image):
    says(ferry("info", "--chip", "rv64", "--cores", 65), "from 1 to 64", "too many harts")
    says(ferry("info", "--chip", "rv64", "--cpu", "x86-64"), "isa is rv64gc", "a CPU of the host")
    tap.eq([re.findall(r"Timeout +(.*)", ferry("info", "--chip", "rv32", *more))
            for more in ([], ["--timeout", 3])], [["60 s"], ["3 s"]],
           "emulated cores get longer, by default")
    says(ferry("info", "--chip", "rv32", "--memory", "1G"), f"to {768 << 20}",
         "more memory than 32-bit cores reach")
    says(ferry("info", "--chip", "rv32", "--scratchpad", "2M"), f"to {1 << 20}",
         "too much scratchpad for four of them")
    says(ferry("run", "--chip", "rv32", "--cores", 32, "--scratchpad", "128K", "--memory", "768M",
               "--", SAXPY, narrow_image), PASSED, "the largest 32-bit chip runs")
    says(ferry("info", "--chip", "rv64", "--cores", 4, "--scratchpad", "33M"), f"to {32 << 20}",
         "too much scratchpad for four 64-bit cores")
    for cores, scratchpad in (2, "64M"), (64, "2M"):
        says(ferry("run", "--chip", "rv64", "--cores", cores, "--scratchpad", scratchpad, "--",
                   SAXPY, narrow_image.with_name("rv64.img")), PASSED,
             f"{cores} 64-bit cores run with {scratchpad} each")
    says(run("sh", "-c", 'ulimit -v 8000000; "$@"', "sh", BUILD / "bin/ferry", "run", "--chip",
             "rv64", "--", SAXPY, narrow_image.with_name("rv64.img")), "raise ulimit -v",
         "an emulator that cannot map its RAM")
    profile = ("run", "--chip", "rv32", "--scratchpad", "16K", "--", "clinfo", "--raw")
    tap.ok(re.search(r"DEVICE_PROFILE +EMBEDDED_PROFILE(.|\n)*cles_khr_int64", ferry(*profile)),
           "a small scratchpad makes an embedded profile")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        test_images(Path(scratch))
        test_tools(Path(scratch))
        test_limits(Path(scratch, "rv32.img"))
    tap.done()
