# SPDX-License-Identifier: MIT
"""The command line of "ferry compile", and what it does with files."""

import os
import resource
import signal
import struct
import subprocess
from pathlib import Path
from typing import Any

import tap
from command import BUILD, FAILED, FERRY, SCRATCH, USAGE, ferry, refuses, rows
from images import FLUSH_DENORMALS, SPMD, Run, run_image

BAD_SOURCE = 1
SOURCE = "// Größe\nkernel void k(global int *in, global int *out)\n{\n\t*out = \\\n%s;\n}\n"
IMAGE = SCRATCH / "k.img"

REFUSALS = [
    ("", USAGE, "no file to compile"),
    ("k.cl", USAGE, "no image to write"),
    ("k.cl -o", USAGE, "--output needs a value"),
    ("k.cl bad.cl -o out", USAGE, "one file"),
    ("k.cl -o out -DN=1", USAGE, 'after "--"'),
    ("k.cl -o out --vm", USAGE, "unknown option '--vm'"),
    ("k.cl -o out -- -O3", USAGE, "'-O3' is no OpenCL build option"),
    ("k.cl -o out -- -D", USAGE, "-D needs a value"),
    ("k.cl -o out -- -cl-std=CL2.0", USAGE, "CL3.0"),
    *((f"k.cl -o out --local-size {size}", USAGE, "such as 64 or 16,16")
      for size in ("0", "-1", "8x8", "8,", "1,2,3,4", "4294967297")),
    ("k.cl -o out --local-size 128,64", USAGE, "8192 work-items"),
    ("k.cl -o k.cl", USAGE, "overwrite the source"),
    ("k.cl -o link.cl", USAGE, "overwrite the source"),
    ("k.cl -o out --cpu pentium9", FAILED, "pentium9"),
    ("missing.cl -o out", FAILED, "cannot read 'missing.cl': No such file"),
    (". -o out", FAILED, "cannot read '.': Is a directory"),
    ("k.cl -o missing/out", FAILED, "cannot write 'missing/out': No such file"),
    ("k.cl -o .", FAILED, "cannot write '.': Is a directory"),
    ("k.cl -o /dev/full", FAILED, "No space left"),
    ("bad.cl -o out", BAD_SOURCE, "bad.cl:4:9: error: use of undeclared identifier 'nothing'"),
    ("undefined.cl -o out", BAD_SOURCE, "'absent' is called but not defined"),
    ("helper.cl -o out", BAD_SOURCE, "no kernel"),
    ("empty.cl -o out", BAD_SOURCE, "no kernel"),
    ("wide.cl -o out", BAD_SOURCE, "UTF-16"),
    ("fixed.cl -o out --local-size 4", BAD_SOURCE, "reqd_work_group_size"),
]


def compile_and_run(*arguments: str, group: int = 1, **options: Any) -> Run:
    IMAGE.unlink(missing_ok=True)
    result = ferry("compile", "-o", IMAGE, *arguments, **options)
    if result.returncode or result.stderr or result.stdout:
        return Run([], message=result.stderr.decode())
    return run_image(IMAGE, group, group)


def gives(run: Run, value: int, name: str) -> None:
    tap.ok(run.out[:1] == [value], name, run)


def limit_files() -> None:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


def check_refusals() -> None:
    Path("bad.cl").write_text(SOURCE % "nothing")
    Path("undefined.cl").write_text("int absent(void);\n" + SOURCE % "absent()")
    Path("helper.cl").write_text("int helper(void) { return 1; }\n")
    Path("empty.cl").write_text("")
    Path("wide.cl").write_text(SOURCE % 7, encoding="utf-16")
    Path("fixed.cl").write_text("__attribute__((reqd_work_group_size(8, 1, 1)))\n" + SOURCE % 7)
    Path("link.cl").symlink_to("k.cl")
    Path("out").write_text("old")
    before = sorted(os.listdir())
    for line, status, words in REFUSALS:
        refuses(ferry("compile", *line.split()), status, [words], f"compile {line}")
    tap.ok(ferry("compile", "k.cl", "-o", "out", preexec_fn=limit_files).returncode,
           "it fails when no file can grow")
    tap.eq((sorted(os.listdir()), Path("out").read_text(), Path("k.cl").read_text()),
           (before, "old", SOURCE % 7), "no failure leaves or changes a file")


