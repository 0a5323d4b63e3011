# SPDX-License-Identifier: MIT
"""generated.py FIRST_SEED COUNT: random kernels give the same output in loops and SPMD mode."""

import hashlib
import os
import subprocess
import sys

import numpy as np

import tap
from device import Device
from generator import GROUPS, INPUTS, OUTPUTS, PRELUDE, Kernel

KERNELS_PER_PROGRAM = 25


def print_digests(seeds: range) -> None:
    device = Device()
    inputs = np.random.default_rng(1).integers(100, 1 << 32, INPUTS, np.uint32)
    program = device.build(PRELUDE + "".join(Kernel(seed).source for seed in seeds), "-w")
    for kernel in map(Kernel, seeds):
        out = np.zeros(OUTPUTS * GROUPS * kernel.items, np.uint32)
        width, height = kernel.local_size
        device.run(getattr(program, kernel.name), (GROUPS * width, height), kernel.local_size,
                   inputs, out)
        assert out.any()
        print(hashlib.sha1(out.tobytes()).hexdigest(), flush=True)


def digests(seeds: range, spmd: bool) -> list[str]:
    command = [sys.executable, __file__, str(seeds.start), str(len(seeds)), "--digests"]
    return subprocess.run(command, env=os.environ | {"FERRY_SPMD": str(int(spmd))},
                          stdout=subprocess.PIPE, text=True, check=False).stdout.split()


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    seeds = range(first, first + count)
    if "--digests" in sys.argv:
        print_digests(seeds)
        return
    for start in range(0, count, KERNELS_PER_PROGRAM):
        batch = seeds[start:start + KERNELS_PER_PROGRAM]
        loops, spmd = digests(batch, False), digests(batch, True)
        for i, seed in enumerate(batch):
            tap.ok(i < min(len(loops), len(spmd)) and loops[i] == spmd[i], f"seed {seed}",
                   Kernel(seed).source)
    tap.done()


if __name__ == "__main__":
    main()
