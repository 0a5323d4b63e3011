# SPDX-License-Identifier: MIT
"""
What happens before and after each command that lets the program go on.

The program is gdb's first inferior. gdb follows it into each process that it starts, and would
stop whenever one of those ends, such as the linker. The user sees none of those stops.
"""

import contextlib
from typing import Iterator

import gdb
import ferry_harts
from ferry_cores import Cores, current_cores, current_item, escape, quietly, session, spell
from ferry_images import note_breakpoints, restore_breakpoints, shelter_breakpoints
from ferry_items import FILTER, add_filters, give_back, remove_filters
from ferry_lines import disable_strays, explain_misses

PROGRAM = 1

# The compiler's function that calls a kernel.
ENTRY_PREFIX = "__ferry_entry_"

STEPPING = ["next", "step", "nexti", "stepi", "finish", "until", "advance"]
RESUMING = STEPPING + ["run", "continue", "jump", "signal"]


class ProcessStart(gdb.Breakpoint):
    """After a vfork(), gdb 13 leaves the parent's other threads stopped until it next goes on."""

    def __init__(self) -> None:
        super().__init__("__libc_start_main", internal=True)
        self.silent = True

    def stop(self) -> bool:
        session.is_passing = gdb.selected_inferior().num != PROGRAM
        return session.is_passing


def on_exit(event: gdb.ExitedEvent) -> None:
    if ferry_harts.are_harts(event.inferior):
        return
    if session.processes.pop(event.inferior.progspace, None):
        print("[That was the end of one context's cores.]")
    session.is_passing = event.inferior.num != PROGRAM
    if not session.is_passing and hasattr(event, "exit_code"):
        explain_misses()


@contextlib.contextmanager
def unless_exiting() -> Iterator[None]:
    """A program that exits as gdb stops it has no registers any more, which most commands read."""
    try:
        yield
    except gdb.error as error:
        if "No such process" not in str(error):
            raise


def forget_ended() -> None:
    for inferior in gdb.inferiors():
        if (not inferior.pid and inferior.num not in (PROGRAM, gdb.selected_inferior().num)
                and not ferry_harts.are_alive(inferior)):
            session.processes.pop(inferior.progspace, None)
            quietly(f"remove-inferiors {inferior.num}")
    shelter_breakpoints()


def go_on() -> None:
    with unless_exiting():
        forget_ended()
        disable_strays()
    session.is_driving = True
    try:
        if ferry_harts.emulators:
            ferry_harts.take_turn()
        else:
            gdb.execute("continue")
    finally:
        session.is_driving = False


def start_afresh() -> None:
    """Without this, a second "run" would start whatever the selected process last executed."""
    session.borrowed = None
    ferry_harts.disconnect()
    for inferior in reversed(gdb.inferiors()):
        if inferior.is_valid() and inferior.pid:
            quietly(f"kill inferiors {inferior.num}")
    if gdb.selected_inferior().num != PROGRAM:
        quietly(f"inferior {PROGRAM}")
    forget_ended()
    session.starter = session.starter or gdb.current_progspace().filename or ""
    quietly(f"with confirm off -- file {escape(session.starter)}")


def pass_interruptions() -> None:
    while session.is_passing:
        session.is_passing = False
        errand, session.errand = session.errand, None
        if errand and errand():
            go_on()
            continue
        ferry_harts.disconnect()
        program = next(inferior for inferior in gdb.inferiors() if inferior.num == PROGRAM)
        if program.threads():
            with unless_exiting():
                program.threads()[0].switch()
                go_on()


def catch_up(cores: Cores) -> None:
    """Let the program run until the waiting work-item that is shown has its turn."""
    frame = next(cores.kernel_frames())
    point = gdb.Breakpoint(f"*{frame.pc():#x}", internal=True)
    point.silent = True
    point.condition = FILTER
    give_back()
    add_filters()
    go_on()
    pass_interruptions()
    point.delete()


def select_busy_core() -> bool:
    """The cores block a terminal's signals, so gdb has stopped in the program."""
    selected = gdb.selected_thread()
    for inferior in gdb.inferiors():
        for thread in inferior.threads() if inferior.progspace in session.processes else []:
            thread.switch()
            if current_item():
                return True
    selected.switch()
    return False


def before(command: str) -> None:
    if session.is_driving:
        return
    note_breakpoints()
    if command == "run":
        start_afresh()
    if not ferry_harts.are_harts(gdb.selected_inferior()):
        ferry_harts.disconnect()
    forget_ended()
    session.is_passing = False
    session.fault = ""
    session.was_interrupted = False
    session.command = command
    item, cores = current_item() if command in STEPPING else None, current_cores()
    session.stepped = item.global_id() if item else None
    if item and cores and session.borrowed and session.borrowed[0] == gdb.selected_thread():
        catch_up(cores)
    give_back()
    add_filters()


def after() -> None:
    """At a prompt, a command returns while the program still runs. This is then called again."""
    thread = gdb.selected_thread()
    if session.is_driving or not session.command or (thread and thread.is_running()):
        return
    command, session.command = session.command, ""
    pass_interruptions()
    session.stepped = None
    remove_filters()
    restore_breakpoints()
    has_moved = bool(session.fault) or (session.was_interrupted and select_busy_core())
    cores, item = current_cores(), current_item()
    if session.fault:
        print(f"The kernel has faulted: {session.fault}.")
    if item and (command not in STEPPING or has_moved):
        print(f"[In {item}]")
    elif item and (gdb.newest_frame().name() or "").startswith(ENTRY_PREFIX):
        print(f'[Work-item {spell(item.global_id())} has ended. "continue" runs the others.]')
    if cores and has_moved and cores.select_kernel_frame():
        gdb.execute("frame")


def install() -> None:
    quietly("python ferry_running.ProcessStart()")
    gdb.events.exited.connect(on_exit)
    gdb.events.before_prompt.connect(after)
    for command in RESUMING:
        gdb.execute(f"define hook-{command}\npython ferry_running.before('{command}')\nend")
        gdb.execute(f"define hookpost-{command}\npython ferry_running.after()\nend")
