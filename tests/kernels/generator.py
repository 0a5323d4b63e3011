# SPDX-License-Identifier: MIT
"""Makes random kernels that are legal and free of races, and so have exactly one result.

u0 to u2 are the same for a whole group, and v0 to v3 are each work-item's own. Only code under
conditions on the former may change them, or reach a barrier or a copy.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

GROUPS = 3
INPUTS = 4096
# Each work-item's outputs: its result, a running sum, and what the group copies out.
OUTPUTS = 3
LOCAL_SIZES = [(1, 1), (3, 1), (4, 1), (8, 1), (16, 1), (21, 1), (32, 1), (64, 1), (128, 1),
               (8, 4), (16, 3), (1, 16), (5, 2)]

PRELUDE = """
uint exchange(local uint *tile, uint mine, uint from, uint value)
{
    tile[mine] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = tile[from];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}
"""


@dataclass(frozen=True)
class Place:
    depth: int = 0
    together: bool = True       # all work-items are here
    in_loop: bool = False
    may_part: bool = False      # no barrier follows in the innermost loop
    copying: bool = False


class Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"k{seed}"
        self.local_size = self.random.choice(LOCAL_SIZES)
        self.items = math.prod(self.local_size)
        self.source = self.whole()

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def number(self, limit: int = 9) -> int:
        return self.random.randint(1, limit)

    def uniform(self) -> str:
        a, b = self.pick("u0", "u1", "u2"), self.pick("u0", "u1", "u2", "group")
        return self.pick(a, f"({a} + {b})", f"({a} * 5 + {self.number()})", f"({a} ^ {b} >> 1)",
                         f"in[{a} % {INPUTS}]")

    def atom(self) -> str:
        v = f"v{self.random.randrange(4)}"
        return self.pick(v, v, v, v, "l", self.uniform(), f"in[g + {self.number()}]",
                         f"in[{self.number(5)} * g]", "in[2000 - g]", f"in[{v} % {INPUTS}]",
                         "(g ? in[g - 1] : 7)", "in[l / 16 * 40 + l % 16]", f"few[{v} % 4]",
                         "((global const uchar *)in)[(uchar)(l + 250)]")

    def varying(self) -> str:
        a, b = self.atom(), self.atom()
        return self.pick(f"({a} + {b})", f"({a} * 33 ^ {b})", f"({a} - ({b} >> 3))",
                         f"min({a} + 0u, {b} + 0u)", f"({b} % 5 ? {a} / ({b} % 5) : 1)",
                         f"(uint)(({a} & 1023) * 0.5f + ({b} & 63))", f"rotate({a} + 0u, 5u)")

    def condition(self, uniform: bool) -> str:
        if uniform:
            return f"{self.uniform()} % {self.number(3) + 1} {self.pick('==', '!=')} 0"
        test = self.pick(f"{self.atom()} & {1 << self.number(3)}", f"l < {self.number(40)}",
                         f"{self.atom()} % 3 == 0")
        return self.pick(test, test, f"({test}) {self.pick('&&', '||')} {self.atom()} % 5 < 2")

    def assign(self, place: Place) -> str:
        v, value = f"v{self.random.randrange(4)}", self.varying()
        return self.pick(f"{v} += {value};", f"{v} = {v} * 3 + {value};", f"{v} ^= {value};",
                         f"{v} += {self.uniform()};", f"few[{v} % 4] += {value};",
                         f"sums[g] += {value};", f"{v} += many[{self.atom()} % 12]++;")

    def assign_uniform(self, place: Place) -> str:
        return f"u{self.random.randrange(3)} += {self.uniform()};"

    def inside(self, place: Place, uniform: bool) -> Place:
        return replace(place, depth=place.depth + 1, together=place.together and uniform)

    def branch(self, place: Place) -> str:
        uniform = self.random.random() < 0.55
        inner = self.inside(place, uniform)
        text = f"if ({self.condition(uniform)}) {self.block(inner)}"
        return text + self.pick("", f" else {self.block(inner)}")

    def switch(self, place: Place) -> str:
        uniform = self.random.random() < 0.5
        inner = replace(self.inside(place, uniform), in_loop=False)
        cases = "".join(f"case {i}: {self.block(inner)} {self.pick('break;', '')}\n"
                        for i in range(2))
        return f"switch ({self.uniform() if uniform else self.atom()} % 3) {{\n{cases}}}"

    def loop(self, place: Place) -> str:
        uniform = self.random.random() < 0.6
        may_part = not (uniform and place.together) or self.random.random() < 0.25
        inner = replace(self.inside(place, not may_part), in_loop=True, may_part=may_part)
        i, count = f"i{place.depth}", self.uniform() if uniform else self.atom()
        head = self.pick(f"uint {i} = 0, end = {count} % 4; {i} < end; {i}++",
                         f"uint {i} = l, end = {count} % 4 * N; {i} < end; {i} += N")
        return f"for ({head}) {{ v{self.random.randrange(4)} += in[{i}]; {self.block(inner)} }}"

    def jump(self, place: Place) -> str:
        uniform = not place.may_part or self.random.random() < 0.3
        return f"if ({self.condition(uniform)}) {self.pick('break', 'continue')};"

    def finish(self, place: Place) -> str:
        return f"if ({self.uniform()} % 7 == 0) goto done;"

    def barrier(self, place: Place) -> str:
        v = f"v{self.random.randrange(4)}"
        return self.pick("barrier(CLK_LOCAL_MEM_FENCE);",
                         f"{v} = exchange(tile, l, {self.atom()} % N, {self.varying()});",
                         f"{v} += exchange(tile, l, N - 1 - l, {v});",
                         f"u0 += exchange(tile, l, {self.uniform()} % N, {v});")

    def dead_barrier(self, place: Place) -> str:
        return "if (in[0] == 99) barrier(CLK_LOCAL_MEM_FENCE);"

    def copy_in(self, place: Place) -> str:
        source = f"in + {self.uniform()} % 1000"
        start = self.pick(f"async_work_group_copy(landing, {source}, N, 0)",
                          f"async_work_group_strided_copy(landing, {source}, N, 3, 0)")
        meanwhile = self.block(replace(self.inside(place, True), copying=True, in_loop=False))
        return (f"{{ uint slot = {self.uniform()} % 2; events[slot] = {start}; {meanwhile} "
                f"wait_group_events(1, &events[slot]); v0 += landing[{self.atom()} % N]; "
                "barrier(CLK_LOCAL_MEM_FENCE); }")

    def copy_out(self, place: Place) -> str:
        return (f"{{ tile[l] = {self.varying()}; barrier(CLK_LOCAL_MEM_FENCE); "
                "event_t e = async_work_group_copy(copies + group * N, tile, N, 0); "
                "wait_group_events(1, &e); barrier(CLK_LOCAL_MEM_FENCE); }")

    def block(self, place: Place, most: int = 3) -> str:
        nests = place.depth < 3
        kinds: list[tuple[Callable[[Place], str], float]] = [
            (self.assign, 4), (self.assign_uniform, place.together),
            (self.branch, 2 * nests), (self.switch, 0.4 * nests), (self.loop, 2 * nests),
            (self.jump, 1.5 * (place.in_loop and (place.may_part or place.together))),
            (self.finish, 0.2 * (place.together and not place.copying)),
            (self.barrier, 2 * place.together), (self.dead_barrier, 0.1),
            (self.copy_in, place.together and nests and not place.copying),
            (self.copy_out, 0.5 * place.together),
        ]
        chosen = self.random.choices([kind for kind, _ in kinds], [weight for _, weight in kinds],
                                     k=self.random.randint(most // 2, most))
        return "{\n" + "\n".join(kind(place) for kind in chosen) + "\n}"

    def whole(self) -> str:
        return f"""
#define N {self.items}u
kernel void {self.name}(global const uint *in, global uint *out)
{{
local uint tile[N], landing[N];
uint group = get_group_id(0), l = get_local_id(1) * get_local_size(0) + get_local_id(0);
uint g = group * N + l, u0 = in[1], u1 = in[2] + group, u2 = {self.number()};
uint v0 = g, v1 = in[g], v2 = l * 7, v3 = 1, few[4] = {{ 1, 2, 3, l }}, many[12] = {{ 0 }};
global uint *sums = out + {GROUPS} * N, *copies = sums + {GROUPS} * N;
event_t events[2];
{self.block(Place(), 5)}
done:
out[g] = ((v0 * 31 + v1) * 31 + v2) * 31 + v3 + u0 + u1 + u2 + few[1] + few[3] + many[5];
}}
#undef N
"""
