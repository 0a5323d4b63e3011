#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Run kselftest-suspend in a guest, and wake the guest whenever it has gone to sleep.

An alarm that the guest sets can ring before a slow guest sleeps, so this uses QEMU's monitor.
KSELFTEST_GUEST names another guest than the standard one. If LINE_COUNTS is set, the
module's line counts are saved in a new directory below it. With --bounce, the guest forces
bounce buffers, and runs only the test that needs them.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

# The host's files are gone after a suspend, so the test runs from a copy.
SCRIPT = '''cd "$BUILD/tests" && cp kselftest-suspend kselftest-print-counts /run && cd /run &&
exec ${LINE_COUNTS:+./kselftest-print-counts} ./kselftest-suspend "$@"'''
BOUNCE_TEST = "endless_sync_cannot_hold_up_a_suspend"


def wake_on_suspend(monitor: socket.socket) -> None:
    monitor.sendall(b'{"execute": "qmp_capabilities"}')
    for line in monitor.makefile():
        if json.loads(line).get("event") == "SUSPEND":
            monitor.sendall(b'{"execute": "system_wakeup"}')


def pass_on_output(output: IO[str]) -> None:
    """Print the test's output, but save the lines of kselftest-print-counts as files."""
    saved = None
    for line in output:
        match line.split():
            case ["counts", name, data]:
                saved = saved or tempfile.mkdtemp(dir=os.environ["LINE_COUNTS"])
                Path(saved, name).write_bytes(bytes.fromhex(data))
            case _:
                print(line, end="", flush=True)


def main() -> int:
    guest = os.environ.get("KSELFTEST_GUEST")
    bounce = "--bounce" in sys.argv[1:]
    with tempfile.TemporaryDirectory(dir="/tmp") as directory, \
            socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{directory}/qmp")
        listener.listen()
        with subprocess.Popen([os.environ["FERRY"], "run", "--vm", "--suspend",
                               *(["--guest", guest] if guest else []),
                               *(["--kernel-arg=swiotlb=force"] if bounce else []),
                               "--qemu-arg=-qmp", f"--qemu-arg=unix:{directory}/qmp",
                               "--", "sh", "-c", SCRIPT, "sh",
                               "-t" if bounce else "-T", BOUNCE_TEST],
                              stdout=subprocess.PIPE, text=True) as run:
            assert run.stdout
            with listener.accept()[0] as monitor, ThreadPoolExecutor() as pool:
                output = pool.submit(pass_on_output, run.stdout)
                wake_on_suspend(monitor)
                output.result()
            return run.wait()


if __name__ == "__main__":
    sys.exit(main())
