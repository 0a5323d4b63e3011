#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""ferry trace: its two formats, its table, its bounds and its refusals. --vm tries the guest."""

import json
import os
import re
import resource
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import tap

TILES = str(Path(os.environ["BUILD"], "tests/trace-tiles").resolve())
SCRATCH = Path(tempfile.mkdtemp(prefix="with space "))
TILE_BYTES, GROUPS = 4096, 2
MAX_JOBS, MAX_MIB = 65536, 160
# Of struct trace_file and struct trace_kernel.
KERNELS_OFFSET, KERNEL_LAYOUT = 40, "128s12Q"
CORE_LANES = {f"core 0 {what}" for what in ("compute", "stalls", "DMA")}

Done = subprocess.CompletedProcess[str]


def trace(name: str, options: list[str], *program: object) -> Done:
    return subprocess.run([os.environ["FERRY"], "trace", "--cores=1", *options, "-o",
                           str(SCRATCH / name), "--", *map(str, program)],
                          capture_output=True, text=True, check=False)


class Timeline:
    def __init__(self, options: list[str], *program: object) -> None:
        self.done = trace("t.json", options, *program)
        data = json.loads((SCRATCH / "t.json").read_text())
        self.version = data["otherData"]["version"]
        self.kernels = {kernel["name"]: kernel for kernel in data["otherData"]["kernels"]}
        self.events = [event for event in data["traceEvents"] if event["ph"] == "X"]
        names = {e["tid"]: e["args"]["name"] for e in data["traceEvents"]
                 if e["name"] == "thread_name" and e["ph"] == "M"}
        self.lanes: dict[str, list[Any]] = defaultdict(list)
        for event in self.events:
            self.lanes[names[event["tid"]]].append(event)

    def row(self, kernel: str) -> list[str]:
        line = next(line for line in self.done.stderr.splitlines() if line.startswith(kernel))
        return re.split(r"\s{2,}", line.replace("\xa0", " "))


def in_order(events: list[Any]) -> bool:
    return all(a["ts"] + a["dur"] <= b["ts"] + 1e-3 for a, b in zip(events, events[1:]))


def test_lanes() -> None:
    run = Timeline(["--dma-bandwidth=100"], TILES, 32, 1000, 3, "single")
    moved = GROUPS * 32 * TILE_BYTES
    tap.eq((run.done.returncode, run.done.stdout), (0, "right\n"), "the program runs as ever")
    tap.eq(run.version, 1, "the JSON has a version")
    tap.eq([event["name"] for event in run.lanes["queue 0"]],
           ["copy to device", "single", "single", "single", "copy to host"], "a queue has its jobs")
    tap.eq({e["args"]["bytes"] for name, lane in run.lanes.items() if "copy engine" in name
            for e in lane}, {moved}, "the copy engines have the transfers")
    tap.ok(CORE_LANES <= set(run.lanes), "a core has three lanes", list(run.lanes))
    tap.ok(all(map(in_order, run.lanes.values())), "no lane has bars that overlap")
    busy = sorted(run.lanes["core 0 compute"] + run.lanes["core 0 stalls"],
                  key=lambda event: (event["ts"], event["dur"]))
    tap.ok(in_order(busy), "a core never computes while it stalls")
    tap.eq(sum(event["args"]["bytes"] for event in run.lanes["core 0 DMA"]), 3 * moved,
           "the DMA lane has every byte")
    tap.eq(run.kernels["single"]["copy_ns"], 3 * moved * 10, "at the modelled bandwidth")
    row = run.row("single")
    tap.eq((row[1], row[3]), ("3", "768.0 KiB"), "the table counts launches and bytes")
    tap.ok("Left out" not in run.done.stderr, "nothing is left out of a short run")


def test_verdicts() -> None:
    # A busy host's delays would count as compute, so these totals are given and not measured.
    cases = {"computing": (1000, 300, 300, 0, "0%", "compute"),
             "overlapped": (1000, 990, 50, 0, "95%", "compute"),
             "streaming": (1000, 950, 380, 10, "60%", "bandwidth"),
             "waiting": (1000, 800, 800, 700, "0%", "latency")}
    (SCRATCH / "totals").write_bytes(b"".join(
        struct.pack(KERNEL_LAYOUT, name.encode(), 1, 1, 1, 0, 1, group, 1, 1, copy, stall, late, 0)
        for name, (group, copy, stall, late, _, _) in cases.items()))
    run = Timeline([], "sh", "-c", 'dd if="$0" of="$FERRY_TRACE" conv=notrunc '
                   f"bs=1M oflag=seek_bytes seek={KERNELS_OFFSET}", SCRATCH / "totals")
    for name, (*_, hidden, bound) in cases.items():
        tap.eq(run.row(name)[-2:], [hidden, bound], f"a kernel that is {name} is bound by {bound}")


def test_stalls() -> None:
    kernel = Timeline(["--dma-latency=5ms"], TILES, 8, 0, 1, "single").kernels["single"]
    tap.ok(kernel["latency_stall_ns"] == kernel["stall_ns"] > 0, "latency causes stalls", kernel)
    kernels = Timeline(["--dma-bandwidth=4"], TILES, 16, 6000000, 1, "single", "double").kernels
    tap.ok(kernels["double"]["stall_ns"] < kernels["single"]["stall_ns"] / 2,
           "double buffering hides those that bandwidth causes", kernels)


