# SPDX-License-Identifier: MIT
"""Builds and launches kernels on the first OpenCL device, as devices.py asks.

Each request and each reply is a line of JSON. This is a process of its own because a kernel may
crash or hang it. It calls OpenCL through ctypes so that it starts again in a moment.
"""

import ctypes
import json
import os
import random
import struct
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p

from case import COUNTING_WORDS, INPUT_WORDS, Launch

DEVICE_TYPE_ALL = 0xffffffff
MEM_COPY_HOST_PTR = 1 << 5
PROGRAM_BUILD_LOG = 0x1183

# Oclgrind preloads its own entry points, so they are looked up in the whole process.
ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
opencl = ctypes.CDLL(None)


class Refused(Exception):
    pass


def call(name: str, *arguments: object) -> None:
    if status := getattr(opencl, name)(*arguments):
        raise Refused(f"{name} returned {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function, status = getattr(opencl, name), c_int()
    function.restype = c_void_p
    handle = function(*arguments, byref(status))
    if status.value:
        raise Refused(f"{name} returned {status.value}")
    return c_void_p(handle)


def sizes(values: list[int]) -> ctypes.Array:
    return (c_size_t * len(values))(*values)


def input_bytes() -> bytes:
    chance = random.Random(1)
    limits = [(1 << bits) + step for bits in (0, 7, 8, 15, 16, 31, 32) for step in (-2, -1, 0, 1)]
    words = list(range(COUNTING_WORDS))
    while len(words) < INPUT_WORDS:
        near_limit = chance.random() < 0.25
        words.append(chance.choice(limits) % (1 << 32) if near_limit else chance.getrandbits(32))
    return struct.pack(f"{INPUT_WORDS}I", *words)


class Device:
    def __init__(self) -> None:
        platform, self.device, self.program = c_void_p(), c_void_p(), None
        call("clGetPlatformIDs", 1, byref(platform), None)
        call("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_ALL), 1, byref(self.device), None)
        self.context = create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.device, c_uint64(0))
        self.input = input_bytes()

    def build(self, source: str, options: str) -> None:
        if self.program:
            call("clReleaseProgram", self.program)
        self.program = create("clCreateProgramWithSource", self.context, 1,
                              byref(c_char_p(source.encode())), None)
        if opencl.clBuildProgram(self.program, 0, None, options.encode(), None, None):
            log = ctypes.create_string_buffer(1 << 20)
            call("clGetProgramBuildInfo", self.program, self.device, PROGRAM_BUILD_LOG,
                 c_size_t(len(log)), log, None)
            raise Refused("the build failed\n" + log.value.decode(errors="replace"))

    def read(self, buffer: c_void_p, size: int) -> str:
        contents = ctypes.create_string_buffer(size)
        call("clEnqueueReadBuffer", self.queue, buffer, 1, c_size_t(0), c_size_t(size), contents,
             0, None, None)
        return contents.raw.hex()

    def launch(self, launch: Launch) -> list[str]:
        """Returns what each output holds afterwards. They start as zeros."""
        kernel = create("clCreateKernel", self.program, launch.kernel.encode())
        buffers, outputs, event = [], [], c_void_p()
        for index, (kind, number) in enumerate(launch.arguments):
            if kind == "local":
                call("clSetKernelArg", kernel, index, c_size_t(number), None)
                continue
            if kind == "uint":
                value = c_uint(number)
            else:
                contents = self.input if kind == "input" else bytes(number)
                value = create("clCreateBuffer", self.context, c_uint64(MEM_COPY_HOST_PTR),
                               c_size_t(len(contents)), contents)
                buffers.append(value)
            if kind == "output":
                outputs.append((value, number))
            call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))

        whole = [size * (count - 1) + last for size, count, last in
                 zip(launch.local_size, launch.groups, launch.last_size or launch.local_size)]
        call("clEnqueueNDRangeKernel", self.queue, kernel, len(whole), sizes(launch.offset),
             sizes(whole), sizes(launch.local_size), 0, None, byref(event))
        call("clWaitForEvents", 1, byref(event))
        results = [self.read(*output) for output in outputs]

        call("clReleaseEvent", event)
        call("clReleaseKernel", kernel)
        for buffer in buffers:
            call("clReleaseMemObject", buffer)
        return results


def main() -> None:
    # Whatever a library prints goes to standard error, and not among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    device = Device()
    for request in map(json.loads, sys.stdin):
        try:
            if "source" in request:
                reply = {"result": device.build(**request)}
            else:
                reply = {"result": device.launch(Launch(**request))}
        except Refused as reason:
            reply = {"error": str(reason)}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
