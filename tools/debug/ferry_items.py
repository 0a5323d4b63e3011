# SPDX-License-Identifier: MIT
"""Stopping in one work-item only, and showing one that waits at a barrier."""

import contextlib
import sys
from typing import Any, Optional

import gdb
from ferry_cores import Id, current_cores, current_item, quietly, session
from ferry_lines import disable_strays

# What firmware/host/fiber.S leaves on a waiting work-item's stack, from the lowest address up.
FIBER_REGISTERS = ["r15", "r14", "r13", "r12", "rbx", "rbp", "rip"]
WORD_BYTES = 8

FILTER = "$_ferry_stops()"


class Stops(gdb.Function):
    """Whether a breakpoint is to stop in this work-item. "ferry item" uses it."""

    def invoke(self, *arguments: gdb.Value) -> Any:
        item, wanted = current_item(), session.stepped or session.chosen
        return int(not item or not wanted or item.runs(wanted))


def plain_breakpoints() -> list[gdb.Breakpoint]:
    """The user's own conditions stay as they are: gdb can parse one only in its own process."""
    return [point for point in gdb.breakpoints()
            if point.visible and point.type == gdb.BP_BREAKPOINT and not point.pending
            and point.condition in (None, FILTER)]


def can_rest(location: Any) -> bool:
    spaces = [inferior.progspace for inferior in gdb.inferiors()
              if inferior.num in location.thread_groups]
    return any(not cores.runs_chosen_group and 0 <= location.address - start < size
               for space, cores in session.processes.items() if space in spaces
               for start, size in cores.announced)


def wake_breakpoints() -> None:
    while session.resting:
        with contextlib.suppress(RuntimeError):  # Its breakpoint may have gone.
            session.resting.pop().enabled = True


def add_filters() -> None:
    wake_breakpoints()
    disable_strays()
    for point in plain_breakpoints() if session.stepped or session.chosen else []:
        point.condition = FILTER
        for location in [] if session.stepped else point.locations:
            if location.enabled and can_rest(location):
                location.enabled = False
                session.resting.append(location)


def choose(chosen: Optional[Id]) -> None:
    session.chosen = chosen
    selected = gdb.selected_thread()
    frame = gdb.selected_frame() if selected else None
    for inferior in gdb.inferiors():
        cores = session.processes.get(inferior.progspace)
        if cores and cores.arenas and inferior.threads():
            inferior.threads()[0].switch()
            cores.tell_choice(chosen)
    if selected and frame:
        selected.switch()
        frame.select()


def remove_filters() -> None:
    wake_breakpoints()
    for point in gdb.breakpoints():
        if point.visible and point.condition == FILTER:
            point.condition = None


# Showing a work-item that waits. Its thread borrows its registers until the program goes on.

def set_registers(values: dict[str, int]) -> None:
    for name, value in values.items():
        gdb.newest_frame().select()
        quietly(f"set var ${name} = {value}")


def give_back() -> None:
    if not session.borrowed:
        return
    thread, registers = session.borrowed
    session.borrowed = None
    if thread.is_valid():
        selected = gdb.selected_thread()
        thread.switch()
        set_registers(registers)
        selected.switch()


def borrow(fiber: int) -> None:
    memory = bytes(gdb.selected_inferior().read_memory(fiber, len(FIBER_REGISTERS) * WORD_BYTES))
    saved = {name: int.from_bytes(memory[i * WORD_BYTES:(i + 1) * WORD_BYTES], sys.byteorder)
             for i, name in enumerate(FIBER_REGISTERS)}
    saved["rsp"] = fiber + len(memory)
    frame = gdb.newest_frame()
    session.borrowed = (gdb.selected_thread(),
                        {name: int(frame.read_register(name)) for name in saved})
    set_registers(saved)


def show(global_id: Id) -> bool:
    """Select a work-item's innermost frame, if it has begun and has not ended."""
    give_back()
    cores = current_cores()
    if not cores or not gdb.selected_thread():
        return False
    selected = gdb.selected_thread()
    for thread in gdb.selected_inferior().threads():
        thread.switch()
        item = cores.item()
        index = item.index_of(global_id) if item else None
        if not item or index is None:
            continue
        if not item.runs(global_id):
            borrow(int(item.core["spmd"]["items"][index]["fiber"]))
        if cores.select_kernel_frame() and gdb.selected_frame().find_sal().symtab:
            return True
        give_back()
    selected.switch()
    return False
