# SPDX-License-Identifier: MIT
"""Declares the names that a kernel's statements use, and no others.

A name at file scope ends in "@". That becomes the seed, so that many kernels can share a program.
"""

import math
from dataclasses import dataclass

import collectives
import halves
from plan import Array, Plan, vector_type
from tree import names_in


@dataclass(frozen=True)
class Declaration:
    """@parameter declares the name in a helper's list of parameters. A kernel argument has
    @argument, as in a Launch. A local array has @fill, which writes all of its elements."""

    text: str
    parameter: str = ""
    argument: tuple[str, int] | None = None
    fill: str = ""


class Declarations:
    """Each comes after those that it needs."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.all = plan, {}
        self.pointers: dict[str, str] = {}
        self.add_ids()
        self.add_variables()
        self.add_halves()
        self.add_collectives()
        for array in plan.arrays:
            self.add_array(array)
        fields = " ".join(f"{type}to_{name};" for name, type in self.pointers.items())
        self.all["spaces@"] = Declaration(f"typedef struct {{ char tag; {fields} }} spaces@;")
        self.variable("spaces@", "spaces", f"{{ 1, {', '.join(self.pointers)} }}")

    def needed_by(self, text: str) -> list[Declaration]:
        wanted, found = names_in(text), []
        for name, declaration in reversed(self.all.items()):
            if name in wanted:
                wanted |= names_in(f"{declaration.text} {declaration.fill}")
                found.append(declaration)
        return found[::-1]

    def parameters_of(self, text: str) -> dict[str, str]:
        wanted = names_in(text)
        return {name: declaration.parameter for name, declaration in self.all.items()
                if name in wanted and declaration.parameter}

    def variable(self, type: str, name: str, value: str, fill: str = "") -> None:
        declarator = type + " " * (not type.endswith("*")) + name
        self.all[name] = Declaration(f"{declarator} = {value};", declarator, fill=fill)

    def argument(self, type: str, name: str, kind: str, number: int, fill: str = "") -> None:
        restrict = "restrict " * (type.endswith("*") and self.plan.chance(0.2))
        self.all[name] = Declaration(type + restrict + name, type + name, (kind, number), fill)

    def add_ids(self) -> None:
        plan, groups = self.plan, math.prod(self.plan.groups)
        self.argument("global const uint *", "in", "input", 0)
        self.argument("constant uint *", "table", "input", 0)
        self.argument("uint ", "one", "uint", 1)
        self.argument("global ulong *", "out", "output", 8 * groups * plan.items)
        self.argument("global uint *", "marks", "output", 4 * groups * plan.items)
        self.argument("global uint *", "counts", "output", 32)

        group, row = "get_group_id(0)", "get_local_id(1)"
        if len(plan.groups) == 3:
            row = f"({row} + get_local_id(2) * get_local_size(1))"
            group += " + get_group_id(2) * get_num_groups(1) * get_num_groups(0)"
        if len(plan.groups) > 1:
            group += " + get_group_id(1) * get_num_groups(0)"
        self.variable("uint", "group", group)
        self.variable("uint", "x", "get_local_id(0)")
        self.variable("uint", "row", f"{row} * get_local_size(0)")
        self.variable("uint", "l", "row + x" if len(plan.groups) > 1 else "get_local_id(0)")
        self.variable("uint", "g", f"group * {plan.items} + l")
        self.add_aggregates("in", "global", "input")
        self.add_aggregates("table", "constant", "input")

    def add_variables(self) -> None:
        plan = self.plan
        self.variable("uint", "u0", plan.pick("in[301]", "in[302] + group", "5"))
        self.variable("uint", "u1", plan.pick("in[310 + group]", "one", "group"))
        for name, type in plan.variables.items():
            self.variable(type, name, plan.pick("0", "0", "1", "g", "l * 7", "in[400 + g]"))
        type, width = plan.vector
        vector = vector_type(type, width)
        self.variable(vector, "w0", f"vload{width}(l % 32, (global const {type} *)(in + 512))")
        self.variable(vector, "w1", f"({vector})(({type})g)")
        for name, (type, length) in plan.private_arrays.items():
            first = plan.pick("0", "1, 2", "3, l")
            self.all[name] = Declaration(f"{type} {name}[{length}] = {{ {first} }};",
                                         f"private {type} *{name}")
            self.add_aggregates(name, "private", type, plan.has("private arrays"))

    def add_halves(self) -> None:
        self.all |= {name: Declaration(text) for name, text in halves.DEFINITIONS.items()}
        for name in halves.VARIABLES:
            self.variable("real@", name, self.plan.pick("0", "rounded@(g)", "from_bits@(in[g])",
                                                        "from_bits@(0x3555 + l * 77)"))

    def add_collectives(self) -> None:
        self.all |= {name: Declaration(text) for name, text in collectives.DEFINITIONS.items()}
        self.all["board"] = Declaration(f"local ulong board[{2 * self.plan.items}];",
                                        "local ulong *board")

    def add_array(self, array: Array) -> None:
        name, pointer = array.name, f"{array.space} {array.element} *"
        if array.space == "global":
            self.argument(pointer, f"all_{name}", "output",
                          math.prod(self.plan.groups) * array.bytes)
            self.variable(pointer, name, f"all_{name} + group * {array.length}")
        elif name == "pair.front":
            self.add_pair(array)
        elif name != "pair.back":
            self.add_local(name, array)
        self.add_aggregates(name, array.space, array.element)

    def add_local(self, name: str, array: Array) -> None:
        pointer = f"local {array.element} *"
        fill = f"if (l < {array.length}) " * (array.length < self.plan.items) + \
            f"{name}[l] = ({array.type})(g * {self.plan.pick(3, 77, 0x1234567)} + 5);"
        if self.plan.has("small groups"):
            fill = f"for (uint i = l; i < {array.length}; i += {collectives.ITEMS}) " \
                f"{name}[i] = ({array.type})(g * 77 + i);"
        elif array.length > self.plan.items:
            fill = f"for (uint i = 0; i < {array.length}; i++) {name}[i] = i + 5;"
        if name.startswith("lent"):
            self.argument(pointer, name, "local", array.bytes, fill)
        else:
            self.all[name] = Declaration(f"local {array.element} {name}[{array.length}];",
                                         pointer + name, fill=fill)

    def add_pair(self, array: Array) -> None:
        sides = ["ping", self.plan.pick("pong", "lent_pong")]
        for name in sides:
            self.add_local(name, array)
        self.all["pair@"] = Declaration(
            f"typedef struct {{ local {array.element} *front, *back; }} pair@;")
        self.all["swapped@"] = Declaration(
            "pair@ swapped@(pair@ p)\n{\npair@ q = { p.back, p.front };\nreturn q;\n}")
        self.all["swap@"] = Declaration("void swap@(private pair@ *p)\n{\n*p = swapped@(*p);\n}")
        self.variable("pair@", "pair", f"{{ {', '.join(sides)} }}")

    def add_aggregates(self, name: str, space: str, element: str, used: bool = True) -> None:
        """The types, functions and variables through which Values.pointer() reaches an array."""
        kind = f"{space}_{element}@"
        pointer = f"{space} {'const uint' if element == 'input' else element} *"
        view = f"view_{kind}"
        for key, text in {
            view: f"typedef struct {{ {pointer}p; int n; }} {view};",
            f"union_{kind}": f"typedef union {{ {pointer}first; {pointer}second; ulong bits; }} "
                             f"union_{kind};",
            f"nest_{kind}": f"typedef struct {{ short tag; {view} views[2]; }} nest_{kind};",
            f"view_of_{kind}": f"{view} view_of_{kind}({pointer}p, int n)\n"
                               f"{{\n{view} v = {{ p, n }};\nreturn v;\n}}",
            f"first_of_{kind}": f"{pointer}first_of_{kind}({view} v)\n{{\nreturn v.p;\n}}",
        }.items():
            self.all.setdefault(key, Declaration(text))
        if "." in name or not used:
            return
        self.pointers[name] = pointer
        self.variable(view, f"{name}_view", f"{{ {name}, 4 }}")
        self.variable(f"union_{kind}", f"{name}_union", f"{{ {name} }}")
        self.variable(f"nest_{kind}", f"{name}_nest", f"{{ 7, {{ {{ 0, 0 }}, {{ {name}, 1 }} }} }}")
        self.all[f"{name}_twice"] = Declaration(f"{pointer}{name}_twice[2] = {{ {name}, {name} }};",
                                                f"{pointer}private *{name}_twice")
