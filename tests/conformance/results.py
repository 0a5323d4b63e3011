# SPDX-License-Identifier: MIT
"""Results on disk, a line of JSON each, so that an interrupted run can go on."""

import hashlib
import json

from suites import BUILD

VERSION = 1
DIRECTORY = BUILD / "conformance"


def build_of(target: str) -> str:
    """A digest of the code that a target's results depend on."""
    paths = [BUILD / "lib/ferry/pocl/lib/libpocl-ferry.so"]
    if target != "cpu":
        paths += [BUILD / "lib" / name for name in (
            "libaccel.so", "ferry/libferry-model.so", "ferry/ferry-firmware",
            "ferry/pocl/lib/pocl/libpocl-devices-ferry.so")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def load(target: str, build: str | None) -> dict[str, str]:
    """Each test's latest result on this build, or on any."""
    path = DIRECTORY / f"{target}.jsonl"
    results = {}
    for line in path.read_text().splitlines() if path.exists() else []:
        try:
            entry = json.loads(line)
        except json.JSONDecodeError:
            continue  # A run was cut off within the line.
        if entry["version"] == VERSION and build in (None, entry["build"]):
            results[entry["name"]] = entry["result"]
    return results


def save(target: str, build: str, name: str, result: str, output: str) -> None:
    log = DIRECTORY / target / f"{name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(output)
    entry = {"version": VERSION, "build": build, "name": name, "result": result}
    with open(DIRECTORY / f"{target}.jsonl", "a") as file:
        file.write(f"\n{json.dumps(entry)}")
