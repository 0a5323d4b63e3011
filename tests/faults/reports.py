#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""
What a plain run says of each kernel in cases/. A line of a case that is marked "here" or "caller"
must be quoted, and each "says:" is a regular expression that the report must match. With
the argument --32, cases that need 64-bit pointers are left out.
"""

import os
import re
import sys
from pathlib import Path

import tap
from launch import run

CASES = Path(__file__).with_name("cases")
SPMD = os.environ.get("FERRY_SPMD") == "1"
NAMES = [word for word in sys.argv[1:] if word != "--32"]


def expectations(source, file=""):
    wanted = re.findall(rf"^// says(?: in {'SPMD' if SPMD else 'loops'})?: (.*?)\r?$", source, re.M)
    for number, line in enumerate(source.splitlines(), 1):
        mark = re.search(r"// (here|near|caller)$", line)
        if mark:
            words = {"here": "(?<!else )at", "near": "(at|near)", "caller": "called from"}[mark[1]]
            wanted.append(f"{words} line {number}{file}: {re.escape(line.strip())}")
    return wanted


def judge(name, report, wanted):
    missing = [text for text in wanted + ["ferry check"] if not re.search(text, report)]
    tap.ok(not missing, name, f"{report}\nlacks {missing}")


if __name__ == "__main__":
    for case in sorted(CASES.glob("*.cl")):
        if NAMES and case.stem not in NAMES:
            continue
        text = case.read_text()
        if "// only in SPMD" in text and not SPMD:
            continue
        if "// only with 64-bit pointers" in text and "--32" in sys.argv:
            continue
        report = run(text).err
        if os.environ.get("VERBOSE"):
            tap.diag(report)
        judge(case.stem, report, expectations(text))
    tap.done()
