# SPDX-License-Identifier: MIT
"""Asynchronous copies: every type and direction, the extended ones, and the rules of events."""

import os
from pathlib import Path

import numpy as np

import tap
from device import Array, Device

SCALARS = {"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "long": 8,
           "ulong": 8, "float": 4, "double": 8}
WIDTHS = {"": 1, "2": 2, "3": 4, "4": 4, "8": 8, "16": 16}
# The bytes of the output that each type has to itself.
SHARE = 32 * 128

EVERY_TYPE = """
#define COPIES(T, n) { \\
    global const T *from = (global const T *)in; \\
    global T *to = (global T *)(out + n * SHARE); \\
    local T *tile = (local T *)scratch; \\
    prefetch(from, 5); \\
    event_t e = async_work_group_copy(tile, from, 5, 0); \\
    e = async_work_group_strided_copy(tile + 5, from + 1, 5, 3, e); \\
    wait_group_events(1, &e); \\
    e = async_work_group_copy(to, tile, 10, 0); \\
    e = async_work_group_strided_copy(to + 10, tile, 10, 2, e); \\
    wait_group_events(1, &e); \\
    barrier(CLK_LOCAL_MEM_FENCE); }
"""

EVENTS = """
kernel void many(global const int *in, global int *out)
{
    local int tile[600];
    event_t events[600];
    for (int i = 0; i < 600; i++)
        events[i] = async_work_group_copy(tile + i, in + 599 - i, 1, 0);
    for (int i = 599; i >= 300; i--)
        wait_group_events(1, &events[i]);
    wait_group_events(300, events);
    out[get_global_id(0)] = tile[get_local_id(0) * 9];
}

kernel void same_event(global const int *in, global int *out)
{
    local int tile[2];
    event_t first = async_work_group_copy(tile, in, 1, 0);
    event_t both[2] = { first, async_work_group_copy(tile + 1, in, 1, first) };
    out[get_global_id(0)] = ((private size_t *)both)[0];
    out[get_global_id(0) + 64] = ((private size_t *)both)[1];
    wait_group_events(2, both);
}

kernel void never_waited(global const int *in, global int *out)
{
    local int tile[64];
    tile[get_local_id(0)] = get_local_id(0) + 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    async_work_group_copy(out, tile, 64, 0);
}

kernel void garbage(global const int *in, global int *out)
{
    local int tile[64];
    ulong handles[2] = { 0xdeadbeefcafe1234, in[7] };
    wait_group_events(2, (private event_t *)handles);
    event_t e = async_work_group_copy(tile, in, 64, *(private event_t *)handles);
    wait_group_events(1, &e);
    out[get_global_id(0)] = tile[get_local_id(0)];
}

kernel void boxes(global const int *in, global int *out)
{
    local int box[3][5][6];
    event_t e = async_work_group_copy_3D3D(box, 1, in, 7, 4, 4, 3, 2, 10, 100, 6, 30, 0);
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
    e = async_work_group_copy_3D3D(out, 2, box, 1, 4, 4, 3, 2, 6, 30, 5, 20, e);
    e = async_work_group_copy_2D2D(out, 50, box, 31, 4, 4, 3, 6, 4, e);
    wait_group_events(1, &e);
}
"""


def test_every_type(device: Device) -> None:
    data = np.random.default_rng(1).integers(1, 256, SHARE, np.uint8)
    scalars = {name: size for name, size in SCALARS.items()
               if name != "double" or device.has_doubles}
    program = device.build(EVERY_TYPE + "".join(
        f"kernel void k_{scalar}(global const char *in, global char *out) {{"
        "local long16 scratch[10];"
        + "".join(f"COPIES({scalar}{width}, {n})" for n, width in enumerate(WIDTHS)) + "}\n"
        for scalar in scalars), f"-DSHARE={SHARE}")
    for scalar, size in scalars.items():
        out = np.zeros((len(WIDTHS), SHARE), np.uint8)
        device.run(getattr(program, f"k_{scalar}"), 8, 8, data, out)
        expected = np.zeros_like(out)
        for share, lanes in zip(expected, WIDTHS.values()):
            tile = data.reshape(-1, size * lanes)[[0, 1, 2, 3, 4, 1, 4, 7, 10, 13]]
            elements = share.reshape(-1, size * lanes)
            elements[:10] = elements[10:30:2] = tile
        tap.ok((out == expected).all(), f"{scalar} and its vectors are copied both ways")


def test_events(device: Device) -> None:
    program = device.build(EVENTS, "-w")
    source = np.arange(1, 3 * 4096, 3)

    def run(name: str) -> Array:
        return device.run_case(getattr(program, name), 64, 64)

    tap.eq(run("many")[:64].tolist(), source[599::-9][:64].tolist(),
           "events outnumber the slots, and are waited for in any order")
    handles = set(run("same_event")[:128])
    tap.ok(len(handles) == 1 and 0 not in handles, "all get one event, which a copy extends")
    tap.eq(run("never_waited")[:64].tolist(), list(range(5, 69)), "the kernel's end drains copies")
    tap.eq(run("garbage")[:64].tolist(), source[:64].tolist(), "a garbage handle harms nothing")

    box = source[7:207].reshape(2, 10, 10)[:, :3, :4]
    expected = np.zeros(100, np.int64)
    expected[2:42].reshape(2, 4, 5)[:, :3, :4] = box
    expected[50:62] = box[1].ravel()
    tap.eq(run("boxes")[:100].tolist(), expected.tolist(), "2D and 3D copies, in a fence's order")


def test_missing_wait(device: Device) -> None:
    platform = os.environ.get("FERRY_DMA")
    if platform in ("deferred", "blocking"):
        program = device.build(Path("tests/cases/misuse/barrier_for_wait.cl").read_text())
        # Otherwise the scratchpad could hold the right data from an earlier kernel.
        scrub = device.build("""kernel void k(global const int *in, global int *out) {
            volatile local int tile[32];
            tile[get_local_id(0)] = -1;
        }""")
        device.run_case(scrub.k, 32 * 256, 32)
        right = device.run_case(program.k, 32, 32)[:32].tolist() == list(range(1, 96, 3))
        tap.eq(right, platform == "blocking", f"a barrier for a wait, with {platform} copies")


def main() -> None:
    device = Device()
    test_missing_wait(device)
    test_every_type(device)
    test_events(device)
    tap.done()


if __name__ == "__main__":
    main()
