# SPDX-License-Identifier: MIT
"""An ordinary OpenCL program: launch.py [--binary] [OPTION]... FILE... runs each file's kernels.

They get the buffers of tests/cases, and further arguments by their names: see argument(). With
--binary, each program is first saved and loaded again. Other options go to the compiler, as
do those of a file's "options:" line.
"""

import array
import re
import sys
from pathlib import Path

import pyopencl as cl


def argument(context: cl.Context, name: str, ints: int) -> object:
    flags, zeros = cl.mem_flags, bytes(4 * ints)
    pixel = cl.ImageFormat(cl.channel_order.R if name == "red" else cl.channel_order.RGBA,
                           cl.channel_type.FLOAT)
    if name in ("picture", "red"):
        return cl.Image(context, flags.COPY_HOST_PTR, pixel, (32, 8), hostbuf=zeros)
    return {
        "in": lambda: cl.Buffer(context, flags.COPY_HOST_PTR,
                                hostbuf=array.array("i", range(1, 3 * ints, 3))),
        "fresh": lambda: cl.Buffer(context, flags.READ_WRITE, 4 * ints),
        "read_only_": lambda: cl.Buffer(context, flags.READ_ONLY | flags.COPY_HOST_PTR,
                                        hostbuf=zeros),
        "write_only_": lambda: cl.Buffer(context, flags.WRITE_ONLY | flags.COPY_HOST_PTR,
                                         hostbuf=zeros),
        "absent": lambda: None,
        "extra": lambda: cl.LocalMemory(4 * 32),
    }.get(name, lambda: cl.Buffer(context, flags.COPY_HOST_PTR, hostbuf=zeros))()


def run(context: cl.Context, source: bytes, options: list[str], binary: bool) -> None:
    sizes = re.search(rb"launch: (\d+) (\d+)", source)
    items, group = map(int, sizes.groups()) if sizes else (256, 32)
    options = options + " ".join(re.findall(r"// options: (.*)", source.decode())).split()
    ints = max(4096, 16 * items)
    queue = cl.CommandQueue(context)
    # PyOpenCL's own cache would stand between the source and the device's.
    program = cl.Program(context, source.decode()).build([*options, "-cl-kernel-arg-info"],
                                                         cache_dir=False)
    if binary:
        program = cl.Program(context, context.devices, program.binaries).build()

    for kernel in program.all_kernels():
        names = ["in", "out", *(kernel.get_arg_info(i, cl.kernel_arg_info.NAME)
                                for i in range(2, kernel.num_args))]
        for _ in range(2):
            arguments = [argument(context, name, ints) for name in names[:kernel.num_args]]
            kernel(queue, (items,), (group,), *arguments).wait()


def main() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    options = [word for word in sys.argv[1:] if word.startswith("-") and word != "--binary"]
    for name in sys.argv[1:]:
        if not name.startswith("-"):
            run(context, Path(name).read_bytes(), options, "--binary" in sys.argv)


if __name__ == "__main__":
    main()
