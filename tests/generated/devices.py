# SPDX-License-Identifier: MIT
"""Runs cases on Ferry and on Oclgrind, each in a worker process that outlives many of them."""

import contextlib
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from case import Case

HERE = Path(__file__).resolve().parent
FERRY = Path(os.environ.get("FERRY") or
             HERE.parents[1] / os.environ.get("BUILD", "build") / "bin/ferry").resolve()
MODES = {"loops": ["run"], "spmd": ["run", "--spmd"], "check": ["check"]}
# "make check-sanitize" preloads a library for Ferry's sake, which the oracles must do without.
UNSANITISED = ["env", "-u", "LD_PRELOAD"]

# A build or a launch that takes longer has hung.
PATIENCE_SECONDS = 120
# A worker is replaced after this many programs, which bounds its memory and its kernel cache.
PROGRAMS_PER_WORKER = 100


@dataclass(frozen=True)
class Outcome:
    """The output buffers in hexadecimal, or the kind of failure and what was said about it."""

    outputs: tuple[str, ...] = ()
    failure: str = ""
    detail: str = ""


class Failed(Exception):
    """Its arguments are the failure and the detail of an Outcome."""


class Worker:
    def __init__(self, name: str, command: list[str], options: str = "",
                 newer: str = "-cl-std=CL3.0") -> None:
        """@newer is the option for kernels that OpenCL C 1.2 will not do for."""
        self.name, self.command, self.options, self.newer = name, command, options, newer
        self.process = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self.scratch, self.programs = tempfile.mkdtemp(prefix="ferry-generated-"), 0
        with open(f"{self.scratch}/messages", "w") as messages:
            self.process = subprocess.Popen(
                [*self.command, sys.executable, HERE / "worker.py"], text=True,
                env=os.environ | {"POCL_CACHE_DIR": self.scratch, "TMPDIR": self.scratch,
                                  "FERRY_COMPILER_VALIDATE": "1"},
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=messages,
                start_new_session=True)
        self.messages = open(f"{self.scratch}/messages", errors="replace")

    def stop(self) -> None:
        if not self.process:
            return
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        self.process = None
        self.messages.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def ask(self, step: str, request: dict) -> list[str]:
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(request), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
            failure, reply = f"{step} hung", {}
        elif line := self.process.stdout.readline():
            reply = json.loads(line)
            failure = f"{step} failed" if "error" in reply else ""
        else:
            failure, reply = f"{step} crashed", {}

        said = self.messages.read()
        # After a fault the context is lost. A program that did not build leaves it usable.
        if failure and failure != "build failed":
            self.stop()
        if failure:
            raise Failed(failure, said + reply.get("error", ""))
        # Both Oclgrind and "ferry check" report on standard error, and let the launch succeed.
        if said and step == "launch":
            raise Failed("finding", said)
        return reply["result"]

    def build(self, cases: list[Case]) -> None:
        if self.process and self.programs >= PROGRAMS_PER_WORKER:
            self.stop()
        if not self.process:
            self.start()
        self.programs += 1
        version = self.newer * any(case.launch.last_size for case in cases)
        self.ask("build", {"source": "".join(case.source for case in cases),
                           "options": f"-w {self.options} {version}"})

    def run(self, cases: list[Case]) -> list[Outcome]:
        """The cases share a program, which is cheaper. One's failure does not touch the others."""
        if not cases:
            return []
        newer = [bool(case.launch.last_size) for case in cases]
        if any(newer) and not all(newer):
            # Each version of the language has a program of its own.
            ran = [iter(self.run([case for case, its in zip(cases, newer) if its == version]))
                   for version in (False, True)]
            return [next(ran[version]) for version in newer]
        try:
            self.build(cases)
        except Failed as failed:
            if len(cases) == 1:
                return [Outcome((), *failed.args)]
            return self.run(cases[:len(cases) // 2]) + self.run(cases[len(cases) // 2:])

        outcomes = []
        for case in cases:
            if not self.process:
                return outcomes + self.run(cases[len(outcomes):])
            try:
                outcomes.append(Outcome(tuple(self.ask("launch", asdict(case.launch)))))
            except Failed as failed:
                outcomes.append(Outcome((), *failed.args))
        return outcomes


def oracle(all_checks: bool = False) -> Worker:
    """Oclgrind interprets the unoptimised kernel, and reports races and invalid accesses.

    With @all_checks it reports uninitialised values too. It has no copy fence and needs none, since
    it makes the copies in order, at their wait. In OpenCL C 3.0, its header needs some features.
    """
    features = ",".join(f"+__opencl_c_{name}" for name in
                        ("fp64", "images", "3d_image_writes", "read_write_images"))
    return Worker("Oclgrind", [*UNSANITISED, "oclgrind", "--data-races", "--uniform-writes",
                               *["--uninitialized"] * all_checks,
                               "--num-threads", "1", "--max-errors", str(1 << 30)],
                  "-cl-opt-disable -DOCLGRIND -Dasync_work_group_copy_fence=(void)",
                  f"-cl-std=CL3.0 -cl-ext={features}")


def ferry(cpu: str, mode: str) -> Worker:
    choice = ["--cpu", cpu] if cpu != cpu_of([]) else []
    return Worker(f"{cpu} {mode}", [str(FERRY), *MODES[mode], *choice, "--"])


def cpu_of(options: list[str]) -> str:
    """The CPU of the device that these options give, or "" if Ferry refuses them."""
    info = subprocess.run([FERRY, "run", *options, "--", FERRY, "info"], capture_output=True,
                          text=True, timeout=PATIENCE_SECONDS, check=False).stdout
    return info.partition("Instruction set")[2].partition("(")[2].partition(")")[0]


def usable_cpus() -> list[str]:
    """The CPUs that this host can run and for which the build has the built-in library."""
    libraries = (FERRY.parents[1] / "lib/ferry/pocl/share/pocl").glob("kernel-*.bc")
    built = sorted(path.stem.partition("-linux-gnu-")[2] for path in libraries)
    own = cpu_of([])
    if not own:
        sys.exit(f"{FERRY} gives no device")
    return [own] + [cpu for cpu in built if cpu != own and cpu_of(["--cpu", cpu]) == cpu]


def difference(expected: Outcome, got: Outcome) -> Outcome:
    """An outcome with no failure if the two agree."""
    if got.failure or got.outputs == expected.outputs:
        return got
    lines = []
    for number, (want, have) in enumerate(zip(expected.outputs, got.outputs)):
        words = [(at // 8, *(bytes.fromhex(text[at:at + 8])[::-1].hex() for text in (have, want)))
                 for at in range(0, len(want), 8) if want[at:at + 8] != have[at:at + 8]]
        if words:
            lines.append("output {}: {} of its 32-bit words differ; word {} is 0x{}, not 0x{}"
                         .format(number, len(words), *words[0]))
    return Outcome(got.outputs, "wrong result", "\n".join(lines))
