# SPDX-License-Identifier: MIT
"""OpenCL programs for another user, who may not be able to enter the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
SCRATCH = Path(os.environ["TMPDIR"])


def public_example(name):
    """Copy an example and the libraries to where all can read them, and return its command."""
    tree = SCRATCH / "tree for a user"
    shutil.copytree(BUILD / "lib", tree / "lib", symlinks=True,
                    ignore=shutil.ignore_patterns("guest", "qemu"))
    shutil.copytree(BUILD / "bin", tree / "bin")
    shutil.copy(BUILD / "examples" / name, tree / "bin")
    subprocess.run(["chmod", "-R", "a+rX", SCRATCH], check=True)
    return ["env", f"OCL_ICD_VENDORS={tree}/lib/ferry/pocl/lib/libpocl-ferry.so",
            tree / "bin" / name]
