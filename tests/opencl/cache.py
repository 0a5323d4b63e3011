# SPDX-License-Identifier: MIT
"""Kernels build and run whatever state the kernel cache is in."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import tap

PROGRAM = Path(os.environ["BUILD"], "tests/opencl-cached").resolve()


def flip_bit(data: bytes) -> bytes:
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1:]


DAMAGES: dict[str, Callable[[bytes], bytes]] = {
    "emptied": lambda data: b"",
    "cut in half": lambda data: data[:len(data) // 2],
    "with a bit flipped": flip_bit,
}


def run(*prefix: str | Path, **variables: str) -> "subprocess.CompletedProcess[str]":
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("POCL_CACHE_DIR", "XDG_CACHE_HOME")}
    return subprocess.run([*prefix, PROGRAM], env=environment | variables, capture_output=True,
                          text=True, check=False)


def check(name: str, done: "subprocess.CompletedProcess[str]", warning: str | Path = "") -> None:
    lines = done.stderr.splitlines()
    said = len(lines) == 1 and str(warning) in lines[0] if warning else not lines
    tap.ok(done.returncode == 0 and said, name, f"{done.returncode} {done.stdout}{done.stderr}")


def contents(cache: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in cache.rglob("*")
            if path.is_file() and path.stat().st_size}


def test_damage(cache: Path) -> None:
    check("an empty cache", run(POCL_CACHE_DIR=str(cache)))
    whole = contents(cache)
    kinds = {"bitcode": "program.bc", "digests": "*.sha1", "kernel images": "ferry-*-*",
             "all files": "*"}
    for kind, pattern in kinds.items():
        for how, damage in DAMAGES.items():
            paths = [path for path in whole if path.match(pattern)]
            for path in paths:
                path.write_bytes(damage(whole[path]))
            done = run(POCL_CACHE_DIR=str(cache))
            tap.ok(paths and done.returncode == 0 and not done.stderr and contents(cache) == whole,
                   f"{kind} {how}: made again", done.stdout + done.stderr)


def test_unwritable(scratch: Path) -> None:
    """Nobody can make a directory in a file, not even root."""
    home = scratch / "file"
    home.touch()
    check("a home that takes no cache", run(HOME=str(home)), home / ".cache")
    check("the same with the cache turned off", run(HOME=str(home), POCL_KERNEL_CACHE="0"),
          home / ".cache")


def on_disk(disk: Path, options: str, then: str = ":") -> list[str | Path]:
    """The start of a command line that runs with a small file system of its own."""
    script = f'mount -t tmpfs -o {options} disk "$0" && {then} && exec "$@"'
    # Root needs no user namespace, and cannot have one in a chroot.
    user = ["--map-root-user"] if os.getuid() else []
    return ["unshare", *user, "--mount", "sh", "-c", script, disk]


def test_disks(disk: Path, warm: Path) -> None:
    disk.mkdir()
    cache = str(disk)
    check("a read-only cache", run(*on_disk(disk, "ro"), POCL_CACHE_DIR=cache), disk)
    check("a read-only cache that has the kernels needs no warning",
          run(*on_disk(disk, "size=16m", f'cp -r "{warm}/." "$0" && mount -o remount,ro "$0"'),
              POCL_CACHE_DIR=cache))
    for options in ("size=4k", "size=24k", "nr_inodes=6"):
        check(f"a cache that fills up, with {options}",
              run(*on_disk(disk, options), POCL_CACHE_DIR=cache), disk)
    check("a full disk that has TMPDIR too",
          run(*on_disk(disk, "size=4k"), POCL_CACHE_DIR=cache, TMPDIR=cache), disk)


def main() -> None:
    scratch = Path(tempfile.mkdtemp())
    test_damage(scratch / "cache")
    test_unwritable(scratch)
    test_disks(scratch / "disk", scratch / "cache")
    shutil.rmtree(scratch)
    tap.done()


main()
