# SPDX-License-Identifier: MIT
"""Stopping in one work-item only, and showing one that waits at a barrier."""

import contextlib
from operator import attrgetter
from typing import Any, Optional

import gdb
from ferry_cores import Id, current_cores, current_item, frames, quietly, session
from ferry_lines import disable_strays

# RISC-V's user mode, as QEMU's register $priv has it.
USER_MODE = 0
# The registers that a backtrace needs, and their places in a trap's frame (riscv/monitor.h).
TRAP_FRAME = {"pc": 0, "ra": 1, "sp": 2, "fp": 8, "s1": 9} | {f"s{n}": 16 + n for n in range(2, 12)}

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


def tell_choice(inferior: gdb.Inferior) -> None:
    """Only the first hart is sure to have started, and only user mode sees the cores' memory."""
    cores = session.processes[inferior.progspace]
    min(inferior.threads(), key=attrgetter("num")).switch()
    real = {"priv": int(gdb.newest_frame().read_register("priv"))} if cores.are_harts else {}
    set_registers(dict.fromkeys(real, USER_MODE))
    cores.tell_choice(session.chosen)
    set_registers(real)


def choose(chosen: Optional[Id]) -> None:
    session.chosen = chosen
    selected = gdb.selected_thread()
    frame = gdb.selected_frame() if selected else None
    for inferior in gdb.inferiors():
        cores = session.processes.get(inferior.progspace)
        if cores and cores.arenas and inferior.threads():
            tell_choice(inferior)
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


def borrow(registers: dict[str, int]) -> None:
    frame = gdb.newest_frame()
    real = {name: int(frame.read_register(name)) for name in registers}
    session.borrowed = (gdb.selected_thread(),
                        real | (session.borrowed[1] if session.borrowed else {}))
    set_registers(registers)


def leave_monitor() -> None:
    """If the selected hart is in the monitor, as when it sleeps, show where it came from."""
    entry = next((frame.older() for frame in frames() if frame.name() == "monitor_trap"), None)
    if entry:
        words = entry.read_register("sp").cast(gdb.lookup_type("unsigned long").pointer())
        borrow({name: int(words[place]) for name, place in TRAP_FRAME.items()} |
               {"priv": USER_MODE})


def show(global_id: Id) -> bool:
    """Select a work-item's innermost frame, if it has begun and has not ended."""
    give_back()
    cores = current_cores()
    if not cores or not gdb.selected_thread():
        return False
    selected = gdb.selected_thread()
    for thread in gdb.selected_inferior().threads():
        thread.switch()
        if cores.are_harts:
            leave_monitor()
        item = cores.item()
        index = item.index_of(global_id) if item else None
        if item and index is not None:
            if not item.runs(global_id):
                borrow({"sp": int(item.core["spmd"]["items"][index]["fiber"]),
                        "pc": int(gdb.parse_and_eval("&fiber_waits"))})
            if cores.select_kernel_frame() and gdb.selected_frame().find_sal().symtab:
                return True
        give_back()
    selected.switch()
    return False
