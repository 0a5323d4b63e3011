#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Launch each k(in, out) in the files that are named, and print its profiling duration.

A file's "launch:" line gives the global and the local size, and its "options:" line the build's.
The kernel is renamed after its file, so that each has its own row in a trace.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

INTS = 1 << 20

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
data = np.arange(1, 3 * INTS, 3, dtype=np.int32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)
           for array in (data, np.zeros_like(data))]

for path in map(Path, sys.argv[1:]):
    name = path.name.split(".")[0]
    source = path.read_text().replace("kernel void k(", f"kernel void {name}(")
    items, group = map(int, re.search(r"// launch: (\d+) (\d+)", source).groups())
    options = "".join(re.findall(r"// options: (.*)", source))
    kernel = getattr(cl.Program(context, source).build(options, cache_dir=False), name)
    event = kernel(queue, (items,), (group,), *buffers)
    event.wait()
    print(name, event.profile.end - event.profile.start, flush=True)
