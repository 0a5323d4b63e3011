# SPDX-License-Identifier: MIT
"""Prints the kernel of a seed, or runs kernels that were kept against Oclgrind again."""

import argparse
from pathlib import Path

import tap
from case import Case
from devices import MODES, difference, ferry, oracle, usable_cpus
from generator import Kernel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--print", type=int, metavar="SEED")
    choice.add_argument("files", nargs="*", type=Path, default=[], metavar="FILE")
    options = parser.parse_args()
    if not options.files:
        print(Kernel(options.print).case())
        return

    cases = [Case.parse(path.read_text()) for path in options.files]
    with oracle() as judge:
        expected = [judge.run([case])[0] for case in cases]
    for path, want in zip(options.files, expected):
        tap.ok(not want.failure, f"{path} is legal", want.detail)
    for cpu in usable_cpus():
        for mode in MODES:
            with ferry(cpu, mode) as device:
                for path, case, want in zip(options.files, cases, expected):
                    if not want.failure:
                        got = difference(want, *device.run([case]))
                        tap.ok(not got.failure, f"{path} on {device.name}",
                               f"{got.failure}\n{got.detail}")
    tap.done()


if __name__ == "__main__":
    main()
