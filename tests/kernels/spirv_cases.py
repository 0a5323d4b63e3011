# SPDX-License-Identifier: MIT
"""spirv_cases.py [CLANG OPTION]... DIRECTORY: cases.py, by way of SPIR-V."""

import sys
from ctypes import byref, c_size_t, c_uint, c_void_p
from pathlib import Path

import cases
import spirv
import tap

DEVICE_ADDRESS_BITS = 0x100D

# Declares the copies of extensions, which a module then imports by their symbols.
EXTENSIONS = ["-D__FERRY_CLANG_EVENTS", "-include", "compiler/builtins/ferry-builtins.h"]

# Clang 15 crashes on the first two, and the translator on the copy extensions of the others.
UNTRANSLATABLE = ("zeroed_events", "zeroed_event_forms", "block_of_triples", "leader_around_fence")

# Without Ferry's plugin, Clang leaves only an OpUndef of these cases' expressions.
SPOILT = ("unspecified_in_constants", "unspecified_in_range")


class Device(cases.Device):
    """Builds each case's source with Clang and the translator."""

    def __init__(self, options: list[str]) -> None:
        super().__init__()
        platform, device, bits = c_void_p(), c_void_p(), c_uint()
        cases.call("clGetPlatformIDs", 1, byref(platform), None)
        cases.call("clGetDeviceIDs", platform, c_size_t(cases.DEVICE_TYPE_ALL), 1, byref(device),
                   None)
        cases.call("clGetDeviceInfo", device, DEVICE_ADDRESS_BITS, c_size_t(4), byref(bits), None)
        self.bits = bits.value
        self.options = options
        self.path = "-"

    def module(self, source: str) -> bytes:
        return spirv.from_source(source, *EXTENSIONS, *self.options, bits=self.bits,
                                 path=self.path)

    def program(self, source: str) -> c_void_p:
        module = self.module(source)
        return cases.create("clCreateProgramWithIL", self.context, module, c_size_t(len(module)))


def main() -> None:
    device = Device(sys.argv[1:-1])
    for path in sorted(Path(sys.argv[-1]).glob("*.cl")):
        if path.stem in SPOILT:
            continue
        device.path = str(path.resolve())
        try:
            cases.check(device, path)
        except spirv.Untranslatable as error:
            tap.ok(path.stem in UNTRANSLATABLE, f"{path.stem} cannot be made into SPIR-V", error)
        except AssertionError as error:
            tap.ok(False, f"{path.stem} runs", error)
    tap.done()


if __name__ == "__main__":
    main()
