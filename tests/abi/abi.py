#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""What has been released of libaccel and the ioctls still holds. --record adds what is new."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

import tap  # noqa: E402

RELEASED = ROOT / "tests/abi/released"
LIBRARY = ROOT / os.environ.get("BUILD", "build") / "lib/libaccel.so"
HEADERS = [ROOT / "libaccel/include/accel.h", ROOT / "uapi/ferry_drm.h"]
OURS = re.compile(r"(accel|drm_ferry|drm_ioctl_ferry)_", re.I)
# Padding may be given a meaning.
SPARE = re.compile(r"(pad|reserved)\d*$")

# Each of these edits breaks a program that was built before it.
BREAKS = [
    ("a field that moves", "ferry_drm.h", r"(struct drm_ferry_submit \{)", r"\1 __u64 added;"),
    ("an ioctl's number", "ferry_drm.h", r"DRM_COMMAND_BASE \+", "DRM_COMMAND_BASE + 1 +"),
    ("a constant", "accel.h", r"(enum accel_dma \{)", r"\1 ACCEL_DMA_ADDED,"),
    ("a prototype", "accel.h", r"accel_device_count\(void\)", "accel_device_count(int added)"),
]


def output(*command: str | Path, feed: str = "") -> str:
    return subprocess.run(command, input=feed, stdout=subprocess.PIPE, text=True, check=True).stdout


def declarations(tree: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yield each fact as text, and the C expression for its number."""
    for node in tree:
        name, inner = node.get("name", ""), node.get("inner", [])
        if node["kind"] == "EnumDecl":
            for constant in inner:
                if OURS.match(constant.get("name", "")):
                    yield f"constant {constant['name']}", constant["name"]
        elif node["kind"] == "RecordDecl" and OURS.match(name):
            for field in inner:
                if field["kind"] == "FieldDecl" and not SPARE.match(field.get("name", "pad")):
                    member = field["name"]
                    yield f"offset {name}.{member}", f"offsetof(struct {name}, {member})"
                    yield f"size {name}.{member}", f"sizeof(((struct {name} *)0)->{member})"


def header_facts(headers: list[Path], scratch: Path) -> set[str]:
    source = "".join(f'#include "{header}"\n' for header in headers)
    flags = [*shlex.split(output("pkg-config", "--cflags", "libdrm")), f"-I{ROOT}/uapi", "-xc", "-"]
    tree = json.loads(output("clang-16", "-fsyntax-only", "-Xclang", "-ast-dump=json", *flags,
                             feed=source))["inner"]
    numbers = list(declarations(tree))
    macros = output("cc", "-E", "-dM", *flags, feed=source)
    for name in re.findall(r'^#define (\w+) [^"\s]', macros, re.M):
        if name.startswith("DRM_IOCTL_FERRY_"):
            # DRM lets an ioctl's structure grow, so the size is no part of its number.
            numbers.append((f"ioctl {name}", f"{name} & ~IOCSIZE_MASK"))
        # The minor version is the one number that grows with the interface.
        elif OURS.match(name) and name != "DRM_FERRY_MINOR":
            numbers.append((f"constant {name}", name))

    body = "".join(f'printf("{text} %#llx\\n", (unsigned long long)({value}));\n'
                   for text, value in numbers)
    output("cc", "-o", scratch / "facts", *flags,
           feed=f"{source}#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{body}}}\n")
    return set(output(scratch / "facts").splitlines()) | {
        f"type {node['name']} {node['type']['qualType']}" for node in tree
        if node["kind"] in ("FunctionDecl", "TypedefDecl") and OURS.match(node["name"])}


def library_facts() -> set[str]:
    symbols = re.findall(r" T (\w+)@+(\S+)", output("nm", "-D", "--defined-only", LIBRARY))
    sonames = re.findall(r"SONAME +(\S+)", output("objdump", "-p", LIBRARY))
    return {f"symbol {name} {version}" for name, version in symbols
            if version != "ACCEL_PRIVATE"} | {f"soname {sonames[0]}"}


def main(scratch: Path) -> None:
    released = set(RELEASED.read_text().splitlines()[1:])
    declared = header_facts(HEADERS, scratch)
    current = declared | library_facts()
    if sys.argv[1:] == ["--record"]:
        lines = ["# SPDX-License-Identifier: MIT", *sorted(released | current)]
        RELEASED.write_text("\n".join(lines) + "\n")
        return

    for kind in ("soname", "symbol", "type", "constant", "ioctl", "offset", "size"):
        facts = {fact for fact in released if fact.startswith(kind)}
        tap.ok(facts and facts <= current, f"each released {kind} holds ({len(facts)})",
               "no longer true:\n" + "\n".join(sorted(facts - current)))
    for name, header, pattern, replacement in BREAKS:
        copies = [Path(shutil.copy(path, scratch)) for path in HEADERS]
        edited = scratch / header
        edited.write_text(re.sub(pattern, replacement, edited.read_text()))
        tap.ok((released & declared) - header_facts(copies, scratch), f"this would notice {name}")
    tap.done()


with tempfile.TemporaryDirectory() as directory:
    main(Path(directory))
