# SPDX-License-Identifier: MIT
"""
RISC-V cores. Each context's harts are an inferior, which gdb reaches through its emulator's stub.

gdb cannot let such a target run together with any other. So the harts and the program take turns:
when the model waits for a launch, gdb connects and runs the harts until they need the host. It then
disconnects, which leaves them stopped, and keeps their symbols for the next turn.
"""

import contextlib
import os
import select
import socket
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Callable, Optional

import gdb
from ferry_cores import Cores, current_cores, escape, quietly, session
from ferry_items import add_filters, give_back, tell_choice, wake_breakpoints

# Those values of RISC-V's mcause that are not about memory.
TRAPS = {2: "illegal instruction", 3: "illegal instruction", 8: "system call"}


@dataclass
class Emulator:
    inferior: gdb.Inferior
    path: str
    pidfd: int


# By their process ids.
emulators: dict[int, Emulator] = {}

# Only its owner can enter the directory. This way to it is short enough for a socket's name.
DIRECTORY = f"/proc/{os.getpid()}/fd/{os.open(session.directory.name, os.O_PATH)}"


def are_harts(inferior: gdb.Inferior) -> bool:
    cores = session.processes.get(inferior.progspace)
    return bool(cores and cores.are_harts)


def are_alive(inferior: gdb.Inferior) -> bool:
    """Whether these are the harts of an emulator that still runs."""
    for pid, emulator in list(emulators.items()):
        if select.select([emulator.pidfd], [], [], 0)[0]:
            os.close(emulators.pop(pid).pidfd)
    return any(emulator.inferior == inferior for emulator in emulators.values())


def adopt_emulator() -> bool:
    """firmware/riscv/emulator.c is about to become the emulator, which gdb must not trace."""
    process = gdb.selected_inferior()
    pid, firmware = process.pid, gdb.newest_frame().read_var("firmware").string()
    if "riscv" not in gdb.architecture_names():
        print('This gdb cannot stop in RISC-V cores. Give the chip to "ferry debug" as --chip.')
        quietly("detach")
        return False

    session.files += 1
    path = f"{DIRECTORY}/harts-{session.files}"
    process.write_memory(gdb.parse_and_eval("&debugger_socket"), path.encode())
    pidfd = os.pidfd_open(pid)
    quietly("detach")

    quietly("add-inferior -no-connection")
    harts = max(gdb.inferiors(), key=attrgetter("num"))
    quietly(f"inferior {harts.num}")
    quietly(f"file {escape(firmware)}")
    session.processes[harts.progspace] = Cores(harts.progspace.objfiles()[0], are_harts=True)
    emulators[pid] = Emulator(harts, path, pidfd)
    for inferior in gdb.inferiors():
        if inferior.threads():
            inferior.threads()[0].switch()
            quietly("sharedlibrary /libferry-model")
    return False


def connect() -> bool:
    """If it is too soon, the program goes on, and the model soon asks again."""
    cores = gdb.newest_frame().read_var("cores")
    emulator = emulators.get(int(cores["pid"]))
    if not emulator or not are_alive(emulator.inferior) or cores["mailbox"]["held"]:
        return False
    # Connecting gives the breakpoints new locations.
    wake_breakpoints()
    quietly(f"inferior {emulator.inferior.num}")
    try:
        quietly(f"target remote {emulator.path}")
    except gdb.error:
        return False
    session.is_connected = True
    quietly("set schedule-multiple off")
    # When harts stop in quick succession, QEMU 7.2 can report one that is at no breakpoint.
    quietly("with confirm off -- handle SIGTRAP nostop noprint")
    if session.processes[emulator.inferior.progspace].arenas:
        tell_choice(emulator.inferior)
    add_filters()
    return True


def hang_up(emulator: Emulator) -> None:
    """
    "detach" would let the harts run, and gdb 13's "disconnect" forgets the threads of all
    inferiors. So end the connection, and have gdb notice that.
    """
    for fd in [int(path.name) for path in Path("/proc/self/fd").iterdir() if path.is_socket()]:
        with contextlib.suppress(OSError), \
                socket.fromfd(fd, socket.AF_UNIX, socket.SOCK_STREAM) as link:
            if link.getpeername() == emulator.path:
                link.shutdown(socket.SHUT_RD)
    with contextlib.suppress(gdb.error):
        quietly("maintenance packet qC")


def disconnect() -> None:
    if not session.is_connected:
        return
    session.is_connected = False
    selected = gdb.selected_inferior()
    for emulator in emulators.values():
        if emulator.inferior.pid:
            give_back()
            quietly(f"inferior {emulator.inferior.num}")
            hang_up(emulator)
    if gdb.selected_inferior() != selected:
        quietly(f"inferior {selected.num}")
    quietly("set schedule-multiple on")
    quietly("with confirm off -- handle SIGTRAP stop print")


def leave_hook() -> bool:
    """A hart that stayed at its breakpoint would end the next turn too."""
    quietly("set var $pc = $ra")
    return False


def take_turn() -> None:
    """As "continue", but gdb does not say at the end of each turn that it has switched threads."""
    try:
        output = gdb.execute("continue", to_string=True)
    except gdb.error:
        # The model will report that the emulator has died.
        if not are_harts(gdb.selected_inferior()) or gdb.selected_inferior().pid:
            raise
        session.is_passing = True
        return
    for line in output.splitlines(keepends=True):
        if not (session.is_passing and line.startswith("[Switching to ")):
            gdb.write(line)


class Errand(gdb.Breakpoint):
    """A stop that the user does not see, for work that gdb cannot do until all has stopped."""

    def __init__(self, name: str, errand: Callable[[], bool],
                 applies: Optional[Callable[[], bool]] = None) -> None:
        super().__init__(f"debugger_{name}", internal=True)
        self.silent = True
        self.errand = errand
        self.applies = applies

    def stop(self) -> bool:
        if self.applies and not self.applies():
            return False
        session.is_passing, session.errand = True, self.errand
        return True


class Trap(gdb.Breakpoint):
    """Stops at a fault while the registers are still the kernel's, as a signal does on the host."""

    def __init__(self) -> None:
        super().__init__("firmware_trap_entry", internal=True)
        self.silent = True

    def stop(self) -> bool:
        cores = current_cores()
        if not cores or cores.has_faulted:
            return False
        cores.has_faulted = True
        session.fault = TRAPS.get(int(gdb.newest_frame().read_register("a0")),
                                  "invalid memory access")
        return True


def add_hooks() -> None:
    Trap()
    Errand("emulator_starts", adopt_emulator)
    Errand("needs_harts", connect)
    Errand("needs_host", leave_hook, lambda: are_harts(gdb.selected_inferior()))


def install() -> None:
    quietly("python ferry_harts.add_hooks()")
    gdb.events.gdb_exiting.connect(lambda event: disconnect())
