# SPDX-License-Identifier: MIT
"""The firmware processes as gdb sees them, through the firmware's own variables."""

import tempfile
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, Optional

import gdb

Id = tuple[int, ...]


def quietly(command: str) -> None:
    with gdb.with_parameter("suppress-cli-notifications", True):
        gdb.execute(command, to_string=True)


def escape(path: str) -> str:
    return "".join(c if c.isalnum() else "\\" + c for c in path)


def spell(numbers: Id) -> str:
    return "(" + ",".join(map(str, numbers)) + ")"


def triple(array: gdb.Value) -> Id:
    return tuple(int(array[d]) for d in range(3))


def store(variable: gdb.Value, number: int) -> None:
    size = variable.type.sizeof
    gdb.selected_inferior().write_memory(variable.address,
                                         (number % 256**size).to_bytes(size, "little"))


def frames() -> Iterator[gdb.Frame]:
    frame: Optional[gdb.Frame] = gdb.newest_frame()
    while frame:
        yield frame
        try:
            frame = frame.older()
        except gdb.error:
            return


@dataclass
class Item:
    """A work-item of the group that a core runs. In loops mode it stands for the whole group."""

    core: gdb.Value
    index: Optional[int]

    def group(self, name: str) -> Id:
        return triple(self.core["group"][name])

    def local_id(self) -> Id:
        x, y, _ = self.group("local_size")
        index = self.index or 0
        return (index % x, index // x % y, index // x // y)

    def first_id(self) -> Id:
        return tuple(offset + number * size for offset, number, size in
                     zip(*map(self.group, ["global_offset", "group_id", "enqueued_size"])))

    def global_id(self) -> Id:
        return tuple(map(sum, zip(self.first_id(), self.local_id())))

    def index_of(self, global_id: Id) -> Optional[int]:
        """The linear local id of a work-item, if it is in this group."""
        index = 0
        for number, first, size in reversed(list(zip(global_id, self.first_id(),
                                                     self.group("local_size")))):
            if not 0 <= number - first < size:
                return None
            index = index * size + number - first
        return index

    def runs(self, global_id: Id) -> bool:
        index = self.index_of(global_id)
        return index is not None and self.index in (None, index)

    def __str__(self) -> str:
        where = f"work-group {spell(self.group('group_id'))}, core {self.core['group']['core']}"
        if self.index is None:
            return f"all of {where}"
        return f"work-item {spell(self.global_id())}: local id {spell(self.local_id())}, {where}"


@dataclass
class Cores:
    """One context's cores: a firmware process, or the harts of an emulator."""

    objfile: gdb.Objfile
    are_harts: bool = False
    # The start, size and file of each image.
    images: list[tuple[int, int, str]] = field(default_factory=list)
    # The start and size of each core's two arenas of stacks.
    arenas: list[tuple[int, int, gdb.Value, bool]] = field(default_factory=list)
    # The number of the launch in which they were read.
    arenas_launch: int = 0
    has_faulted: bool = False
    # The start and size of each image that runs in SPMD mode, whose groups the firmware announces.
    announced: list[tuple[int, int]] = field(default_factory=list)
    runs_chosen_group: bool = False

    def variable(self, name: str) -> gdb.Value:
        """A global variable, or one of firmware/dispatch.c. Other files may use its name too."""
        symbol = self.objfile.lookup_global_symbol(name) or next(
            (symbol for symbol in gdb.lookup_static_symbols(name)
             if symbol.symtab.filename.endswith("/dispatch.c")), None)
        if not symbol:
            raise gdb.GdbError(f"{self.objfile.filename} has been stripped; install Ferry again")
        return symbol.value()

    def find_arenas(self) -> None:
        self.arenas = []
        self.arenas_launch = int(self.variable("launch")["number"])
        for number in range(int(self.variable("chip")["cores"])):
            core = self.variable("cores")[number]
            for name in "item_stacks", "group_stack":
                arena = core[name]["arena"]
                self.arenas.append((int(arena["start"]), int(arena["size"]), core,
                                    name == "item_stacks"))

    def tell_choice(self, chosen: Optional[Id]) -> None:
        """One of its threads must be selected."""
        self.runs_chosen_group = bool(chosen) and any(
            Item(core, None).runs(chosen or ()) for _, _, core, _ in self.arenas)
        choice = self.variable("debugger_choice")
        store(choice["made"], bool(chosen))
        for d, number in enumerate(chosen or ()):
            store(choice["global_id"][d], number)

    def holds(self, address: int) -> bool:
        return any(0 <= address - start < size for start, size, _ in self.images)

    def kernel_frames(self) -> Iterator[gdb.Frame]:
        return (frame for frame in frames() if self.holds(frame.pc()))

    def item(self) -> Optional[Item]:
        """The work-item on whose stack the selected thread stands in a kernel."""
        frame = next(self.kernel_frames(), None)
        stack = int(frame.read_register("sp")) if frame else 0
        # 32-bit harts may share out their stacks anew for a launch.
        if frame and self.are_harts and self.variable("launch")["number"] != self.arenas_launch:
            self.find_arenas()
        for start, size, core, of_items in self.arenas:
            if 0 <= stack - start < size:
                return Item(core, (stack - start) // int(core["item_stacks"]["stride"])
                            if of_items else None)
        return None

    def select_kernel_frame(self) -> bool:
        frame = next(self.kernel_frames(), None)
        if frame:
            frame.select()
        return bool(frame)


class Session:
    """All that the script remembers."""

    def __init__(self) -> None:
        self.directory = tempfile.TemporaryDirectory(prefix="ferry-debug-")
        self.files = 0
        self.starter = ""
        # The files that the loaded kernels came from.
        self.sources: set[str] = set()
        self.processes: dict[gdb.Progspace, Cores] = {}
        # The only work-item in which breakpoints stop: the user's choice, and one that is stepped.
        self.chosen: Optional[Id] = None
        self.stepped: Optional[Id] = None
        # The places of breakpoints that are off until the chosen work-item's group begins.
        self.resting: list[Any] = []
        # The breakpoints that have been in a kernel, and those of them that are off meanwhile.
        self.in_kernels: set[int] = set()
        self.homeless: list[gdb.Breakpoint] = []
        # While a waiting work-item is shown: its thread, and that thread's real registers.
        self.borrowed: Optional[tuple[gdb.InferiorThread, dict[str, int]]] = None
        # Whether gdb has stopped for a reason that is of no interest.
        self.is_passing = False
        # What that stop is for. It returns whether it has selected harts, which then have the turn.
        self.errand: Optional[Callable[[], bool]] = None
        # Whether harts have the turn.
        self.is_connected = False
        # The command that has let the program go on, until it has been followed up.
        self.command = ""
        # Whether the script itself has let the program go on.
        self.is_driving = False
        self.fault = ""
        self.was_interrupted = False


session = Session()


def current_cores() -> Optional[Cores]:
    return session.processes.get(gdb.selected_inferior().progspace)


def current_item() -> Optional[Item]:
    cores = current_cores()
    return cores.item() if cores and gdb.selected_thread() else None


def require_item() -> Item:
    item = current_item()
    if not item:
        raise gdb.GdbError("The selected thread is in no kernel.")
    return item
