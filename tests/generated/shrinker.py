# SPDX-License-Identifier: MIT
"""Makes a failing kernel smaller for as long as it stays legal and fails in the same way."""

import time
from collections.abc import Callable

from case import Case
from devices import Worker, difference
from generator import Kernel
from tree import Node, Value


def still_fails(oracle: Worker, device: Worker, failure: str) -> Callable[[Case], bool]:
    def test(case: Case) -> bool:
        expected, = oracle.run([case])
        return not expected.failure and difference(expected, *device.run([case])).failure == failure

    return test


def shrink(kernel: Kernel, fails: Callable[[Case], bool], seconds: float) -> Case:
    """Changes the kernel's tree. After @seconds, returns the smallest case so far."""
    best, deadline = kernel.case(), time.monotonic() + seconds
    tried = {best.source}

    def replace_child(parent: Node, index: int) -> bool:
        nonlocal best
        child = parent.children[index]
        for smaller in child.smaller():
            if time.monotonic() > deadline:
                break
            parent.children[index] = smaller
            case = kernel.case()
            if case.source not in tried:
                tried.add(case.source)
                if fails(case):
                    best = case
                    return True
        parent.children[index] = child
        return False

    def visit(parent: Node, values_too: bool) -> None:
        for index, child in enumerate(parent.children):
            if isinstance(child, Node) and (values_too or not isinstance(child, Value)):
                while replace_child(parent, index):
                    pass
                visit(parent.children[index], values_too)

    # Statements go first, since most expressions go with them.
    for values_too in (False, True):
        before = None
        while best is not before:
            before = best
            visit(kernel.tree, values_too)
    return best
