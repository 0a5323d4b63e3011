#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Calls inside a room go one way: a file uses only the files that its build lists before it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

import tap  # noqa: E402

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"', re.S)
# In the kernel's style, only a definition starts in the first column.
DEFINITION = re.compile(r"^(?!static|extern|typedef)[a-z][\w *]*?\b(\w+)(?:\([^;{]*\)\n\{| = )",
                        re.M)


def kmod_order():
    listed = re.search(r"ferry-y := .*?\n\n", (ROOT / "Kbuild").read_text(), re.S)[0]
    return [ROOT / f"kmod/ferry_{name}.c" for name in re.findall(r"(?:ferry_)?(\w+)\.o", listed)]


def libaccel_order():
    listed = re.findall(r"'([\w/]+\.c)'", (ROOT / "libaccel/meson.build").read_text())
    return [ROOT / "libaccel" / name for name in listed]


def upward_uses(sources):
    """Describe each use of a name that a later one of the (name, text) pairs defines."""
    code = [(name, COMMENT_OR_STRING.sub("", text)) for name, text in sources]
    return [f"{user} uses {symbol} of {owner}"
            for index, (owner, text) in enumerate(code)
            for symbol in DEFINITION.findall(text)
            for user, earlier in code[:index]
            if re.search(rf"(?<![.>\w]){symbol}\b", earlier)]


def check_room(room, order):
    tap.eq(sorted(order), sorted((ROOT / room).rglob("*.c")), f"{room}: each file has a place")
    found = upward_uses([(path.relative_to(ROOT), path.read_text()) for path in order])
    tap.ok(not found, f"{room}: no file calls a higher one", "\n".join(found))


LOW, HIGH = ("low.c", "void low(void)\n{\n\thigh();\n}\n"), ("high.c", "int high(void)\n{\n}\n")
tap.eq(upward_uses([LOW, HIGH]), ["low.c uses high of high.c"], "a call upwards is noticed")
check_room("kmod", kmod_order())
check_room("libaccel", libaccel_order())
tap.done()
