#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""What kernels print before a fault or a timeout arrives whole, once, and with nothing stale."""

import re

import tap
from launch import run

SOURCE = r"""
kernel void fine(global int *in, global int *out)
{
    printf("fine %d\n", in[7]);
}
kernel void wild(global int *in, global int *out)
{
    printf("wild %d\n", in[8]);
    out[1 << 29] = 1;
}
kernel void hang(global int *in, volatile global int *out)
{
    printf("hang %d\n", in[9]);
    while (!out[0])
        ;
}
"""

# Group 0 faults while the other groups are in the middle of their records.
CHATTER = r"""
kernel void stale(global int *in, global int *out)
{
    for (int i = 0; i < 100; i++)
        printf("stale %d %d %d\n", -1, -1, -1);
}
kernel void k(global int *in, volatile global int *out)
{
    if (!get_group_id(0)) {
        for (int i = 0; i < 20000000 && out[0] < 3000; i++)
            ;
        out[1 << 29] = 1;
    }
    for (int i = 1;; i++) {
        printf("%d %d %d\n", i, 2 * i, 3 * i);
        out[0] = i;
    }
}
"""

got = run(SOURCE, 1, 1, ["wild"])
tap.eq((got.failed, got.out), (True, "wild 8\n"), "output from before a fault")

got = run(SOURCE, 1, 1, ["hang"])
tap.eq((got.failed, got.out), (True, "hang 9\n"), "output from before a timeout")

got = run(SOURCE, 1, 1, ["fine"] * 9 + ["wild"] + ["fine"] * 9)
tap.eq(got.out, "fine 7\n" * 9 + "wild 8\n", "that of the launches before it, and none after it")
tap.eq(got.err.count("ferry:"), 1, "the fault is the only complaint")

got = run(CHATTER, 8, 1, ["stale"] * 8 + ["k"])
lines = got.out.splitlines()[8 * 8 * 100:]
wrong = [line for line in lines
         if not (m := re.fullmatch(r"(\d+) (\d+) (\d+)", line))
         or (int(m[2]), int(m[3])) != (2 * int(m[1]), 3 * int(m[1])) or m[1] == "0"]
tap.ok(lines and not wrong and "overwrote" not in got.err,
       "cores that are stopped as they print leave only whole lines", (wrong[:5], got.err))
tap.done()
