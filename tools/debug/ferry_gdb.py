# SPDX-License-Identifier: MIT
"""What "ferry debug" adds to gdb."""

import os
import sys

import gdb

sys.path.insert(0, os.path.dirname(__file__))
sys.dont_write_bytecode = True

import ferry_commands  # noqa: E402
import ferry_cores  # noqa: E402
import ferry_harts  # noqa: E402
import ferry_images  # noqa: E402
import ferry_running  # noqa: E402

SETTINGS = [
    "set breakpoint pending on",
    "set detach-on-fork off",
    "set schedule-multiple on",
    "set disable-randomization off",
    # The program's libraries include LLVM, whose symbols take long to read.
    "set auto-solib-add off",
    "set print symbol-loading off",
    "set print inferior-events off",
    "set print thread-events off",
    # On a busy host, an emulator can take long to answer for the first time.
    "set remotetimeout 60",
    # The signal with which the model halts a core.
    "handle SIG34 nostop noprint pass",
]

for setting in SETTINGS:
    ferry_cores.quietly(setting)
gdb.events.gdb_exiting.connect(lambda event: ferry_cores.session.directory.cleanup())
ferry_images.install()
ferry_harts.install()
ferry_running.install()
ferry_commands.install()
if os.isatty(0):
    print('Before "run", give a breakpoint as a kernel\'s name or as FILE:LINE. See "help ferry".')
