# SPDX-License-Identifier: MIT
"""Other projects' tests and programs, and how to tell whether one has passed."""

import ast
import gzip
import json
import os
import re
import signal
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from hashlib import md5
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
BUILD = (HERE.parent.parent / os.environ.get("BUILD", "build")).resolve()
PIGLIT = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "piglit")
POCL_TESTS = BUILD / "pocl/tests"
POCL_GROUPS = ("kernel", "workgroup", "regression", "runtime")

# These expect work-items to print in the order that the CPU device's loops happen to give,
# where OpenCL defines none. They must print the same lines, in any order.
ANY_ORDER = {
    "b_loop_with_two_latches",
    "conditional_barrier",
    "different_implicit_barrier_injection_scenarios",
    "forcing_horizontal_parallelization_to_some_outer",
    "loop_with_two_paths_to_the_latch",
}

# The CPU device narrows a double to a float before it prints, and this test expects what that
# makes of 1.25e15. The line that C gives counts as the same.
SAME_LINES = {"test_printf": {" 1.2e+15": " 1.3e+15"}}

TWO_DEVICES = {"test_buffer_migration", "test_buffer_ping_pong"}

# Compiling one program's kernels can take many minutes on a busy machine.
TIME_LIMIT = 3600


@dataclass
class Test:
    """It passes if it exits with 0, and its output has all that is wanted and nothing unwanted."""

    name: str
    argv: list[str]
    wanted: list[str] = field(default_factory=list)
    unwanted: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # Output that shows a failure to be the test's own fault.
    broken: str | None = None
    lines: list[str] | None = None
    any_order: bool = False
    same_lines: dict[str, str] = field(default_factory=dict)
    skip_status: int | None = None
    directory: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    devices: int = 1
    empty_cache: bool = False
    # Further arguments that make it run a part if the whole is slow.
    sample: list[str] = field(default_factory=list)
    sample_after: float = TIME_LIMIT

    def run(self, scratch: str) -> tuple[str, str]:
        """Return "pass", "skip", "sample", "broken" or "fail", and the output."""
        seconds = self.sample_after if self.sample else TIME_LIMIT
        try:
            if seconds:
                return self.run_within(seconds, scratch)
        except subprocess.TimeoutExpired as expired:
            if not self.sample:
                output = (expired.output or b"").decode(errors="replace")
                return "fail", f"{output}\nIt had not ended after {TIME_LIMIT} s."
        result, output = replace(self, argv=self.argv + self.sample, sample=[]).run(scratch)
        return ("sample" if result == "pass" else result,
                f"Sampled with: {' '.join(self.sample)}\n{output}")

    def run_within(self, seconds: float, scratch: str) -> tuple[str, str]:
        environment = os.environ | self.environment
        if self.empty_cache:
            environment["XDG_CACHE_HOME"] = scratch
        if self.devices > 1:
            environment["FERRY_DEVICES"] = str(self.devices)
            if environment.get("FERRY_POCL_DEVICES") == "cpu":
                environment["FERRY_POCL_DEVICES"] = " ".join(["cpu"] * self.devices)
        with subprocess.Popen(self.argv, cwd=self.directory or scratch, env=environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace",
                              process_group=0) as process:
            try:
                output = process.communicate(timeout=seconds)[0]
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        return self.judge(process.returncode, output), f"{output}\nStatus {process.returncode}"

    def judge(self, status: int, output: str) -> str:
        def found(patterns: list[str]) -> list[bool]:
            return [bool(re.search(pattern, output, re.MULTILINE)) for pattern in patterns]

        if status == self.skip_status or (status == 0 and any(found(self.skipped))):
            return "skip"
        lines = [self.same_lines.get(line, line) for line in output.splitlines()
                 if not re.fullmatch(r"\d+ warnings? generated\.", line)]
        arrange = sorted if self.any_order else list
        if self.lines is not None and arrange(lines) != arrange(self.lines):
            return "fail"
        if status == 0 and all(found(self.wanted)) and not any(found(self.unwanted)):
            return "pass"
        return "broken" if self.broken and any(found([self.broken])) else "fail"


def piglit() -> list[Test]:
    tests = []
    with gzip.open(PIGLIT / "tests/cl.xml.gz") as profile:
        for entry in ElementTree.parse(profile).getroot():
            value = ast.literal_eval(entry[0].attrib["value"])
            is_program = entry.get("type") == "cl_prog"
            argv = ["cl-program-tester", str(PIGLIT / value)] if is_program else value
            name = entry.attrib["name"].replace("@", "/").replace(" ", "-")
            tests.append(Test(f"piglit/{name}", [str(PIGLIT / "bin" / argv[0]), *argv[1:]],
                              wanted=[r'^PIGLIT: \{"result": "pass"'],
                              skipped=[r'^PIGLIT: \{"result": "skip"'],
                              environment={"PIGLIT_SOURCE_DIR": str(PIGLIT)}))
    return tests


