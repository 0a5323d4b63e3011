# SPDX-License-Identifier: MIT
"""Running a list of tests under one "ferry run", and saving each result as it comes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import results
from suites import BUILD, Test, matches


@dataclass
class Target:
    title: str
    options: list[str]
    patterns: list[str]
    devices: str = "ferry"


class Plan:
    """Each target's tests, with the keys under which their results count."""

    def __init__(self, targets: dict[str, Target], tests: list[Test]) -> None:
        self.targets = targets
        self.inputs = results.Inputs()
        self.keys: dict[str, dict[str, str]] = {}
        for name, target in targets.items():
            device = self.inputs.device(target.devices, target.options)
            self.keys[name] = {test.name: self.inputs.key(device, test) for test in tests
                               if matches(test.name, target.patterns)}

    def load(self, name: str) -> dict[str, str]:
        return results.load(name, self.keys[name])

    def run(self, name: str, argv: list[str]) -> None:
        """Run ARGV --inside NAME FILE on a target. That passes both on to run_here()."""
        target = self.targets[name]
        # The keys are made out here, since "ferry run" changes the environment.
        with tempfile.NamedTemporaryFile("w") as file:
            json.dump({"keys": self.keys[name], "stamps": self.inputs.stamps}, file)
            file.flush()
            # One of PoCL's tests has a single group that loops some billions of times.
            subprocess.run([str(BUILD / "bin/ferry"), "run", "--timeout", "600", *target.options,
                            "--", *argv, "--inside", name, file.name],
                           env=os.environ | {"FERRY_POCL_DEVICES": target.devices}, check=True)


def run_here(target: str, plan_file: str, tests: list[Test]) -> None:
    """Run tests on the device that the environment gives, for as long as their keys hold."""
    plan = json.loads(Path(plan_file).read_text())
    # Debian's files are too many to look at after each test in a guest.
    stamps = {file: stamp for file, stamp in plan["stamps"].items()
              if not file.startswith(("/usr/bin/", "/usr/lib/"))}
    tests = [test for test in tests if test.name in plan["keys"]]
    for done, test in enumerate(tests, 1):
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            result, output = test.run(scratch)
        for file, stamp in stamps.items():
            if results.stamp(file) != stamp:
                sys.exit(f"{file} has changed during the run, so {test.name} has no result")
        results.save(target, plan["keys"][test.name], test.name, result, output)
        print(f"[{target} {done}/{len(tests)}] {result} {time.monotonic() - start:5.1f} s "
              f"{test.name}", flush=True)


def run_main(main: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} ended with status {error.returncode}; run this again to go on")
