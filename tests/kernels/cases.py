# SPDX-License-Identifier: MIT
"""cases.py DIRECTORY...: runs the kernels there and compares them with their headers.

Each is k(in, out), with in[i] = 3 * i + 1 and out zeroed. "launch:" gives the global and local
size, "out:" gives out[i] as a Python expression, and each "prints:" one line of output.
"""

import re
import sys
from pathlib import Path

import tap
from device import Device, capture


def header(source: str, name: str) -> list[str]:
    return re.findall(rf"^// {name}: (.*)$", source, re.MULTILINE)


def check(device: Device, path: Path) -> None:
    source = path.read_text()
    items, group = map(int, header(source, "launch")[0].split())
    with capture(1) as printed:
        out = device.run_case(device.build(source).k, items, group)
    expected = compile(header(source, "out")[0], path.name, "eval")
    tap.eq(out[:items].tolist(), [eval(expected, {"i": i}) for i in range(items)],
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
