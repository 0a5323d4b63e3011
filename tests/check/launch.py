# SPDX-License-Identifier: MIT
"""An ordinary OpenCL program: launch.py [--binary] [OPTION]... FILE... runs each file's kernels.

They get the buffers of tests/cases, and 32 local ints if they take a third argument. With --binary,
each program is first saved and loaded again. Other options go to the compiler.
"""

import array
import re
import sys
from pathlib import Path

import pyopencl as cl


def run(context: cl.Context, source: bytes, options: list[str], binary: bool) -> None:
    sizes = re.search(rb"launch: (\d+) (\d+)", source)
    items, group = map(int, sizes.groups()) if sizes else (256, 32)
    ints = max(4096, 16 * items)
    flags = cl.mem_flags.COPY_HOST_PTR
    queue = cl.CommandQueue(context)
    # PyOpenCL's own cache would stand between the source and the device's.
    program = cl.Program(context, source.decode()).build(options, cache_dir=False)
    if binary:
        program = cl.Program(context, context.devices, program.binaries).build()

    for kernel in program.all_kernels():
        arguments = [cl.Buffer(context, flags, hostbuf=array.array("i", range(1, 3 * ints, 3))),
                     cl.Buffer(context, flags, hostbuf=bytes(4 * ints)),
                     cl.LocalMemory(4 * 32)]
        for _ in range(2):
            kernel(queue, (items,), (group,), *arguments[:kernel.num_args]).wait()


def main() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    options = [word for word in sys.argv[1:] if word.startswith("-") and word != "--binary"]
    for name in sys.argv[1:]:
        if not name.startswith("-"):
            run(context, Path(name).read_bytes(), options, "--binary" in sys.argv)


if __name__ == "__main__":
    main()
