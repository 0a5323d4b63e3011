# SPDX-License-Identifier: MIT
"""Compiling a kernel with "ferry compile", and running its image with libaccel."""

from dataclasses import dataclass
from pathlib import Path

from command import BUILD, ferry

# From accel.h.
SPMD, FLUSH_DENORMALS = 1, 2


@dataclass
class Run:
    """How a launch went. If it failed, only its message is set."""

    out: list[int]
    flags: int = 0
    local_size: str = ""
    message: str = ""


def run_image(image: Path, items: int = 1, group: int = 1) -> Run:
    """Run k(in, out), as in tests/cases."""
    result = ferry("run", "--", BUILD / "tests/user-run-image", image, str(items), str(group))
    if result.returncode:
        return Run([], message=(result.stdout + result.stderr).decode())
    flags, local_size, *out = result.stdout.decode().split()
    return Run([int(word) for word in out], int(flags), local_size)
