# SPDX-License-Identifier: MIT
"""cases.py DIRECTORY...: runs the kernels there and compares them with their headers.

Each is k(in, out), with in[i] = 3 * i + 1 and out zeroed. "launch:" gives the global and local
size, "out:" gives out[i] as a Python expression, and each "prints:" one line of output.
A device with no doubles has to refuse a kernel that uses them.
"""

import ctypes
import re
import sys
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import tap
from capture import capture

# Not PyOpenCL: importing NumPy takes an emulated guest longer than all of the cases.
CL = ctypes.CDLL("libOpenCL.so.1")
DEVICE_TYPE_ALL = 0xFFFFFFFF
DEVICE_DOUBLE_FP_CONFIG = 0x1032
MEM_COPY_HOST_PTR = 1 << 5


def call(name: str, *arguments: Any) -> None:
    error = getattr(CL, name)(*arguments)
    assert not error, f"{name} gave {error}"


def create(name: str, *arguments: Any) -> c_void_p:
    function, error = getattr(CL, name), c_int()
    function.restype = c_void_p
    made = function(*arguments, byref(error))
    assert not error.value, f"{name} gave {error.value}"
    return c_void_p(made)


class Device:
    def __init__(self) -> None:
        platform, device = c_void_p(), c_void_p()
        call("clGetPlatformIDs", 1, byref(platform), None)
        call("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_ALL), 1, byref(device), None)
        self.context = create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = create("clCreateCommandQueueWithProperties", self.context, device, None)
        config = c_uint64()
        call("clGetDeviceInfo", device, DEVICE_DOUBLE_FP_CONFIG, c_size_t(8), byref(config), None)
        self.has_doubles = bool(config.value)

    def program(self, source: str) -> c_void_p:
        text = ctypes.c_char_p(source.encode())
        return create("clCreateProgramWithSource", self.context, 1, byref(text), None)

    def run(self, source: str, items: int, group: int) -> list[int]:
        program = self.program(source)
        call("clBuildProgram", program, 0, None, None, None, None)
        kernel = create("clCreateKernel", program, b"k")
        count = max(4096, 16 * items)
        ints = c_int * count
        out, size = ints(), c_size_t(ctypes.sizeof(ints))
        for index, data in enumerate((ints(*range(1, 3 * count, 3)), out)):
            buffer = create("clCreateBuffer", self.context, c_uint64(MEM_COPY_HOST_PTR), size, data)
            call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
        call("clEnqueueNDRangeKernel", self.queue, kernel, 1, None, byref(c_size_t(items)),
             byref(c_size_t(group)), 0, None, None)
        call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(0), size, out, 0, None, None)
        return list(out)[:items]


def header(source: str, name: str) -> list[str]:
    return re.findall(rf"^// {name}: (.*)$", source, re.MULTILINE)


def check(device: Device, path: Path) -> None:
    source = path.read_text()
    if not device.has_doubles and re.search(r"\bdouble\d*\b", re.sub(r"//.*", "", source)):
        tap.ok(CL.clBuildProgram(device.program(source), 0, None, None, None, None),
               f"{path.stem} is refused, since it uses doubles")
        return
    items, group = map(int, header(source, "launch")[0].split())
    with capture(1) as printed:
        out = device.run(source, items, group)
    expected = compile(header(source, "out")[0], path.name, "eval")
    tap.eq(out, [eval(expected, {"i": i}) for i in range(items)],
           f"{path.stem} computes")
    tap.eq(sorted(printed.text.splitlines()), sorted(header(source, "prints")),
           f"{path.stem} prints")


def main() -> None:
    device = Device()
    for directory in sys.argv[1:]:
        for path in sorted(Path(directory).glob("*.cl")):
            check(device, path)
    tap.done()


if __name__ == "__main__":
    main()
