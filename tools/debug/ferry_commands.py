# SPDX-License-Identifier: MIT
"""The "ferry" commands, and the functions that give a work-item's ids."""

from typing import Any, Callable

import gdb
from ferry_cores import Id, Item, current_cores, current_item, require_item, session, spell
from ferry_items import Stops, choose, show


class Ferry(gdb.Command):
    """Commands for Ferry's kernels."""


class ChooseItem(gdb.Command):
    """Select a work-item, and have breakpoints in kernels stop only in it.

Usage: ferry item [X[,Y[,Z]] | any]
X, Y and Z are its global id. If it has begun and not ended, "bt" and "print" now show it.
With "any", breakpoints stop in all work-items again. With nothing, say which one is selected.
A breakpoint that has a condition stops wherever that holds."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        words = argument.strip("() ").replace(",", " ").split()
        if not words:
            print(f"In {current_item() or 'no kernel'}.")
        elif words == ["any"]:
            choose(None)
        elif len(words) <= 3 and all(word.isdecimal() and int(word) < 2**64 for word in words):
            chosen = (*map(int, words), 0, 0)[:3]
            choose(chosen)
            if show(chosen):
                print(f"[In {current_item()}]")
                gdb.execute("frame")
            elif current_item():
                print(f"Work-item {spell(chosen)} has not begun, or has ended.")
        else:
            raise gdb.GdbError(f"'{argument}' is no work-item; give a global id such as 5 or 2,3.")
        print(f"Breakpoints stop only in work-item {spell(session.chosen)}." if session.chosen else
              "Breakpoints stop in any work-item.")


def name_address(item: Item, address: int) -> str:
    """Give an address as an offset in the nearest of the kernel's buffers and local arrays."""
    def is_local(at: int) -> bool:
        scratchpad = item.core["scratchpad"]
        return 0 <= at - int(scratchpad["start"]) < int(scratchpad["size"])

    cores = current_cores()
    known = []
    for frame in cores.kernel_frames() if cores else []:
        function = frame.function()
        if not function:
            continue
        block = frame.block()
        while not block.function and block.superblock:
            block = block.superblock
        # The outermost function with a source is the kernel.
        known = [(symbol, symbol.value(frame)) for symbol in block
                 if symbol.is_argument or symbol.is_variable]

    starts = []
    for symbol, value in known:
        if symbol.is_argument and value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR:
            starts.append((int(value), symbol.name))
        elif value.address is not None and is_local(int(value.address)):
            starts.append((int(value.address), symbol.name))
    starts = [(start, name) for start, name in starts
              if 0 < start <= address and is_local(start) == is_local(address)]
    space = "local" if is_local(address) else "global"
    if not starts:
        return f"{space} {address:#x}"
    start, name = max(starts)
    return f"{space} '{name}' + {address - start}"


class ListCopies(gdb.Command):
    """List the copies that the selected work-group has started and that have not landed.

Usage: ferry copies
Offsets are in bytes."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        item = require_item()
        unit = item.core["dma"]
        small = unit["small"]["copies"]
        copies = [(small[i], f"{small[i]['bytes']} bytes")
                  for i in range(int(unit["small"]["count"]))]
        for i in range(int(unit["count"])):
            copy = unit["slots"][i]["move"]["descriptor"]
            size, lines = int(copy["line_bytes"]), int(copy["lines"]) * int(copy["planes"])
            copies.append((copy, f"{size * lines} bytes" +
                           (f" in {lines} pieces" if lines > 1 else "")))
        for copy, amount in copies:
            print(f"{amount} from {name_address(item, int(copy['src']))} "
                  f"to {name_address(item, int(copy['dst']))}")
        if not copies:
            print("No copy is in flight.")


class IdFunction(gdb.Function):
    """The selected work-item's id in one dimension, as the OpenCL C function of this name gives."""

    def __init__(self, name: str, read: Callable[[Item], Id]) -> None:
        super().__init__(name)
        self.read = read

    def invoke(self, *arguments: gdb.Value) -> Any:
        if len(arguments) != 1 or int(arguments[0]) not in range(3):
            raise gdb.GdbError("Give one dimension: 0, 1 or 2.")
        return self.read(require_item())[int(arguments[0])]


def install() -> None:
    Ferry("ferry", gdb.COMMAND_USER, prefix=True)
    ChooseItem("ferry item", gdb.COMMAND_USER)
    ListCopies("ferry copies", gdb.COMMAND_USER)
    Stops("_ferry_stops")
    IdFunction("get_global_id", Item.global_id)
    IdFunction("get_local_id", Item.local_id)
    IdFunction("get_group_id", lambda item: item.group("group_id"))
