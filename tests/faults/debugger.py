#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""
Scripted sessions of "ferry debug", on the chip that the argument names or on the host's cores.

debugged.cl has in[i] = i, and mine = 3 * i + 1 at first.
"""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tap

HERE = Path(__file__).resolve().parent
FERRY = os.environ["FERRY"]
SOURCE = HERE / "debugged.cl"
LAUNCH = [HERE / "launch.py"]
PATIENCE = 120
CHIP = [f"--chip={name}" for name in sys.argv[1:]]


def line(mark):
    return next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
                if text.endswith(f"// {mark}"))


def debug(commands, program, options=(), **more):
    words = [word for command in commands for word in ("--gdb-arg", "-ex", "--gdb-arg", command)]
    return subprocess.run([FERRY, "debug", *CHIP, *options, "--gdb-arg=-batch", "--gdb-arg=-nx",
                           *words, "--", *program], stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=PATIENCE,
                          **more).stdout


def expect(name, output, *patterns):
    """The patterns must match in this order."""
    at = 0
    for pattern in patterns:
        found = re.compile(pattern, re.M).search(output, at)
        if not found:
            break
        at = found.end()
    tap.ok(found and not re.search("Python Exception|Traceback|Error in", output), name,
           f"{output}\nlacks {pattern}")


def value(text):
    return rf"^\$\d+ = {re.escape(str(text))}\r?$"


expect("a line in a chosen work-item, with a private variable and a local element",
       debug([f"break debugged.cl:{line('adds')}", "ferry item 37", "run", "print mine",
              "print tile[9]", "print in[3]", "print vector", "print i == 37 && mine == 112",
              "continue"], LAUNCH + [SOURCE]),
       r"mine \+= neighbour\(tile\)", r"work-item \(37,0,0\): local id \(5,0,0\), work-group \(2,",
       value(112), value(3 * 41 + 1), value(3), value("{37, 1, 2, 3}"), value(1),
       r"\[Inferior 1 .* exited normally")

expect("break on a kernel's name; next, step and bt; the copies in flight",
       debug(["break k", "ferry item 16", "run", "ferry copies", "next", "step", "bt", "finish",
              f"advance {line('stores')}", "ferry copies", "next", "next", "print i", "step", "bt",
              "next", "print next"], LAUNCH + [SOURCE], ["--dma", "deferred"]),
       r"k \(in=0x\w+, out=0x\w+\) at", "// first", "No copy is in flight",
       r"#0  triple \(value=16\)", r"#1 .* in k \(", r"Value returned is \$\d+ = 48",
       r"^64 bytes from global 'in' \+ 32 to local 'copied' \+ 0$", "// adds", value(16),
       r"#0  neighbour \(tile=", r"#1  k \(", value(1))

expect("a work-item that waits at a barrier can be shown and stepped",
       debug([f"break debugged.cl:{line('adds')}", "ferry item 37", "run", "ferry item 40",
              "print mine", "ferry item 37", "print mine", "ferry item 44", "delete", "next",
              "next", "print mine", "ferry item 33", "continue"], LAUNCH + [SOURCE]),
       value(121), value(112), value(3 * 44 + 1 + 3 * 45 + 1), "has not begun, or has ended",
       r"\[Inferior 1 .* exited normally")

expect("a program runs to its end with no breakpoint, and again with one",
       debug(["run", "break k if $get_global_id(0) == 50", "run", "print $get_local_id(0)"],
             LAUNCH + [SOURCE]), r"\[Inferior 1 .* exited normally", "// first", value(2))

for case, items, words, text in [
        ("struct_copy", "16", "invalid memory access" if CHIP else "SIGBUS", r"out\[0\] = in"),
        ("barrier", "64", "barrier that only some", "// here")]:
    expect(f"a fault stops in the kernel: {case}",
           debug(["run", "print in != 0", "continue"],
                 LAUNCH + [HERE / f"cases/{case}.cl", items]),
           f"The kernel has faulted: {words}", r"\[In work-item", text, value(1),
           "kernel 'k' failed", r"\[Inferior 1 .* exited with code 01")

LINES = [number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
         if ";" in text and not text.strip().startswith("local")]
stops = debug([f"break debugged.cl:{number}" for number in LINES] + ["ferry item 5", "run"] +
              ["continue"] * len(LINES), LAUNCH + [SOURCE])
tap.eq(sorted(map(int, re.findall(r"hit Breakpoint \d+, .*debugged.cl:(\d+)", stops))), LINES,
       "a breakpoint on each statement is hit once")

INTERRUPTED = r'''
import glob, os, signal, threading, time
from launch import run
def spent():
    pids = "".join(open(path).read() for path in glob.glob("/proc/self/task/*/children")).split()
    return sum(int(open(f"/proc/{pid}/stat").read().split()[13]) for pid in pids
               if "firmware" in open(f"/proc/{pid}/comm").read())
def interrupt():
    while True:
        time.sleep(0.1)
        try:
            if spent() > 10:
                return os.kill(os.getpid(), signal.SIGINT)
        except OSError:
            pass
threading.Thread(target=interrupt).start()
run("kernel void k(volatile global int *in, global int *out) { while (!in[0]) {} }", 1, 1)
'''
# The program stands still while harts run, so it cannot interrupt itself there.
if not CHIP:
    expect("Ctrl-C selects the kernel that hangs",
           debug(["run", "print in[5]"], ["/usr/bin/python3", "-c", INTERRUPTED], cwd=HERE),
           "SIGINT", r"\[In work-item \(0,0,0\)", r"while \(!in", value(5))

TWO_DEVICES = r'''
from launch import run
SOURCE = """kernel void k(global int *in, global int *out)
{
    constant char *format = "printed %%d\\n";
    int x = get_global_id(0) + %d;
    if (x %% 100 == 7) printf(format, x);
}"""
for device in 0, 1:
    print(run(SOURCE % (100 + 100 * device), device=device).out, flush=True)
'''
expect("a source that is in no file, on two devices",
       debug(["break program.cl:5", "ferry item 7", "run", "print x", "continue", "print x",
              "continue"], ["/usr/bin/python3", "-c", TWO_DEVICES], ["--devices", "2"], cwd=HERE),
       r"if \(x % 100", value(107), "printed 107", value(207), "printed 207", "exited normally")

with tempfile.TemporaryDirectory(prefix="a b'") as directory:
    spaced = Path(directory, "my kernel.cl")
    spaced.write_bytes(b"\xef\xbb\xbf" + SOURCE.read_bytes().replace(b"\n", b"\r\n"))
    expect("a CRLF source, and spaces in paths",
           debug([f"break 'my kernel.cl':{line('last')}", "ferry item 0", "run", "print mine"],
                 LAUNCH + [spaced], env=os.environ | {"TMPDIR": directory}), "// last", value(5))
    tap.eq(os.listdir(directory), [spaced.name], "nothing is left behind")

    image = Path(directory, "saxpy.img")
    shutil.copy(HERE.parents[1] / "examples/saxpy.cl", directory)
    subprocess.run([FERRY, "compile", *CHIP, "--debug", "saxpy.cl", "-o", image], cwd=directory,
                   check=True)
    expect("a libaccel program, with an image from ferry compile --debug",
           debug(["break saxpy", "ferry item 70", "run", "info args", "list", "continue"],
                 [Path(os.environ["BUILD"], "examples/saxpy").resolve(), image]),
           r"work-item \(70,0,0\)", r"^a = \d", "kernel void saxpy", "results are right")
    stops = debug(["break main", "run", "continue", "run", "continue"],
                  [Path(os.environ["BUILD"], "examples/saxpy").resolve(), image])
    tap.eq(re.findall(r"Breakpoint 1[.\d]*, main .*/(\w+\.c)", stops), ["saxpy.c"] * 2,
           "break main stops in the program, and not in the firmware")

TWO_KERNELS = """kernel void a(global int *in, global int *out)
{
    out[get_global_id(0)] = in[1];
}
int twice(int value)
{
    return 2 * value;
}
kernel void b(global int *in, global int *out)
{
    out[get_global_id(0)] = twice(in[2]);
}
"""
RUN_KERNELS = f"""#!/usr/bin/python3
import sys
sys.path.insert(0, {str(HERE)!r})
from launch import run
print("arguments:", sys.argv[1:], flush=True)
run({TWO_KERNELS!r}, kernels=sys.argv[1:])
"""
with tempfile.TemporaryDirectory(prefix="it's $here") as directory:
    script = Path(directory, "program.py")
    script.write_text(RUN_KERNELS)
    script.chmod(0o755)
    Path(directory, "src/kernels").mkdir(parents=True)
    Path(directory, "src/kernels/two.cl").write_text(TWO_KERNELS)
    expect("each of many launches stops, and a watchpoint sees a store",
           debug(["break a", "ferry item 19", "run " + "a " * 30, "continue 29", "delete",
                  "watch -location out[19]", "set var in[1] = 77", "continue", "delete",
                  "continue"], [script]),
           r"\[In work-item \(19,0,0\)", r"\[In work-item \(19,0,0\)", "^New value = 77",
           r"\[Inferior 1 .* exited normally")
    stops = debug(["break two.cl:3", "break other.cl:3", "ferry item 3", "run b a", "next", "next",
                   "continue"], [script, "old"])
    expect("run takes new arguments", stops, r"^arguments: \['b', 'a'\]")
    tap.eq(re.findall(r"hit Breakpoint 1, (\w+) .*/(.*)", stops), [("a", "two.cl:3")],
           "a source below the program's directory; a line of one kernel stops in no other")
    expect("a step off the kernel's end, and a breakpoint that was never set, are explained", stops,
           r"Work-item \(3,0,0\) has ended", r"Breakpoint 2 was never set.* called two\.cl\.$")


def converse(commands, source=SOURCE):
    """Type each command at a terminal once gdb has prompted for it. One that ends in ^C hangs."""
    master, slave = pty.openpty()
    gdb = subprocess.Popen(["setsid", "--ctty", FERRY, "debug", *CHIP, "--gdb-arg=-nx", "--",
                            *LAUNCH, source], stdin=slave, stdout=slave, stderr=slave,
                           env=os.environ | {"TERM": "dumb"})
    output = ""
    for count, command in enumerate(["set height 0", *commands, "quit"], 1):
        while output.count("(gdb) ") < count and select.select([master], [], [], PATIENCE)[0]:
            output += os.read(master, 4096).decode(errors="replace")
        os.write(master, f"{command.removesuffix('^C')}\n".encode())
        if command.endswith("^C"):
            time.sleep(1)
            os.write(master, b"\x03")
    gdb.kill()
    gdb.wait()
    return output


expect("the same at a prompt",
       converse([f"break debugged.cl:{line('stores')}", "ferry item 37", "run", "next", "next",
                 "print tile[15]", "ferry item 39", "next", "print i", "continue"]),
       r"work-item \(37,0,0\)", "// adds", value(3 * 47 + 1), value(39),
       r"\[Inferior 1 .* exited normally")

expect("Ctrl-C at a terminal",
       converse(["tbreak k", "run", "continue^C", "print in[5]"], HERE / "cases/hang.cl"),
       "SIGINT", r"\[In work-item", r"while \(in", value(5))

EMULATOR = r'''
import glob, pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(False))
cl.Program(queue.context, "kernel void k() {}").build().k(queue, (1,), None).wait()
for path in glob.glob("/proc/self/task/*/children"):
    for pid in open(path).read().split():
        print(open(f"/proc/{pid}/cmdline").read().replace("\0", " "))
'''
if CHIP:
    words = subprocess.run([FERRY, "run", *CHIP, "--", "/usr/bin/python3", "-c", EMULATOR],
                           env=os.environ | {"FERRY_DEBUG": "1"}, capture_output=True,
                           text=True).stdout.split()
    tap.ok("-sandbox" in words and "-gdb" not in words, "without gdb there is no stub", words)

refusal = subprocess.run([FERRY, "debug", "--vm", "--", "true"], capture_output=True, text=True)
tap.ok(refusal.returncode and "leave out --vm" in refusal.stderr, "--vm is refused", refusal)
tap.done()
