#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Chip files as people save them, their overrides and their errors, and what the device reports."""

import os
import re

import tap
from timed import BUILD, CASES, SCRATCH, ferry

CLEAN = (CASES / "plain.chip").read_text()
PATH = SCRATCH / "my chip é.chip"


def info(*options, **more):
    done = ferry("info", *options, **more)
    return dict(re.findall(r"^  (\S.*?)  +(.*)$", done.stdout, re.MULTILINE)) or done.stderr


def info_of(text, *options):
    PATH.write_bytes(text if isinstance(text, bytes) else text.encode())
    return info("--chip", PATH, *options)


def test_variants():
    clean = info_of(CLEAN)
    tap.eq([clean[row] for row in ("Cores", "Clock", "Scratchpad", "Cache", "Burst",
                                   "DMA latency")],
           ["16", "1000 MHz", "64 KiB", "none", "32 bytes", "500 ns"], "ferry info has the chip")
    for what, text in {
        "CRLF": CLEAN.replace("\n", "\r\n"),
        "CR alone": CLEAN.replace("\n", "\r"),
        "a byte-order mark": "\ufeff" + CLEAN,
        "a byte-order mark before a section": "\ufeff" + CLEAN[CLEAN.index("[chip]"):],
        "no last newline": CLEAN.rstrip(),
        "spaces round =": CLEAN.replace("=", " =\t"),
        "indentation": CLEAN.replace("\n", "\n    "),
        "spaces in brackets": CLEAN.replace("[", "[ ").replace("]", " ]"),
        "capitals": CLEAN.upper(),
        "comments after values": CLEAN.replace("\n", " # a=b\n").replace("=32", "=32 ; bytes"),
        "a very long comment": "#" + "x" * 5000 + "\n" + CLEAN,
        "other units": CLEAN.replace("64K", "64 KiB").replace("1000MHz", "1 GHz")
                            .replace("=2000", "=2 GB/s").replace("500ns", "0.5 µs"),
        "small letters": CLEAN.replace("64K", "64k").replace("1000MHz", "1ghz"),
    }.items():
        tap.eq(info_of(text), clean, f"a file with {what} reads like a clean one")
    tap.eq(info("--chip", "/dev/stdin", input=CLEAN)["Cores"], "16", "so does a pipe")


