#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Runs kernels that may fail, each in a context of its own, and gives what they printed."""

import ctypes
import os
import sys
import tempfile
from dataclasses import dataclass

import numpy as np
import pyopencl as cl

INTS = 4096


@dataclass
class Outcome:
    failed: bool
    out: str
    err: str


class Capture:
    """Takes what C code writes to a descriptor."""

    def __init__(self, fd):
        self.fd, self.file, self.text = fd, tempfile.TemporaryFile(), ""

    def __enter__(self):
        self.saved = os.dup(self.fd)
        os.dup2(self.file.fileno(), self.fd)
        return self

    def __exit__(self, *error):
        ctypes.CDLL(None).fflush(None)
        os.dup2(self.saved, self.fd)
        os.close(self.saved)
        self.file.seek(0)
        self.text = self.file.read().decode(errors="replace")


def run(source, items=64, group=16, kernels=("k",), options="", device=0, binary=False):
    """Enqueue each of the kernels as k(in, out), where in[i] is i, and wait for them all."""
    device = cl.get_platforms()[0].get_devices()[device]
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    program = cl.Program(context, source).build(options, cache_dir=False)
    if binary:
        program = cl.Program(context, [device], program.binaries).build()
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
               for data in (np.arange(INTS, dtype=np.int32), np.zeros(INTS, np.int32))]
    extents = [size if isinstance(size, tuple) else (size,) for size in (items, group)]
    # Held back until all are enqueued, so that they run back to back.
    gate = cl.UserEvent(context)
    failed = False
    with Capture(1) as out, Capture(2) as err:
        events = [cl.Kernel(program, name)(queue, *extents, *buffers, wait_for=[gate])
                  for name in kernels]
        gate.set_status(cl.command_execution_status.COMPLETE)
        for event in events:
            try:
                event.wait()
            except cl.Error:
                failed = True
    return Outcome(failed, out.text, err.text)


if __name__ == "__main__":
    with open(sys.argv[1], newline="") as file:
        outcome = run(file.read(), *map(int, sys.argv[2:]))
    print(outcome.out, end="")
    print(outcome.err, end="", file=sys.stderr)
    sys.exit(outcome.failed)
