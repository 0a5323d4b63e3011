# SPDX-License-Identifier: MIT
"""The ray tracer's picture is the same in both modes, and on PoCL's CPU device."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

import tap


def trace(**settings: str) -> tuple[str, str]:
    """What the example printed, and its picture's digest."""
    with tempfile.TemporaryDirectory() as directory:
        picture = Path(directory, "rays.png")
        output = subprocess.check_output([Path(os.environ["BUILD"], "examples/raytracer"), picture],
                                         env=os.environ | settings, text=True)
        return output, hashlib.sha256(picture.read_bytes()).hexdigest()


def main() -> None:
    output, loops = trace(FERRY_SPMD="0")
    tap.ok("on Ferry" in output, "it runs on Ferry", output)
    tap.eq(trace(FERRY_SPMD="1")[1], loops, "SPMD mode gives the picture of loops mode")
    # In a guest, the CPU device would be emulated.
    if os.environ["FERRY_BACKEND"] == "embedded":
        output, peer = trace(FERRY_POCL_DEVICES="cpu")
        tap.ok("on Ferry" not in output and peer == loops, "so does the CPU device", output)
    tap.done()


if __name__ == "__main__":
    main()
