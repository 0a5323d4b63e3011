# SPDX-License-Identifier: MIT
"""Run rows' commands in alternation, and reduce their samples to figures."""

import math
import os
import shlex
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness import ROOT, Command, Mean, Row, Side

TIME_LIMIT = 900


@dataclass
class Runs:
    samples: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    digests: set[str] = field(default_factory=set)
    error: str = ""


@dataclass
class Summary:
    label: str
    median: float
    # The interquartile range, as a share of the median.
    spread: float
    samples: list[float]


@dataclass
class Result:
    name: str
    title: str
    at_most: float | None
    at_least: float | None
    unit: str = ""
    figure: float | None = None
    figure_unit: str = "x"
    subject: Summary | None = None
    # The one that the figure uses is first.
    peers: list[Summary] = field(default_factory=list)
    error: str = ""

    @property
    def verdict(self) -> str:
        if self.figure is None:
            return "FAILED"
        if self.at_most is None and self.at_least is None:
            return ""
        too_high = self.at_most is not None and self.figure > self.at_most
        too_low = self.at_least is not None and self.figure < self.at_least
        return "MISSED" if too_high or too_low else "met"


def run_once(command: Command, runs: Runs) -> None:
    try:
        done = subprocess.run(command.argv, env=os.environ | dict(command.environment), cwd=ROOT,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", timeout=TIME_LIMIT, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        runs.error = str(error)
        return
    if done.returncode:
        runs.error = f"{shlex.join(command.argv)} ended with {done.returncode}: " + (
            done.stderr or done.stdout)[-500:].strip()
    for words in (line.split() for line in done.stdout.splitlines()):
        if len(words) == 2 and words[0] == "digest":
            runs.digests.add(words[1])
        elif len(words) == 2:
            try:
                runs.samples[words[0]].append(float(words[1]))
            except ValueError:
                pass


def run_all(rows: Sequence[Row], rounds: int | None) -> dict[Command, Runs]:
    wanted: dict[Command, int] = defaultdict(int)
    for row in rows:
        for side in (row.subject, *row.peers):
            wanted[side.command] = max(wanted[side.command], rounds or row.rounds)

    runs = {command: Runs() for command in wanted}
    total = max(wanted.values(), default=0)
    for turn in range(total):
        print(f"Round {turn + 1} of {total}", file=sys.stderr, flush=True)
        # Each side goes first as often as last.
        for command in list(wanted)[::-1 if turn % 2 else 1]:
            if turn < wanted[command] and not runs[command].error:
                run_once(command, runs[command])
    return runs


def summarise(side: Side, runs: dict[Command, Runs]) -> Summary:
    samples = runs[side.command].samples[side.key]
    if runs[side.command].error or not samples:
        error = runs[side.command].error or f"printed no '{side.key}'"
        raise ValueError(f"{side.label}: {error}")
    median = statistics.median(samples)
    spread = 0.0
    if len(samples) > 1 and median:
        low, _, high = statistics.quantiles(samples, method="inclusive")
        spread = (high - low) / abs(median)
    return Summary(side.label, median, spread, samples)


def reduce_row(row: Row, runs: dict[Command, Runs]) -> Result:
    result = Result(row.name, row.title, row.at_most, row.at_least, row.unit)
    try:
        result.subject = summarise(row.subject, runs)
        result.peers = sorted((summarise(p, runs) for p in row.peers), key=lambda p: p.median)
        digests = {frozenset(runs[side.command].digests) for side in (row.subject, *row.peers)}
        if len(digests - {frozenset()}) > 1:
            raise ValueError("the sides' results differ")

        subject = result.subject.median
        peer = result.peers[0].median if result.peers else 0
        if not result.peers or row.figure == "difference":
            result.figure, result.figure_unit = subject - peer, row.unit
        else:
            result.figure = subject / peer if row.figure == "ratio" else peer / subject
    except (ValueError, ZeroDivisionError) as error:
        result.error = str(error)
    return result


def reduce_mean(mean: Mean, results: dict[str, Result]) -> Result:
    result = Result(mean.name, mean.title, mean.at_most, mean.at_least)
    figures = [figure for name in mean.rows if (figure := results[name].figure)]
    if len(figures) == len(mean.rows):
        result.figure = math.prod(figures) ** (1 / len(figures))
    else:
        result.error = "one of its rows failed"
    return result


def measure(entries: Sequence[Row | Mean], rounds: int | None = None) -> list[Result]:
    rows = [entry for entry in entries if isinstance(entry, Row)]
    runs = run_all(rows, rounds)
    results = {row.name: reduce_row(row, runs) for row in rows}
    return [results[e.name] if isinstance(e, Row) else reduce_mean(e, results) for e in entries]
