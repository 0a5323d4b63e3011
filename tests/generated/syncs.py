# SPDX-License-Identifier: MIT
"""Adds the statements that a whole group runs: barriers, collectives, copies, fences and waits."""

from dataclasses import replace

import collectives
from case import COUNTING_WORDS
from place import Place, Use
from plan import Array
from statements import MAX_DEPTH, Kinds, Statements
from tree import Block, Control, Node


class GroupStatements(Statements):
    def barrier(self) -> Node:
        return Node(f"barrier({self.plan.fence});")

    def flanked(self, before: Place, sync: Node, after: Place) -> Node:
        """@sync, perhaps with a test of the same condition on each side of it."""
        if not self.chance(0.5 if self.has("leaders") else 0.1):
            return sync
        leading = self.chance(0.5)
        condition = self.values.is_leader() if leading else self.values.id_condition()
        sides = []
        for place in (place.inside(False, leading=leading) for place in (before, after)):
            body = Block(self.mark(place)) if self.chance(0.5) else self.block(place, 1)
            sides.append(Block(Control("if ({0}) {{\n{1}\n}}", condition, body)))
        return Node("{0}\n{1}\n{2}", sides[0], sync, sides[1])

    def plain_barrier(self, place: Place) -> Node:
        return self.flanked(place, self.barrier(), place)

    def conditional_barriers(self, place: Place) -> Node:
        inner = place.inside()
        return Block(*(Control("if ({0}) {{\n{1}\n}}", self.values.condition(place, True, 0),
                               Block(self.barrier(), *self.block(inner, 1).children))
                       for _ in range(self.pick(1, 1, 2, 3, 8))))

    def dead_barrier(self, place: Place) -> Node:
        """No work-item reaches it, so it may stand where they have parted."""
        return Node("if ({0} == 99) {1}", self.values.opaque(0), self.barrier())

    def collective(self, place: Place, scope: str, name: str, joins: object) -> Node:
        type, target = self.pick(*collectives.types_of(scope)), self.pick(*self.plan.variables)
        call = f"{scope}_{name}_{type}@(board, l, {{0:{type}}}, {{1:uint}}, {{2}})"
        return Node(f"{target} ^= {call};", self.values.value(place),
                    self.values.value(place, True, 0), joins)

    def group_function(self, place: Place) -> Node:
        return self.collective(place, "work_group", self.pick(*collectives.WHOLE), 1)

    def sub_group_function(self, place: Place) -> Node:
        """Each sub-group takes part as a whole, or not at all."""
        name = self.pick(*collectives.WHOLE, *collectives.SHUFFLES, *collectives.SHUFFLES)
        some = Node(f"(l / {collectives.SUB_GROUP_SIZE} + {{0:uint}}) % 3",
                    self.values.value(place, True, 0))
        return self.collective(place, "sub_group", name, self.pick(1, some))

    def partial_function(self, place: Place) -> Node:
        """Some work-items take part, perhaps in a loop that they leave one by one."""
        name, i = self.pick(*collectives.PARTIAL), self.plan.fresh("i")
        if self.chance(0.5):
            return self.collective(place, "sub_group", name, self.values.condition(place, False))
        # On the oracle, those that have left go on to the loop's end. Nothing changes for them.
        target = self.pick(*self.plan.variables)
        call = f"sub_group_{name}_uint@(board, l, own, 0, {i} < end)"
        return Node(f"{{{{\nuint end = {{0:uint}} % 4, own = {{1:uint}};\n#ifdef OCLGRIND\n"
                    f"for (uint {i} = 0; {i} < 3; {i}++)\n#else\n"
                    f"for (uint {i} = 0; {i} < end; {i}++)\n#endif\n"
                    f"own = {call} + ({i} < end);\n{target} ^= own;\n}}}}",
                    self.values.value(place), self.values.value(place))

    def with_uses(self, place: Place, uses: dict[str, Use], **changes: object) -> Place:
        """A jump out of here first passes a barrier, since its target expects other uses."""
        barrier = str(self.barrier())
        jumps = tuple(jump if barrier in jump else f"{{ {barrier} {jump} }}"
                      for jump in place.group_jumps)
        return replace(place, uses=uses, **{"group_jumps": jumps} | changes)

    def phase(self, place: Place) -> Node:
        """A barrier, and statements that use the arrays in a new way."""
        inner = self.with_uses(place, self.plan.pick_uses(place.uses))
        return Control("{0}\n{1}", self.barrier(), self.block(inner, 4))

    def phases(self, place: Place) -> Node:
        inner = place.inside()
        phases = Block(*(self.phase(inner) for _ in range(self.pick(1, 2, 2, 3))))
        return Control("{0}\n{1}", phases, self.barrier())

    def swap(self, place: Place) -> Node:
        return Node("{0}\n{1}", self.barrier(), self.pick(
            "pair = swapped@(pair);", "swap@(&pair);", "pair = (pair@){ pair.back, pair.front };"))

    def start_copy(self, place: Place, to: Array, source: Array | None, event: str) -> Node:
        values, items = self.values, self.plan.items
        target = values.pointer(to.name, to.space, to.element)
        count = self.pick(items, items, values.opaque(items), self.values.number(items))
        if source:
            origin = values.pointer(source.name, source.space, source.element)
        else:
            origin = Node(f"(global const {to.type} *)in + {COUNTING_WORDS} + {{0:uint}} % 200",
                          values.value(place, True, 1))
        if not source and self.chance(0.3):
            return Node("async_work_group_strided_copy({0}, {1}, {2}, 3, {3})", target, origin,
                        count, event)
        return Node("async_work_group_copy({0}, {1}, {2}, {3})", target, origin, count, event)

    def declare_events(self) -> tuple[str, list[str], str]:
        """A declaration, the names of two events that start as 0, and a wait for both."""
        e = self.plan.fresh("e")
        if self.chance(0.5):
            return f"event_t {e} = 0;", [e, e], f"wait_group_events(1, &{e});"
        declaration = f"event_t {e}[2], none = 0;\n{e}[0] = none;\n{e}[1] = none;"
        if self.chance(0.15):
            # Oclgrind's Clang crashes on the initialiser.
            declaration = f"#ifdef OCLGRIND\n{declaration}\n#else\n" \
                f"event_t {e}[2] = {{ 0, 0 }};\n#endif"
        names = self.pick([f"{e}[0]", f"{e}[1]"], [f"{e}[one]", f"{e}[1 - one]"])
        return declaration, names, self.pick(
            f"wait_group_events(2, {e});",
            f"wait_group_events(1, &{names[0]});\nwait_group_events(1, &{names[1]});")

    def copy(self, place: Place) -> Node:
        """One copy or two, other work while they are in flight, the wait, and work after it."""
        plan, sums = self.plan, self.plan.arrays[0]
        tiles = [array for array in plan.arrays if array.name in ("tile", "lent", "pair.back")]
        tile, other = self.pick(*tiles), self.pick(*tiles)
        declaration, events, wait = self.declare_events()
        # Each is a destination and a source, where None is the input.
        copies = self.pick([(tile, None)], [(tile, None)], [(tile, sums)], [(sums, tile)],
                           [(tile, None), (sums, tile)], [(tile, None), (other, None)])
        fenced = len(copies) == 2 and (copies[1][1] is tile or other is tile or self.chance(0.3))
        if len(copies) == 1 or fenced:
            events, wait = [events[0]] * 2, f"wait_group_events(1, &{events[0]});"

        after = plan.pick_uses(place.uses)
        after |= {source.name: Use.READ for _, source in copies if source}
        after |= {to.name: self.pick(Use.READ, Use.OWN) for to, _ in copies}
        in_flight = {to.name: Use.IN_FLIGHT for to, _ in copies}
        during = self.with_uses(place.inside(), after | in_flight, copying=True, group_jumps=())
        landed = self.with_uses(place.inside(), after)

        steps = []
        for (to, source), event in zip(copies, events):
            if steps and fenced:
                fence = Node("async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);")
                steps.append(self.flanked(during, fence, during))
            start = Node("{0} = {1};", event, self.start_copy(during, to, source, event))
            steps.append(self.flanked(during, start, during))
        steps += [self.block(during, 2) if self.chance(0.5) else Block(),
                  self.flanked(during, Node("{0}", wait), landed), self.block(landed, 2)]
        lines = [self.barrier(), declaration, *steps, self.barrier()]
        return Node("{{\n" + "{}\n" * len(lines) + "}}", *lines)

    def kinds(self, place: Place) -> Kinds:
        has, together = self.has, place.together
        free = together and not place.copying
        nests = place.depth < MAX_DEPTH and self.left > 0
        return super().kinds(place) + [
            (1 * (together and has("barriers")), self.plain_barrier),
            (0.7 * (together and nests and has("barriers")), self.conditional_barriers),
            (4 * (together and has("collectives")), self.group_function),
            (4 * (together and has("sub-groups")), self.sub_group_function),
            (3 * (together and has("sub-groups")), self.partial_function),
            (0.1 * has("barriers"), self.dead_barrier),
            (2 * (free and nests and has("barriers", "leaders", "parts")), self.phases),
            (3 * (free and has("pairs") and not place.in_helper), self.swap),
            (3 * (free and nests and has("copies")), self.copy),
        ]
