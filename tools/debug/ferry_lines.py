# SPDX-License-Identifier: MIT
"""
Keeping breakpoints out of code that the user did not mean.

An image has one kernel, and only the functions that it calls. gdb moves a breakpoint whose line has
no code to the next line that has some, even if that is in another function.
"""

import os
import re
from typing import Any, Iterator, Optional

import gdb
from ferry_cores import session

EMULATOR_STARTER = "ferry-harts"

# A brace, or a comment or a literal in which braces do not count.
TOKEN = re.compile(rb"""[{}]|//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)


def wanted_line(point: gdb.Breakpoint) -> Optional[int]:
    found = re.search(r"(?:^|:|-line )(\d+)$", point.location or "")
    return int(found[1]) if found else None


def function_ends(source: bytes) -> Iterator[int]:
    """The lines whose brace closes a function. gdb cannot know one that is in no image."""
    depth = 0
    for token in TOKEN.finditer(source):
        depth += {b"{": 1, b"}": -1}.get(token[0], 0)
        if token[0] == b"}" and depth <= 0:
            depth = 0
            yield source.count(b"\n", 0, token.start()) + 1


def is_stray(location: Any, wanted: int) -> bool:
    """Whether gdb has moved a breakpoint in a kernel past the end of its function."""
    if not location.source or location.source[1] <= wanted or not any(
            cores.holds(location.address) for cores in session.processes.values()):
        return False
    try:
        with open(location.fullname or location.source[0], "rb") as file:
            return any(wanted <= end < location.source[1] for end in function_ends(file.read()))
    except OSError:
        return False


def is_in_firmware(location: Any) -> bool:
    spaces = [inferior.progspace for inferior in gdb.inferiors()
              if inferior.num in location.thread_groups]
    return any(not session.processes[space].holds(location.address) if space in session.processes
               else os.path.basename(space.filename or "") == EMULATOR_STARTER for space in spaces)


def disable_strays() -> None:
    for point in gdb.breakpoints():
        # The firmware has a main() too, and may have a function with a kernel's name.
        for location in point.locations if (point.location or "").isidentifier() else []:
            if point.visible and location.enabled and is_in_firmware(location):
                location.enabled = False
        line = wanted_line(point)
        for location in point.locations if line else []:
            if line and location.enabled and is_stray(location, line):
                location.enabled = False


def explain_misses() -> None:
    """At the program's end. gdb says nothing of a breakpoint whose file never came."""
    names = sorted({os.path.basename(path) for path in session.sources})
    for point in gdb.breakpoints() if names else []:
        file = re.search(r"([^/'\" ][^/'\"]*\.cl)['\"]?:\d+", point.location or "")
        if file and point.pending and file[1] not in names:
            print(f"Breakpoint {point.number} was never set: no kernel came from {file[1]}. "
                  f"The kernels' sources were called {', '.join(names)}.")
