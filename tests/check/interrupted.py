# SPDX-License-Identifier: MIT
"""interrupted.py GROUPS LINES: a kernel with faulty lines, which a higher one keeps passing.

Its first and last groups race too.
"""

import sys

import pyopencl as cl

QUEUE_PRIORITY, MEDIUM, LOW = 0x1096, 2, 4
SOURCE = """
kernel void stray(global int *out) {
    for (volatile int i = 0; i < 10000; i++) {}
    if (get_group_id(0) %% (get_num_groups(0) - 1) == 0) *out = get_group_id(0);
%s}
kernel void urgent(global int *out) { out[0] = 1; }
""" % ("    out[get_global_id(0) + 1] = 1;\n" * int(sys.argv[2]))

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
program = cl.Program(context, SOURCE).build(cache_dir=False)
slow = cl.CommandQueue(context, properties=[QUEUE_PRIORITY, LOW])
quick = cl.CommandQueue(context, properties=[QUEUE_PRIORITY, MEDIUM])
words = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(4)) for _ in range(2)]
urgent = program.urgent

urgent(quick, (1,), (1,), words[0]).wait()
event = program.stray(slow, (int(sys.argv[1]),), (1,), words[1])
while event.command_execution_status > 0:
    urgent(quick, (1,), (1,), words[0]).wait()
