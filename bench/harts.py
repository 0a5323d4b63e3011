#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""The measuring programs of rows_riscv.py: harts.py costs|loop|user-loop|counts."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from harness import BUILD, ROOT

BENCH = ROOT / "bench"
TURNS = 100_000_000
IDLE_SECONDS = 2
CHURN = (BENCH / "churn.h").read_text()
KERNEL = CHURN + "kernel void k(global uint *x) { *x = churn(*x); }"

# It reads the turns from its input, and writes the result.
USER_PROGRAM = CHURN + """
static void call(long number, long fd, void *data) {
    register long a0 __asm__("a0") = fd, a2 __asm__("a2") = 4, a7 __asm__("a7") = number;
    register void *a1 __asm__("a1") = data;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}
void _start(void) { unsigned x; call(63, 0, &x); x = churn(x); call(64, 1, &x); call(93, 0, 0); }
"""


def new_queue() -> Any:
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))


def run_churn(queue: Any, kernel: Any, turns: int) -> int:
    number = np.array([turns], np.uint32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=number)
    kernel(queue, (1,), (1,), buffer)
    cl.enqueue_copy(queue, number, buffer)
    return int(number[0])


def started() -> tuple[Any, Any, float]:
    """A context that has run a launch, and how long that took without the build."""
    begin = time.perf_counter()
    queue = new_queue()
    seconds = time.perf_counter() - begin
    kernel = cl.Program(queue.context, KERNEL).build().k
    begin = time.perf_counter()
    run_churn(queue, kernel, 1)
    return queue, kernel, seconds + time.perf_counter() - begin


def cpu_seconds() -> float:
    children = [pid for task in Path("/proc/self/task").iterdir()
                for pid in (task / "children").read_text().split()]
    return sum(int((task / "schedstat").read_text().split()[0]) / 1e9
               for pid in ["self", *children] for task in Path(f"/proc/{pid}/task").iterdir())


def costs() -> None:
    started()
    queue, _, seconds = started()
    print("start", seconds)
    time.sleep(0.1)
    before = cpu_seconds()
    time.sleep(IDLE_SECONDS)
    print("idle", (cpu_seconds() - before) / IDLE_SECONDS * 100)
    queue.finish()


def loop() -> None:
    queue, kernel, _ = started()
    begin = time.perf_counter()
    print("digest", run_churn(queue, kernel, TURNS))
    print("time", (time.perf_counter() - begin) * 1e3)


def user_loop() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/churn"
        subprocess.run(["clang-16", "--target=riscv64-linux-gnu", "-O2", "-static", "-nostdlib",
                        "-mno-relax", "--ld-path=ld.lld-16", "-xc", "-", "-o", program],
                       input=USER_PROGRAM, text=True, check=True)
        times = []
        for turns in 1, TURNS:
            begin = time.perf_counter()
            result = subprocess.run(["qemu-riscv64", program], input=turns.to_bytes(4, "little"),
                                    stdout=subprocess.PIPE, check=True).stdout
            times.append(time.perf_counter() - begin)
    print("digest", int.from_bytes(result, "little"))
    print("time", (times[1] - times[0]) * 1e3)


def kinds() -> None:
    queue = new_queue()
    program = cl.Program(queue.context, (BENCH / "retired.cl").read_text()).build(cache_dir=False)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR,
                         hostbuf=np.arange(1 << 15, dtype=np.int32)) for _ in range(2)]
    for kernel in program.all_kernels():
        kernel(queue, (4096,), (64,), *buffers).wait()


def counts() -> None:
    """In a copy of the build, the emulator's clock takes a nanosecond for each instruction."""
    def report(side: str, key: str, *options: str) -> None:
        subprocess.run([tree / "bin/ferry", "trace", "--cores", "1", "--dma", "blocking", *options,
                        "-o", tree / "trace.json", "--", sys.executable, __file__, "kinds"],
                       stderr=subprocess.DEVNULL, check=True)
        kernels = json.loads((tree / "trace.json").read_text())["otherData"]["kernels"]
        totals = {kernel["name"]: kernel[key] for kernel in kernels}
        for name, total in totals.items():
            print(f"{side}-{name}", (total - totals["empty"]) / 1e3)

    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        tree = Path(scratch)
        subprocess.run(["cp", "-al", BUILD / "bin", BUILD / "lib", tree], check=True)
        shutil.move(shutil.copy(BUILD / "bench/counting-harts", tree),
                    tree / "lib/ferry/riscv/ferry-harts")
        report("counted", "operations", "--set", "chip.clock=1GHz")
        report("retired", "group_ns", "--chip", "rv64")


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")]()
