# SPDX-License-Identifier: MIT
"""Running the ferry command, and checking what it says."""

import os
import subprocess
from pathlib import Path
from typing import Any

import tap

FERRY = os.environ["FERRY"]
BUILD = Path(os.environ["BUILD"])
SCRATCH = Path(os.environ["TMPDIR"])
USAGE, FAILED, CANNOT_RUN, NOT_FOUND = 2, 125, 126, 127

Result = subprocess.CompletedProcess[bytes]


def ferry(*args: str | bytes | Path, feed: bytes = b"", **options: Any) -> Result:
    return subprocess.run([FERRY, *args], input=feed, capture_output=True, **options)


def refuses(result: Result, status: int, words: list[str], name: str) -> None:
    """Check the status, and that standard error alone has a message with all these words."""
    text = result.stderr.decode(errors="replace")
    tap.ok(result.returncode == status and not result.stdout and all(w in text for w in words),
           name, f"status {result.returncode}, wanted {status} and {words}\n{text}")


def rows(info: bytes) -> list[dict[str, str]]:
    """The devices that "ferry info" describes."""
    return [
        {line[:26].strip(): line[26:] for line in device.splitlines() if line.startswith("  ")}
        for device in ("\n" + info.decode()).split("\nDevice ")[1:]
    ]
