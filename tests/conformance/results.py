# SPDX-License-Identifier: MIT
"""Results on disk, a line of JSON each, so that an interrupted run can go on."""

import hashlib
import json
import os
from pathlib import Path

from suites import BUILD

VERSION = 1
DIRECTORY = BUILD / "conformance"

# The variables that describe the chip.
SETTINGS = [f"FERRY_{name}" for name in ("CHIP", "SET", "CPU", "CORES", "SCRATCHPAD", "MEMORY",
                                         "DMA", "DMA_LATENCY", "DMA_BANDWIDTH")]


def files_under(*paths: Path) -> list[Path]:
    """Each file once, though links lead to it. Python's caches come and go, and are left out."""
    return sorted({file.resolve() for path in paths for file in [path, *path.rglob("*")]
                   if file.is_file() and file.suffix != ".pyc"})


def build_of(target: str) -> str:
    """A digest of the code and the chip that a target's results depend on."""
    digest = hashlib.sha256()
    if target == "cpu":
        files = [file for file in files_under(BUILD / "lib/ferry/pocl")
                 if file.name != "libpocl-devices-ferry.so"]
    else:
        files = files_under(BUILD / "bin/ferry", BUILD / "lib/libaccel.so", BUILD / "lib/ferry")
        if Path(chip := os.environ.get("FERRY_CHIP", "")).is_file():
            files.append(Path(chip))
        digest.update(repr([os.environ.get(name) for name in SETTINGS]).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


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
