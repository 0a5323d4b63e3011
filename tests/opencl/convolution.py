# SPDX-License-Identifier: MIT
"""The convolution example. With "formats", on the files that users bring."""

import os
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import tap

PROGRAM = Path(os.environ["BUILD"], "examples/convolution")
SCRATCH = Path(os.environ["TMPDIR"])
INPUT, OUTPUT = SCRATCH / "a picture.png", SCRATCH / "the result.png"


def run(*argv: str | Path) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([PROGRAM, *argv], capture_output=True, text=True, check=False)


def interrupts() -> int:
    lines = [line for line in Path("/proc/interrupts").read_text().splitlines() if "ferry" in line]
    return sum(int(word) for line in lines for word in line.split() if word.isdigit())


def blurs(name: str) -> bool:
    done = run(INPUT, OUTPUT)
    times = re.findall(r"buffered: +[\d.]+ ms, matches", done.stdout)
    return tap.ok(done.returncode == 0 and len(times) == 2 and "Ferry" in done.stdout
                  and OUTPUT.read_bytes()[16:24] == INPUT.read_bytes()[16:24],
                  name, done.stdout + done.stderr)


def test_sizes() -> None:
    before = interrupts()
    for size in ("1920x1080", "333x77", "1x1"):
        run("--generate", size, INPUT)
        blurs(f"{size} is right, single- and double-buffered")
    if os.environ["FERRY_BACKEND"] == "drm":
        tap.ok(interrupts() > before, "the device's interrupt counts rise")


def png(depth: int, colour_type: int, pixel: bytes, size: int = 9, **chunks: bytes) -> bytes:
    """A square of one colour. Only the header of a large one is true."""
    parts = {"IHDR": struct.pack(">IIBBBBB", size, size, depth, colour_type, 0, 0, 0), **chunks,
             "IDAT": zlib.compress((b"\0" + pixel * 9) * 9), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name.encode() + data
        + struct.pack(">I", zlib.crc32(name.encode() + data)) for name, data in parts.items())


def first_pixel() -> bytes:
    """No filter changes the first pixel of a PNG."""
    data = OUTPUT.read_bytes()
    return zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4:], 5)[1:]


def test_formats() -> None:
    for name, data, want in (
            ("grey", png(8, 0, b"\x40"), b"\x40\x40\x40\xff"),
            ("16-bit colour", png(16, 2, b"\x10\x10\x80\x80\xf0\xf0"), b"\x10\x80\xf0\xff"),
            ("a palette with transparency", png(8, 3, b"\0", PLTE=b"abc", tRNS=b"d"), b"abcd")):
        INPUT.write_bytes(data)
        if blurs(f"{name} is read"):
            tap.eq(first_pixel(), want, "and its colour is kept")

    for name, data, cause in (("a JPEG", b"\xff\xd8\xff\xe0" * 9, "Not a PNG"),
                              ("half a file", png(8, 0, b"\x40")[:45], "cut short"),
                              ("a vast picture", png(8, 0, b"\x40", 900_000), "limit")):
        INPUT.write_bytes(data)
        OUTPUT.write_bytes(b"kept")
        done = run(INPUT, OUTPUT)
        tap.ok(done.returncode == 1 and cause in done.stderr and OUTPUT.read_bytes() == b"kept",
               f"{name} is refused with its cause", done.stderr)


if sys.argv[1:] == ["formats"]:
    test_formats()
else:
    test_sizes()
tap.done()
