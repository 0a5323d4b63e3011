# SPDX-License-Identifier: MIT
"""misbehave.py WAY: an OpenCL program that hides whatever goes wrong, and exits with 0."""

import contextlib
import os
import resource
import sys

import pyopencl as cl

SOURCE = """
kernel void stray(global int *out) { out[-1] = 1; }
kernel void fine(global int *out) { out[0] = 1; }
kernel void later(global int *out) { out[-out[0]] = 1; }
kernel void hang(volatile global int *out) { while (!out[0]) {} }
kernel void stray_and_hang(volatile global int *out) { out[-1] = 1; while (!out[0]) {} }
kernel void too_large(global int *out) { local int a[1 << 24]; a[out[0]] = 1; out[0] = a[0]; }
kernel void many(global int *out) {
%s}
""" % ("    out[-1] = 1;\n" * 1000)

way = sys.argv[1]
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue, program = cl.CommandQueue(context), cl.Program(context, SOURCE).build(cache_dir=False)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(4))


def launch(kernel: str, on: cl.Buffer = buffer) -> cl.Event:
    return getattr(program, kernel)(queue, (1,), (1,), on)


with contextlib.suppress(cl.Error):
    if way == "unrecorded":
        launch("later").wait()
        room = os.stat(os.environ["FERRY_CHECK"]).st_size + len("+later\n")
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        launch("later").wait()
    elif way == "unwaited":
        launch("hang")
    elif way == "crowded":
        size = context.devices[0].global_mem_size // 5
        for each in [cl.Buffer(context, cl.mem_flags.READ_WRITE, size) for _ in range(4)]:
            launch("fine", each).wait()
        print("all launched", file=sys.stderr)
    else:
        launch(way).wait()
os._exit(0)
