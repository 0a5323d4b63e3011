# SPDX-License-Identifier: MIT
"""Launches whose last work-groups are smaller than the others."""

import itertools

import numpy as np
import pyopencl as cl

import tap
from capture import capture
from device import Device

# Each group turns its values round in local memory, between two copies.
SOURCE = """
kernel ATTRIBUTE void k(global int *staged, global long *out) {
    local int tile[512];
    size_t l = get_local_linear_id(), n = get_local_size(0) * get_local_size(1) * get_local_size(2);
    size_t group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) +
                   get_group_id(0);
    global long *row = out + 22 * get_global_linear_id();
    event_t e = async_work_group_copy(tile, staged + 512 * group, n, 0);
    for (uint d = 0; d < 3; d++) {
        row[d] = get_global_id(d);
        row[3 + d] = get_local_id(d);
        row[6 + d] = get_local_size(d);
        row[9 + d] = get_enqueued_local_size(d);
        row[12 + d] = get_global_size(d);
        row[15 + d] = get_num_groups(d);
    }
    wait_group_events(1, &e);
    int x = row[18] = tile[n - 1 - l];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[l] = x;
    row[19] = work_group_reduce_add(x);
    row[20] = work_group_scan_inclusive_add(x);
    row[21] = work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    e = async_work_group_copy(staged + 512 * group, tile, n, 0);
    wait_group_events(1, &e);
}"""
# The global size, the local size, and whether the kernel requires the latter.
LAUNCHES = [((1000, 1, 1), (96, 1, 1), False), ((192, 1, 1), (96, 1, 1), False),
            ((5, 1, 1), (96, 1, 1), False), ((32, 7, 1), (16, 3, 1), False),
            ((19, 7, 5), (8, 3, 2), True)]
OFFSET = (7, 0, 100)


def expected(items, local, staged):
    groups = -(-np.array(items) // local)
    out, staged = np.zeros((*items[::-1], 22), np.int64), staged.copy()
    for number, place in enumerate(itertools.product(*map(range, groups[::-1]))):
        first = np.array(place[::-1]) * local
        size = np.minimum(local, items - first)
        values = staged[number, :size.prod()] = staged[number, :size.prod()][::-1].copy()
        for i, backwards in enumerate(itertools.product(*map(range, size[::-1]))):
            at = first + backwards[::-1]
            out[tuple(at[::-1])] = [*(at + OFFSET), *backwards[::-1], *size, *local, *items,
                                    *groups, values[i], values.sum(), values[:i + 1].sum(),
                                    values[size[0] * size[1] - 1]]
    return out, staged


def test_launches(device):
    plain = device.build(SOURCE, "-cl-std=CL3.0 -DATTRIBUTE=")
    for items, local, required in LAUNCHES:
        attribute = f"__attribute__((reqd_work_group_size{local}))".replace(" ", "")
        program = device.build(SOURCE, f"-cl-std=CL3.0 -DATTRIBUTE={attribute}") if required \
            else plain
        staged = np.random.default_rng(1).integers(-999, 999, (32, 512), np.int32)
        wanted = expected(items, local, staged)
        out = np.zeros_like(wanted[0])
        device.run(program.k, items, local, staged, out, offset=OFFSET)
        tap.ok((out == wanted[0]).all() and (staged == wanted[1]).all(),
               f"{items} in groups of {local}", np.argwhere(out != wanted[0])[:4])


def outcome(device, program):
    out = np.zeros(8, np.int32)
    try:
        with capture(2) as said:
            device.run(program.k, 5, 3, out)
    except cl.LogicError as error:
        return error.code, "-cl-std=CL3.0" in said.text
    return out.tolist()


def test_options(device):
    source = "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }"
    runs, refused = [3, 3, 3, 2, 2, 0, 0, 0], (cl.status_code.INVALID_WORK_GROUP_SIZE, True)
    for options, wanted in (("", refused), ("-cl-std=CL1.2", refused), ("-cl-std=CL3.0", runs),
                            ("-cl-uniform-work-group-size -cl-std=CL3.0", refused)):
        program = device.build(source, options)
        reloaded = cl.Program(device.context, [device.device], program.binaries).build()
        linked = cl.link_program(device.context,
                                 [cl.Program(device.context, source).compile(options)])
        tap.eq([outcome(device, each) for each in (program, reloaded, linked)], [wanted] * 3,
               f"built with '{options}', reloaded, and linked")


if __name__ == "__main__":
    for test in test_launches, test_options:
        test(Device())
    tap.done()
