#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""The binding passes Linux's schema check, QEMU's tree obeys it, and the driver refuses a bad one.

The check is the steps of Linux's "make dt_binding_check". That target itself asks for a newer
dtschema than Debian has.
"""

import os
import shutil
import subprocess
from pathlib import Path

import tap

BUILD, SCRATCH = Path(os.environ["BUILD"]), Path(os.environ["TMPDIR"])
BINDINGS = Path("Documentation/devicetree/bindings")
BINDING = BINDINGS / "npu/qemu,ferry.yaml"
GUEST = BUILD / "arm64-4k-guest"
LINUX = GUEST / "linux/source"
SCHEMA = SCRATCH / "schema.json"
NODE = "/platform-bus@c000000/accelerator@0"
# Each is a wrong property for fdtput, and what the driver says to it.
MISTAKES = [
    (["-tu", "interrupts", "0", "112", "1", "0", "113", "4"], "must be edge-triggered"),
    (["-tx", "reg", "0", "8000"], 'reg has no "bus"'),
    (["-tx", "reg", "0", "1000", "8000", "1000"], 'reg has no "chip" of at least 0x8000'),
]


def run(*command):
    return subprocess.run(command, text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)


def quiet(name, *command):
    result = run(*command)
    tap.ok(not result.returncode and not result.stdout, name, result.stdout)


def complaints(tree):
    """What the schemas say about Ferry's nodes. They know few of the machine's others."""
    lines = run("dt-validate", "-s", SCHEMA, tree).stdout.splitlines()
    return [line for line in lines if "accelerator@" in line or "Traceback" in line]


def boot(*qemu_args):
    return run(os.environ["FERRY"], "run", "--vm", "--guest", GUEST, "--bus", "platform",
               *(f"--qemu-arg={word}" for word in qemu_args), "--", "true")


def check_binding():
    source, expanded, tree = (SCRATCH / f"example.{kind}" for kind in ("dts", "cpp", "dtb"))
    quiet("it passes yamllint", "yamllint", "-s", "-c", LINUX / BINDINGS / ".yamllint", BINDING)
    quiet("it is a valid schema", "dt-doc-validate", "-u", BINDINGS, BINDING)
    quiet("it is processed", "dt-mk-schema", "-j", "-o", SCHEMA, BINDINGS)
    source.write_text(run("dt-extract-example", BINDING).stdout)
    quiet("its example's headers are found", "cpp", "-nostdinc", "-undef", "-xassembler-with-cpp",
          "-I", LINUX / "scripts/dtc/include-prefixes", source, expanded)
    quiet("its example compiles", "dtc", "-Wno-interrupt_provider", "-o", tree, expanded)
    quiet("and obeys it", "dt-validate", "-s", SCHEMA, tree)


def check_machine():
    good, bad = SCRATCH / "good.dtb", SCRATCH / "bad.dtb"
    boot("-machine", f"dumpdtb={good}")
    tap.eq(run("fdtget", good, NODE, "compatible").stdout, "qemu,ferry\n", "QEMU makes a node")
    tap.eq(complaints(good), [], "which obeys the binding")
    shutil.copy(good, bad)
    run("fdtput", "-d", bad, NODE, "interrupt-names")
    tap.ok("'interrupt-names' is a required property" in "".join(complaints(bad)),
           "and without a required property does not", complaints(bad))

    for (kind, *words), reason in MISTAKES:
        shutil.copy(good, bad)
        run("fdtput", kind, bad, NODE, *words)
        result = boot("-dtb", bad)
        tap.ok(result.returncode and reason in result.stdout, f"the probe says: {reason}",
               result.stdout)


check_binding()
check_machine()
tap.done()
