# SPDX-License-Identifier: MIT
"""The options, devices and counts that compare.py and csmith.py have in common."""

import argparse
import contextlib
import math
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import tap
from case import Case
from devices import MODES, Outcome, Worker, ferry, usable_cpus


def common_options(description: str) -> argparse.ArgumentParser:
    def seed(text: str) -> int:
        return random.SystemRandom().randrange(10**6, 10**12) if text == "new" else int(text)

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("first", type=seed, help="the first seed, or 'new' for a random one")
    parser.add_argument("count", type=int)
    parser.add_argument("--seconds", type=float, default=math.inf,
                        help="start no more kernels after this time")
    parser.add_argument("--cpu", action="append",
                        help="use this CPU, and not all that the host and the build have")
    for mode, share in ("loops", 1), ("spmd", 0.1), ("check", 0.1):
        parser.add_argument(f"--{mode}", type=float, default=share, metavar="SHARE",
                            help=f"the share of kernels to run in this mode ({share})")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY",
                        help="write each failing kernel there, and do not print it")
    return parser


def keep(directory: Path | None, case: Case, device: Worker, outcome: Outcome) -> str:
    """Describes a failure. The kernel goes into @directory, or else into the description."""
    lines = [f"{device.name}: {outcome.failure or 'it does not fail every time'}",
             *outcome.detail.splitlines()[:12]]
    if not directory:
        return "\n".join([*lines, str(case)])
    directory.mkdir(parents=True, exist_ok=True)
    path = directory / f"{case.launch.kernel}.cl"
    path.write_text("".join(f"// {line}\n" for line in lines) + str(case))
    return "\n".join([*lines, f"see {path}"])


class Tally(contextlib.ExitStack):
    """It ends its workers on the way out, also when the program is told to end."""

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        self.cpus = options.cpu or usable_cpus()
        self.shares = {mode: getattr(options, mode) for mode in MODES}
        self.workers = {(cpu, mode): self.enter_context(ferry(cpu, mode))
                        for cpu in self.cpus for mode in MODES}
        self.ran, self.failed, self.start = Counter(), Counter(), time.monotonic()
        self.deadline = self.start + options.seconds
        tap.diag(f"seeds from {options.first}, on {', '.join(self.cpus)}")

    def time_is_up(self) -> bool:
        return time.monotonic() > self.deadline

    def devices_for(self, turn: int) -> list[Worker]:
        """The CPUs take turns, and each runs a mode in that mode's share of its own turns."""
        own_turn, cpu = divmod(turn, len(self.cpus))
        return [self.workers[self.cpus[cpu], mode] for mode, share in self.shares.items()
                if own_turn * share % 1 < share - 1e-9 or share >= 1]

    def count(self, device: Worker, outcome: Outcome) -> None:
        self.ran[device.name] += 1
        self.failed[device.name] += bool(outcome.failure)

    def print(self, done: int) -> None:
        counts = (f"{name}: {self.failed[name]} of {ran} failed"
                  for name, ran in sorted(self.ran.items()))
        tap.diag(f"{done} kernels in {time.monotonic() - self.start:.0f} s; {'; '.join(counts)}")
