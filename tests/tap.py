# SPDX-License-Identifier: MIT
"""Test Anything Protocol output for Python tests, which end with tap.done()."""

import sys
from typing import NoReturn

_results: list[bool] = []


def diag(text: object) -> None:
    for line in str(text).splitlines():
        print(f"# {line}", flush=True)


def ok(condition: object, name: str, detail: object = "") -> bool:
    """Report one check, with the detail if it failed."""
    _results.append(bool(condition))
    print(f"{'' if condition else 'not '}ok {len(_results)} - {name}", flush=True)
    if not condition:
        diag(detail)
    return bool(condition)


def eq(got: object, want: object, name: str) -> bool:
    return ok(got == want, name, f"got      {got!r:.2000}\nexpected {want!r:.2000}")


def done() -> NoReturn:
    print(f"1..{len(_results)}")
    sys.exit(0 if all(_results) else 1)
