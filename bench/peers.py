# SPDX-License-Identifier: MIT
"""PoCL's CPU devices: the peers of the OpenCL rows."""

from pathlib import Path

from harness import BUILD, Command, Side, Word, command, ferry

DEBIAN_LABEL = "PoCL 3.1 CPU"
CONDA_LABEL = "PoCL 7.1 CPU"
DEBIAN_ICD = Path("/etc/OpenCL/vendors/pocl.icd")
CONDA_LIBRARY = BUILD / "pocl/conda/lib/libpocl.so"


def peers(*argv: Word, key: str = "time", **environment: Word) -> list[Side]:
    """The same program on each peer that is installed, for a Row's peers."""
    def on(library: Path, **more: Word) -> Command:
        return command(*argv, OCL_ICD_VENDORS=library, **environment, **more)

    own = on(BUILD / "lib/ferry/pocl/lib/libpocl-ferry.so", FERRY_POCL_DEVICES="cpu")
    sides = [Side("PoCL 6.0 CPU", own, key)]
    if DEBIAN_ICD.exists():
        sides.append(Side(DEBIAN_LABEL, on(DEBIAN_ICD), key))
    if CONDA_LIBRARY.exists():
        # A program that has loaded Debian's C++ library could not load this peer.
        newer = CONDA_LIBRARY.with_name("libstdc++.so.6")
        sides.append(Side(CONDA_LABEL, on(CONDA_LIBRARY, LD_PRELOAD=newer), key))
    return sides


def guest_peer(*argv: Word, key: str) -> Side:
    """Debian's, since Ferry's own build is for the host's CPU, which the guest's falls short of."""
    return Side(DEBIAN_LABEL,
                ferry("run", "--vm", "--", "env", f"OCL_ICD_VENDORS={DEBIAN_ICD}", *argv), key)
