# SPDX-License-Identifier: MIT
"""
Results on disk, a line of JSON each, so that an interrupted run can go on.

Each result is saved under a key, which is a digest of all that it depends on: Ferry's files, the
Debian packages under them, the settings, and the test itself. It counts only while that key holds.
"""

import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from suites import BUILD, HERE, Test

VERSION = 2
DIRECTORY = BUILD / "conformance"

# Any variable of Ferry's, PoCL's or the ICD loader's may change a result, except these.
NEUTRAL_VARIABLES = {"FERRY_CACHE", "POCL_CACHE_DIR"}
# These lists name the compiler, the linkers, the emulator and the other projects' tests.
PACKAGE_LISTS = [HERE / f"../../scripts/packages/{name}.list" for name in ("demo", "riscv", "test")]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def stamp(file: str) -> list[int] | None:
    try:
        status = os.stat(file)
    except FileNotFoundError:
        return None
    return [status.st_size, status.st_mtime_ns]


def files_under(*paths: Path) -> list[Path]:
    """Python's caches come and go, and are left out."""
    below = [Path(directory, name) for path in paths
             for directory, _, names in os.walk(path, followlinks=True) for name in names]
    return sorted(file for file in [*paths, *below] if file.is_file() and file.suffix != ".pyc")


def package_versions() -> list[str]:
    names = [line for path in PACKAGE_LISTS for line in path.read_text().splitlines()
             if line and not line.startswith("#")]
    # It fails if one is not installed, and still lists the others.
    return subprocess.run(["dpkg-query", "--show", *names], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True).stdout.splitlines()


@dataclass
class Inputs:
    """The files that the keys stand for, as they were when they were read."""

    digests: dict[str, str] = field(default_factory=dict)
    stamps: dict[str, list[int] | None] = field(default_factory=dict)

    def read(self, files: list[Path]) -> list[tuple[str, str]]:
        paths = [str(file.resolve()) for file in files]
        for path in paths:
            if path not in self.digests:
                self.stamps[path] = stamp(path)
                with open(path, "rb") as file:
                    self.digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
        return [(file.name, self.digests[path]) for file, path in zip(files, paths)]

    def device(self, devices: str, options: list[str]) -> str:
        """A digest of PoCL's CPU device or of Ferry's, as "ferry run OPTIONS" presents it."""
        prefixes: tuple[str, ...] = ("POCL_", "OCL_")
        if devices == "cpu":
            files = [file for file in files_under(BUILD / "lib/ferry/pocl")
                     if file.name != "libpocl-devices-ferry.so"]
        else:
            prefixes += ("FERRY_",)
            chips = os.environ.get("FERRY_CHIP", "")
            files = files_under(BUILD / "bin/ferry", BUILD / "lib/libaccel.so", BUILD / "lib/ferry")
            files += [Path(chip) for chip in (chips, *chips.split(",")) if Path(chip).is_file()]
        settings = sorted((name, value) for name, value in os.environ.items()
                          if name.startswith(prefixes) and name not in NEUTRAL_VARIABLES)
        return digest(self.read(files), package_versions(), settings, options)

    def key(self, device: str, test: Test) -> str:
        words = [shutil.which(test.argv[0]) or "", *filter(os.path.isabs, test.argv[1:])]
        files = [Path(word) for word in words if os.path.isfile(word)]
        # How long a test may take before it is sampled does not change what either result means.
        return digest(device, replace(test, sample_after=0), self.read(files))


def entries(target: str) -> list[dict[str, str]]:
    path = DIRECTORY / f"{target}.jsonl"
    found = []
    for line in path.read_text().splitlines() if path.exists() else []:
        try:
            found.append(json.loads(line))
        except json.JSONDecodeError:
            continue  # A run was cut off within the line.
    return found


def load(target: str, keys: dict[str, str]) -> dict[str, str]:
    """Each test's latest result that was saved under the key which it has now."""
    return {entry["name"]: entry["result"] for entry in entries(target)
            if entry["version"] == VERSION and entry["key"] == keys.get(entry["name"])}


def print_outdated(target: str, keys: dict[str, str]) -> None:
    """Show the last result of each test that has none on this build."""
    known = load(target, keys)
    last = {entry["name"]: entry["result"] for entry in entries(target)}
    for name in keys:
        if name in last and name not in known:
            print(f"{target}: {last[name]} {name}, on an earlier build; that does not count")


def save(target: str, key: str, name: str, result: str, output: str) -> None:
    log = DIRECTORY / target / f"{name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(output)
    entry = {"version": VERSION, "key": key, "name": name, "result": result}
    with open(DIRECTORY / f"{target}.jsonl", "a") as file:
        file.write(f"\n{json.dumps(entry)}")
