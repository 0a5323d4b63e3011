# SPDX-License-Identifier: MIT
"""Manifests, which have one test a line:

    NAME WHERE SECONDS [OPTIONS OF FERRY RUN] -- COMMAND...

WHERE is host (no device), embedded, guest (in a boot shared with tests of equal options), both
(embedded and guest) or alone (in a boot of its own). An option such as --vm-cpus=1, in one word
that starts with --vm-, is only for the guest.
"""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
# The tests of a cross build run in a guest, which the command of the host's own build starts.
FERRY = ROOT / os.environ.get("HOST_BUILD", BUILD) / "bin/ferry"
VARIABLES = {"BUILD": str(BUILD), "FERRY": str(FERRY)}
PLACES = ("host", "embedded", "guest", "alone")


@dataclass(frozen=True)
class Test:
    name: str
    where: str
    seconds: float
    options: tuple[str, ...]
    command: tuple[str, ...]
    boot_seconds: float = 180

    @property
    def title(self) -> str:
        return f"{self.name}:{self.where}"


def expand(words: list[str]) -> tuple[str, ...]:
    """A variable inside a word is left to the shell that the word is meant for."""
    def value(match: re.Match[str]) -> str:
        return (match[1] or "") + VARIABLES[match[2]]

    return tuple(re.sub(r"^([\w-]+=)?\$(BUILD|FERRY)(?=/|$)", value, word) for word in words)


def parse_line(line: str) -> list[Test]:
    words = shlex.split(line, comments=True)
    if not words:
        return []
    if "--" not in words[3:-1]:
        raise ValueError("the form is NAME WHERE SECONDS [OPTIONS] -- COMMAND...")
    name, where, seconds, *rest = words
    if where not in (*PLACES, "both"):
        raise ValueError(f"'{where}' is not one of {', '.join(PLACES)} and both")
    split = rest.index("--")
    options = {"embedded": [word for word in rest[:split] if not word.startswith("--vm-")]}
    return [
        Test(name, place, float(seconds), expand(options.get(place, rest[:split])),
             expand(rest[split + 1:]))
        for place in (("embedded", "guest") if where == "both" else (where,))
    ]


def load(paths: list[Path]) -> list[Test]:
    tests: dict[str, Test] = {}
    for path in paths:
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            try:
                for test in parse_line(line):
                    if tests.setdefault(test.title, test) is not test:
                        raise ValueError(f"there is another test called {test.title}")
            except ValueError as error:
                raise SystemExit(f"{path}:{number}: {error}") from None
    return list(tests.values())
