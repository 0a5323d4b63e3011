# SPDX-License-Identifier: MIT
"""What a benchmark row is. Each bench/rows_*.py has a function rows() that returns some.

A measuring program checks its own results, and exits non-zero if they are wrong. On standard
output, each line "KEY NUMBER" is one sample of KEY, and other lines are ignored. A program may
give several keys and several samples, so that one guest can measure both sides of a row. With a
line "digest WORD", every side of the row that has one must agree on it.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ROOT = Path(__file__).resolve().parent.parent
BUILD = (ROOT / os.environ.get("BUILD", "build")).resolve()

Word = str | int | Path


@dataclass(frozen=True)
class Command:
    """Rows that share a command share its runs."""

    argv: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()


def command(*argv: Word, **environment: Word) -> Command:
    return Command(tuple(map(str, argv)), tuple((k, str(v)) for k, v in environment.items()))


def ferry(*argv: Word, **environment: Word) -> Command:
    """As in ferry("run", "--vm", "--", BUILD / "bench/program")."""
    return command(BUILD / "bin/ferry", *argv, **environment)


@dataclass(frozen=True)
class Side:
    label: str
    command: Command
    key: str = "time"


@dataclass(frozen=True)
class Row:
    """One figure, from the medians of a subject and of the peer with the lowest median.

    The figure is subject / peer for "ratio", peer / subject for "speedup", subject - peer for
    "difference", and the subject's own median if there is no peer.
    """

    name: str
    title: str
    unit: str
    subject: Side
    peers: Sequence[Side] = ()
    figure: Literal["ratio", "speedup", "difference"] = "ratio"
    at_most: float | None = None
    at_least: float | None = None
    rounds: int = 5


@dataclass(frozen=True)
class Mean:
    """The geometric mean of the figures of the rows with these names."""

    name: str
    title: str
    rows: Sequence[str]
    at_most: float | None = None
    at_least: float | None = None
