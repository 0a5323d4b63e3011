# SPDX-License-Identifier: MIT
"""Runs generated kernels on Ferry and on Oclgrind, and compares what they write."""

import argparse

import tap
from devices import Outcome, Worker, difference, oracle
from generator import Kernel
from shrinker import shrink, still_fails
from tally import Tally, common_options, keep

KERNELS_PER_PROGRAM = 10
KERNELS_PER_REPORT = 100


def parse_options() -> argparse.Namespace:
    parser = common_options(__doc__)
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS",
                        help="the most time to spend on shrinking a failure (60)")
    return parser.parse_args()


def kernel_of(seed: int, options: argparse.Namespace) -> Kernel:
    return Kernel(seed, narrow=any(cpu.startswith("rv32") for cpu in options.cpu or []))


def describe(seed: int, judge: Worker, device: Worker, outcome: Outcome,
             options: argparse.Namespace) -> str:
    case = shrink(kernel_of(seed, options), still_fails(judge, device, outcome.failure),
                  options.shrink)
    if options.shrink:
        outcome = difference(*judge.run([case]), *device.run([case]))
    return keep(options.keep, case, device, outcome)


def compare(seeds: range, judge: Worker, devices: list[Worker], tally: Tally,
            options: argparse.Namespace) -> None:
    cases = {seed: kernel_of(seed, options).case() for seed in seeds}
    expected = dict(zip(seeds, judge.run(list(cases.values()))))
    legal = [seed for seed in seeds if not expected[seed].failure]
    failures = {}
    for device in devices:
        for seed, got in zip(legal, device.run([cases[seed] for seed in legal])):
            outcome = difference(expected[seed], got)
            tally.count(device, outcome)
            if outcome.failure:
                failures.setdefault(seed, (device, outcome))

    for seed in seeds:
        tally.count(judge, expected[seed])
        if seed not in legal:
            tap.ok(False, f"seed {seed}: the oracle rejects it, so the generator is at fault",
                   f"{expected[seed].failure}\n{expected[seed].detail[:2000]}\n{cases[seed]}")
        elif seed in failures:
            tap.ok(False, f"seed {seed}", describe(seed, judge, *failures[seed], options))
        else:
            tap.ok(devices, f"seed {seed}", "the shares leave it no mode to run in")


def main() -> None:
    options = parse_options()
    seeds, done = range(options.first, options.first + options.count), 0
    with Tally(options) as tally, oracle() as judge:
        while done < len(seeds) and not tally.time_is_up():
            if done and done % KERNELS_PER_REPORT == 0:
                tally.print(done)
            batch = seeds[done:done + KERNELS_PER_PROGRAM]
            compare(batch, judge, tally.devices_for(done // KERNELS_PER_PROGRAM), tally, options)
            done += len(batch)
        tally.print(done)
    tap.done()


if __name__ == "__main__":
    main()
