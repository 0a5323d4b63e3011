#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Kernels whose chip time follows from arithmetic, with each term of the model deciding one."""

import tap
from timed import CASES, PLAIN, durations, kernel_file, near

CLASSES = "integer multiply divide float double math access branch barrier group".split()
# One core, on which everything is free until a case gives it a price. A cycle takes 1 ns.
FREE = "chip.cores=1;chip.clock=1GHz;" + ";".join(f"cycles.{name}=0" for name in CLASSES)

TEN = "#define TEN(s) s s s s s s s s s s"
TILE = "local int tile[4096]; event_t e = 0;"
COPY = "async_work_group_copy(tile + 256 * t, in + 256 * t, 256, %s)"
EACH = f"{TILE} for (int t = 0; t < 16; t++) {{ e = {COPY % 0}; wait_group_events(1, &e); }}"
TOGETHER = (f"{TILE} for (int t = 0; t < 16; t++) {{ e = {COPY % 'e'}; %s }}"
            "wait_group_events(1, &e);")
SHIFTS = "TEN(TEN(x ^= x >> 3; x += i; x ^= x << 5; x -= l; x ^= x >> 7;))"
FLOATS = "float x = in[l]; for (int t = 0; t < 1000; t++) x = x * x + 0.5f; out[i] = as_int(x);"
# Work-item l reads every 64th word of a table, so together they read it all, once.
TABLE = "int s = 0; for (int t = 0; t < %d; t++) s += %s[(t * 64 + l) %% %d]; out[0] = s + l;"
OVERLAP = (f"{TILE} float x = l; e = async_work_group_copy(tile, in, 4096, 0);"
           "for (int t = 0; t < 100; t++) x = x * x + 0.5f;"
           "out[i] = as_int(x); wait_group_events(1, &e);")

