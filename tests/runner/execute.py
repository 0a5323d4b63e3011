# SPDX-License-Identifier: MIT
"""Runs a test within its time limit, on the host or in a guest."""

import os
import re
import select
import shlex
import signal
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

from .manifest import FERRY, ROOT, VARIABLES, Test
from .verdict import Outcome

running: set["Process"] = set()


def environment(scratch: str) -> dict[str, str]:
    """The user's own FERRY_ settings would change what the tests measure."""
    kept = {k: v for k, v in os.environ.items() if not re.match("FERRY_(?!CACHE$)", k)}
    return kept | VARIABLES | {"TMPDIR": scratch, "PYTHONPATH": str(ROOT / "tests"),
                               "FERRY_COMPILER_VALIDATE": "1"}


class Process:
    """A process group with a scratch directory, whose output is read against a deadline."""

    def __init__(self, command: list[str], scratch: str, stdin: int) -> None:
        self.pending = b""
        # Through env(1), a missing program is one failed test like any other.
        self.child = subprocess.Popen(
            ["env", *command], cwd=ROOT, env=environment(scratch), stdin=stdin,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0, start_new_session=True)
        running.add(self)

    def read(self, seconds: float, marker: str | None = None) -> tuple[str, int | None]:
        """Return the output up to "MARKER STATUS" or the process's end, and the status."""
        assert self.child.stdout
        deadline = time.monotonic() + seconds
        status = None
        while time.monotonic() < deadline:
            if not select.select([self.child.stdout], [], [], 0.2)[0]:
                status = self.child.poll()
                if status is None:
                    continue
                break
            chunk = self.child.stdout.read(1 << 16)
            if not chunk:
                with suppress(subprocess.TimeoutExpired):
                    status = self.child.wait(deadline - time.monotonic())
                break
            self.pending += chunk
            found = marker and re.search(marker.encode() + rb" (\d+)\n", self.pending)
            if found:
                output, self.pending = self.pending[:found.start()], self.pending[found.end():]
                return output.decode(errors="replace"), int(found[1])
        output, self.pending = self.pending, b""
        return output.decode(errors="replace"), status

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()
        running.discard(self)


def guest_command(options: tuple[str, ...], console: Path) -> list[str]:
    """The console takes the kernel's warnings and worse, even from a guest that then hangs."""
    return [str(FERRY), "run", "--vm", "--console", str(console), "--kernel-arg", "loglevel=5",
            *options, "--"]


def read_console(console: Path) -> str:
    return console.read_text(errors="replace") if console.exists() else ""


def run_single(test: Test) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="ferry-test-") as scratch:
        console = Path(scratch, "console")
        seconds = test.seconds + (test.boot_seconds if test.where == "alone" else 0)
        prefixes: dict[str, list[str]] = {
            "host": [],
            "embedded": [str(FERRY), "run", *test.options, "--"],
            "alone": guest_command(test.options, console),
        }
        process = Process([*prefixes[test.where], *test.command], scratch, subprocess.DEVNULL)
        output, status = process.read(seconds)
        process.kill()
        return Outcome(output, status, read_console(console))


class Guest:
    """A guest whose shell runs one test after another."""

    def __init__(self, first: Test) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="ferry-test-")
        self.console = Path(self.scratch.name, "console")
        self.logged = 0
        self.process = Process([*guest_command(first.options, self.console), "/bin/sh"],
                               self.scratch.name, subprocess.PIPE)
        self.boot = self.shell("true", first.boot_seconds)

    def shell(self, line: str, seconds: float) -> Outcome:
        assert self.process.child.stdin
        marker = uuid.uuid4().hex
        with suppress(BrokenPipeError):
            self.process.child.stdin.write(f"({line}) </dev/null; echo {marker} $?\n".encode())
        output, status = self.process.read(seconds, marker)
        log = read_console(self.console)
        news, self.logged = log[self.logged:], len(log)
        return Outcome(output, status, news)

    def run(self, test: Test) -> Outcome:
        if self.boot.status != 0:
            return self.boot
        scratch = tempfile.mkdtemp(dir=self.scratch.name)
        outcome = self.shell(f"TMPDIR={shlex.quote(scratch)} exec {shlex.join(test.command)}",
                             test.seconds)
        # The first test answers for what was logged while the module loaded.
        log, self.boot = self.boot.kernel_log + outcome.kernel_log, Outcome("", 0)
        return Outcome(outcome.output, outcome.status, log)

    def close(self) -> None:
        self.process.kill()
        self.scratch.cleanup()
