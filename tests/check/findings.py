# SPDX-License-Identifier: MIT
"""Tests of "ferry check": findings.py cases|variants|examples|command|guest.

In the kernels beside this file, a comment that names a kind marks the line of the next (or the
enclosing) kernel's one finding, and "related" marks its related line.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tap

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "cases"
FERRY = os.environ["FERRY"]
LAUNCH = [sys.executable, str(HERE / "launch.py")]
KINDS = ("divergent-copy|divergent-barrier|access-in-flight|missing-barrier|out-of-bounds|"
         "unwaited-copy|invalid-event|invalid-copy|data-race|uninitialised-read|"
         "misaligned-access|read-only-write|write-only-read|null-pointer")
STRAY = "kernel void k(global int *in, global int *out) { out[-in[0]] = 1; }"


@dataclass
class Result:
    status: int
    errors: str
    findings: list[dict[str, Any]]

    def pick(self, *fields: str) -> list[tuple[Any, ...]]:
        return [tuple(finding[field] for field in fields) for finding in self.findings]


def check(*program: str | Path, options: tuple[str, ...] = ()) -> Result:
    with tempfile.NamedTemporaryFile("r", suffix=" 'findings'.json", encoding="utf-8") as file:
        done = subprocess.run([FERRY, "check", *options, "--json", file.name, "--", *program],
                              capture_output=True, text=True, check=False)
        result = Result(done.returncode, done.stderr, [json.loads(line) for line in file])
    if "Traceback" in result.errors:
        tap.ok(False, "the program runs to its end", result.errors)
    return result


def check_source(source: str, *arguments: str, options: tuple[str, ...] = ()) -> Result:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(source.encode())
        return check(*LAUNCH, *arguments, file.name, options=options)


def test_misuse(path: Path, options: tuple[str, ...] = ()) -> None:
    source = path.read_text()
    line = source[:source.index("// here")].count("\n") + 1
    result = check(*LAUNCH, path, options=options)
    tap.eq((result.status, result.pick("version", "kernel", "kind", "line")),
           (1, [(1, "k", re.findall(r"finding: (\S+)", source)[0], line)]), path.name)
    if path.stem == "constant_index_past_end":
        tap.ok("private array 'window'" in result.errors, "a private array is named", result.errors)
    if path.stem == "count_in_bytes":
        tap.ok("size in bytes" in result.errors, "a count in bytes is called so", result.errors)


def test_cases() -> None:
    for path in sorted(CASES.glob("misuse/*.cl")):
        test_misuse(path)
    result = check(*LAUNCH, *sorted(CASES.glob("valid/*.cl")))
    tap.eq((result.status, result.errors), (0, "ferry: no findings\n"), "the valid cases")


def expectations(path: Path) -> dict[str, list[tuple[str, int, int | None]]]:
    expected = {}
    name, marks = "", {}
    for number, line in enumerate(path.read_text().splitlines(), 1):
        name = "".join(re.findall(r"^kernel void (\w+)", line)) or name
        for mark in re.findall(rf"\b(?:{KINDS}|related)\b", line.partition(" //")[2]):
            marks[mark] = number
        if line == "}" and name:
            related = marks.pop("related", None)
            expected[name] = [(kind, at, related) for kind, at in marks.items()]
            name, marks = "", {}
    return expected


def test_variants() -> None:
    for path in sorted(HERE.glob("*.cl")):
        found = check(*LAUNCH, path).pick("kernel", "kind", "line", "related_line", "message")
        for kernel, expected in expectations(path).items():
            mine = [finding for finding in found if finding[0] == kernel]
            tap.ok([finding[1:4] for finding in mine] == expected and
                   any("size in bytes" in f[4] for f in mine) == kernel.endswith("count_in_bytes"),
                   f"{path.stem}: {kernel}", f"got {mine}\nexpected {expected}")


def test_report() -> None:
    result = check(*LAUNCH, CASES / "misuse/barrier_for_wait.cl")
    manual = (HERE.parent.parent / "Documentation/checker.rst").read_text()
    tap.ok(result.findings and all(line in manual for line in result.errors.splitlines()),
           "the report is the manual's, once for two launches", result.errors)

    result = check_source("kernel void k(global int *in, global int *out) {\n"
                          "if (get_group_id(0) > 4) out[get_local_id(0) == 9 ? -1 : 0] = 1; }")
    tap.eq(result.pick("work_group", "work_item", "count"), [([5, 0, 0], [9, 0, 0], 3)],
           "repeats are counted, and the first is named")


def test_lines() -> None:
    for name, before, line in (("as it is", "", 1), ("after blank lines", "\n\n", 3),
                               ("after a comment", "/*\n\n\n*/\n", 5),
                               ("with a byte-order mark", "\ufeff", 1),
                               ("with CRLF", "// a\r\n// b\r\n", 3)):
        tap.eq(check_source(before + STRAY + "\r\n").pick("file", "line", "text"),
               [(None, line, STRAY)], f"a line {name}")

    tap.eq(check_source("\n" + STRAY, "--binary").pick("line", "text"), [(2, STRAY)],
           "a line in a reloaded binary")
    tap.eq(check_source(f"#define K {STRAY}\n// {'long ' * 400000}\nK").pick("line", "text"),
           [(3, "K")], "a kernel that a macro defines, in a long source")
    tap.eq(check_source('#line 70 "made.cl"\n' + STRAY).pick("file", "line"), [("made.cl", 70)],
           "a line after #line")
    with tempfile.TemporaryDirectory() as directory:
        for line in (2, 3):
            Path(directory, "part.h").write_text("\n" * (line - 1) + STRAY)
            tap.eq(check_source('#include "part.h"', f"-I{directory}").pick("file", "line", "text"),
                   [("part.h", line, STRAY)], f"line {line} of an included file")

    comment = ' // "é\\" %s \x1b[2J' + "ü" * 200
    texts = check_source(STRAY + comment).pick("text")
    tap.ok(texts and texts[0][0].startswith(STRAY + ' // "é\\" %s  [2Jü'),
           "a line's text stays text", texts)


def test_priorities() -> None:
    groups, lines = 4000, 200
    result = check(sys.executable, HERE / "interrupted.py", str(groups), str(lines),
                   options=("--cores", "4"))
    tap.ok(result.errors.count(f"{groups} times") == lines and "more findings" not in result.errors,
           "a launch that often yields counts its findings exactly", result.errors[-2000:])
    tap.eq(result.pick("kind").count(("data-race",)), 1, "and finds a race between its turns")


def test_command() -> None:
    test_priorities()
    test_report()
    test_lines()
    launch = [*LAUNCH, str(CASES / "misuse/never_waited.cl")]
    result = check("sh", "-c", 'cd /; "$@"; "$@"; exit 7', "sh", *launch)
    tap.eq((result.status, len(result.findings)), (7, 1),
           "two processes' findings are folded, and a failure's status is kept")
    done = subprocess.run([FERRY, "check", "--json", HERE / "absent/file", "--", "echo", "ran"],
                          capture_output=True, text=True, check=False)
    tap.ok(done.returncode and not done.stdout and "absent/file" in done.stderr,
           "a file that cannot be written is named before the program runs", done)


def test_examples() -> None:
    examples = Path(os.environ["BUILD"], "examples")
    with tempfile.NamedTemporaryFile(suffix=".png") as picture:
        subprocess.run([examples / "convolution", "--generate", "700x210", picture.name],
                       check=True)
        for name, files in (("convolution", 2), ("raytracer", 1)):
            result = check(examples / name, *[picture.name] * files)
            tap.eq((result.status, result.errors), (0, "ferry: no findings\n"), name)


def test_guest() -> None:
    path = CASES / "misuse/wrong_buffer_waited.cl"
    # The first run also leaves the kernel in the cache for the slower guest.
    test_misuse(path)
    test_misuse(path, ("--vm", "--vm-cpus=1"))


if __name__ == "__main__":
    {"cases": test_cases, "variants": test_variants, "examples": test_examples,
     "command": test_command, "guest": test_guest}[sys.argv[1]]()
    tap.done()
