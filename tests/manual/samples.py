# SPDX-License-Identifier: MIT
"""
Usage: samples.py [PAGE]...
Runs the samples in the README and the manual, as Documentation/contributing.rst describes.
"""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Iterator

from docutils import nodes  # type: ignore[import]
from docutils.core import publish_doctree  # type: ignore[import]
from docutils.parsers.rst import Directive, directives  # type: ignore[import]

import tap

ROOT = Path.cwd()
BUILD = Path(os.environ["BUILD"])
SCRATCH = Path(os.environ["TMPDIR"])

DRY_RUNS = r"""
make() {
    case $1 in
    -C) test -e "$2/Makefile" -a -e Kbuild ;;
    *) env -u MAKEFLAGS make -s -n -C "$CHECKOUT" "$@" >/dev/null ;;
    esac
}
sudo() { if [ "$1" = make ]; then "$@"; else command -v "$1"; fi; }
"""


@dataclass
class Sample:
    line: int
    language: str
    caption: str
    text: str
    is_output: bool = False


class CodeBlock(Directive):  # type: ignore[misc]
    """Sphinx's directive, reduced to keeping the sample."""

    has_content = True
    optional_arguments = 1
    option_spec = dict.fromkeys(("caption", "class", "emphasize-lines", "linenos"),
                                directives.unchanged)

    def run(self) -> list[nodes.Node]:
        sample = Sample(self.lineno, "".join(self.arguments), self.options.get("caption", ""),
                        "\n".join(self.content) + "\n", self.options.get("class") == "output")
        return [nodes.literal_block(sample=sample)]


def samples(page: Path) -> Iterator[Sample]:
    text = page.read_text()
    if page.suffix == ".md":
        for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
            yield Sample(text.count("\n", 0, block.start()) + 1, block[1], "", block[2])
        return
    directives.register_directive("code-block", CodeBlock)
    tree = publish_doctree(text, settings_overrides={"report_level": 5})
    yield from (n["sample"] for n in tree.findall(nodes.literal_block) if "sample" in n)


def script(sample: Sample) -> str:
    """The shell commands that try a sample."""
    if sample.language == "sh":
        return sample.text
    if sample.language != "c":
        return f"echo a sample is sh, c, ini or text, and not {shlex.quote(sample.language)}; false"
    save = f"printf %s {shlex.quote(sample.text)} >sample.c; "
    if re.search(r"\b(__)?kernel +void\b", sample.text):
        return save + 'ferry run -- "$BUILD/tests/manual-build" <sample.c'
    save += "export PKG_CONFIG_PATH=$BUILD/lib/pkgconfig LD_LIBRARY_PATH=$BUILD/lib; "
    compiler = "cc -Wall -Werror -Wno-unused -include accel.h -Iuapi sample.c "
    if re.search(r"\bmain\(", sample.text):
        return save + compiler + "$(pkg-config --cflags --libs libaccel libdrm); ferry run ./a.out"
    return save + compiler + "-c $(pkg-config --cflags libaccel libdrm)"


def unprinted(shown: str, output: str) -> list[str]:
    """The lines that a page shows, and that the output does not have in that order."""
    printed = iter(" ".join(line.split()) for line in output.splitlines())
    missing = []
    for line in (line for line in shown.splitlines() if line.strip() not in ("", "...")):
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        if not any(re.fullmatch(pattern, candidate) for candidate in printed):
            missing.append(line)
    return missing


def run_page(page: Path) -> None:
    here = SCRATCH / page.name
    here.mkdir()
    for entry in [*ROOT.iterdir(), SCRATCH / "in.png"]:
        (here / entry.name).symlink_to(BUILD if entry.name == "build" else entry)
    # A reader has build/bin on the PATH. Any other variable, a shell sample must set itself.
    environment = os.environ | {
        "CHECKOUT": str(ROOT),
        "PATH": f"{BUILD}/bin:/usr/bin:{os.environ['PATH']}",
    }
    output = ""
    for sample in samples(page):
        if re.fullmatch(r"[\w-]+\.\w+", sample.caption):
            (here / sample.caption).write_text(sample.text)
        if sample.is_output:
            missing = unprinted(sample.text, output)
            tap.ok(not missing, f"{page}:{sample.line} is what was printed",
                   f"{missing[:1]} is not in:\n{output}")
        elif sample.language not in ("text", "ini"):
            result = subprocess.run(["bash", "-ec", DRY_RUNS + script(sample)], cwd=here,
                                    env=environment, stdout=subprocess.PIPE,
                                    stderr=subprocess.STDOUT, text=True, errors="replace")
            output = result.stdout
            tap.ok(not result.returncode, f"{page}:{sample.line}", sample.text + output)


subprocess.run([BUILD / "examples/convolution", "--generate", "320x200", SCRATCH / "in.png"],
               check=True)
for path in map(Path, sys.argv[1:] or ["README.md", *sorted(glob("Documentation/*.rst"))]):
    run_page(path)
tap.done()
