# SPDX-License-Identifier: MIT
"""Whatever ends one context's harts leaves those of another at work."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import tap

sys.path += [str(Path(__file__).parents[1] / name) for name in ("faults", "kernels")]
from device import Device  # noqa: E402
from launch import run  # noqa: E402

RAM, PLIC, FINISHER = 0x80000000, 0xc000000, 0x100000
HEAD = "kernel void k(global int *in, global int *out)"
RECURSION = "int deeper(volatile global int *p) { return *p ? 0 : deeper(p) * p[1] + p[2]; }"
SPIN = "while (((volatile global int *)out)[0] == 0);"


def store(address):
    return f"*(volatile global int *){address:#x}UL = 0x5555;"


ENDINGS = {
    "a store to the monitor": (store(RAM), f"invalid memory access at {RAM:#x}"),
    "a store to the page tables": (store(RAM + (32 << 20)), "invalid memory access"),
    "a store to the interrupt controller": (store(PLIC), "invalid memory access"),
    "a store to the power switch": (store(FINISHER), "invalid memory access"),
    "a store to the kernel's code": (
        'size_t pc; __asm__ volatile("auipc %0, 0" : "=r"(pc)); *(volatile global int *)pc = 0;',
        "invalid memory access"),
    "an illegal instruction": ('__asm__ volatile("unimp");', "illegal instruction"),
    "an instruction of machine mode": ('__asm__ volatile("csrw satp, zero");',
                                       "illegal instruction"),
    "a call to the monitor": ('__asm__ volatile("ecall");', "system call"),
    "endless recursion": ("*out = deeper(in);", "stack overflow"),
    "an endless loop": (SPIN, "time"),
}


def firmware_stores(address_bits):
    """Stores to what the dispatcher keeps: found by name in the firmware, or in its mailbox."""
    name = "ferry-harts32.elf" if address_bits == 32 else "ferry-harts.elf"
    firmware = Path(os.environ.get("BUILD", "build"), "lib/ferry/riscv", name)
    symbols = subprocess.check_output(["llvm-nm-16", firmware], text=True)
    places = {name: int(re.search(rf"^(\w+) \w {name}$", symbols, re.M)[1], 16)
              for name in ("launch", "ferry_barrier", "alias_text")}
    places["the mailbox"] = RAM + (16 << 20) + 0x100
    endings = {f"a store to {name}": (store(address), f"invalid memory access at {address:#x}")
               for name, address in places.items()}
    # The C library runs no more privileged than the kernel that calls it.
    endings["a memset() of launch"] = (
        f"__builtin_memset((global char *){places['launch']:#x}UL, 1, in[40]);",
        "invalid memory access")
    return endings


def emulators():
    children = [pid for task in Path("/proc/self/task").iterdir()
                for pid in (task / "children").read_text().split()]
    return {int(pid) for pid in children
            if Path(f"/proc/{pid}/comm").read_text().startswith("qemu")}


def kill_new_emulator(old):
    while not (new := emulators() - old):
        time.sleep(0.01)
    os.kill(new.pop(), signal.SIGKILL)


def main():
    bystander = Device()
    kernel = bystander.build(HEAD + "{ out[get_global_id(0)] = in[get_global_id(0)] + 1; }").k

    def judge(name, outcome, cause):
        tap.ok(outcome.failed and cause in outcome.err, f"{name} says '{cause}'", outcome.err)
        tap.eq(bystander.run_case(kernel, 4, 2)[:5].tolist(), [2, 5, 8, 11, 0],
               f"another context works after {name}")

    for name, (body, cause) in (ENDINGS | firmware_stores(bystander.device.address_bits)).items():
        judge(name, run(f"{RECURSION} {HEAD} {{ {body} }}"), cause)

    threading.Thread(target=kill_new_emulator, args=(emulators(),), daemon=True).start()
    judge("killing the emulator", run(f"{HEAD} {{ {SPIN} }}"), "cores lost")
    tap.done()


if __name__ == "__main__":
    main()