def test_svg() -> None:
    name = "a<b>&\"c'%s\\"
    trace("T.SVG", [], TILES, 64, 1000, 1, name, "bad\x01\udcff")
    svg = ElementTree.parse(SCRATCH / "T.SVG").getroot()
    texts = set(svg.itertext())
    tap.ok(CORE_LANES | {"queue 0", name} <= texts, "the SVG labels lanes and kernels", texts)
    tap.eq({element.tag.split("}")[1] for element in svg.iter()},
           {"svg", "title", "rect", "text", "tspan", "path"}, "it refers to nothing outside")
    tap.eq(set(Timeline([], TILES, 1, 0, 1, name, "bad\x01\udcff").kernels), {name, "bad?\ufffd"},
           "names stay text in the JSON too")


def test_endings() -> None:
    run = Timeline([], TILES, 4, 0, 2, "single", "die")
    tap.eq((run.done.returncode, run.kernels["single"]["launches"]), (-9, 2),
           "a program that is killed keeps its trace, and its status")
    run = Timeline([], TILES, 4, 0, 1, "trap")
    tap.ok(run.done.returncode == 1 and run.lanes["queue 0"][-1]["args"]["error"] < 0,
           "a failed launch is marked")
    for name in ("none.json", "none.svg"):
        done = trace(name, [], "sh", "-c", "exit 7")
        tap.ok(done.returncode == 7 and "no job" in done.stderr and
               "no job" in (SCRATCH / name).read_text(), f"{name} says that nothing ran")
    run = Timeline(["--memory=1M"], TILES, 4, 0, 1, "single")
    tap.ok(not run.done.returncode and "--memory" in run.done.stderr,
           "with no device memory for records, the program still runs", run.done.stderr)
    done = trace("t.svg", [], "sh", "-c", 'dd if=/dev/urandom of="$FERRY_TRACE" bs=1M count=8')
    tap.ok(not done.returncode and ElementTree.parse(SCRATCH / "t.svg"),
           "garbage in place of the records does no harm", done.stderr[-500:])


def test_never_lost() -> None:
    command = [os.environ["FERRY"], "trace", "-o", str(SCRATCH / "kept.json"), "--"]
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.call([*command, "sh", "-c", '"$@" >/dev/null', "sh", TILES, "1", "0", "1",
                              "single"], stdout=writer, stderr=writer)
    os.close(writer)
    tap.ok(not status and json.loads((SCRATCH / "kept.json").read_text())["otherData"]["kernels"],
           "a trace is written although nobody reads the table")

    for number in (signal.SIGTERM, signal.SIGALRM, signal.SIGKILL):
        with subprocess.Popen([*command, "sh", "-c", 'echo "$FERRY_TRACE"; exec sleep 60'],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                              start_new_session=True) as process:
            directory = Path(process.stdout.readline().strip()).parent
            existed = directory.name.startswith("ferry-trace-") and directory.exists()
            os.killpg(process.pid, number)
        deadline = time.monotonic() + 30
        while directory.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        tap.ok(existed and not directory.exists(), f"{number.name} leaves no temporary file")


def test_processes(options: list[str]) -> None:
    run = Timeline(options, "sh", "-c", '"$@" & "$@"; wait; "$@"', "sh", TILES, 8, 0, 2, "single")
    tap.eq((len({event["pid"] for event in run.events}), run.kernels["single"]["launches"]), (3, 6),
           "processes are traced side by side and in turn")
    tap.eq(run.kernels["single"]["copy_bytes"], 6 * GROUPS * 8 * TILE_BYTES, "to the byte")
    tap.ok(CORE_LANES <= set(run.lanes), "with their cores' lanes")


def test_bounds() -> None:
    launches = MAX_JOBS + 1000
    trace("long.svg", [], TILES, 2048, 0, 8, *"abcdefghij")
    tap.ok((SCRATCH / "long.svg").stat().st_size < 1 << 20, "a long run's SVG stays small")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    tap.ok(peak < MAX_MIB, f"memory stays within the bound: {peak} MiB")

    run = Timeline([], TILES, 8192, 0, 1, "single")
    tap.ok("spans" in run.done.stderr and len(run.lanes["core 0 compute"]) > 1000,
           "a group that outlasts its room still shows its compute", run.done.stderr)

    run = Timeline([], TILES, 1, 0, launches, "single")
    tap.eq((run.kernels["single"]["launches"], run.kernels["single"]["copy_bytes"]),
           (launches, launches * GROUPS * TILE_BYTES), "totals are exact past the bound")
    tap.eq(len(run.lanes["queue 0"]), MAX_JOBS, "the timeline stops at it")
    tap.ok(f"the last 1002 of {launches + 2} jobs" in run.done.stderr and
           "spans" in run.done.stderr, "and says what it left out", run.done.stderr)


def test_refusals() -> None:
    ran = SCRATCH / "ran"
    for name, words in (("t.png", ".json or .svg"), ("absent/t.json", "No such file")):
        done = trace(name, [], "touch", ran)
        tap.ok(done.returncode and words in done.stderr and not ran.exists(),
               f"{name} is refused before the run", done.stderr)
    (SCRATCH / "full.json").symlink_to("/dev/full")
    done = trace("full.json", [], "true")
    tap.ok(done.returncode and "No space" in done.stderr, "a full disk is reported", done.stderr)


if sys.argv[1:]:
    test_processes(sys.argv[1:])
else:
    test_lanes()
    test_verdicts()
    test_stalls()
    test_svg()
    test_endings()
    test_never_lost()
    test_processes([])
    test_bounds()
    test_refusals()
tap.done()
