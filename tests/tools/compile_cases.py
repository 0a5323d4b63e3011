# SPDX-License-Identifier: MIT
"""compile_cases.py DIRECTORY: its kernels compute the same through "ferry compile" and libaccel."""

import re
import sys
from pathlib import Path

import tap
from command import SCRATCH, ferry
from images import run_image


def check(path: Path) -> None:
    header = dict(re.findall(r"^// (\w+): (.*)$", path.read_text(), re.M))
    items, group = map(int, header["launch"].split())
    expected = [eval(header["out"], {"i": i}) for i in range(items)]
    for number, options in enumerate([[], ["--local-size", str(group)], ["--spmd"]]):
        image = SCRATCH / f"{path.stem}-{number}.img"
        compiled = ferry("compile", *options, path, "-o", image)
        run = run_image(image, items, group)
        tap.ok(run.out == expected, f"{path.stem} {' '.join(options) or 'for any local size'}",
               f"{compiled.stderr.decode()}{run}\nexpected {expected}")


for case in sorted(Path(sys.argv[1]).glob("*.cl")):
    check(case)
tap.done()
