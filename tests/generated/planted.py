# SPDX-License-Identifier: MIT
"""Plants one bug in each generated kernel. "ferry check" has to report all that Oclgrind does.

A change need not make a bug: the barrier may have been spare, or the line may never run. So only
what Oclgrind reports and Ferry does not is a failure.
"""

import argparse
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import tap
from case import Case
from devices import Outcome, Worker, cpu_of, ferry, oracle
from generator import Kernel
from tally import keep

KERNELS_PER_PROGRAM = 10

# For each kind of bug: where it can go, and what is put there.
BUGS = {
    "a barrier dropped": (r"barrier\(CLK[^;]*\);", ";"),
    "a wait dropped": (r"wait_group_events\([^;]*\);", ";"),
    "an initialiser removed": (
        r"(?m)^(\t\w+ (?:[uvw]\d|hash|few\[\d+\]|many\[\d+\])) = .*;$|"
        r"^\t(?:if \(l < \d+\) )?\w+\[l\] = \(\w+\)\(g \* \d+ \+ 5\);$", r"\1;"),
    "an index shifted": (r"(?<=[\w)])\[((?:\(\w+\))?[lgx]\b[^\[\]]*)\]", r"[(\1) + 1]"),
    "an atomic made plain": (r"(?m)atomic_(?:add|sub|min|max|and|or|xor)\(&([^,;]*\]), (.*)\);$",
                             r"\1 += \2;"),
}


def plant(seed: int, bug: str) -> Case | None:
    """The kernel of @seed with that bug, if it has a place for one."""
    case, (pattern, replacement) = Kernel(seed).case(), BUGS[bug]
    places = list(re.finditer(pattern, case.source))
    # In the place of collectives Oclgrind has barriers, which would hide a bug or get one.
    if not places or "board" in case.source:
        return None
    place = random.Random(seed).choice(places)
    return replace(case, source=case.source[:place.start()] + place.expand(replacement) +
                   case.source[place.end():])


def planted(first: int, count: int, judge: Worker) -> list[tuple[str, Case]]:
    """The kinds take turns, each with the next seed that has a place for it.

    Oclgrind takes some swizzles for uninitialised. So a kernel that it does not accept as it was
    made is passed over, as a report on it would say nothing of the bug.
    """
    cases, seed, passed_over = [], first, 0
    while len(cases) < count:
        bug = list(BUGS)[len(cases) % len(BUGS)]
        if case := plant(seed, bug):
            if judge.run([Kernel(seed).case()])[0].failure:
                passed_over += 1
            else:
                cases.append((bug, case))
        seed += 1
    tap.diag(f"seeds {first} to {seed - 1}; Oclgrind rejects {passed_over} that have no bug")
    return cases


def reports(outcome: Outcome) -> bool:
    return outcome.failure == "finding" and "not checked" not in outcome.detail


def compare(batch: list[tuple[str, Case]], judge: Worker, device: Worker, counts: Counter,
            directory: Path | None) -> None:
    cases = [case for _, case in batch]
    for (bug, case), theirs, ours in zip(batch, judge.run(cases), device.run(cases)):
        counts[bug, "planted"] += 1
        counts[bug, "Oclgrind reports"] += reports(theirs)
        counts[bug, "Ferry reports"] += reports(ours)
        counts[bug, "Oclgrind alone"] += reports(theirs) and not reports(ours)
        counts[bug, "Oclgrind breaks"] += theirs.failure not in ("", "finding")
        agrees = reports(ours) or not (ours.failure or reports(theirs))
        witness = (device, ours) if ours.failure else (judge, theirs)
        tap.ok(agrees, f"{case.launch.kernel}, {bug}: Oclgrind {int(reports(theirs))}, "
               f"Ferry {int(reports(ours))}", "" if agrees else keep(directory, case, *witness))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY",
                        help="write each kernel that fails there, and do not print it")
    options = parser.parse_args()

    with oracle(all_checks=True) as judge, ferry(cpu_of([]), "check") as device:
        device.command.insert(-1, "--same-value-races")
        cases, counts = planted(options.first, options.count, judge), Counter()
        for start in range(0, len(cases), KERNELS_PER_PROGRAM):
            compare(cases[start:start + KERNELS_PER_PROGRAM], judge, device, counts, options.keep)

    columns = list(dict.fromkeys(column for _, column in counts))
    for name, bugs in (*((bug, [bug]) for bug in BUGS), ("in all", BUGS)):
        tap.diag(f"{name}: " + ", ".join(f"{column} {sum(counts[bug, column] for bug in bugs)}"
                                         for column in columns))
    tap.ok(all(counts[bug, "Ferry reports"] for bug in BUGS), "each kind of bug has been found")
    tap.done()


if __name__ == "__main__":
    main()
