# SPDX-License-Identifier: MIT
"""Choosing what "ferry check" reports, its SARIF, and images from "ferry compile"."""

import json
import os
import subprocess
from pathlib import Path

import tap
from findings import FERRY, HERE, LAUNCH, check, check_source

SCRATCH = Path(os.environ["TMPDIR"])
SAXPY = Path(os.environ["BUILD"], "examples/saxpy").resolve()
SOURCE = """kernel void first(global int *in, global int *out) {
    out[0] += 1;
    out[-in[0]] = 1;
}
kernel void second(global int *in, global int *out) {
    int x;
    out[get_global_id(0)] = x;
    out[999] = 1;
}
"""
RACE, STRAY, UNSET = ("data-race", 2), ("out-of-bounds", 3), ("uninitialised-read", 7)


def found(*options: str, source: str = SOURCE) -> tuple[int, list]:
    result = check_source(source, options=options)
    return result.status, sorted(result.pick("kind", "line"))


def test_rules() -> None:
    rules = SCRATCH / "my rules"
    rules.write_bytes("\ufeff# known\r\n\r\ndata-race:first:2  # why\r\n *:sec* \r\n".encode())
    for options, expected in (
            ((), [RACE, STRAY, UNSET]),
            (("--ignore", "data-race"), [STRAY, UNSET]),
            (("--ignore", "data-race:second", "--ignore=*:*:4"), [RACE, STRAY, UNSET]),
            (("--ignore", "*:first:3,unin*:second:6"), [RACE]),
            (("--ignore-file", str(rules)), [STRAY]),
            (("--kernel", "s*d"), [UNSET]),
            (("--kernel", "second", "--same-value-races"), [("data-race", 8), UNSET])):
        tap.eq(found(*options), (1, expected), " ".join(options) or "no option")
    tap.eq(found("--ignore", "*"), (0, []), "with all ignored, it succeeds")
    tap.eq(found("--kernel", "frist"), (125, []), "a --kernel that matches nothing fails")

    rules.write_text("data-race\nrace\n")
    many = SCRATCH / "many"
    many.write_text("data-race:kernel:1\n" * 8000)
    for option, value, named in (("--ignore", "race", "'race'"), ("--ignore", "*:k:x", "*:k:x"),
                                 ("--ignore", "", "KIND"), ("--ignore-file", rules, "rules:2"),
                                 ("--ignore-file", SCRATCH / "absent", "absent"),
                                 ("--ignore-file", many, "KiB")):
        result = check("true", options=(option, str(value)))
        tap.ok(result.status == 2 and named in result.errors, f"{option} '{value}' is refused",
               result.errors)


def test_comments() -> None:
    source = SOURCE.replace("+= 1;", "+= 1; /* ferry-check: ignore */") \
        .replace("= 1;\n}\nk", "= 1; // ferry-check: ignore data-race, out-of-bonds\n}\nk") \
        .replace("x;", "x; // ferry-check: ignore null-pointer, uninitialised-read: why", 1)
    tap.eq(found(source=source), (1, [STRAY]), "a comment silences its line, for its kinds")

    source = SOURCE.replace("+= 1;", "+= 1; // ferry-check: ignore-next-line") \
        .replace("= 1;\n}\nk", "= 1; // ferry-check: ignore(data-race)\n}\nk") \
        .replace("x;", "x; // ferry-check: ignore=uninitialised-read", 1)
    tap.eq(found(source=source), (1, [RACE, STRAY]), "other tools' spellings do not silence all")

    header = SCRATCH / "part.h"
    for comment, options, status in (("", (), 1), ("", ("--ignore", "*:*:dir/part.h:1"), 0),
                                     ("", ("--ignore", "*:*:other.h:1"), 1),
                                     ("// ferry-check: ignore", (), 0)):
        header.write_text(f"kernel void k(global int *in) {{ in[-1] = 1; }} {comment}\n")
        result = check_source('#include "part.h"', f"-I{SCRATCH}", options=options)
        tap.eq(result.status, status, f"a header with '{comment}' and {options}")


def test_silence_hides_no_more() -> None:
    """A finding that is silenced, in any of the three ways, takes no other with it."""
    parted = """kernel void k(global int *in, global int *out) {
        if (get_local_id(0) > 15) return;
        barrier(CLK_LOCAL_MEM_FENCE); COMMENT
        out[0] += 1;
    }"""
    # The last line strays if the one before was not given the next row's element.
    rows = """kernel void k(global int *in, global int *out) {
        int a[2][2] = { { 0, 0 }, { 5, 0 } };
        int next = a[0][in[0] + 1]; COMMENT
        out[next - 5] = 1;
    }"""
    repeated = """// launch: 1 1
    kernel void k(global int *in, global int *out) {
        for (int i = 0; i < 150000; i++) out[0] += in[-1]; COMMENT
    }"""
    for name, source, kind, expected in (
            ("a barrier", parted, "divergent-barrier", (1, [("data-race", 4)])),
            ("a subscript", rows, "out-of-bounds", (0, [])),
            ("a long loop", repeated, "out-of-bounds", (0, []))):
        for comment, options in (("// ferry-check: ignore", ()), ("", ("--ignore", kind)),
                                 ("", ("--ignore", f"{kind}:k:3"))):
            tap.eq(found(*options, source=source.replace("COMMENT", comment)), expected,
                   f"{name}, with {comment or ' '.join(options)}")


def test_sarif() -> None:
    path = SCRATCH / "src/two kernels.cl"
    path.parent.mkdir()
    # The finding quotes this line with no tab, and cut in the middle of a letter.
    path.write_bytes(SOURCE.replace("+= 1;", "+= 1;\t// " + "é" * 200).encode())
    (SCRATCH / "alike.cl").write_text(SOURCE.replace("first", "first2").replace("second", "b"))
    subprocess.run([FERRY, "check", "--sarif", "out.sarif", "--", *LAUNCH, path], cwd=SCRATCH,
                   capture_output=True, check=False)
    log = json.loads((SCRATCH / "out.sarif").read_text())
    run, = log["runs"]
    places = [(result["ruleId"], result["locations"][0]["physicalLocation"])
              for result in run["results"]]
    tap.eq(sorted((rule, place["region"]["startLine"], place["artifactLocation"]["uri"])
                  for rule, place in places),
           [(*finding, "src/two%20kernels.cl") for finding in (RACE, STRAY, UNSET)],
           "SARIF has each finding's rule, line and file")
    tap.ok(log["version"] == "2.1.0" and run["invocations"][0]["executionSuccessful"] and
           {rule for rule, _ in places} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]},
           "and its version, its rules and the run's success", log)


def test_images() -> None:
    good = (HERE.parents[1] / "examples/saxpy.cl").read_text()
    source, image = SCRATCH / "saxpy.cl", SCRATCH / "saxpy.img"
    for name, text, options, expected in (
            ("a correct image", good, [], (0, [])),
            ("a wrong image", good.replace("wait_group_events(1, &copy);", "") .replace(
                "id(0)];\n", "id(0)];\nwait_group_events(1, &copy);"), [],
             (1, [("access-in-flight", "saxpy.cl", 9)])),
            ("an image with no checked code", good, ["--no-check"], (125, []))):
        source.write_text(text)
        subprocess.run([FERRY, "compile", *options, source, "-o", image], check=True)
        result = check(SAXPY, image)
        tap.eq((result.status, result.pick("kind", "file", "line")), expected, name)
    tap.ok("--no-check" in result.errors and "no findings" not in result.errors,
           "which is not said to have no findings", result.errors)


test_rules()
test_comments()
test_silence_hides_no_more()
test_sarif()
test_images()
tap.done()
