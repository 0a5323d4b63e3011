# SPDX-License-Identifier: MIT
"""Makes a kernel from a seed. It is legal and free of races, and so has exactly one result.

In its source, l is a work-item's number in its group and g its number in the launch. u0 and u1
are the same for the whole group. v0 to v3, the vectors w0 and w1, the halves h0 and h1, and the
arrays few and many are each work-item's own, and end up in out[g]. It may write marks[g] at any
time.
"""

from dataclasses import replace

import halves
from case import Case, Launch
from declarations import Declarations
from place import Place, Use
from plan import Plan, swizzle
from statements import Helper
from syncs import GroupStatements
from tree import Block, Node, indented


class Kernel:
    def __init__(self, seed: int, narrow: bool = False) -> None:
        self.seed, self.plan = seed, Plan(seed, narrow)
        self.declarations = Declarations(self.plan)
        self.tree = self.make_tree()

    def make_tree(self) -> Node:
        plan, make = self.plan, GroupStatements(self.plan)
        leave = ("goto done;", "goto done;", "return;")
        place = Place(plan.pick_uses({}), group_jumps=leave)
        shares = len(plan.arrays) > 1 or plan.shares_global
        sections = [make.block(place, 4)]
        while make.left > 1:
            if shares and plan.chance(0.5):
                place = replace(place, uses=plan.pick_uses(place.uses))
                sections.append(Node("{0}\n{1}", make.barrier(), make.block(place, 4)))
            else:
                # It must go with the section before, which has set the arrays' uses.
                sections[-1] = Node("{0}\n{1}", sections[-1], make.block(place, 4))

        # No barrier follows the last statements, so any work-item may leave them early.
        local = [array for array in plan.arrays if array.space == "local"]
        place = replace(place, uses=place.uses | {array.name: Use.READ for array in local},
                        together=False, group_jumps=(), own_jumps=leave)
        reads = [Node("hash = hash * 31 + {0}[l % {1}]{2};", array.name, array.length,
                      swizzle(f"{lane:x}", array.width) * bool(array.parts))
                 for array in local for lane in range(array.width)]
        last = [Block(*reads), make.block(place) if plan.has("jumps") else Block()]
        sections.append(Node("{0}\n{1}\n{2}", make.barrier() if local else "", *last))
        return Node("ulong hash = 0;\n{0}\ndone:\n{1}\nout[g] = hash;", Block(*sections),
                    self.results())

    def results(self) -> Block:
        plan = self.plan
        names = [*plan.variables, "u0", "u1"]
        if plan.has("private arrays"):
            names += [f"{name}[{index}]" for name, (_, length) in plan.private_arrays.items()
                      for index in (0, 1, length - 1)]
        if plan.has("vectors"):
            names += [f"(w0 ^ w1).s{lane:x}" for lane in range(plan.vector[1])]
        if plan.has("halves"):
            names += [f"to_bits@({name})" for name in halves.VARIABLES]
        return Block(*(Node(f"hash = hash * 31 + {name};") for name in names))

    def case(self) -> Case:
        """The kernel as its tree now stands."""
        plan, functions, body = self.plan, "", str(self.tree)
        calls: dict[str, str] = {}

        def with_arguments(text: str) -> str:
            for name, arguments in calls.items():
                text = text.replace(f"{name}(...)", f"{name}({arguments})")
            return text

        # In reverse, a helper comes before the one that calls it.
        for helper in reversed([node for node in self.tree.walk() if isinstance(node, Helper)]):
            text = with_arguments(str(helper.children[0]))
            parameters = self.declarations.parameters_of(text)
            calls[helper.name] = ", ".join(parameters)
            functions += f"{helper.attributes}ulong {helper.name}" \
                f"({', '.join(parameters.values()) or 'void'})\n{{\n{text}\n}}\n"
        body = with_arguments(body)

        needed = self.declarations.needed_by(functions + body)
        arguments = [each for each in needed if each.argument]
        fills = [each.fill for each in needed if each.fill]
        lines = [
            *(each.text for each in needed if not each.parameter), functions,
            f"kernel void k@({', '.join(each.text for each in arguments)})", "{",
            *(each.text for each in needed if each.parameter and not each.argument),
            *fills, "barrier(CLK_LOCAL_MEM_FENCE);" * bool(fills), body, "}"]
        newer = plan.has("collectives", "sub-groups", "small groups")
        return Case(Launch(f"k_{self.seed}", plan.local_size, plan.groups, plan.offset,
                           [each.argument for each in arguments], plan.last_size * newer),
                    indented("\n".join(lines)).replace("@", f"_{self.seed}"))
