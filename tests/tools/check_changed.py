# SPDX-License-Identifier: MIT
"""The linters pass over a file only if it has passed them before, exactly as it is."""

import os
import subprocess

import tap
from command import SCRATCH

# A linter that names the files that it is given, and objects to the word "bad".
LINTER = ["sh", "-c", r'printf "%s\n" "$@"; ! grep -q bad "$@"', "sh"]
FIRST, SECOND = SCRATCH / "first.c", SCRATCH / "the 'second' [1].c"


def lint(*files, record="record", linter=LINTER):
    """Return whether the run passed, and the files that the linter saw."""
    result = subprocess.run(["scripts/check-changed", SCRATCH / record, *linter], text=True,
                            input="".join(f"{file}\0" for file in files), stdout=subprocess.PIPE,
                            errors="surrogateescape", env={**os.environ, "LC_ALL": "C.UTF-8"})
    return result.returncode == 0, {SCRATCH / line for line in result.stdout.splitlines()}


FIRST.write_text("good")
SECOND.write_text("good")
tap.eq(lint(FIRST), (True, {FIRST}), "a new file is checked")
tap.eq(lint(FIRST, SECOND), (True, {SECOND}), "and then only its copy under another name")
tap.eq(lint(FIRST, SECOND), (True, set()), "and then neither")
SECOND.write_text("bad!")
tap.eq(lint(FIRST, SECOND), (False, {SECOND}), "a changed file is checked again")
tap.eq(lint(FIRST, SECOND), (False, {SECOND}), "a failure is not remembered as a pass")
tap.eq(lint(FIRST, record="other"), (True, {FIRST}), "another record starts afresh")
tap.ok(not lint(SCRATCH / "missing.c")[0], "a missing file fails")

lint(SECOND, linter=["sed", "-i", "s/bad/good/"])
SECOND.write_text("bad!")
tap.eq(lint(SECOND), (False, {SECOND}), "a file that changed during a run is not remembered")

LATIN1 = SCRATCH / os.fsdecode(b"caf\xe9.c")
LATIN1.write_text("bad!")
tap.eq(lint(LATIN1), (False, {LATIN1}), "a name that is not UTF-8 is checked")
tap.done()
