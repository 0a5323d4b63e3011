# SPDX-License-Identifier: MIT
"""Runs the compiler's passes on the IR files in passes/, and checks the output with FileCheck.

Each line "; RUN (PREFIX) WORDS" gives options and passes for compiler-passes, and the prefix of the
comments that its output must match.
"""

import os
import re
import subprocess
from pathlib import Path

import tap

BUILD = Path(os.environ["BUILD"])
FILECHECK = "FileCheck-16"


def check(path: Path, prefix: str, words: str) -> None:
    ran = subprocess.run([BUILD / "tests/compiler-passes", "--directory", BUILD / "lib/ferry", path,
                          *words.split()], capture_output=True, text=True)
    judged = subprocess.run([FILECHECK, "--check-prefix", prefix, path], input=ran.stdout,
                            capture_output=True, text=True)
    tap.eq((ran.returncode, ran.stderr, judged.returncode, judged.stderr), (0, "", 0, ""),
           f"{path.name}: {prefix}")


def main() -> None:
    for path in sorted(Path(__file__).with_name("passes").glob("*.ll")):
        runs = re.findall(r"^; RUN \((\w+)\) (.*)$", path.read_text(), re.MULTILINE)
        assert runs, f"{path} runs nothing"
        for prefix, words in runs:
            check(path, prefix, words)
    tap.done()


if __name__ == "__main__":
    main()
