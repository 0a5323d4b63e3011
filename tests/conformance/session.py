# SPDX-License-Identifier: MIT
"""Running a list of tests under one "ferry run", and saving each result as it comes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import results
from suites import BUILD, Test


@dataclass
class Target:
    title: str
    options: list[str]
    patterns: list[str]


def run_here(target: str, build: str, tests: list[Test]) -> None:
    """Run tests on the device that the environment gives."""
    for done, test in enumerate(tests, 1):
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            result, output = test.run(scratch)
        results.save(target, build, test.name, result, output)
        print(f"[{target} {done}/{len(tests)}] {result} {time.monotonic() - start:5.1f} s "
              f"{test.name}", flush=True)


def run_on_ferry(target: Target, devices: str, argv: list[str]) -> None:
    # One of PoCL's tests has a single group that loops some billions of times.
    subprocess.run([str(BUILD / "bin/ferry"), "run", "--timeout", "600", *target.options, "--",
                    *argv], env=os.environ | {"FERRY_POCL_DEVICES": devices}, check=True)


def run_main(main: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} ended with status {error.returncode}; run this again to go on")
