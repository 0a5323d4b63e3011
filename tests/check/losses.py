# SPDX-License-Identifier: MIT
"""losses.py host|guest: "ferry check" loses no finding, or else says so and fails."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tap
from findings import FERRY, HERE, check

MISBEHAVE = [sys.executable, str(HERE / "misbehave.py")]
STRAY = [("out-of-bounds",)]


def expect(name: str, way: str, options: tuple[str, ...], status: int, words: str,
           findings: list) -> str:
    result = check(*MISBEHAVE, way, options=options)
    tap.ok((result.status, result.pick("kind")) == (status, findings) and words in result.errors and
           "no findings" not in result.errors, name, f"{result.status}\n{result.errors[-2000:]}")
    return result.errors


def test_host() -> None:
    quick = ("--timeout", "0.5")
    expect("a finding is delivered", "stray", (), 1, "1 finding\n", STRAY)
    expect("a finding that cannot be recorded", "unrecorded", (), 125, "findings were lost", [])
    expect("a launch that hangs", "hang", quick, 125, "watchdog", [])
    expect("a finding before a hang", "stray_and_hang", quick, 1, "incomplete", STRAY)
    expect("a launch that is refused", "too_large", (), 125, "refused", [])
    expect("a launch that the program leaves running", "unwaited", (), 125, "did not end", [])
    expect("a full log of findings that are ignored", "many",
           ("--ignore", ",".join(f"*:*:{line}" for line in range(1, 900))), 125,
           "more findings than", [])
    errors = expect("no room for shadows", "crowded", ("--memory", "64M"), 125, "--memory", [])
    tap.ok("all launched" in errors, "which give way to the program's buffers", errors)

    for name, words, status in (("no TMPDIR is needed", [], 1),
                                ("a full --json fails", ["--json", "/dev/full"], 125),
                                ("a full --sarif fails", ["--sarif", "/dev/full"], 125)):
        done = subprocess.run([FERRY, "check", *words, "--", *MISBEHAVE, "stray"], check=False,
                              capture_output=True, env=os.environ | {"TMPDIR": "/absent"})
        tap.ok(done.returncode == status and b"1 finding" in done.stderr, name, done)


def test_guest() -> None:
    """A libaccel program, which starts much sooner there than Python does."""
    build, scratch = Path(os.environ["BUILD"]), Path(tempfile.mkdtemp(dir="/tmp"))
    atexit.register(shutil.rmtree, scratch)
    scratch.chmod(0o755)
    for path in (build / "examples/saxpy", build / "lib/libaccel.so.1",
                 *build.glob("lib/ferry/*.so*")):
        shutil.copy(path, scratch)
    source = (HERE.parents[1] / "examples/saxpy.cl").read_text()
    for name, more in (("stray", ""), ("hang", "while (*(volatile global float *)y < 1e9f);")):
        (scratch / "k.cl").write_text(source.replace("\n}", f"y[-1] = 1; {more} }}"))
        subprocess.run([FERRY, "compile", scratch / "k.cl", "-o", scratch / name], check=True)
        (scratch / name).chmod(0o644)
    saxpy = ["env", "TMPDIR=/dev/shm", f"LD_LIBRARY_PATH={scratch}", str(scratch / "saxpy")]

    result = check("sh", "-c", '"$@"; echo o >/proc/sysrq-trigger; sleep 60', "sh", *saxpy,
                   scratch / "stray", options=("--vm", "--vm-cpus=1"))
    tap.ok((result.status, result.pick("kind")) == (125, STRAY) and "--reboot" not in result.errors,
           "a finding before the guest dies is delivered, and no reboot is blamed", result.errors)

    result = check("sh", "-c", '"$@"; true', "sh", *saxpy, scratch / "hang",
                   options=("--vm", "--vm-cpus=1", "--user", "1234", "--timeout", "1"))
    tap.ok(result.status == 1 and STRAY[0] in result.pick("kind") and "watchdog" in result.errors,
           "so is another user's before a hang, through the driver", result.errors)


{"host": test_host, "guest": test_guest}[sys.argv[1]]()
tap.done()
