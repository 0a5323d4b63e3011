# SPDX-License-Identifier: MIT
"""What "make install" leaves works by itself, and "make uninstall" takes just that away."""

import os
import shlex
import shutil
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import tap

ROOT = Path.cwd()
SCRATCH = Path(os.environ["TMPDIR"])
CACHE = os.environ.get("FERRY_CACHE", "/.cache/ferry/")

FILES = """
bin/ferry include/accel.h include/ferry/ferry_drm.h include/ferry/ferry_hw.h lib/libaccel.so
include/ferry/ferry_signal.h
lib/libaccel.so.1 lib/pkgconfig/libaccel.pc lib/ferry/ferry-firmware lib/ferry/guest/kernel
lib/ferry/qemu/qemu-system-x86_64 lib/udev/rules.d/60-ferry.rules share/man/man1/ferry.1
share/bash-completion/completions/ferry
""".split()

PROGRAM = """
#include <accel.h>
int main(void) { return accel_device_count() == 3 ? 0 : 1; }
"""


def run(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=SCRATCH, env=os.environ | variables, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def succeeds(result: subprocess.CompletedProcess[str], name: str) -> None:
    tap.ok(not result.returncode, name, result.stdout)


def make(target: str, *variables: str) -> subprocess.CompletedProcess[str]:
    """The tree is built already, and other tests are running from it."""
    return run("make", "-C", ROOT, "-o", "all", target, *variables, MAKEFLAGS="")


def unpackaged(stage: Path) -> list[str]:
    """The installed files that no Debian package takes. "make deb" would fail on them."""
    patterns = [line.split()[0] for path in ROOT.glob("packaging/debian/*.install")
                for line in path.read_text().splitlines() if not line.startswith("#")]
    files = [str(path.relative_to(stage)) for path in stage.rglob("*") if not path.is_dir()]
    return sorted(file for file in files
                  if not any(fnmatch(file, p) or fnmatch(file, f"{p}/*") for p in patterns))


def check_staging() -> None:
    stage = SCRATCH / "a stage"
    (stage / "usr/bin").mkdir(parents=True)
    (stage / "usr/bin/other").touch()
    settings = ["PREFIX=/usr", f"DESTDIR={stage}"]
    succeeds(make("install", *settings), "it installs below a DESTDIR with a space")
    tap.eq([name for name in FILES if not (stage / "usr" / name).exists()], [], "with each part")
    tap.eq(unpackaged(stage), ["usr/lib/ferry/installed-files"],
           "a Debian package takes each, but for the list that uninstalling needs")
    library = (stage / "etc/OpenCL/vendors/ferry.icd").read_text().strip()
    tap.ok(library.startswith("/usr/") and Path(f"{stage}{library}").exists(),
           "the ICD file names the library's final place", library)
    succeeds(make("install", *settings), "it installs over itself")
    succeeds(make("uninstall", *settings), "it uninstalls")
    tap.eq(sorted(str(path.relative_to(stage)) for path in stage.rglob("*")),
           ["usr", "usr/bin", "usr/bin/other"], "and leaves what was there before")
    tap.ok("nothing is installed" in make("uninstall", *settings).stdout, "or says why not")


def looks_outside() -> list[str]:
    """The traced system calls that name the checkout or the cache."""
    calls = (SCRATCH / "calls").read_text().splitlines()
    return [call for call in calls if f"{ROOT}/" in call or CACHE in call]


def check_use() -> None:
    prefix = SCRATCH / "a prefix"
    ferry, convolution = prefix / "bin/ferry", prefix / "lib/ferry/examples/convolution"
    succeeds(make("install", f"PREFIX={prefix}"), "it installs into a PREFIX with a space")
    run(convolution, "--generate", "100x70", "in.png")
    for way in ((), ("--vm",)):
        succeeds(run("strace", "-f", "--seccomp-bpf", "-o", "calls", "-e", "trace=%file", ferry,
                     "run", *way, "--", convolution, "in.png", "out.png",
                     POCL_CACHE_DIR=str(SCRATCH / "kernels")),
                 f"the convolution runs {'with --vm' if way else 'embedded'}")
        tap.eq(looks_outside(), [], "with no look at the checkout or the cache")

    succeeds(run("strace", "-f", "--seccomp-bpf", "-o", "calls", "-e", "trace=%file", ferry,
                 "compile", shutil.copy(ROOT / "examples/saxpy.cl", SCRATCH), "-o", "saxpy.img"),
             "ferry compile works")
    tap.eq(looks_outside(), [], "with no look at the checkout or the cache")
    succeeds(run(ferry, "run", "--", prefix / "lib/ferry/examples/saxpy", "saxpy.img"),
             "and its image runs")

    flags = run("pkg-config", "--cflags", "--libs", "libaccel",
                PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")).stdout
    for compiler, source in (("cc", "program.c"), ("c++", "program.cc")):
        (SCRATCH / source).write_text(PROGRAM)
        succeeds(run(compiler, "-Wall", "-Wextra", "-Werror", source, *shlex.split(flags)),
                 f"{source} builds with pkg-config")
        succeeds(run(ferry, "run", "--devices", "3", "./a.out", LD_LIBRARY_PATH=f"{prefix}/lib"),
                 "and runs")


check_staging()
check_use()
tap.done()
