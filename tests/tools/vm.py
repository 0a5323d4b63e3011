# SPDX-License-Identifier: MIT
"""A program in the guest has what it would have on the host, and the driver."""

import json
import os
import pty
import random
import shutil
import subprocess

import tap
from command import BUILD, FERRY, SCRATCH, ferry, rows
from public import public_example

NOBODY = 65534

REPORT = r"""
cat
printf 'e\000\377' >&2
printf '%s\0' "$@" >arguments
cat /proc/$$/environ >environment
pwd >directory
umask >umask
"$FERRY" info >info
stat -Lc '%n %F' /dev/accel/accel0 /dev/accel0 /dev/accel1 >nodes
modprobe -r ferry && test ! -e /dev/accel0 && modprobe ferry && "$BUILD/examples/copy" >reloaded
cat /sys/module/ferry/parameters/timeout_ms >timeout
cp "$TMPDIR/from-host" "$TMPDIR/from-guest"
sleep 1000 &
exit 42
"""


def check_surroundings() -> None:
    here = SCRATCH / "a directory, with 'é'"
    here.mkdir()
    data = random.Random(1).randbytes(3 << 20)
    (SCRATCH / "from-host").write_bytes(data)
    arguments = [b"", b"two words", b"line\nbreak", b"$HOME `x` \"'\\", b"\xff", b"x" * 100000]
    environment = os.environ | {"ODD": "a=b\n'c'", "EMPTY": "", "PATH": "/usr/bin:/bin"}
    result = ferry("run", "--vm", "--devices", "2", "--cores", "3", "--scratchpad", "64k", "--dma",
                   "blocking", "--timeout", "7", "--", "sh", "-c", REPORT, "sh", *arguments,
                   feed=data, cwd=here, env=environment, umask=0o027)

    tap.eq(result.stderr, b"e\0\xff", "standard error holds the program's bytes and nothing else")
    tap.ok(result.stdout == data, "3 MiB of random bytes pass through", len(result.stdout))
    tap.eq(result.returncode, 42, "the status comes back, though a child lives on")
    tap.eq((here / "arguments").read_bytes().split(b"\0")[:-1], arguments, "arguments stay text")
    seen = dict(v.split("=", 1) for v in (here / "environment").read_text().split("\0")[:-1])
    environment["PATH"] += ":/usr/sbin"
    tap.eq({name: seen.get(name) for name in environment}, environment, "so does the environment")
    tap.eq((here / "directory").read_text(), f"{here}\n", "the directory is the same, and writable")
    tap.eq((here / "umask").read_text(), "0027\n", "the umask is the same")
    tap.ok((SCRATCH / "from-guest").read_bytes() == data, "temporary files are shared")
    tap.eq([(d["Back end"], d["Cores"], d["Scratchpad"], d["DMA"], d["Timeout"])
            for d in rows((here / "info").read_bytes())],
           [(f"drm (/dev/accel/accel{i})", "3", "64 KiB", "blocking", "7 s") for i in range(2)],
           "the options reach the driver's devices")
    tap.eq((here / "nodes").read_text().count("character special file"), 3, "both names exist")
    tap.ok((here / "reloaded").read_text(), "modprobe unloads and loads the driver")
    tap.eq((here / "timeout").read_text(), "7000\n", "with the same timeout")


def check_terminal() -> None:
    near, far = pty.openpty()
    script = "test -t 0 && test -t 1 && test -t 2 && echo ready; read x; echo got $x; sleep 1000"
    child = subprocess.Popen(["setsid", "-c", FERRY, "run", "--vm", "--", "sh", "-c", script],
                             stdin=far, stdout=far, stderr=far)
    os.close(far)
    with open(near, "r+b", buffering=0) as terminal:
        tap.eq(terminal.readline(), b"ready\r\n", "a terminal stays a terminal")
        terminal.write(b"ab\x7fc\r")
        terminal.readline()
        tap.eq(terminal.readline(), b"got ac\r\n", "with line editing")
        terminal.write(b"\x03")
        tap.eq(child.wait(), -2, "and Ctrl-C")


