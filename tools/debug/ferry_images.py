# SPDX-License-Identifier: MIT
"""Giving gdb each kernel image as the firmware loads it, and stopping at faults."""

import os
import re
from typing import Callable

import gdb
from ferry_cores import Cores, current_cores, escape, quietly, session
from ferry_items import add_filters, wake_breakpoints

FIRMWARE = "ferry-firmware"
FAULTS = ["SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS"]

# FERRY_LAUNCH_SPMD
SPMD_FLAG = 1


class Hook(gdb.Breakpoint):
    """A breakpoint on a function of firmware/debugger.c. It stops if its action returns True."""

    def __init__(self, name: str, action: Callable[[Cores, gdb.Frame], bool]) -> None:
        super().__init__(f"debugger_{name}", internal=True)
        self.silent = True
        self.action = action

    def stop(self) -> bool:
        cores = current_cores()
        return self.action(cores, gdb.newest_frame()) if cores else False


def shelter_breakpoints() -> None:
    """
    When the only process of a breakpoint has ended, gdb disables it with an error on reading the
    next symbols. So turn it off until the next image is loaded.
    """
    for point in gdb.breakpoints():
        if point.number in session.in_kernels and point.pending and point.enabled:
            point.enabled = False
            session.homeless.append(point)


def restore_breakpoints() -> None:
    while session.homeless:
        point = session.homeless.pop()
        if point.is_valid():
            point.enabled = True


def note_breakpoints() -> None:
    images = [image for cores in session.processes.values() for image in cores.images]
    for point in gdb.breakpoints():
        if any(0 <= location.address - start < size for location in point.locations
               for start, size, _ in images):
            session.in_kernels.add(point.number)


def note_sources(image: str) -> None:
    listing = gdb.execute("info sources -basename -- [.]cl$", to_string=True)
    own = listing.partition(f"{image}:\n")[2].partition(":\n")[0]
    session.sources.update(re.findall(r"(?:^|, )(.+?\.cl)(?=, |$)", own, re.M))


def add_image(cores: Cores, frame: gdb.Frame) -> bool:
    file, file_bytes, base, size = (int(frame.read_var(name))
                                    for name in ["file", "file_bytes", "base", "bytes"])
    if not cores.arenas:
        cores.find_arenas()
        cores.tell_choice(session.chosen)
        # A backtrace has to pass through memcpy().
        quietly(r"sharedlibrary /lib[cm]\.so")
    session.files += 1
    path = os.path.join(session.directory.name, f"image-{session.files}")
    with open(path, "wb") as image:
        image.write(gdb.selected_inferior().read_memory(file, file_bytes))
    wake_breakpoints()
    quietly(f"add-symbol-file {escape(path)} -o {base:#x}")
    cores.images.append((base, size, path))
    note_sources(path)
    if int(cores.variable("launch")["packet"]["flags"]) & SPMD_FLAG:
        cores.announced.append((base, size))
    restore_breakpoints()
    shelter_breakpoints()
    note_breakpoints()
    add_filters()
    return False


def drop_images(cores: Cores, frame: gdb.Frame) -> bool:
    wake_breakpoints()
    cores.announced.clear()
    while cores.images:
        quietly(f"remove-symbol-file {escape(cores.images.pop()[2])}")
    return False


def note_group(cores: Cores, running: bool) -> bool:
    cores.runs_chosen_group = running
    add_filters()
    return False


def stop_at_fault(cores: Cores, frame: gdb.Frame) -> bool:
    """gdb has stopped by itself if the fault came as a signal."""
    if cores.has_faulted:
        return False
    session.fault = frame.read_var("cause").string()
    return True


def add_hooks() -> None:
    Hook("image_loaded", add_image)
    Hook("images_dropped", drop_images)
    Hook("group_begins", lambda cores, frame: note_group(cores, True))
    Hook("group_ends", lambda cores, frame: note_group(cores, False))
    Hook("fault", stop_at_fault)


def on_new_objfile(event: gdb.NewObjFileEvent) -> None:
    objfile = event.new_objfile
    if os.path.basename(objfile.filename or "") == FIRMWARE:
        session.processes[objfile.progspace] = Cores(objfile)


def on_stop(event: gdb.StopEvent) -> None:
    cores = current_cores()
    signal = event.stop_signal if isinstance(event, gdb.SignalEvent) else ""
    session.was_interrupted = signal == "SIGINT"
    if cores and signal in FAULTS:
        cores.has_faulted = True
        session.fault = signal


def install() -> None:
    # As a command, so that gdb does not say that their functions are still unknown.
    quietly("python ferry_images.add_hooks()")
    gdb.events.new_objfile.connect(on_new_objfile)
    gdb.events.stop.connect(on_stop)
