# SPDX-License-Identifier: MIT
"""Collects what libraries write to a file descriptor."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass
class Captured:
    text: str = ""


@contextlib.contextmanager
def capture(descriptor: int) -> Iterator[Captured]:
    captured = Captured()
    sys.stdout.flush()
    saved = os.dup(descriptor)
    with tempfile.TemporaryFile() as file:
        os.dup2(file.fileno(), descriptor)
        try:
            yield captured
        finally:
            os.dup2(saved, descriptor)
            os.close(saved)
            file.seek(0)
            captured.text = file.read().decode(errors="replace")
