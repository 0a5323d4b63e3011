# SPDX-License-Identifier: MIT
"""Each way in which a guest can end gives the right status and message, and leaves nothing."""

import os
import select
import signal
import subprocess
from pathlib import Path

import tap
from command import BUILD, FAILED, FERRY, SCRATCH, USAGE, ferry, refuses


def start(script: str) -> subprocess.Popen[bytes]:
    """Start a guest, and wait for its script's first line."""
    child = subprocess.Popen([FERRY, "run", "--vm", "--", "sh", "-c", script], bufsize=0,
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                             stderr=subprocess.STDOUT)
    assert child.stdout
    child.stdout.readline()
    return child


def check_signals() -> None:
    child = start("trap 'for i in 1 2 3; do echo o$i; echo e$i >&2; done; exec yes' USR1;"
                  "echo; sleep 1000 & wait")
    assert child.stdout
    child.send_signal(signal.SIGUSR1)
    lines = [child.stdout.readline().strip() for _ in range(6)]
    tap.eq(lines, b"o1 e1 o2 e2 o3 e3".split(), "a signal arrives, and 2>&1 keeps its order")
    child.stdout.close()
    tap.eq(child.wait(), -signal.SIGPIPE, "a reader that leaves gives SIGPIPE")


def check_killed() -> None:
    child = start("echo; sleep 1000")
    children = Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text().split()
    handles = [os.pidfd_open(int(pid)) for pid in children]
    child.kill()
    tap.ok(handles and all(select.select([handle], [], [], 60)[0] for handle in handles),
           "QEMU dies with the command")


def check_failures() -> None:
    module = SCRATCH / "other.ko"
    good = (BUILD / "lib/ferry/guest/ferry.ko").read_bytes()
    module.write_bytes(good.replace(b"drm_sched_init\0", b"drm_sched_none\0"))
    refuses(ferry("run", "--vm", "--module", module, "--", "true"), FAILED,
            ["other.ko does not load", "drm_sched_none", "make guest"],
            "a module that does not load: the kernel's reason, and the mend")
    refuses(ferry("run", "--vm", "--reboot", "--", "sh", "-c", "echo c >/proc/sysrq-trigger"),
            FAILED, ["Kernel panic", "--console"], "a panic is shown, and not taken for a reboot")
    refuses(ferry("run", "--vm", "--bus", "platform", "--", "true"), USAGE,
            ["only an arm64 guest", "--guest"], "an x86 guest has no platform bus")
    refuses(ferry("run", "--vm", "--qemu-arg", "-no-such-option", "--", "true"), FAILED,
            ["-no-such-option", "did not boot"], "QEMU's own complaint is shown")


check_signals()
check_killed()
check_failures()
tap.done()
