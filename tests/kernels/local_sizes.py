# SPDX-License-Identifier: MIT
"""A kernel that meets many local sizes shares one image among them, and stays right."""

import os

import numpy as np
import pyopencl as cl

import tap
from capture import capture
from device import Device

REVERSE = """kernel void k(global int *out, local int *tile) {
    int l = get_local_id(0), n = get_local_size(0);
    tile[l] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[n - 1 - l] * 1000 + get_enqueued_local_size(0);
}"""
SUM = """kernel void k(global float *out) {
    out[get_global_id(0)] = work_group_reduce_add(out[get_global_id(0)]);
}"""
ITEMS = 960


def compilations(device, kernel, groups):
    """For each launch, whether it compiled; and the sizes that gave a wrong result."""
    compiled, wrong = [], []
    for group in groups:
        out = np.zeros(ITEMS, np.int32)
        with capture(2) as dump:
            device.run(kernel, ITEMS, group, out, cl.LocalMemory(4 * group))
        compiled.append(int("define " in dump.text))
        if out.tolist() != [i * 1000 + group for start in range(0, ITEMS, group)
                            for i in reversed(range(start, min(start + group, ITEMS)))]:
            wrong.append(group)
    return compiled, wrong


def main():
    os.environ |= {"FERRY_COMPILER_DUMP": "1", "POCL_KERNEL_CACHE": "0"}
    device = Device()
    kernel = device.build(REVERSE, "-cl-std=CL3.0").k
    tap.eq(compilations(device, kernel, [64, 32, 16, 48, 1, 100, 17, 1024, 64]),
           ([1, 1, 1, 0, 0, 0, 0, 0, 0], []), "from the third on, local sizes share an image")
    tap.eq(compilations(device, kernel, [8, 8]), ([1, 0], []),
           "but not one whose rows are too short to be widened there")
    compiled, wrong = compilations(device, kernel, [96] * 40)
    tap.eq((compiled[0], sum(compiled), wrong), (0, 1, []), "one that stays in use gets its own")

    kernel, values = device.build(SUM, "-cl-std=CL3.0").k, np.random.default_rng(1).random(ITEMS)
    sums = set()
    with capture(2):
        for group in [64, 32] + [96] * 40:
            out = values.astype(np.float32)
            device.run(kernel, ITEMS, group, out)
            sums.add((group, out.tobytes()))
    tap.eq(len(sums), 3, "a work-group's sum is rounded alike in every launch")

    os.environ["FERRY_ALWAYS_SPECIALISE"] = "1"
    tap.eq(compilations(device, device.build(REVERSE, "-cl-std=CL3.0").k, [64, 32, 16, 48, 48]),
           ([1, 1, 1, 1, 0], []), "FERRY_ALWAYS_SPECIALISE=1 gives each its own at once")
    tap.done()


if __name__ == "__main__":
    main()
