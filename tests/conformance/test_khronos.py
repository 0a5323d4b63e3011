# SPDX-License-Identifier: MIT
"""The runner of the Khronos suite, on scripts that stand in for the suite's programs."""

import os
import subprocess
from pathlib import Path

import tap

SCRATCH = Path(os.environ["TMPDIR"])
SUITE, CALLS = SCRATCH / "a build", SCRATCH / "calls"

PROGRAM = r"""#!/bin/sh
if [ "$1" = -h ]; then
    printf 'Flags:\n\t\tCL_MEM_COPY_HOST_PTR\nTest names:\n\t-w\tan option\n'
    printf '\t%s\n' {names}
    exit 255
fi
echo "$* $CL_WIMPY_MODE ${{FERRY_SPMD-0}}" >>'{calls}'
case $* in
wrong | write_array_half) echo 'FAILED test.'; exit 1 ;;
read_array_half) echo "casting to type 'half' is not allowed"; exit 1 ;;
crashes) kill -KILL $$ ;;
silent) exit 0 ;;
absent) echo 'absent test not supported' ;;
excused) printf 'excused...\nNo such device. Skipping test.\n\nexcused passed\n' ;;
partly) printf 'partly...\nint is right\nNo fp16; skipping test.\npartly passed\n' ;;
slow) sleep 600 ;;
interrupts) [ -e '{calls}.once' ] || {{ touch '{calls}.once'; kill -KILL $PPID; }} ;;
esac
echo 'PASSED test.'
"""


def add_program(path: str, names: str) -> None:
    program = SUITE / path
    program.parent.mkdir(parents=True)
    program.write_text(PROGRAM.format(names=names, calls=CALLS))
    program.chmod(0o755)


def run(*words: str, build: Path = SUITE) -> tuple[int, list[str], list[str]]:
    """The status, the lines of output with single spaces, and how the programs were called."""
    CALLS.write_text("")
    done = subprocess.run(["tests/conformance/run-khronos", "--results", SCRATCH / "results",
                           "--sample-after", "5", build, *words],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return (done.returncode, [" ".join(line.split()) for line in done.stdout.splitlines()],
            CALLS.read_text().splitlines())


add_program("basic/test_basic", "barrier interrupts wrong crashes silent absent excused partly")
add_program("profiling/test_profiling", "read_array_half write_array_half")
add_program("half/test_half", "slow")

status, lines, calls = run()
tap.ok(status and calls == ["barrier 1 0", "interrupts 1 0"],
       "each test has its own process, in the quick mode", calls)
status, lines, calls = run()
tap.eq(calls[0], "interrupts 1 0", "a run that was cut off goes on from there")
tap.ok(status == 1 and "basic 3 2 0 3 0 0" in lines,
       "passes, skips and failures are counted, whatever the suite calls them", lines)
tap.ok("slow -[4096] 1 0" in calls and "half 0 0 1 0 0 0" in lines,
       "a slow test runs as a sample, and is counted as one", lines)
tap.eq(calls[-1], "barrier 1 1", "a barrier's test runs in SPMD mode too")
status, lines, calls = run()
tap.ok(not calls and "basic 3 2 0 3 0 0" in lines, "a finished run is only reported again", lines)
tap.eq(run("basic/w*", "basic/b*", "--retry")[2], ["wrong 1 0"], "but a failure is, on request")
status, lines, calls = run("profiling/*")
tap.ok("profiling 0 0 0 1 1 0" in lines, "only a known failure counts as a broken test", lines)
tap.eq(run("half/*", "--whole", "--sample-after", "0")[2], ["slow -[4096] 1 0"],
       "a sampled test runs again on request, and a sample may come at once")
status, lines, calls = run(build=SCRATCH / "nothing")
tap.ok(status and "no program of the Khronos suite" in lines[0], "a wrong DIR is refused", lines)
tap.done()