def check_files() -> None:
    Path("windows.cl").write_text(SOURCE % 8, encoding="utf-8-sig", newline="\r\n")
    gives(compile_and_run("windows.cl"), 8, "a source with a BOM and CRLF")
    Path("latin.cl").write_text(SOURCE % 8, encoding="latin-1")
    gives(compile_and_run("latin.cl"), 8, "a comment in Latin-1")
    Path("a folder/more headers").mkdir(parents=True)
    for name in ("a folder/my kernel.cl", "-opt.cl", "@k.cl", "kernel.txt"):
        Path(name).write_text(SOURCE % 9)
        gives(compile_and_run(name), 9, f"a source called '{name}'")
    Path("a folder/near.h").write_text("#define NEAR 1\n")
    Path("a folder/more headers/far.h").write_text("#define FAR 20\n")
    Path("a folder/k.cl").write_text('#include "near.h"\n#include <far.h>\n'
                                     + SOURCE % "NEAR + FAR + A + B")
    gives(compile_and_run("a folder/k.cl", "--", "-I", "a folder/more headers", "-DA=100 * 3",
                          "-D", "B=4000"), 4321, "headers and macros, with spaces")
    gives(compile_and_run("/dev/stdin", feed=(SOURCE % 6).encode()), 6, "a source from a pipe")

    compile_and_run("k.cl")
    tap.eq(ferry("compile", "k.cl", "-o", "/dev/stdout").stdout, IMAGE.read_bytes(),
           "the same image can go to a pipe")
    Path("link.img").symlink_to("out")
    ferry("compile", "k.cl", "-o", "link.img")
    tap.eq(Path("out").read_bytes(), IMAGE.read_bytes(), "or through a symbolic link")


def check_options() -> None:
    tap.eq(compile_and_run("k.cl"), Run([7], 0, "0,0,0"), "by default, any local size will do")
    tap.eq(compile_and_run("k.cl", "--local-size=2", group=2).local_size, "2,1,1", "--local-size")
    run = compile_and_run("--local-size", "2, 3", "k.cl", group=2)
    tap.ok("compiled for the local size 2,3,1" in run.message, "which a launch must keep to", run)
    tap.eq(compile_and_run("--spmd", "k.cl").flags, SPMD, "--spmd")
    tap.eq(compile_and_run("k.cl", "--", "-cl-denorms-are-zero").flags, FLUSH_DENORMALS,
           "-cl-denorms-are-zero")

    cpu = rows(ferry("info").stdout)[0]["Instruction set"].split()[1].strip("()")
    gives(compile_and_run("k.cl", "--cpu", cpu), 7, "--cpu takes what ferry info shows")
    IMAGE.write_bytes(IMAGE.read_bytes().replace(cpu.encode(), b"z" * len(cpu)))
    run = run_image(IMAGE)
    tap.ok("accel_image_create" in run.message and f"--cpu {cpu}" in run.message,
           "an image for a CPU that the chip is not is refused", run)
    tap.ok("LLVM" not in subprocess.check_output(["ldd", FERRY], text=True),
           "the other commands do not load LLVM")


def check_variables() -> None:
    Path("globals.cl").write_text("int n = 40; global int *p = &n; int more[2] = { 1, 2 };"
                                  "kernel void other(void) { n = more[0]; }\n"
                                  + SOURCE % "(*p)++ + more[1]")
    gives(compile_and_run("globals.cl"), 42, "an image brings its program-scope variables")
    checked = ferry("check", "--", BUILD / "tests/user-run-image", IMAGE, "1", "1")
    tap.eq((checked.returncode, checked.stdout.split()[-1:]), (0, [b"42"]), "for the checker too")
    # The note has their size, that of their initial bytes, and one pointer at byte 8.
    note = struct.pack("<4I", 24, 24, 1, 8)
    whole = IMAGE.read_bytes()
    for fields in (24, 24, 1, 20), (24, 24, 1 << 30, 8), (8, 24, 1, 8):
        IMAGE.write_bytes(whole.replace(note, struct.pack("<4I", *fields)))
        run = run_image(IMAGE)
        tap.ok("damaged note of variables" in run.message, f"a note of {fields} is refused", run)


(SCRATCH / "work").mkdir()
os.chdir(SCRATCH / "work")
Path("k.cl").write_text(SOURCE % 7)
check_refusals()
check_files()
check_options()
check_variables()
tap.done()
