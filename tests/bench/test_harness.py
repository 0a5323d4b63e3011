#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""The benchmark harness, on programs that print fixed samples."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import tap

ROWS = '''
from harness import Mean, Row, Side, command

def side(label, *lines, status=0):
    script = f'printf {label} >>order; printf "%s\\\\n" "$@"; exit {status}'
    return Side(label, command("sh", "-c", script, "sh", *lines))

def rows():
    a = side("a", "time 1", "time 2", "time 90", "other words here", "digest x")
    b, c = side("b", "time 8", "digest x"), side("c", "time 4")
    return [Row("good-ratio", "<1> & 2", "ms", a, [b, c], at_most=0.6, rounds=3),
            Row("good-speedup", "", "ms", a, [b], "speedup", at_least=5, rounds=3),
            Mean("mean", "", ["good-ratio", "good-speedup"]),
            Row("bad-digest", "", "ms", a, [side("d", "time 1", "digest y")]),
            Row("bad-status", "", "ms", side("e", "time 1", status=1))]
'''

tap.eq(subprocess.run(["bench/run", "--list"], capture_output=True, check=False).returncode, 0,
       "the project's rows load")

with tempfile.TemporaryDirectory() as name:
    root = Path(name)
    shutil.copytree("bench", root / "bench", ignore=shutil.ignore_patterns("rows_*"))
    (root / "bench/rows_fixed.py").write_text(ROWS)

    def run(pattern: str) -> int:
        return subprocess.run([root / "bench/run", "--output", root, pattern],
                              capture_output=True, check=False).returncode

    tap.eq(run("mean"), 0, "a missed target does not fail the run")
    tap.eq((root / "order").read_text(), "abccbaabc", "sides alternate, and rows share their runs")
    ratio, speedup, mean = json.loads((root / "results.json").read_text())["rows"]
    tap.eq((ratio["figure"], ratio["peers"][0]["label"], ratio["verdict"]), (0.5, "c", "met"),
           "a ratio is of medians, to the fastest peer")
    tap.eq((speedup["figure"], speedup["verdict"]), (4, "MISSED"), "a speed-up is its inverse")
    tap.eq(round(mean["figure"] ** 2, 9), 2, "a mean is geometric")
    tap.ok("<1> & 2" in ElementTree.parse(root / "results.svg").getroot().itertext(),
           "the plot has the titles")
    tap.eq(run("bad-digest"), 1, "results that differ fail the run")
    tap.eq(run("bad-status"), 1, "so does a program that fails")
    tap.eq(run("absent"), 2, "an unknown row is refused")
tap.done()
