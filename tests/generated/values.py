# SPDX-License-Identifier: MIT
"""Makes expressions that are defined for every value of their operands.

Where @uniform is true, the expression has one value for the whole group.
"""

import halves
from case import COUNTING_WORDS, INPUT_WORDS
from place import Place, Use
from plan import BITS, TYPES, Array, Plan, swizzle, unsigned, vector_type
from tree import Node, Spelling, Value

BUILT_INS = {
    1: ["abs", "clz", "popcount"],
    2: ["abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "min", "max", "mul_hi", "rotate"],
    3: ["bitselect", "select", "mad_sat"],
}
# On longs, Oclgrind gives 0 for add_sat(LONG_MIN, LONG_MIN), and the like.
# tests/kernels/integers.py checks these instead.
BEYOND_OCLGRIND = {("add_sat", "long"), ("sub_sat", "long"), ("mad_sat", "long")}
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]


class Values:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.pick, self.chance, self.has = plan, plan.pick, plan.chance, plan.has

    def number(self, limit: int = 9) -> int:
        return self.plan.random.randint(1, limit)

    def opaque(self, number: int) -> Node:
        """A small number that the compiler cannot know."""
        ways = [f"({number} * one)"] + [f"in[{number}]"] * (number < COUNTING_WORDS)
        return Spelling(f"{number}u", self.pick(*ways))

    def id(self, place: Place) -> Node:
        """The work-item's number in its group."""
        if place.x_spellings and self.chance(0.8):
            x = self.pick(*place.x_spellings)
            return Spelling("l", f"(row + {x})" if len(self.plan.local_size) > 1 else x)
        return Spelling("l", self.pick("l", "l", "l", "(int)l", "(size_t)l", "(uchar)l"))

    def pointer(self, name: str, space: str, element: str) -> Node:
        """An array's address, which may pass through a struct, a union or another array."""
        if not self.has("aggregates") or self.chance(0.3):
            return Node(name)
        kind, stem = f"{space}_{element}", name.replace(".", "_")
        ways = [f"view_of_{kind}@({name}, {self.number()}).p",
                f"(view_{kind}@){{{{ {name}, 1 }}}}.p",
                f"first_of_{kind}@(view_of_{kind}@({name}, 2))"]
        # These variables are set once, and a pair's pointers change.
        if name == stem:
            ways += [f"{name}_view.p", f"{name}_union.second", f"{name}_twice[l & 1]",
                     f"{name}_twice[one]", f"{name}_nest.views[1].p", f"spaces.to_{name}"]
        return Spelling(name, self.pick(*ways))

    def index(self, place: Place, length: int, uniform: bool, depth: int) -> Node:
        """Any index below @length."""
        items, id = self.plan.items, self.id(place)
        ways = [Node(str(self.plan.random.randrange(length)))]
        if length == 1:
            return ways[0]
        if uniform or self.has("gathers"):
            ways.append(Node("{0:uint} % {1}", self.value(place, uniform, depth - 1), length))
        if not uniform:
            ways.append(Node("({0} + {1}) % {2}", id, self.number(), length))
        if not uniform and length >= items:
            start = self.plan.random.randint(0, length - items)
            ways += [Node("{0} + {1}", id, start), Node("{1} - {0}", id, start + items - 1)]
        if not uniform and length >= 8 * items + 512:
            ways += [Node("{0} * {1} + 256", id, self.pick(2, 3, 4, 5, 8)),
                     Node("{0} / 16 * 40 + {0} % 16 + 256", id), Node("g + 300"),
                     Node("({1})({0} + {2}) + 384", id, self.pick("char", "uchar"),
                          self.pick(120, 128, 250, 256))]
        return self.pick(*ways)

    def element(self, place: Place, array: Array, index: Node) -> Node:
        return Node("{0}[{1}]", self.pointer(array.name, array.space, array.element), index)

    def own_index(self, place: Place, array: Array) -> Node:
        if place.uses[array.name] is Use.MIRRORED:
            return Node("({0} - {1})", self.plan.items - 1, self.id(place))
        return self.id(place)

    def usable(self, place: Place, *uses: Use) -> list[Array]:
        """The arrays that have one of these uses, with the leader's if only it is here."""
        uses += (Use.LEADER,) * place.leading
        return [array for array in self.plan.arrays if place.uses[array.name] in uses]

    def readable(self, place: Place, uniform: bool) -> list[Array]:
        if uniform:
            return self.usable(place, Use.READ)
        return self.usable(place, Use.READ) + [
            array for array in self.usable(place, Use.OWN, Use.MIRRORED) if not array.parts]

    def shared(self, place: Place, uniform: bool, depth: int, array: Array | None = None) -> Value:
        array = array or self.pick(*self.readable(place, uniform))
        if place.uses[array.name] in (Use.OWN, Use.MIRRORED):
            index = self.own_index(place, array)
        else:
            index = self.index(place, array.length, uniform, depth)
        lane = swizzle(self.plan.pick_lanes(array.width, 1), array.width) if array.parts else ""
        return Value(array.type, "{0}{1}", self.element(place, array, index), lane)

    def input(self, place: Place, uniform: bool, depth: int) -> Value:
        name, space = self.pick(*[("in", "global")] * 3, ("table", "constant"))
        pointer = self.pointer(name, space, "input")
        index, type = self.index(place, INPUT_WORDS // 2, uniform, depth), self.plan.pick_type()
        if type != "uint":
            return Value(type, f"(({space} const {type} *){{0}})[{{1}}]", pointer, index)
        if not uniform and self.chance(0.15):
            return Value(type, "({1} >= {2} ? {0}[{1} - {2}] : 7)", pointer, self.id(place),
                         self.number(3))
        return Value(type, "{0}[{1}]", pointer, index)

    def private_element(self, place: Place, depth: int) -> Value:
        name = self.pick(*self.plan.private_arrays)
        type, length = self.plan.private_arrays[name]
        return Value(type, "{0}[{1:uint} % {2}]", self.pointer(name, "private", type),
                     self.value(place, self.chance(0.3), depth - 1), length)

    def constant(self) -> Value:
        type = self.plan.pick_type()
        if self.chance(0.6):
            return Value("uint", f"{self.number(40)}u")
        limit = self.pick(1 << BITS[type], 1 << BITS[type] - 1)
        return Value(type, f"({type}){(limit + self.pick(-9, -2, -1, 0, 1)) % (1 << 64):#x}")

    def size(self, text: str) -> Value:
        """A size_t, as the oracle has it."""
        return Value("ulong", "(ulong)" * self.plan.narrow + text)

    def disguised(self) -> Value:
        """The same for the whole group, though it is computed from a work-item's ids."""
        items, d = self.plan.items, self.plan.random.randrange(len(self.plan.local_size))
        return self.pick(
            self.size(f"(get_global_id({d}) - get_local_id({d}))"),
            Value("uint", "(g / {0})", self.opaque(items)), Value("uint", "(g - l)"),
            Value("int", "(l < {0})", self.opaque(items)),
            Value("uint", "in[300 + g / {0}]", self.opaque(items)))

    def variable(self, place: Place, uniform: bool) -> Value:
        counters = [name for name, same in place.counters if same or not uniform]
        if counters and self.chance(0.25):
            return Value("uint", self.pick(*counters))
        if uniform:
            return Value("uint", self.pick("u0", "u0", "u1", "u1", "group"))
        name = self.pick(*self.plan.variables)
        return Value(self.plan.variables[name], name)

    def launch_value(self, place: Place, uniform: bool) -> Value:
        if uniform:
            name = self.pick("group_id", "local_size", "num_groups", "global_offset", "global_size")
        elif self.chance(0.6):
            return Value("", "{0}", self.id(place))
        else:
            name = self.pick("global_id", "local_id")
        return self.size(f"get_{name}({self.plan.random.randrange(len(self.plan.groups))})")

    def leaf(self, place: Place, uniform: bool, depth: int) -> Value:
        uniform = uniform or self.chance(0.2)
        loads = depth >= 0
        return self.plan.weighted(
            (4, lambda: self.variable(place, uniform)),
            (1.5, lambda: self.launch_value(place, uniform)),
            (3 * uniform, self.constant),
            (3 * (uniform and self.has("disguises")), self.disguised),
            (2.5 * loads, lambda: self.input(place, uniform, depth)),
            (3 * (loads and bool(self.readable(place, uniform))),
             lambda: self.shared(place, uniform, depth)),
            (2 * (loads and not uniform and self.has("private arrays")),
             lambda: self.private_element(place, depth)),
            (1 * (loads and not uniform and self.has("wraps")), lambda: self.wrapping_load(place)),
            (2 * (not uniform and self.has("vectors")), self.component))()

    def component(self) -> Value:
        type, width = self.plan.vector
        return Value(type, self.pick("w0", "w1") + swizzle(self.plan.pick_lanes(width, 1), width))

    def arithmetic(self, a: Value, b: Value) -> Value:
        """Signed arithmetic has operands too narrow to overflow."""
        type, operator = self.plan.pick_type(), self.pick(*"++-*^^&|", "<<", ">>")
        if BITS[type] >= 32 and operator in ("+", "-", "*", "<<"):
            if type != unsigned(type) and operator != "<<" and self.chance(0.5):
                half = "short" if type == "int" else "int"
                return Value(type, f"(({type}){{0:{half}}} {operator} {{1:{half}}})", a, b)
            type = unsigned(type)
        elif operator in ("*", "<<"):
            return Value(type, f"({type})((uint){{0:{type}}} {operator} {{1:{type}}})", a, b)
        cast = f"({type})" * (BITS[type] < 32)
        return Value(type, f"{cast}({{0:{type}}} {operator} {{1:{type}}})", a, b)

    def division(self, a: Value, b: Value) -> Value:
        type, operator = self.plan.pick_type(), self.pick("/", "%")
        divisor = self.pick(f"({type}){self.pick(2, 3, 7, 8, 16, 100)}",
                            f"({type})({{1:uint}} % 99 + 1)")
        guarded = f"{{1:{type}}} > 0 ? {{0:{type}}} {operator} {{1:{type}}} : 1"
        if self.chance(0.3):
            return Value(type, f"({type})({guarded})", a, b)
        operands = (a, b) if "{1" in divisor else (a,)
        return Value(type, f"({type})({{0:{type}}} {operator} {divisor})", *operands)

    def built_in(self, operands: list[Value]) -> Value:
        type, count = self.pick(*TYPES), self.pick(1, 2, 2, 2, 3)
        name = self.pick(*BUILT_INS[count], *[f"convert_{self.pick(*TYPES)}_sat"] * (count == 1))
        if (name, type) in BEYOND_OCLGRIND:
            type = type.replace("long", "int")
        fields = ", ".join(f"{{{i}:{type}}}" for i in range(count))
        return Value(type, f"({type}){name}({fields})", *operands[:count])

    def exact_float(self, a: Value, b: Value) -> Value:
        """No step rounds, so it does not matter whether the compiler fuses them."""
        type = self.pick("float", "float" if self.plan.narrow else "double")
        return Value("int", f"(int)(({type}){{0:short}} * 0.5f + ({type}){{1:uchar}})", a, b)

    def half(self, place: Place, uniform: bool, depth: int) -> Node:
        """Any half, in the terms of halves.py."""
        if depth > 0 and self.chance(0.8):
            template = self.pick(*halves.OPERATIONS)
            return Node(template, *(self.half(place, uniform, depth - 1)
                                    for field in ("{0}", "{1}") if field in template))
        if not uniform and self.chance(0.4):
            return Node(self.pick(*halves.VARIABLES))
        return Node(self.pick(*halves.FROM_INTEGER), self.value(place, uniform, 0))

    def of_halves(self, place: Place, uniform: bool, depth: int) -> Value:
        a = self.half(place, uniform, depth)
        if self.chance(0.3):
            return Value("int", f"({{0}} {self.pick(*COMPARISONS)} {{1}})", a,
                         self.half(place, uniform, 0))
        return Value("int", self.pick(*halves.TO_INTEGER), a)

    def value(self, place: Place, uniform: bool = False, depth: int | None = None) -> Value:
        depth = self.plan.value_depth if depth is None else depth
        if depth <= 0 or self.chance(0.2):
            return self.leaf(place, uniform, depth)

        def operand() -> Value:
            return self.value(place, uniform, depth - 1)

        type = self.plan.pick_type()
        return self.plan.weighted(
            (6, lambda: self.arithmetic(operand(), operand())),
            (1, lambda: Value(type, f"({type})({{0}} ? {{1:{type}}} : {{2:{type}}})",
                              self.condition(place, uniform, depth - 1), operand(), operand())),
            (2 * self.has("wraps"), lambda: self.extension(operand())),
            (2 * self.has("divisions"), lambda: self.division(operand(), operand())),
            (4 * self.has("built-ins"), lambda: self.built_in([operand() for _ in range(3)])),
            (4 * self.has("halves"), lambda: self.of_halves(place, uniform, depth)),
            (2 * self.has("floats"), lambda: self.exact_float(operand(), operand())))()

    def near_limit(self, type: str) -> Node:
        """A uint that a group's first ids take past the greatest value of @type."""
        limit = (1 << BITS[type] - (type != unsigned(type))) % (1 << 32)
        short_by = self.number(self.plan.local_size[0] + 1)
        return Node("({0:#x}u - {1})", limit, self.pick(short_by, *[self.opaque(short_by)] * 3))

    def extension(self, a: Value) -> Value:
        """The upper bits of a sum that wraps and is then extended."""
        type = self.pick("uint", "uint", "int", "int", "uchar", "short")
        return Value("long", f"((long)({type})({{0}} + {{1:uint}}) >> {self.pick(0, 3, 20)})",
                     self.near_limit(type), a)

    def wrapping_load(self, place: Place) -> Value:
        """The index passes a limit within the group, upwards or downwards. The work-items on
        one side of the limit are in bounds, and load."""
        type, step = self.pick("uint", "uint", "int", "ushort"), self.pick(1, 1, 2, 3, 4, -1, -2)
        first = f"{{0}} + {self.plan.local_size[0] * (step < 0)}"
        side = self.pick(first, f"{first} + {step * self.plan.items}")
        index = f"(ulong)((long)({type})({first} + {step} * (uint){{1}}) - ({type})({side}) + 900)"
        return Value("uint", f"({index} < {INPUT_WORDS} ? in[{index}] : 7)", self.near_limit(type),
                     self.id(place))

    def vector(self, place: Place, type: str, width: int, depth: int = 1) -> Node:
        """An expression of exactly this type."""
        name, own_type, own_width = vector_type(type, width), *self.plan.vector
        if width == 1:
            return Node(f"{{0:{type}}}", self.value(place))
        kind = self.pick("splat", "halves", *["swizzle"] * 2 * self.has("vectors"),
                         *["operator", "built-in", "load"] * (depth > 0))
        if kind == "splat":
            return Node(f"({name})({{0:{type}}})", self.value(place))
        if kind == "halves":
            return Node(f"({name})({{0}}, {{1}})", self.vector(place, type, width // 2, 0),
                        self.vector(place, type, width - width // 2, 0))
        if kind == "swizzle":
            lanes = "".join(self.plan.pick_lanes(own_width, 1) for _ in range(width))
            saturate = self.pick("", "_sat") * (type != own_type)
            return Node(f"convert_{name}{saturate}({self.pick('w0', 'w1')}.s{lanes})")
        if kind == "load":
            return Node(f"vload{width}({{0}}, (global const {type} *)in + 512)",
                        self.index(place, 32, False, 0))
        if kind == "built-in":
            function = self.pick("min", "max", "add_sat", "sub_sat", "hadd", "rotate")
            if (function, type) in BEYOND_OCLGRIND:
                function = "rhadd"
            return Node(f"{function}({{0}}, {{1}})",
                        *(self.vector(place, type, width, depth - 1) for _ in range(2)))
        operator = self.pick(*"+-*^&|", "<<", ">>", "<", "==")
        operands = unsigned(type) if operator in ("+", "-", "*", "<<") else type
        return Node(f"as_{name}({{0}} {operator} {{1}})",
                    *(self.vector(place, operands, width, depth - 1) for _ in range(2)))

    def is_leader(self) -> Node:
        leader = self.plan.leader
        ways = [f"l == {leader}", f"l == {leader}", f"l == {self.opaque(leader)}",
                f"l + 1 == {self.opaque(leader + 1)}"]
        if not leader:
            ways.append("!(get_local_id(0) | get_local_id(1) | get_local_id(2))")
        return Spelling(ways[0], self.pick(*ways))

    def id_condition(self) -> Value:
        """It reads nothing that changes, so it holds or fails for a work-item throughout."""
        bound = self.number(self.plan.items)
        return self.pick(Value("int", "({0})", self.is_leader()), Value("int", f"(l < {bound})"),
                         Value("int", "(l >= {0})", self.opaque(bound)),
                         Value("uint", f"(l & {self.pick(1, 2, 3, 8)})"))

    def condition(self, place: Place, uniform: bool, depth: int | None = None) -> Value:
        depth = min(self.plan.value_depth, 1) if depth is None else depth
        if not uniform and self.chance(0.3):
            return self.id_condition()
        if depth > 0 and self.chance(0.2):
            return Value("int", f"({{0}} {self.pick('&&', '||')} {{1}})",
                         *(self.condition(place, uniform, depth - 1) for _ in range(2)))
        a, type = self.value(place, uniform, depth), self.plan.pick_type()
        if self.chance(0.3):
            return Value("int", f"({{0:{type}}} {self.pick(*COMPARISONS)} {{1:{type}}})", a,
                         self.value(place, uniform, 0))
        return self.pick(Value("uint", f"({{0:uint}} & {self.pick(1, 2, 3, 5)})", a),
                         Value("int", f"({{0:uint}} % 3 {self.pick('==', '!=')} 0)", a))
