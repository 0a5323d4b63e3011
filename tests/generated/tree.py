# SPDX-License-Identifier: MIT
"""A kernel's source as a tree. Each node knows the smaller nodes that may stand in its place.

A replacement never brings in undefined arithmetic, an index out of bounds or a read of memory
that was not written. It may bring in a race, a divergent barrier or an undeclared name; the
oracle reports those.
"""

import re
from collections.abc import Iterator


def names_in(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*@?", text))


class Node:
    """A str.format() template and its fields, which are nodes or plain values."""

    def __init__(self, template: str, *children: object) -> None:
        self.template, self.children = template, list(children)

    def __str__(self) -> str:
        return self.template.format(*self.children)

    def nodes(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.nodes():
            yield from child.walk()

    def nearest(self, kind: type) -> Iterator["Node"]:
        """The outermost nodes of this class that lie below."""
        for child in self.nodes():
            if isinstance(child, kind):
                yield child
            else:
                yield from child.nearest(kind)

    def smaller(self) -> Iterator["Node"]:
        return iter(())


class Value(Node):
    """An integer expression that may have any value. The field {0:uint} casts it if need be."""

    def __init__(self, type: str, template: str, *children: object) -> None:
        super().__init__(template, *children)
        self.type = type

    def __format__(self, type: str) -> str:
        return str(self) if type in ("", self.type) else f"({type}){self}"

    def smaller(self) -> Iterator[Node]:
        if self.template not in ("0u", "1u"):
            yield from (Value("uint", "0u"), Value("uint", "1u"))
        yield from self.nearest(Value)


class Spelling(Node):
    """A roundabout way to write something that also has a plain one."""

    def __init__(self, plain: str, template: str, *children: object) -> None:
        super().__init__(template, *children)
        self.plain = plain

    def smaller(self) -> Iterator[Node]:
        if str(self) != self.plain:
            yield Node(self.plain)


class Block(Node):
    """Statements, of which any may be left out."""

    def __init__(self, *statements: Node) -> None:
        super().__init__("", *statements)

    def __str__(self) -> str:
        return "\n".join(filter(None, map(str, self.children)))

    def smaller(self) -> Iterator[Node]:
        count = len(self.children)
        if count > 1:
            yield Block()
        for i in range(count):
            yield Block(*self.children[:i], *self.children[i + 1:])


class Control(Node):
    """A statement that may give way to one of its blocks."""

    def smaller(self) -> Iterator[Node]:
        return self.nearest(Block)


def indented(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, text.splitlines()):
        depth -= line.startswith("}")
        lines.append("\t" * depth + line + "\n" * (line == "}" and not depth))
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"