def compare_by_lines(test: Test) -> None:
    """Take a test out of its CMake wrapper, which compares the output byte for byte."""
    settings = dict(word[2:].split("=", 1) for word in test.argv if word.startswith("-D"))
    test.argv = settings["test_cmd"].split("####")
    test.lines = Path(settings["output_blessed"]).read_text().splitlines()


def pocl_group(group: str) -> list[Test]:
    listing = subprocess.run(["ctest", "--show-only=json-v1"], cwd=POCL_TESTS / group, check=True,
                             stdout=subprocess.PIPE).stdout
    tests = {}
    for entry in json.loads(listing)["tests"]:
        properties = {item["name"]: item["value"] for item in entry["properties"]}
        # The remote driver's tests are in these directories too, and start servers of their own.
        if properties.get("DISABLED") or entry["name"].startswith("remote/"):
            continue
        # Most are listed once for each of the CPU device's work-group methods. Its default counts.
        name = re.sub(r"_(loopvec|cbs|loops|repl)$", "", entry["name"].split("/")[-1])
        environment = dict(item.split("=", 1) for item in properties.get("ENVIRONMENT", []))
        # Some look only for a CPU or a GPU, and one compares the platform's name.
        environment |= {"FERRY_DEVICE_TYPE": "cpu",
                        "POCL_PLATFORM_NAME_OVERRIDE": "Portable Computing Language"}
        passes = properties.get("PASS_REGULAR_EXPRESSION")
        test = Test(f"pocl/{group}/{name}", entry["command"],
                    wanted=["(?s)" + "|".join(passes)] if passes else [],
                    unwanted=properties.get("FAIL_REGULAR_EXPRESSION", []),
                    skipped=properties.get("SKIP_REGULAR_EXPRESSION", []),
                    skip_status=properties.get("SKIP_RETURN_CODE"),
                    directory=properties["WORKING_DIRECTORY"], environment=environment,
                    any_order=name in ANY_ORDER, same_lines=SAME_LINES.get(name, {}),
                    devices=2 if name in TWO_DEVICES else 1)
        if name in ANY_ORDER or name in SAME_LINES:
            compare_by_lines(test)
        if name not in tests or entry["name"].endswith("_loopvec"):
            tests[name] = test
    return list(tests.values())


def pocl() -> list[Test]:
    return [test for group in POCL_GROUPS for test in pocl_group(group)]


def programs() -> list[Test]:
    def clpeak(name: str, options: list[str], *wanted: str) -> Test:
        return Test(f"programs/{name}", ["clpeak", *options], list(wanted), [r"\(-\d+\)", "rror"])

    def hashcat(name: str, options: list[str], wanted: str) -> Test:
        # Type 3 is accelerators, which it otherwise leaves alone. It keeps program binaries, and
        # would try those of any earlier build.
        return Test(f"programs/{name}", ["hashcat", "-D", "3", "-m", "0", *options], [wanted],
                    ["self-test failed", "ATTENTION"], empty_cache=True)

    bandwidth, latency = r"enqueueReadBuffer +: [\d.]+", r"launch latency : [\d.]+"
    return [
        Test("programs/clinfo", ["clinfo"], [r"Device Name +Ferry", r"Device Type +Accelerator"],
             [r": error -?\d+>", "size mismatch", "^ferry:"]),
        clpeak("clpeak", [], r"double16 +: [\d.]+", r"int16 +: [\d.]+", bandwidth, latency),
        clpeak("clpeak-transfer", ["--transfer-bandwidth"], bandwidth),
        clpeak("clpeak-latency", ["--kernel-latency"], latency),
        *(Test(f"programs/clblast-{routine}", [f"clblast_test_x{routine}", "-q"],
               [r"[1-9]\d* test\(s\) passed"], [r"[1-9]\d* test\(s\) failed"])
          for routine in ("axpy", "dot", "gemv", "gemm")),
        # Its own cache would give it the program binaries of an earlier build.
        Test("programs/pyopencl", [sys.executable, "-B", str(HERE / "numpy_match.py")],
             environment={"PYOPENCL_NO_CACHE": "1"}),
        hashcat("hashcat-benchmark", ["--benchmark"], r"^Speed\.#1\.+: +[1-9]"),
        # Its self-test runs before any search.
        hashcat("hashcat-self-test", ["--potfile-disable", "--restore-disable", "-O", "-a", "3",
                                      md5(b"ferry").hexdigest(), "?l?l?l?l?l"], ":ferry$"),
    ]


SUITES = {"piglit": piglit, "pocl": pocl, "programs": programs}


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def select(patterns: list[str]) -> list[Test]:
    """Only the suites that are asked for need to be installed."""
    return [test for suite, tests in SUITES.items()
            if matches(suite, [pattern.split("/")[0] for pattern in patterns])
            for test in tests() if matches(test.name, patterns)]
