# SPDX-License-Identifier: MIT
"""Ferry beside the distribution's PoCL, behind PoCL-Remote, and with no device."""

import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import tap

BUILD = Path(os.environ["BUILD"]).resolve()
LIBRARY = BUILD / "lib/ferry/pocl/lib/libpocl-ferry.so"
LOOPBACK = "127.0.0.1"

MANY_REQUESTS = """
import pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
for turn in range(3000):
    buffer, back = cl.Buffer(queue.context, 0, 2), bytearray(2)
    cl.enqueue_copy(queue, buffer, turn.to_bytes(2, "big"))
    cl.enqueue_copy(queue, back, buffer)
    assert back == turn.to_bytes(2, "big")
"""


def run(*argv: str | Path, **environment: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(argv, env=os.environ | environment, capture_output=True, text=True,
                          check=False)


def computes(name: str, *devices: str, **environment: str) -> None:
    done = run(BUILD / "tests/opencl-platforms", *devices, **environment)
    tap.ok(done.returncode == 0, name, done.stdout + done.stderr)


def test_beside_pocl() -> None:
    distribution = Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()
    # The loader takes a directory's files in their order.
    orders = {"after": [distribution, LIBRARY], "before": [LIBRARY, distribution]}
    for order, libraries in orders.items():
        with tempfile.TemporaryDirectory() as vendors:
            for number, library in enumerate(libraries):
                Path(vendors, f"{number}.icd").write_text(f"{library}\n")
            computes(f"Ferry works {order} the distribution's PoCL, whose POCL_DEVICES it ignores",
                     "Ferry", "pthread", OCL_ICD_VENDORS=vendors, FERRY_BACKEND="embedded",
                     POCL_DEVICES="pthread")


def listening(port: int) -> bool:
    """Asked of the kernel, because pocld takes any connection for a client."""
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return any(fields[1].endswith(f":{port:04X}") and fields[3] == "0A" for fields in sockets)


def free_ports() -> int:
    """The first of the three in a row that pocld needs."""
    while True:
        with socket.socket() as first, socket.socket() as second, socket.socket() as third:
            first.bind((LOOPBACK, 0))
            port = int(first.getsockname()[1])
            try:
                second.bind((LOOPBACK, port + 1))
                third.bind((LOOPBACK, port + 2))
                return port
            except (OSError, OverflowError):
                continue


def test_remote() -> None:
    port = free_ports()
    argv = [BUILD / "bin/ferry", "run", "--", BUILD / "pocl/pocld", "-a", LOOPBACK, "-p", port]
    with subprocess.Popen(list(map(str, argv))) as server:
        try:
            while server.poll() is None and not listening(port + 1):
                time.sleep(0.05)
            client = {"OCL_ICD_VENDORS": str(LIBRARY), "FERRY_POCL_DEVICES": "remote",
                      "POCL_REMOTE0_PARAMETERS": f"{LOOPBACK}:{port}/0"}
            computes("a client on loopback uses the Ferry device that pocld serves", "Ferry",
                     **client)
            done = run("/usr/bin/python3", "-c", MANY_REQUESTS, **client)
            tap.ok(done.returncode == 0, "and outlives 3,000 quick replies", done.stderr)
        finally:
            server.kill()


def test_messages() -> None:
    program = (BUILD / "tests/opencl-platforms", "Ferry")
    done = run(*program, OCL_ICD_VENDORS=str(LIBRARY), FERRY_BACKEND="drm")
    tap.ok(done.returncode and "/dev/accel" in done.stderr and "ferry run" in done.stderr,
           "a missing device is named with its mend, and no CPU stands in", done.stderr)
    for variable in ("FERRY_PRINTF_BUFFER", "FERRY_DEVICE_TYPE"):
        done = run(BUILD / "bin/ferry", "run", "--", *program, **{variable: "plenty"})
        tap.ok(done.returncode and f"{variable} is 'plenty'" in done.stderr,
               f"a bad {variable} is named", done.stderr)
    done = run(BUILD / "bin/ferry", "run", "--", "clinfo", "--prop", "CL_DEVICE_TYPE",
               FERRY_DEVICE_TYPE="GPU")
    tap.ok("CL_DEVICE_TYPE_GPU" in done.stdout, "the device can pass for a GPU", done.stdout)


test_beside_pocl()
test_remote()
test_messages()
tap.done()
