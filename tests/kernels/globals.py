# SPDX-License-Identifier: MIT
"""Program-scope and static variables: their first values, their life, and pointers among them."""

import numpy as np
import pyopencl as cl

import tap
from device import Device

CL3 = "-cl-std=CL3.0"

COUNTERS = """
int total = 100;
atomic_int tickets;
int table[64];
int next(void) { static int calls = 7; return calls++; }
kernel void add(global int *out) {
    table[get_global_id(0)] += get_global_id(0);
    atomic_fetch_add(&tickets, 1);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (!get_global_id(0))
        total += next() + table[get_local_size(0) - 1];
}
kernel void show(global int *out) {
    static int calls = -1;
    out[0] = total, out[1] = atomic_load(&tickets), out[2] = next(), out[3] = table[63];
    out[4] = calls--;
}"""

POINTERS = """
typedef struct node { char tag; global struct node *next; float3 at; long wide; } node;
extern node ring[3];
node ring[3] = { { 1, &ring[2], (float3)(1, 2, 3), 1L << 40 }, { 2, ring }, { 3, ring + 1 } };
constant int primes[] = { 2, 3, 5, 7 }, squares[] = { 1, 4, 9 };
constant int *chosen = &primes[2];
constant char *word = "ferry";
uintptr_t address = (uintptr_t)&ring[1] + sizeof(node);
global int *kept;
int target __attribute__((aligned(512))) = 11;
global int *constant to_target = &target;
kernel void walk(global int *out) {
    global node *n = ring;
    for (int i = 0; i < 4; i++, n = n->next)
        out[i] = n->tag;
    out[4] = ring[0].at.z + (ring[0].wide >> 38), out[5] = *chosen, out[6] = word[4];
    out[7] = ((global node *)address)->tag, out[8] = kept ? *kept : -1;
    out[9] = (size_t)to_target % 512;
}
kernel void change(global int *out) {
    local int tile[1];
    struct { local int *near; global int *far; } both = { tile, &target };
    *both.near = 30;
    *both.far += *both.near;
    chosen = squares + 2, kept = to_target, ring[0].next = &ring[1];
}"""

KEPT = """
constant int primes[] = { 2, 3, 5, 7 };
kernel void keep(global uintptr_t *place) { *place = (uintptr_t)(primes + 2); }
kernel void use(global uintptr_t *place) {
    *place = (*place == (uintptr_t)(primes + 2)) * 10 + *(constant int *)*place;
}"""

SPACES = """
const int fixed = 3;
int where(const int *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
kernel void k(global int *out) {
    local int near;
    int own = 0;
    out[0] = where(&fixed), out[1] = where(&near), out[2] = where(&own), out[3] = where(out);
}"""

COPIES = """
int source[8] = { 1, 2, 3, 4, 5, 6, 7, 8 }, copy[8];
kernel void k(global int *out) {
    local int tile[8];
    event_t event = async_work_group_copy(tile, source, 8, 0);
    wait_group_events(1, &event);
    out[get_local_id(0)] = copy[get_local_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    event = async_work_group_copy(copy, tile, 8, 0);
    wait_group_events(1, &event);
}"""


def run(device, kernel, count, items=1, group=1):
    out = np.zeros(max(count, 1), np.int32)
    device.run(kernel, items, group, out)
    return out[:count].tolist()


def test_life(device):
    program, other = device.build(COUNTERS, CL3), device.build(COUNTERS, CL3)
    tap.eq(run(device, program.show, 5), [100, 0, 7, 0, -1], "variables start as they are declared")
    # Each local size is compiled apart.
    run(device, program.add, 0, 64, 64)
    run(device, program.add, 0, 64, 16)
    after = [100 + 8 + 63 + 9 + 30, 128, 10, 126, -2]
    tap.eq(run(device, program.show, 5), after, "all kernels and launches share them")
    tap.eq(run(device, other.show, 5), [100, 0, 7, 0, -1], "another program has its own")

    again = cl.Program(device.context, [device.device], program.binaries).build(CL3)
    tap.eq(run(device, again.show, 5), [100, 0, 7, 0, -1], "and so has one from a binary")
    sizes = [made.get_build_info(device.device, cl.program_build_info.GLOBAL_VARIABLE_TOTAL_SIZE)
             for made in (program, again, device.build("kernel void k(global int *p) { }"))]
    tap.ok(sizes[0] == sizes[1] and 68 * 4 <= sizes[0] < 80 * 4 and not sizes[2],
           "a program tells their size", sizes)


def test_pointers(device):
    program = device.build(POINTERS, CL3)
    tap.eq(run(device, program.walk, 10), [1, 3, 2, 1, 7, 5, ord("y"), 3, -1, 0],
           "initialisers hold addresses of variables and constants")
    run(device, program.change, 0)
    tap.eq(run(device, program.walk, 10), [1, 2, 1, 2, 7, 9, ord("y"), 3, 41, 0],
           "an address that one kernel stores serves another")
    program, place = device.build(KEPT), np.zeros(1, np.uint64)
    for kernel in program.keep, program.use:
        device.run(kernel, 1, 1, place)
    tap.eq(place[0], 15, "and so does a constant's, in a program with no variable")
    tap.eq(run(device, device.build(SPACES, CL3).k, 4), [1, 2, 4, 1],
           "a generic pointer knows its memory")


def test_copies(device):
    kernel = device.build(COPIES, CL3).k
    tap.eq([run(device, kernel, 8, 8, 8) for _ in range(2)], [[0] * 8, list(range(1, 9))],
           "copies read and write variables")


def test_linking(device):
    parts = [cl.Program(device.context, f"static int own = {value}; {rest}").compile(CL3)
             for value, rest in ((1, "int shared = 5; int bump(void) { return own++ + shared; }"),
                                 (20, "extern int shared; int bump(void);"
                                      "kernel void k(global int *o) { shared++;"
                                      "*o = bump() + own++; }"))]
    kernel = cl.link_program(device.context, parts).k
    tap.eq([run(device, kernel, 1) for _ in range(2)], [[27], [30]],
           "linked parts share what is extern, and not what is static")


def test_refusals(device):
    for declaration, message in (("char big[(64 << 20) + 1];", "'big' has 67108865 bytes"),
                                 ("char big[1] __attribute__((aligned(8192)));", "is aligned to"),
                                 ("extern char big[1];", "'big' is used but not defined")):
        try:
            device.build(declaration + "kernel void k(global int *o) { *o = big[0]++; }", CL3)
            log = "it was built"
        except cl.Error as error:
            log = str(error)
        tap.ok(message in log, f"'{declaration}' is refused", log)


if __name__ == "__main__":
    for test in test_life, test_pointers, test_copies, test_linking, test_refusals:
        test(Device())
    tap.done()
