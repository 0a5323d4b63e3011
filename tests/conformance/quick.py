# SPDX-License-Identifier: MIT
"""Run some of the other projects' tests on the device at hand, as TAP. Each must pass."""

import sys
import tempfile

import tap
from suites import select

for pattern in sys.argv[1:]:
    tests = select([pattern])
    if not tests:
        tap.ok(False, f"a test matches {pattern}")
    for test in tests:
        with tempfile.TemporaryDirectory() as scratch:
            result, output = test.run(scratch)
        tap.ok(result == "pass", test.name, output)
tap.done()