# The name, the settings, the launch, the body, and the time in nanoseconds.
ARITHMETIC = [
    ("integers", "cycles.integer=3", "64 64",
     f"uint x = in[l]; {SHIFTS} {SHIFTS} out[i] = x;", 64 * 1600 * 3),
    # Each turn adds, moves each of the two numbers, and counts.
    ("moves", "cycles.integer=1", "64 64",
     "uint a = l, b = 1; for (int t = in[1000]; t; t--) { uint c = a + b; a = b; b = c; }"
     "out[i] = a;", 64 * 3001 * 4),
    # Each turn adds two elements, counts, and advances the one address that serves for both.
    ("steps", "cycles.integer=1;cycles.multiply=1", "64 64",
     "int s = 0; for (long t = 0; t < 1000; t++) s += in[3 * t + l] + in[3 * t + l + 1];"
     "out[i] = s;", 64 * 1000 * 4),
    # Each turn masks, scales, adds and counts.
    ("indices", "cycles.integer=1", "64 64",
     "int x = l; for (int t = 0; t < 1000; t++) x = in[x & 1023]; out[i] = x;", 64 * 1000 * 4),
    ("products", "cycles.multiply=5", "64 64",
     "uint x = in[l]; for (int t = 0; t < 1000; t++) x = x * x + 3; out[i] = x;", 64 * 1000 * 5),
    ("divisions", "cycles.divide=20", "64 64",
     "int x = in[l]; for (int t = 0; t < 100; t++) x = in[t] / x + 7; out[i] = x;", 64 * 100 * 20),
    ("floats", "cycles.float=4", "64 64", FLOATS, 64 * 1000 * 4),
    ("doubles", "cycles.double=8", "64 64",
     "double x = in[l]; for (int t = 0; t < 1000; t++) x = x * x + 0.5; out[i] = x > 2;",
     64 * 1000 * 8),
    ("sines", "cycles.math=40", "64 64",
     "float8 x = in[l]; for (int t = 0; t < 10; t++) x = sin(x); out[i] = x.s0 + x.s7;",
     64 * 10 * 8 * 40),
    ("lone_sines", "cycles.math=40", "64 1", "out[i] = as_int(sin((float)i));", 64 * 40),
    ("shared_sines", "cycles.math=40", "256 64",
     "out[i] = as_int(sin((float)get_group_id(0)));", 4 * 40),
    ("rows_of_sines", "cycles.math=40;cycles.lanes=4", "64 1",
     "out[i] = as_int(sin((float8)(i)).s7);", 64 * 2 * 40),
    ("accesses", "cycles.access=2", "64 64",
     "int x = l; for (int t = 0; t < 1000; t++) x = in[x & 1023]; out[i] = x;", 64 * 1000 * 2),
    ("branches", "cycles.branch=3", "64 64", FLOATS, 64 * 1000 * 3),
    ("barriers", "cycles.barrier=100", "256 64",
     "for (int t = 0; t < in[33]; t++) { out[i] += t; barrier(CLK_GLOBAL_MEM_FENCE); }",
     4 * 100 * 100),
    ("groups", "cycles.group=50", "1000 1", "out[i] = 1;", 1000 * 50),
    ("clock", "cycles.float=1;chip.clock=250MHz", "64 64", FLOATS, 64 * 1000 * 4),
    ("lanes", "cycles.float=4;cycles.lanes=8", "64 64", FLOATS, 64 * 1000 * 4 / 8),
    ("few_lanes_used", "cycles.float=4;cycles.lanes=8", "3 3", FLOATS, 1000 * 4),
    *((f"leader_{n}", "cycles.float=4;cycles.lanes=8", "64 64", f"if ({test}) {{ {FLOATS} }}",
       items * 1000 * 4)
      for n, (test, items) in enumerate([
          ("l == 0", 1), ("i == get_local_size(0) - 1", 1), ("l == 3 && in[i] != -7", 1),
          ("get_local_id(0) == 0 && get_local_id(1) == 0", 1), ("l < 32", 32 / 8)])),
    ("lanes_and_atomics", "cycles.float=4;cycles.lanes=8", "64 64",
     FLOATS + "atomic_inc(out + 99);",
     64 * 1000 * 4),
    ("cores", "cycles.float=1;chip.cores=4", "640 64", FLOATS, 3 * 64 * 1000),
    # Group 0 has the first core to itself, until the second has made four of the other five.
    ("order", "cycles.float=1;chip.cores=2", "384 64",
     FLOATS.replace("1000", "(get_group_id(0) ? 1000 : 3500)"), 64 * 4500),

    ("loads", "memory.latency=100", "64 64", TABLE % (100, "in", 6400), 64 * 101 * 100),
    ("constants", "memory.latency=100", "64 64", TABLE % (100, "table", 7), 64 * 101 * 100),
    ("chosen_pointer", "memory.latency=100", "64 64",
     "local int t[64]; int s = 0; const int *p = l & 1 ? (const int *)in : (const int *)t;"
     "t[l] = l; barrier(CLK_LOCAL_MEM_FENCE);"
     "for (int k = 0; k < 100; k++) s = p[s & 63]; out[i] = s;", (32 * 100 + 64) * 100),
    ("atomics", "memory.latency=100;memory.cache=4K", "64 64",
     "for (int t = 0; t < 10; t++) atomic_add(out, t);", 64 * 10 * 100),
    ("halves", "memory.latency=100;memory.burst=32", "64 64",
     "out[i] = vload_half4(l, (global const half *)in).y;", 64 * 2 * 100),
    ("bursts", "memory.burst=64;memory.bandwidth=1000;chip.cores=4", "256 64",
     TABLE % (100, "in", 6400), 4 * 64 * 101 * 64),
    ("cache_hits", "memory.latency=100;memory.burst=32;memory.cache=8K", "64 64",
     TABLE % (160, "in", 1024), (4096 / 32 + 1) * 100),
    ("cache_too_small", "memory.latency=100;memory.burst=32;memory.cache=1K", "64 64",
     TABLE % (160, "in", 4096), (64 * 160 + 64) * 100),
    ("write_back", "memory.bandwidth=100;memory.burst=64;memory.cache=8K", "1024 256",
     "out[i] += in[i];", 3 * 4096 * 10),

    ("setup", "dma.setup=50", "64 64", TOGETHER % "", 16 * 50),
    ("dma_latency", "dma.latency=1us", "64 64", EACH, 16 * 1000),
    ("latencies_overlap", "dma.latency=1us", "64 64", TOGETHER % "", 1000),
    ("fences", "dma.latency=1us", "64 64",
     TOGETHER % "async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);", 16 * 1000),
    ("dma_bandwidth", "dma.bandwidth=100;chip.cores=4", "256 64", EACH, 16 * 1024 * 10),
    ("shared_bandwidth", "dma.bandwidth=100;memory.bandwidth=200;chip.cores=4", "256 64", EACH,
     4 * 16 * 1024 * 5),
    ("strided", "dma.bandwidth=100;memory.burst=32", "64 64",
     f"{TILE} e = async_work_group_strided_copy(tile, in, 100, 64, 0); wait_group_events(1, &e);",
     100 * 32 * 10),
    ("rectangle", "dma.bandwidth=100;memory.burst=32", "64 64",
     f"{TILE} e = async_work_group_copy_2D2D(out, 0, tile, 0, 4, 10, 20, 10, 256, 0);"
     "wait_group_events(1, &e);", 20 * 64 * 10),
    ("overlap", "dma.bandwidth=1000;cycles.float=1", "64 64", OVERLAP, 16384),
    ("blocking", "dma.bandwidth=1000;cycles.float=1;dma.mode=blocking", "64 64", OVERLAP,
     16384 + 6400),
    ("deferred", "dma.bandwidth=1000;cycles.float=1;dma.mode=deferred", "64 64", OVERLAP,
     16384 + 6400),
]
# In SPMD mode each work-item passes each barrier, and the rest takes the same.
SPMD = {"barriers": 64 * 4 * 100 * 100, "overlap": 16384, "loads": 64 * 101 * 100}

