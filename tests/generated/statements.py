# SPDX-License-Identifier: MIT
"""Makes the statements that one work-item runs by itself: assignments and control flow."""

from collections.abc import Callable

import halves
from place import Place, Use
from plan import BITS, Array, Plan, swizzle, unsigned
from tree import Block, Control, Node
from values import Values

MAX_DEPTH = 3
Kinds = list[tuple[float, Callable[[Place], Node]]]


class Helper(Control):
    """A call of a function whose body is the only child. The function takes, by value, each of
    the kernel's variables that it names; declarations.py fills in the list."""

    def __init__(self, name: str, attributes: str, target: str, body: Node) -> None:
        super().__init__("", body)
        self.name, self.attributes, self.target = name, attributes, target

    def __str__(self) -> str:
        return f"{self.target} ^= {self.name}(...);"


class Statements:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.pick, self.chance, self.has = plan, plan.pick, plan.chance, plan.has
        self.values = Values(plan)
        self.left = plan.statements

    def update(self, target: object, type: str, value: Node) -> Node:
        # An unsigned operand makes the sum unsigned, so that it cannot overflow.
        operator = self.pick("=", "+=", "+=", "^=", "-=")
        if operator != "=":
            type = "ulong" if BITS[type] == 64 else "uint"
        return Node(f"{{0}} {operator} {{1:{type}}};", target, value)

    def assign(self, place: Place) -> Node:
        name = self.pick(*self.plan.variables)
        return self.update(name, self.plan.variables[name], self.values.value(place))

    def assign_uniform(self, place: Place) -> Node:
        return self.update(self.pick("u0", "u1"), "uint", self.values.value(place, True))

    def assign_private(self, place: Place) -> Node:
        element = self.values.private_element(place, 1)
        # As a plain node, it cannot shrink to something that is no variable.
        return self.update(Node(element.template, *element.children), element.type,
                           self.values.value(place))

    def assign_half(self, place: Place) -> Node:
        return Node("{0} = {1};", self.pick(*halves.VARIABLES), self.values.half(place, False, 2))

    def assign_vector(self, place: Place) -> Node:
        type, width = self.plan.vector
        count = self.pick(*(count for count in (1, 2, 3, 4, 8, 16) if count <= width))
        lanes = swizzle(self.plan.pick_lanes(width, count), width)
        if count * 2 == width and self.chance(0.5):
            lanes = self.pick(".lo", ".hi", ".even", ".odd")
        return Node("{0}{1} {2} {3};", self.pick("w0", "w1"), lanes, self.pick("=", "^="),
                    self.values.vector(place, type, count))

    def load(self, place: Place) -> Node:
        name = self.pick(*self.plan.variables)
        return self.update(name, self.plan.variables[name], self.values.shared(place, False, 0))

    def store_part(self, place: Place, array: Array, index: Node) -> Node:
        count, arms = len(array.parts), []
        for number, part in enumerate(array.parts):
            target = self.values.element(place, array, Node("{0} / {1}", index, count))
            arms.append(Node("if ({0} % {1} == {2}) {{\n{3}{4} = {5};\n}}", index, count, number,
                             target, swizzle(part, array.width),
                             self.values.vector(place, array.type, len(part), 0)))
        return Block(*arms)

    def store(self, place: Place, array: Array | None = None) -> Node:
        values = self.values
        array = array or self.pick(*values.usable(place, Use.OWN, Use.MIRRORED))
        if place.uses[array.name] is Use.LEADER:
            index = values.index(place, array.length * max(len(array.parts), 1), False, 1)
            index = Node("({0})", index) if array.parts else index
        else:
            index = values.own_index(place, array)
        if array.parts:
            return self.store_part(place, array, index)
        return self.update(values.element(place, array, index), array.type, values.value(place))

    def atomic(self, place: Place) -> Node:
        """The order in which the work-items come leaves no trace in the result."""
        values = self.values
        arrays = [array for array in self.plan.arrays if place.uses[array.name] is Use.ATOMIC]
        if arrays and self.chance(0.7):
            array = self.pick(*arrays)
            target = values.element(place, array, values.index(place, array.length, False, 1))
            return Node(f"atomic_{self.plan.atomic}(&{{0}}, {{1:{array.type}}});", target,
                        values.value(place))
        if self.chance(0.25):
            return Node("atomic_add(&counts[4], atomic_inc(&counts[5]) * 7 ^ 9);")
        if self.chance(0.2) and not self.plan.narrow:
            return Node("atom_add((global ulong *)&counts[6], {0:ulong});", values.value(place))
        slot = self.plan.random.randrange(4)
        return Node(f"atomic_{('add', 'max', 'or', 'xor')[slot]}(&counts[{slot}], {{0:uint}});",
                    values.value(place))

    def mark(self, place: Place) -> Node:
        return self.update("marks[g]", "uint", self.values.value(place))

    def be_there(self, place: Place) -> Node:
        return Node("{0} ^= is_there@(l);", self.pick(*self.plan.variables))

    def lead(self, place: Place) -> Node:
        """Steps that only the leader takes, each behind a test of its own."""
        inner, steps = place.inside(False, leading=True), []
        arrays = [array for array in self.plan.arrays if place.uses[array.name] is Use.LEADER]
        array = self.pick(*arrays or [None])
        stores = self.chance(0.7)
        for _ in range(self.pick(1, 2, 2, 3) if array else 1):
            stores = not stores
            if not array or self.chance(0.1):
                body = self.block(inner)
            elif stores:
                body = Block(self.store(inner, array))
            else:
                name = self.pick(*self.plan.variables)
                if self.chance(0.5):
                    steps.append(Node("{0} = {1};", name, self.values.constant()))
                body = Block(Node("{0} = {1};", name,
                                  self.values.shared(inner, self.chance(0.5), 0, array)))
            steps.append(Control("if ({0}) {{\n{1}\n}}", self.values.is_leader(), body))
        return Block(*steps)

    def wrap(self, place: Place) -> Node:
        """A sequence number that passes its type's limit within the group. The statements inside
        get the local id back from it, by way of a 64-bit extension."""
        type = self.pick("uint", "uint", "uint", "uint", "int", "int", "ushort", "uchar", "char")
        seq, base = self.plan.fresh("seq"), self.plan.fresh("base")
        if self.has("offsets") and self.chance(0.5):
            start = Node("get_global_offset(0) + get_group_id(0) * {0}", self.plan.local_size[0]
                         if self.has("small groups") else "get_local_size(0)")
            now = "get_global_id(0)"
        else:
            start, now = self.values.near_limit(type), f"(uint){base} + x"
        span = f"(long)({unsigned(type)})-1 + 1"
        before, after = f"((long){seq} - {base})", f"((long){seq} - {base} + {span})"
        guard, x = self.pick(
            (f"{seq} >= {base}", before), (f"{seq} >= {base}", before), (f"{seq} < {base}", after),
            (f"(ulong){before} < {self.plan.local_size[0]}", before),
            ("1", f"({unsigned(type)})((uint){seq} - {base})"),
            ("1", f"({before} + ({seq} < {base} ? {span} : 0))"))
        body = self.block(place.inside(guard == "1", x_spellings=(x,)))
        return Control(f"{{{{\n{type} {base} = {{0}}, {seq} = {now};\n"
                       f"if ({guard}) {{{{\n{{1}}\n}}}}\n}}}}", start, body)

    def branch(self, place: Place) -> Node:
        uniform = self.chance(0.5)
        condition, inner = self.values.condition(place, uniform), place.inside(uniform)
        if self.chance(0.6):
            return Control("if ({0}) {{\n{1}\n}}", condition, self.block(inner))
        return Control("if ({0}) {{\n{1}\n}} else {{\n{2}\n}}", condition, self.block(inner),
                       self.block(inner))

    def switch(self, place: Place) -> Node:
        uniform = self.chance(0.5)
        inner = place.inside(uniform)
        labels = [f"case {n}" for n in self.plan.random.sample(range(5), self.pick(1, 2, 3))]
        arms = [Node("{0}: {{\n{1}\n}}{2}", label, self.block(inner, 2), self.pick(" break;", ""))
                for label in labels + ["default"] * self.chance(0.5)]
        return Control("switch ({0:uint} % 5) {{\n" +
                       "".join(f"{{{i + 1}}}\n" for i in range(len(arms))) + "}}",
                       self.values.value(place, uniform, 1), *arms)

    def loop(self, place: Place) -> Node:
        uniform, i, jumps = self.chance(0.6), self.plan.fresh("i"), ("break;", "continue;")
        together = uniform and place.together and self.chance(0.8)
        items, count = self.plan.items, self.values.value(place, uniform, 1)
        head, same = self.pick(
            (f"for (uint {i} = 0, end = {{0:uint}} % 4; {i} < end; {i}++) {{{{\n{{1}}\n}}}}", True),
            (f"for (uint {i} = {{0:uint}} % 3 + 1; {i}--;) {{{{\n{{1}}\n}}}}", True),
            (f"for (uint {i} = l, end = {{0:uint}} % 4 * {items}; {i} < end; {i} += {items}) "
             "{{\n{1}\n}}", False),
            (f"{{{{\nuint {i} = 0;\ndo {{{{\n{{1}}\n}}}} while (++{i} < {{0:uint}} % 4);\n}}}}",
             True))
        counters = place.counters + ((i, same and together),)
        if together:
            inner = place.inside(counters=counters, group_jumps=place.group_jumps + jumps)
        else:
            inner = place.inside(False, counters=counters, own_jumps=place.own_jumps + jumps)
        return Control(head, count, self.block(inner))

    def goto(self, place: Place) -> Node:
        """A jump over a block, or a loop with two entries."""
        uniform, label = self.chance(0.5), self.plan.fresh("label")
        inner, condition = place.inside(uniform), self.values.condition(place, uniform)
        if self.chance(0.5):
            return Control(f"if ({{0}}) goto {label};\n{{{{\n{{1}}\n}}}}\n{label}:;", condition,
                           self.block(inner))
        return Control(f"{{{{\nuint turns = 0;\nif ({{0}}) goto {label};\n"
                       f"{label}_top: {{{{\n{{1}}\n}}}}\n{label}: {{{{\n{{2}}\n}}}}\n"
                       f"if (++turns < {{3:uint}} % 3) goto {label}_top;\n}}}}", condition,
                       self.block(inner, 2), self.block(inner, 2),
                       self.values.value(place, uniform, 0))

    def jump(self, place: Place) -> Node:
        uniform = not place.own_jumps or bool(place.group_jumps) and self.chance(0.3)
        jump = self.pick(*(place.group_jumps if uniform else place.own_jumps))
        condition = self.values.condition(place, uniform)
        # The whole group seldom leaves the kernel, or little of it would run.
        if uniform and jump in ("return;", "goto done;"):
            condition = Node("{0} && group == 1", condition)
        return Node("if ({0}) {1}", condition, jump)

    def helper(self, place: Place) -> Node:
        together, name = place.together and self.chance(0.6), self.pick(*self.plan.variables)
        leave = (f"return {self.pick(*self.plan.variables)};",)
        inner = place.inside(together, in_helper=True, x_spellings=(), counters=(),
                             group_jumps=leave * together, own_jumps=leave * (not together))
        result = " + ".join(f"(ulong){variable}" for variable in self.plan.variables)
        attributes = self.pick("", "static ", "static inline ", "__attribute__((noinline)) ")
        return Helper(self.plan.fresh("helper") + "@", attributes, name,
                      Node("{0}\nreturn {1};", self.block(inner, 4), result))

    def kinds(self, place: Place) -> Kinds:
        has, nests = self.has, place.depth < MAX_DEPTH and self.left > 0
        led = Use.LEADER in place.uses.values()
        return [
            (3, self.assign), (1.5, self.mark), (0.7 * place.together, self.assign_uniform),
            (1.5 * bool(self.values.readable(place, False)), self.load),
            (3 * bool(self.values.usable(place, Use.OWN, Use.MIRRORED)), self.store),
            (2 * has("private arrays"), self.assign_private), (4 * has("halves"), self.assign_half),
            (3 * has("vectors"), self.assign_vector), (2 * has("atomics"), self.atomic),
            (0.7 * has("sub-groups"), self.be_there),
            ((1 + 6 * led) * (has("leaders") and not place.leading), self.lead),
            (3 * (nests and has("wraps")), self.wrap),
            (2.5 * (nests and has("branches")), self.branch),
            (1.5 * (nests and has("switches")), self.switch),
            (2.5 * (nests and has("loops")), self.loop),
            (1.5 * (nests and has("gotos")), self.goto),
            (1.5 * (nests and has("helpers")), self.helper),
            (1.5 * (has("jumps") and bool(place.own_jumps + place.group_jumps)), self.jump),
        ]

    def block(self, place: Place, most: int = 3) -> Block:
        statements = []
        for _ in range(self.plan.random.randint(1, most) if self.left > 0 else 1):
            self.left -= 1
            statements.append(self.plan.weighted(*self.kinds(place))(place))
        return Block(*statements)