def check_ordinary_user() -> None:
    """As root, this runs a copy of the tree as nobody; so it shows that the tree can move, too."""
    tree, home = SCRATCH / "moved tree", SCRATCH / "home"
    shutil.copytree(BUILD / "lib", tree / "lib", symlinks=True,
                    ignore=shutil.ignore_patterns("pocl"))
    shutil.copytree(BUILD / "bin", tree / "bin")
    shutil.copy(BUILD / "examples/copy", tree / "bin")
    home.mkdir()
    user = os.getuid() or NOBODY
    subprocess.run(["chmod", "-R", "a+rX", SCRATCH], check=True)
    os.chown(home, user, -1)
    result = subprocess.run([tree / "bin/ferry", "run", "--vm", "sh", "-c", '"$0" >out',
                             tree / "bin/copy"], cwd=home, user=user, stdin=subprocess.DEVNULL)
    tap.ok(not result.returncode and (home / "out").read_text(), "an ordinary user runs a guest")
    tap.eq((home / "out").stat().st_uid, user, "and owns what it writes")


def check_other_user() -> None:
    """The user can enter the tree, but not HOME."""
    convolution, work, home = public_example("convolution"), SCRATCH / "work", SCRATCH / "private"
    work.mkdir()
    work.chmod(0o777)
    home.mkdir(mode=0o700)
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    script = '"$@" --generate 64x64 in.png && "$@" in.png out.png'
    result = ferry("run", "--vm", "--vm-cpus=1", "--user", "1234", "--", "sh", "-c", script, "sh",
                   *convolution, cwd=work, env=environment | {"HOME": str(home)})
    tap.ok(not result.returncode and not result.stderr, "kernels build for --user", result)
    tap.eq((work / "in.png").stat().st_uid, os.getuid() or 1234,
           "which owns its files, if root ran the command")


def check_shared_kernel_cache() -> None:
    cache, cases = SCRATCH / "kernel cache", SCRATCH / "cases"
    cases.mkdir()
    shutil.copy("tests/cases/valid/aliased_helper.cl", cases)
    program = ["--", "env", f"POCL_CACHE_DIR={cache}", "/usr/bin/python3",
               "tests/kernels/cases.py", cases]
    ferry("run", *program, check=True)
    before = sorted(cache.rglob("*"))
    ferry("run", "--vm", "--vm-cpus=1", *program, check=True)
    tap.ok(before and sorted(cache.rglob("*")) == before,
           "a guest finds the kernels that the embedded device has compiled")


def check_monitor_and_reboot() -> None:
    script = r"""
import json, os, socket
for last in (False, True):
    with socket.socket(socket.AF_UNIX) as monitor:
        monitor.connect(os.environ["FERRY_QMP"])
        with monitor.makefile("r") as replies:
            for command in ("qmp_capabilities", "query-status"):
                replies.readline()
                monitor.sendall(json.dumps({"execute": command}).encode())
            reply = json.loads(replies.readline())
            print(json.dumps([os.environ["FERRY_BOOT"], os.getuid(), reply["return"]["status"]]),
                  flush=True)
            if os.environ["FERRY_BOOT"] == "1" and last:
                monitor.sendall(b'{"execute": "system_reset"}')
                replies.read()
"""
    result = ferry("run", "--vm", "--qmp", "--reboot", "--user", "1234", "--", "/usr/bin/python3",
                   "-Ic", script, cwd="/")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    tap.ok(lines[:1] == [["1", 1234, "running"]] and lines[-2:] == [["2", 1234, "running"]] * 2,
           "a user in the guest reaches the monitor, before and after a reboot", result)


check_surroundings()
check_terminal()
check_ordinary_user()
check_other_user()
check_shared_kernel_cache()
check_monitor_and_reboot()
tap.done()
