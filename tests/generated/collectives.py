# SPDX-License-Identifier: MIT
"""How a generated kernel spells work-group and sub-group functions, and what the oracle does.

Oclgrind has none of them. So each is wrapped in a function that the whole group calls, with
whether this work-item takes part. On the device, those that do not take part branch round it. On
the oracle, all write their value on a board in local memory, and read it between two barriers.
"""

from halves import function
from plan import BITS, TYPES

SUB_GROUP_SIZE = 16
ITEMS = "(uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))"
COMBINATIONS = {"add": "(ulong)r + v", "min": "min(r, v)", "max": "max(r, v)"}
SCANS = {"reduce": "1", "scan_inclusive": "i <= l", "scan_exclusive": "i < l"}

# Each function has its call, then the oracle's first result r, and its step for the value v of
# each work-item i that takes part. Those are among the n from the one numbered first.
WHOLE = {
    **{f"{scan}_{name}": (f"SCOPE_{scan}_{name}(own)", name, f"if ({counts}) r = {combination};")
       for scan, counts in SCANS.items() for name, combination in COMBINATIONS.items()},
    "any": ("!!SCOPE_any(own % 8 == 1)", "add", "r |= v % 8 == 1;"),
    "all": ("!SCOPE_all(own % 8 != 1)", "add", "r |= v % 8 == 1;"),
    "broadcast": ("SCOPE_broadcast(own, SOURCE)", "add", "if (i == first + number % n) r = v;"),
}
SHUFFLES = {
    name: (f"({{ TYPE v = sub_group_{name}(own, {argument}); {source} < n ? v : 0; }})", "add",
           f"if (i - first == {source}) r = v;")
    for name, argument, source in [
        ("shuffle", "(uint)own % n", "(uint)own % n"),
        ("shuffle_xor", "number % 16", "((l - first) ^ number % 16)"),
        ("shuffle_up", "number % 16", "l - first - number % 16"),
        ("shuffle_down", "number % 16", "l - first + number % 16")]}
# Any of a sub-group's work-items may take part in these.
PARTIAL = {
    "ballot": ("sub_group_ballot(own & 1).x", "add", "r |= (uint)(v & 1) << (i - first);"),
    "rank": ("sub_group_ballot_exclusive_scan(sub_group_ballot(1))", "add", "r += i < l;"),
    "broadcast_first": ("sub_group_broadcast_first(own)", "add", "if (!seen++) r = v;"),
    "elect": ("!!sub_group_elect()", "add", "if (!seen++) r = i == l;"),
}
FUNCTIONS = {"work_group": WHOLE, "sub_group": WHOLE | SHUFFLES | PARTIAL}


def types_of(scope: str) -> list[str]:
    return [type for type in TYPES if scope == "sub_group" or BITS[type] >= 32]


def definition(scope: str, name: str, type: str) -> str:
    call, identity, step = FUNCTIONS[scope][name]
    limit = type.upper().replace("SHORT", "SHRT")
    start = {"add": "0", "min": f"{limit}_MAX", "max": "0" if type[0] == "u" else f"{limit}_MIN"}
    if scope == "sub_group":
        size, source = "get_sub_group_size()", "number % n"
        first, count = f"l - l % {SUB_GROUP_SIZE}", f"min({ITEMS} - first, {SUB_GROUP_SIZE}u)"
    else:
        size, first, count = ITEMS, "0", ITEMS
        source = "number % n % get_local_size(0), " \
            "number % n / get_local_size(0) % get_local_size(1), " \
            "number % n / get_local_size(0) / get_local_size(1)"
    call = call.replace("SCOPE", scope).replace("SOURCE", source).replace("TYPE", type)
    return function(
        f"{type} {scope}_{name}_{type}@(local ulong *notes, uint l, {type} own, uint number, "
        "bool joins)",
        f"uint first = {first}, n = {count}, seen = 0;\n{type} r = {start[identity]};\n"
        "notes[2 * l] = own;\nnotes[2 * l + 1] = joins;\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
        f"for (uint i = first; i < first + n; i++) {{\n{type} v = notes[2 * i];\n"
        f"if (notes[2 * i + 1]) {step}\n}}\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
        "return joins ? r : own;",
        f"uint first = {first}, n = {size};\nreturn joins ? {call} : own;")


DEFINITIONS = {f"{scope}_{name}_{type}@": definition(scope, name, type)
               for scope, names in FUNCTIONS.items() for name in names for type in types_of(scope)}
# This may stand in any control flow, since it gives 1 whoever else is there.
DEFINITIONS["is_there@"] = function(
    "uint is_there@(uint l)", "return 1;",
    "return sub_group_inverse_ballot(sub_group_ballot(1)) && "
    "sub_group_shuffle(l, get_sub_group_local_id()) == l;")
