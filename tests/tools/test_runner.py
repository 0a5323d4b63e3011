# SPDX-License-Identifier: MIT
"""The test runner lets no kind of failure pass."""

import subprocess

import tap
from command import SCRATCH

GOOD = "echo ok 1; echo 1..1"
CASES = [
    ("good", "host", GOOD, "pass"),
    ("not-ok", "host", "echo not ok 1; echo 1..1", "FAIL"),
    ("status", "host", f"{GOOD}; exit 1", "FAIL"),
    ("signal", "host", f"{GOOD}; kill -9 $$", "FAIL"),
    ("no-plan", "host", "echo ok 1", "FAIL"),
    ("short", "host", "echo 1..2; echo ok 1", "FAIL"),
    ("empty", "host", "echo 1..0", "FAIL"),
    ("skip", "host", 'echo "ok 1 # SKIP"; echo 1..1', "FAIL"),
    ("bail", "host", f"{GOOD}; echo Bail out!", "FAIL"),
    ("slow", "host", f"{GOOD}; sleep 1000", "FAIL"),
    ("device", "embedded", f"test $FERRY_BACKEND = embedded && {GOOD}", "pass"),
    ("first", "guest", f"touch /run/mark; {GOOD}", "pass"),
    ("same-boot", "guest", f"test -e /run/mark && {GOOD}", "pass"),
    ("warning", "guest", f'echo "<4>WARNING: a drill" >/dev/kmsg; {GOOD}', "FAIL"),
]

manifest = SCRATCH / "cases.tests"
manifest.write_text("".join(
    f"{name} {where} {1 if name == 'slow' else 100} -- sh -c '{script}'\n"
    for name, where, script, _ in CASES))
result = subprocess.run(["tests/run", "-m", manifest, "--logs", SCRATCH], capture_output=True,
                        text=True)
verdicts = {line.split()[1]: line[:4] for line in result.stdout.splitlines()
            if line.startswith(("pass  ", "FAIL  "))}
for name, where, _, verdict in CASES:
    tap.eq(verdicts.get(f"{name}:{where}"), verdict, f"{name}: {verdict}")
tap.eq((result.returncode, result.stdout.splitlines()[-1]), (1, "11 passed, 10 failed"),
       "the last line counts them")
tap.done()
