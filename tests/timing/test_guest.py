#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Chip time through the driver, QEMU's chip property, and a trace from a guest that dies."""

import subprocess

import tap
from public import public_example
from timed import BUILD, CASES, Trace

MATMUL = [BUILD / "examples/matmul", "tiled"]
OPTIONS = ["--chip", "cluster", "--sweep", "dma.latency=0,1us"]


def qemu(properties):
    return subprocess.run([BUILD / "lib/ferry/qemu/qemu-system-x86_64", "-nodefaults", "-S", "-M",
                           "q35",
                           "-display", "none", "-monitor", "stdio", "-device",
                           f"ferry,id=f,{properties}"],
                          input="qom-get f scratchpad\nquit\n", capture_output=True, text=True,
                          timeout=60, check=False)


for properties, want in (("chip=cluster", 131072), (f"chip={CASES}/plain.chip", 65536),
                         ("chip=fpga,set=chip.scratchpad=8K", 8192),
                         ("chip=fpga,scratchpad=4K", 4096)):
    done = qemu(properties)
    tap.ok(str(want) in done.stdout.split(), f"QEMU takes {properties}", done.stdout + done.stderr)
done = qemu("chip=fgpa")
tap.ok(done.returncode and "there is no chip 'fgpa'" in done.stderr, "and refuses a wrong one",
       done)

embedded = Trace(OPTIONS, *MATMUL)
guest = Trace([*OPTIONS, "--vm", "--vm-cpus=1", "--user", 1000],
              *public_example("matmul"), "tiled")
tap.eq(guest.other, embedded.other, "another user's program in a guest has the embedded chip time")
tap.eq(guest.done.stdout, embedded.done.stdout, "in its profiling too")

dead = Trace([*OPTIONS, "--vm", "--vm-cpus=1"], "sh", "-c", '"$@"; echo c >/proc/sysrq-trigger',
             "sh", *MATMUL)
tap.ok(dead.done.returncode == 125 and dead.kernels == embedded.kernels and
       "cut short" in dead.report,
       "a guest that dies leaves its trace", dead.report)
tap.done()
