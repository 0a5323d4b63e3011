# SPDX-License-Identifier: MIT
"""The files' SPDX lines, the texts in LICENSES/ and the packages' copyright file agree."""

import re
from fnmatch import fnmatch
from pathlib import Path

import tap

TAG = re.compile(rb"SPDX-License-Identifier: \(?([\w.+-]+(?: (?:OR|AND) [\w.+-]+)*)")
COPYRIGHT = Path("packaging/debian/copyright").read_text()
STANZAS = re.findall(r"^Files: (.*)\n.*\nLicense: (.*)", COPYRIGHT, re.M)


def declared(path: Path) -> str:
    """As in Debian's format, the last stanza that matches counts."""
    return [licence.replace(" or ", " OR ") for patterns, licence in STANZAS
            if any(fnmatch(str(path), pattern) for pattern in patterns.split())][-1]


def tagged() -> dict[Path, str]:
    tops = [top for top in Path().iterdir() if not re.match(r"build($|-)|\.git$", top.name)]
    files = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
    return {path: tag[1].decode() for path in files
            if (tag := TAG.search(b"".join(path.read_bytes().splitlines(True)[:2])))}


licences = tagged()
used = {name for licence in licences.values() for name in re.split(" OR | AND ", licence)}
tap.eq(used - {path.stem for path in Path("LICENSES").iterdir() if path.stat().st_size}, set(),
       "LICENSES has the text of each licence that a file names")
tap.eq({str(path): licence for path, licence in licences.items() if licence != declared(path)}, {},
       "the copyright file gives each file its own licence")
tap.eq(used - set(re.findall(r"\n\nLicense: (.*)\n ", COPYRIGHT)), set(), "and the terms of each")
tap.eq(licences.get(Path("Kbuild")), "GPL-2.0", "the files' SPDX lines were read")
tap.done()