def test_errors():
    for text, words in (
        ("[chip]\n\ncoers=4", ":3: unknown key 'chip.coers'; the nearest is 'chip.cores'"),
        ("[memory]\r\nbandwith=4",
         ":2: unknown key 'memory.bandwith'; the nearest is 'memory.bandwidth'"),
        ("[chip]\ncache=4K", "the nearest is 'memory.cache'"),
        ("[mem]\nlatency=4", "the nearest is 'memory.latency'"),
        ("cores=4", ":1: unknown key 'cores'; the nearest is 'chip.cores'"),
        ("[chip]\ncores=0", ":2: chip.cores: '0' is not valid; give a whole number from 1 to 256"),
        ("[chip]\nclock=600", "give a rate such as 600MHz from 1MHz to 100GHz"),
        ("[chip]\nversion=2", "the only version"),
        ("[chip]\nisa=arm", "give host"),
        ("[chip]\ncores=4\ncores=8", ":3: chip.cores was set on line 2 already"),
        ("[chip]\ncores 4", ":2: expected [SECTION] or KEY=VALUE"),
        ("[chip\ncores=4", ":1: expected"),
        ("[memory]\nburst=24", "power of two"),
        ("[memory]\ncache=100", "lines of memory.burst"),
        ("[chip]\nname=" + "x" * 500, ":2: the line has over"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        ("", "sets no key"),
        ("#" * (1 << 21), "over 1048576 bytes"),
    ):
        got = info_of(text)
        tap.ok(words in got, f"it is refused with: {words}", got)
    for options, words in ((["--chip", "manycor"], "cluster, fpga, host, manycore"),
                           (["--chip", SCRATCH], "Is a directory"),
                           (["--set", "dma.latncy=1us"], "the nearest is 'dma.latency'"),
                           (["--set", "dma.latency"], "SECTION.KEY=VALUE"),
                           (["--set", "dma.latency=soon"], "dma.latency: 'soon' is not valid")):
        done = ferry("info", *options)
        tap.ok(done.returncode == 2 and words in done.stderr, f"so is {options[1]}", done.stderr)


def test_overrides():
    for options in (["--cores=3"], ["--set", "chip.cores=3"],
                    ["--cores=5", "--set=chip.cores = 3"]):
        tap.eq(info(*options, "--chip", "fpga")["Cores"], "3", f"{options} overrides the file")
    tap.eq(info("--chip", "fpga", "--dma-latency=0")["DMA latency"], "0 ns", "so does a zero")
    tap.eq(info(env=os.environ | {"FERRY_CHIP": "cluster", "FERRY_SET": "chip.cores=5"})["Cores"],
           "5",
           "the variables do as the options do")
    default, small = info(), info_of("[chip]\ncores=3")
    tap.eq({row for row in small if small[row] != default.get(row)} - {"Cores"}, {"Chip"},
           "what a file leaves out keeps its default")


def test_lists():
    def rows(row, *words, **more):
        return re.findall(rf"^  {row} +(.*)", ferry(*words, **more).stdout, re.M)

    tap.eq(rows("Cores", "info", "--chip", "fpga,cluster,fpga"), ["4", "8", "4"],
           "a list gives a device of each chip")
    tap.eq(rows("Cores", "info", env=os.environ | {"FERRY_CHIP": "cluster,fpga"}), ["8", "4"],
           "so does the variable")
    tap.eq(rows("Cores", "info", "--chip", "fpga,cluster", "--cores=3"), ["3", "3"],
           "an option applies to each")
    outer = ["run", "--chip", "fpga,cluster", "--", BUILD / "bin/ferry", "info"]
    tap.eq(rows("Chip", *outer, "--set", "chip.cores=2"), ["fpga", "cluster"],
           "an inner command keeps the list")
    tap.eq(rows("Chip", *outer, "--chip", "manycore"), ["manycore"], "or replaces it")
    path = SCRATCH / "a,b.chip"
    path.write_text(CLEAN)
    tap.eq(rows("Chip", "info", "--chip", path), ["a,b"], "a file's name may hold a comma")
    for words, message in ((["info", "--chip", "fpga,"], "empty entry"),
                           (["info", "--chip", "fpga,nothing"], "no chip 'nothing'"),
                           (["info", "--chip", ",".join(["fpga"] * 17)], "at most 16"),
                           (["info", "--chip", "fpga,host", "--devices=3"], "2 chips are listed"),
                           (["compile", "--chip", "fpga,host", "k.cl", "-o", "k.img"], "one chip"),
                           (["trace", "--chip", "host,fpga", "-o", "t.json", "true"], "one chip")):
        done = ferry(*words)
        tap.ok(done.returncode == 2 and message in done.stderr, f"{words[0]} says: {message}",
               done.stderr)


def test_opencl():
    query = ("import pyopencl as cl; d = cl.get_platforms()[0].get_devices()[0];"
             "print(d.max_compute_units, d.max_clock_frequency, d.local_mem_size,"
             "d.global_mem_cache_type, d.global_mem_cache_size, d.global_mem_cacheline_size,"
             "d.max_work_group_size)")
    for chip, want in (("cluster", "8 1000 131072 2 32768 64 1024"),
                       ("fpga", "4 100 65536 0 0 0 1024"),
                       ("manycore", "16 600 65536 0 0 0 1024")):
        tap.eq(ferry("run", "--chip", chip, "--", "/usr/bin/python3", "-c", query).stdout.strip(),
               want,
               f"the OpenCL device reports {chip}")


test_variants()
test_errors()
test_overrides()
test_lists()
test_opencl()
tap.done()