# These need OpenCL C 3.0.
NEWER = [
    ("sines_of_a_small_group", "cycles.math=40", "193 64",
     "out[i] = as_int(sin((float)get_group_id(0)));", 4 * 40),
    ("lanes_of_a_small_group", "cycles.float=4;cycles.lanes=8", "65 64", FLOATS, 9 * 1000 * 4),
]

for name, settings, launch, body, want in ARITHMETIC + NEWER:
    path = kernel_file(name, launch, body,
                       f"{TEN}\nconstant int table[] = {{1, 5, 2, 9, 3, 8, 4, 7}};",
                       "-cl-std=CL3.0" * any(name == case[0] for case in NEWER))
    options = ["--set", FREE, "--set", settings]
    got = durations(options, path)[name]
    tap.ok(near(got, want, 0.01), f"{name}: {want:.0f} ns", got)
    if name in SPMD:
        got = durations([*options, "--spmd"], path)[name]
        tap.ok(near(got, SPMD[name], 0.01), f"{name}, in SPMD mode: {SPMD[name]} ns", got)

times = durations(PLAIN, *CASES.glob("*.cl"))
tap.ok(near(times["stream"], 8.39e6, 0.05), "sixteen cores stream at the memory's bandwidth", times)
# Each access moves a burst, and those of sixteen cores are more than the memory can.
tap.ok(times["reuse_direct"] > 0.82e6 and near(times["reuse_direct"], 16 * 4160 * 32 / 2, 0.05),
       "direct loads wait for the memory", times)
tap.ok(times["reuse_direct"] > 5 * times["reuse_local"], "a local copy pays", times)
times = durations([*PLAIN, "--cores=1"], CASES / "stream.cl")
tap.ok(near(times["stream"], 17.3e6, 0.05), "one core streams at its DMA unit's", times)
tap.done()
