# SPDX-License-Identifier: MIT
"""The command line, and the embedded way of running a program."""

import os
import re
import signal
import subprocess
from pathlib import Path

import tap
from command import (BUILD, CANNOT_RUN, FAILED, FERRY, NOT_FOUND, SCRATCH, USAGE, ferry, refuses,
                     rows)

BAD_USAGE = [
    ("", "no command", "--help"),
    ("rnu -- true", "unknown command 'rnu'", "--help"),
    ("--vm run -- true", "'--vm'", "ferry run [OPTIONS]"),
    ("run", "no program", "-- PROGRAM"),
    ("run --vm --", "no program", "-- PROGRAM"),
    ("info true", "takes no program", "ferry info"),
    ("run --colours 2 -- true", "unknown option '--colours'", "ferry run --help"),
    ("run --core 2 -- true", "unknown option '--core'", "ferry run --help"),
    ("run -x -- true", "unknown option '-x'", "ferry run --help"),
    ("run --cores", "--cores needs a value", "--cores N"),
    ("run --cores -- true", "--cores needs a value", "--cores N"),
    ("run --cores= -- true", "--cores has an empty value", "N"),
    ("run --spmd=yes -- true", "--spmd takes no value", "leave out"),
    ("run --cores 0 -- true", "--cores: '0'", "from 1 to"),
    ("run --cores -1 -- true", "--cores: '-1'", "from 1 to"),
    ("run --devices many -- true", "--devices: 'many'", "from 1 to"),
    ("run --dma fast -- true", "--dma: 'fast'", "deferred"),
    ("run --device-type fpga -- true", "--device-type: 'fpga'", "accelerator, gpu or cpu"),
    ("run --dma-latency 1x -- true", "--dma-latency: '1x'", "give"),
    ("run --dma-bandwidth 99999999999999999999 -- true", "--dma-bandwidth: '9", "give"),
    ("run --scratchpad 12q -- true", "--scratchpad: '12q'", "give"),
    ("run --memory 1 -- true", "--memory: '1'", "give"),
    ("run --timeout soon -- true", "--timeout: 'soon'", "seconds"),
    ("run --vm --bus isa -- true", "--bus: 'isa'", "pci or platform"),
    ("run --iommu -- true", "--iommu", "add --vm"),
    ("run --vm --vm-cpus 0 -- true", "--vm-cpus: '0'", "from 1 to"),
    ("run --vm --vm-memory 1M -- true", "--vm-memory: '1M'", "at least"),
    ("run --vm --user root -- true", "--user: 'root'", "whole number"),
    ("run --vm --module /no/such.ko -- true", "--module", "/no/such.ko"),
    ("run --vm --guest /no/such -- true", "/no/such/kernel", "build-guest"),
]


def check_usage() -> None:
    for line, cause, mend in BAD_USAGE:
        refuses(ferry(*line.split()), USAGE, [cause, mend], f"'ferry {line}' names cause and mend")
    refuses(ferry("run", "true", env=os.environ | {"FERRY_CORES": "x"}), USAGE, ["FERRY_CORES"],
            "a bad variable is named")


def check_help() -> None:
    overview = ferry("--help").stdout.decode()
    page = Path("tools/ferry.1").read_text().replace("\\-", "-")
    # Whole words, in the headings of the page's list: --dma is also the start of --dma-latency.
    described = re.findall(r"--[\w-]+", " ".join(re.findall(r"^\.TP\n(.*)", page, re.M)))
    for command in re.findall(r"^  ([a-z]+) ", overview, re.M):
        result = ferry(command, "--help")
        text = result.stdout.decode()
        tap.ok(not result.returncode and text.startswith(f"Usage: ferry {command} ")
               and ("--dma-bandwidth MB_PER_S" in text) == (command != "compile"),
               f"{command} has help", text)
        options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M)
        absent = [option for option in options if option not in described]
        tap.ok(options and not absent, f"the manual page has each option of {command}", absent)
    tap.ok(re.fullmatch(rb"ferry \d+\.\d+\.\d+\n", ferry("--version").stdout), "it has a version")


def completions(*words: str) -> list[str]:
    script = ('. tools/completion.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ferry "$1";'
              'echo "${COMPREPLY[@]}"')
    return subprocess.check_output(["bash", "-c", script, "-", FERRY, *words], text=True).split()


def check_completion() -> None:
    tap.eq(sorted(completions("")), ["check", "compile", "debug", "info", "run", "trace"],
           "commands are completed")
    tap.eq(completions("check", "--js"), ["--json"], "and a command's own options")
    tap.eq(completions("run", "--dma", "d"), ["deferred"], "and the kinds of DMA unit")


def check_info() -> None:
    devices = rows(ferry("info", "--devices=2", "--cores", "3", "--scratchpad", "64KiB", "--memory",
                         "1.5g", "--dma", "deferred", "--dma-latency", "700", "--dma-bandwidth",
                         "900", "--timeout", "2.5").stdout)
    want = {"Cores": "3", "Scratchpad": "64 KiB", "Memory": "1536 MiB", "DMA": "deferred",
            "DMA latency": "700 ns", "DMA bandwidth": "900 MB/s per core", "Timeout": "2.5 s"}
    tap.eq([{name: device[name] for name in want} for device in devices], [want, want],
           "each option reaches each device")
    tap.ok(b"(x86-64)" in ferry("info", "--cpu", "x86-64").stdout,
           "--cpu chooses the cores' instruction set")
    result = ferry("info", "--cores", "5", env=os.environ | {"FERRY_CORES": "4"})
    tap.eq(rows(result.stdout)[0]["Cores"], "5", "an option overrides its variable")
    tap.eq(rows(ferry("run", "--cores", "4", BUILD / "bin/ferry", "info").stdout)[0]["Cores"], "4",
           "the program gets the options")


def check_missing_device() -> None:
    drm = os.environ | {"FERRY_BACKEND": "drm"}
    refuses(ferry("info", env=drm), FAILED, ["/dev/accel", "ferry run"],
            "a missing device is named, with the mend")
    refuses(ferry("run", "--", BUILD / "examples/copy", env=drm), 1, ["/dev/accel", "ferry run"],
            "a program that asks for the driver gets no embedded device in its place")


def check_program() -> None:
    result = ferry("run", "sh", "-c", 'cat; echo "$1" >&2; exit 7', "-", "--vm", feed=b"in")
    tap.eq((result.returncode, result.stdout, result.stderr), (7, b"in", b"--vm\n"),
           "streams, arguments and status are the program's")
    tap.eq(ferry("run", "--", "sh", "-c", "kill -TERM $$").returncode, -signal.SIGTERM,
           "so is death by a signal")
    refuses(ferry("run", "--", "no-such-program"), NOT_FOUND, ["no-such-program", "PATH"],
            "a missing program is named")
    refuses(ferry("run", "--", SCRATCH), CANNOT_RUN, [str(SCRATCH), "denied"],
            "so is one that cannot run")


check_usage()
check_help()
check_completion()
check_info()
check_missing_device()
check_program()
tap.done()
