# SPDX-License-Identifier: MIT
"""Both runners keep a result while nothing changes, and never across a change of what it tested."""

import os
import shlex
import subprocess
from pathlib import Path

import tap

SCRATCH = Path(os.environ["TMPDIR"])
# A stand-in for the build, whose files the test may change, and whose command calls the real one.
BUILD, SUITE, CALLS = SCRATCH / "build", SCRATCH / "suite", SCRATCH / "calls"
DRIVER = BUILD / "lib/ferry/pocl/lib/pocl/libpocl-devices-ferry.so"
CHIP = SCRATCH / "own.chip"

# It passes both as clinfo and as a program of the Khronos suite.
PROGRAM = f"""#!/bin/sh
[ "$1" != -h ] || exec printf '\\nTest names:\\n\\tone\\n'
echo called >>{shlex.quote(str(CALLS))}
[ -z "$REBUILD" ] || echo >>"$REBUILD"
printf 'Device Name Ferry\\nDevice Type Accelerator\\nPASSED test.\\n'
"""

RUNNERS = {
    "run": (SUITE / "clinfo", ["--target", "ferry", "programs/clinfo"]),
    "run-khronos": (SUITE / "test_api", [str(SUITE)]),
}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def change(path: Path) -> None:
    write(path, path.read_text() + "# changed\n")


def run(runner: str, *words: str, **variables: str) -> tuple[int, int, str]:
    """The status, how often the test ran, and the output."""
    CALLS.write_text("")
    variables |= {"BUILD": str(BUILD), "PATH": f"{SUITE}:{os.environ['PATH']}"}
    done = subprocess.run([f"tests/conformance/{runner}", *RUNNERS[runner][1], *words],
                          env=os.environ | variables, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True)
    return done.returncode, len(CALLS.read_text().splitlines()), done.stdout


def check_runner(runner: str, program: Path) -> None:
    def expect(outcome: tuple[int, int], name: str, *words: str, **variables: str) -> str:
        status, calls, output = run(runner, *words, **variables)
        tap.ok((status, calls) == outcome, f"{runner}: {name}", f"{status}, {calls}\n{output}")
        return output

    ran, kept, missing = (0, 1), (0, 0), (1, 0)
    write(program, PROGRAM)
    expect(ran, "a test runs")
    DRIVER.touch()
    expect(kept, "its result outlives a build that changes nothing")
    for path in (BUILD / "bin/ferry", BUILD / "lib/libaccel.so", DRIVER,
                 BUILD / "lib/ferry/guest/initramfs", program):
        change(path)
        expect(ran, f"but no change of {path.name}")
    expect(ran, "nor another mode", FERRY_SPMD="1")
    for name in ("another chip", "a change of that chip's file"):
        change(CHIP)
        expect(ran, f"nor {name}", FERRY_CHIP=f"host,{CHIP}")

    change(DRIVER)
    output = expect(missing, "--any-build counts no earlier result", "--any-build", "--report")
    tap.ok("on an earlier build" in output, f"{runner}: though it lists it", output)
    expect(ran, "and spares no test", "--any-build")

    change(DRIVER)
    before = DRIVER.read_text()
    expect((1, 1), "a build during the run stops it", REBUILD=str(DRIVER))
    DRIVER.write_text(before)
    expect(missing, "and leaves no result for the code that it began with", "--report")


write(BUILD / "bin/ferry", f'#!/bin/sh\nexec {shlex.quote(os.environ["FERRY"])} "$@"\n')
write(CHIP, "[chip]\ncores=2\n")
for file in (BUILD / "lib/libaccel.so", DRIVER, SCRATCH / "guest/initramfs"):
    write(file, "")
(BUILD / "lib/ferry/guest").symlink_to(SCRATCH / "guest")
for runner_name, (test_program, _) in RUNNERS.items():
    check_runner(runner_name, test_program)
tap.done()
