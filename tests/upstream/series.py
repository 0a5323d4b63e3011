#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""The patch series applies to the packaged Linux source, builds there and passes checkpatch.

Only the driver's objects are built, and no kernel is linked. The objects' directory stays in the
cache, so that Linux's own build tools are compiled once.
"""

import fcntl
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tap

DRIVER = "drivers/accel/ferry"
SELFTESTS = f"tools/testing/selftests/{DRIVER}"
AUTHOR = {"user.name": "Series Test", "user.email": "series@example.org"}
# What the driver depends on, and tracing, so that its tracepoints are compiled.
OPTIONS = ["64BIT", "MODULES", "PCI", "PCI_MSI", "PM", "IO_URING", "DRM", "DRM_ACCEL",
           "FTRACE", "ENABLE_DEFAULT_TRACERS", "CC_OPTIMIZE_FOR_SIZE"]
KSFT_SKIP = 4
SCRATCH = Path(os.environ["TMPDIR"])
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if not name.startswith(("MAKE", "MFLAGS", "FERRY_QMP"))}


def run(*command, cwd=None, **variables):
    return subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)


def quiet(result, name):
    """The command succeeded, and said nothing except which files it compiled."""
    remarks = re.sub(r"(?m)^  CC +\S+\n", "", result.stdout)
    return tap.ok(result.returncode == 0 and not remarks, name, result.stdout)


def write_series():
    config = {"GIT_CONFIG_COUNT": str(len(AUTHOR))}
    for index, (key, value) in enumerate(AUTHOR.items()):
        config |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    result = run("upstream/write-patches", SCRATCH / "patches", **config)
    patches = sorted(SCRATCH.glob("patches/*.patch"))
    if not tap.ok(result.returncode == 0 and patches, "the series is written", result.stdout):
        tap.done()
    author = "{} <{}>".format(*AUTHOR.values())
    tap.ok(all(f"\n{tag}: {author}\n" in patch.read_text()
               for patch in patches for tag in ("From", "Signed-off-by")),
           "its author and sign-off come from git's configuration")
    return patches


def apply_series(linux, tree, patches):
    """patch replaces each file that it changes, so the tree can be made of hard links."""
    shutil.rmtree(tree, ignore_errors=True)
    subprocess.run(["cp", "-al", linux, tree], check=True)
    for patch in patches:
        if not quiet(run("patch", "-sp1", "--fuzz=0", "-i", patch, cwd=tree),
                     f"{patch.name} applies"):
            tap.done()


def make(directory, *arguments):
    return run("make", "-s", f"-j{len(os.sched_getaffinity(0))}", "-C", directory,
               "CC=ccache gcc", *arguments)


def check_build(tree, objects, setting, product):
    config = SCRATCH / "config"
    config.write_text("".join(f"CONFIG_{option}=y\n" for option in OPTIONS) +
                      f"CONFIG_DRM_ACCEL_FERRY={setting}\n")
    shutil.rmtree(objects / DRIVER, ignore_errors=True)
    result = make(tree, f"O={objects}", f"KCONFIG_ALLCONFIG={config}", "allnoconfig")
    tap.ok(result.returncode == 0 and
           f"CONFIG_DRM_ACCEL_FERRY={setting}\n" in (objects / ".config").read_text(),
           f"Kconfig takes DRM_ACCEL_FERRY={setting}", result.stdout)
    quiet(make(tree, f"O={objects}", f"{DRIVER}/"), "the driver builds with no warning")
    symbols = run("nm", objects / DRIVER / product).stdout
    entry = "init_module" if setting == "m" else "__initcall__kmod_ferry"
    tap.ok(entry in symbols and " T ferry_submit_ioctl" in symbols,
           f"{product} holds the driver and {entry}", symbols[:2000])


def check_selftests(tree, objects):
    """Export only DRM's headers that the tests need: "make headers" takes a minute."""
    headers, output = SCRATCH / "include", SCRATCH / "selftests"
    (headers / "drm").mkdir(parents=True)
    output.mkdir()
    make(tree, f"O={objects}", "scripts_unifdef")
    for name in "drm.h", "drm_mode.h", "ferry_crash.h", "ferry_drm.h", "ferry_hw.h":
        quiet(run("sh", tree / "scripts/headers_install.sh", tree / "include/uapi/drm" / name,
                  headers / "drm" / name, cwd=objects), f"{name} can be exported")
    quiet(make(tree / SELFTESTS, f"OUTPUT={output}", f"KHDR_INCLUDES=-isystem {headers}"),
          "the selftests build with no warning")
    tap.eq({path.name for path in output.iterdir() if not path.suffix},
           {path.stem for path in Path("tests/kselftest").glob("*.c")
            if not path.with_suffix(".h").exists()}, "each of Ferry's kselftests is among them")
    tap.eq(run(tree / SELFTESTS / "run.sh", cwd=output).returncode, KSFT_SKIP,
           "they skip outside Ferry's guest")


def check_document(tree):
    named = set()
    for page in tree.glob("Documentation/accel/ferry/*.rst"):
        text = page.read_text()
        named |= {tree / path for path in re.findall(r"kernel-doc:: (\S+)", text)}
        named |= {page.parent / path for path in re.findall(r"literalinclude:: (\S+)", text)}
    missing = [path for path in named if not path.exists()]
    tap.ok(named and not missing, "the files that the document includes are in the tree", missing)


def main():
    linux = Path(subprocess.check_output(["upstream/unpack-linux"], text=True).strip())
    tree, objects = Path(f"{linux}-patched"), Path(f"{linux}-objects")
    patches = write_series()
    with open(f"{tree}.lock", "w") as lock, ThreadPoolExecutor(1) as background:
        fcntl.flock(lock, fcntl.LOCK_EX)
        verdicts = background.map(
            lambda patch: run("scripts/checkpatch.pl", "--strict", "--terse", "--no-summary",
                              "--showfile", patch, cwd=linux), patches)
        apply_series(linux, tree, patches)
        check_build(tree, objects, "m", "ferry.o")
        check_build(tree, objects, "y", "built-in.a")
        check_selftests(tree, objects)
        check_document(tree)
        for patch, verdict in zip(patches, verdicts):
            quiet(verdict, f"{patch.name} passes checkpatch --strict")
    tap.done()


main()
