#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Run kselftest-suspend in a guest, and wake the guest whenever it has gone to sleep.

An alarm that the guest sets can ring before a slow guest sleeps, so this uses QEMU's monitor.
KSELFTEST_GUEST names another guest than the standard one.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile

# The host's files are gone after a suspend, so the test runs from a copy.
SCRIPT = 'cp "$BUILD/tests/kselftest-suspend" /run && cd /run && exec ./kselftest-suspend'


def wake_on_suspend(monitor: socket.socket) -> None:
    monitor.sendall(b'{"execute": "qmp_capabilities"}')
    for line in monitor.makefile():
        if json.loads(line).get("event") == "SUSPEND":
            monitor.sendall(b'{"execute": "system_wakeup"}')


def main() -> int:
    guest = os.environ.get("KSELFTEST_GUEST")
    with tempfile.TemporaryDirectory(dir="/tmp") as directory, \
            socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{directory}/qmp")
        listener.listen()
        with subprocess.Popen([os.environ["FERRY"], "run", "--vm", "--suspend",
                               *(["--guest", guest] if guest else []),
                               "--qemu-arg=-qmp", f"--qemu-arg=unix:{directory}/qmp",
                               "--", "sh", "-c", SCRIPT]) as run:
            with listener.accept()[0] as monitor:
                wake_on_suspend(monitor)
            return run.wait()


if __name__ == "__main__":
    sys.exit(main())
