# SPDX-License-Identifier: MIT
"""Picks tests, spreads them over the CPUs, and reports."""

import argparse
import os
import shlex
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from . import execute, manifest
from .manifest import BUILD, ROOT, Test
from .verdict import Outcome, judge

SHOWN_LINES = 40


class Run:
    def __init__(self, logs: Path, verbose: bool) -> None:
        self.logs = logs
        self.verbose = verbose
        self.lock = threading.Lock()
        self.stopping = False
        self.passed = 0
        self.failures: list[str] = []

    def report(self, test: Test, outcome: Outcome, start: float) -> bool:
        passed, failures = judge(outcome)
        text = outcome.output
        if outcome.kernel_log:
            text += f"--- kernel log\n{outcome.kernel_log}"
        log = self.logs / f"{test.name}.{test.where}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(text)

        lines = [f"{'FAIL' if failures else 'pass'}  {test.title:<48} {passed:5} ok"
                 f" {time.monotonic() - start:7.1f} s"]
        if self.verbose:
            lines += text.splitlines()
        elif failures:
            shown = [line for line in text.splitlines() if not line.startswith("ok ")]
            lines += [*shown[-SHOWN_LINES:], f"({failures[0]}; all of it is in {log})"]
        with self.lock:
            if not self.stopping:
                print("\n      ".join(lines), flush=True)
            self.passed += passed
            self.failures += [f"{test.title}: {failure}" for failure in failures]
        return not failures

    def run_batch(self, batch: list[Test]) -> None:
        guest = None
        for test in batch:
            if self.stopping:
                break
            start = time.monotonic()
            if test.where != "guest":
                self.report(test, execute.run_single(test), start)
                continue
            guest = guest or execute.Guest(test)
            # A failure may have left the guest in any state.
            if not self.report(test, guest.run(test), start):
                guest.close()
                guest = None
        if guest:
            guest.close()


def batches(tests: list[Test]) -> list[list[Test]]:
    """Group the tests that share a boot, and put them in the order in which to start.

    Embedded tests come first: they leave kernels in the cache, which an emulated guest would take
    minutes to compile. After that, what may take longest does.
    """
    groups: dict[object, list[Test]] = {}
    for test in tests:
        groups.setdefault(test.options if test.where == "guest" else test, []).append(test)
    return sorted(groups.values(), key=lambda batch: (batch[0].where != "embedded",
                                                      -sum(test.seconds for test in batch)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/run", description=manifest.__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN",
                        help="run the tests whose NAME:WHERE holds this glob")
    parser.add_argument("-x", "--exclude", action="append", default=[], metavar="PATTERN",
                        help="but not these")
    parser.add_argument("-l", "--list", action="store_true", help="only list them")
    parser.add_argument("-v", "--verbose", action="store_true", help="show all their output")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("-m", "--manifest", action="append", type=Path,
                        help="read this file, and not tests/**/*.tests")
    parser.add_argument("--guest-options", default="", metavar="OPTIONS",
                        help="more options for each guest, as in --guest-options='--guest DIR'")
    parser.add_argument("--chip", metavar="NAME|FILE", help="give every device this chip")
    parser.add_argument("--slow", type=float, default=1, metavar="FACTOR",
                        help="multiply the time limits")
    parser.add_argument("--logs", type=Path, default=BUILD / "logs", metavar="DIR")
    return parser.parse_args()


def select(args: argparse.Namespace) -> list[Test]:
    def matches(test: Test, patterns: list[str]) -> bool:
        return any(fnmatch(test.title, f"*{pattern}*") for pattern in patterns)

    extra = tuple(shlex.split(args.guest_options))
    chip = ("--chip", args.chip) if args.chip else ()
    return [
        replace(test, seconds=test.seconds * args.slow, boot_seconds=test.boot_seconds * args.slow,
                options=test.options + (chip if test.where != "host" else ()) +
                (extra if test.where in ("guest", "alone") else ()))
        for test in manifest.load(args.manifest or sorted(ROOT.glob("tests/**/*.tests")))
        if matches(test, args.patterns or [""]) and not matches(test, args.exclude)
    ]


def main() -> int:
    args = parse_arguments()
    tests = select(args)
    if not tests:
        raise SystemExit("no test matches; tests/run --list names them all")
    if args.list:
        print("\n".join(test.title for test in tests))
        return 0

    run = Run(args.logs, args.verbose)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ThreadPoolExecutor(args.jobs) as pool:
        try:
            list(pool.map(run.run_batch, batches(tests)))
        except KeyboardInterrupt:
            run.stopping = True
            for process in list(execute.running):
                process.kill()
            raise SystemExit("interrupted") from None

    for failure in run.failures:
        print(failure)
    print(f"{run.passed} passed, {len(run.failures)} failed")
    return 1 if run.failures else 0
