# SPDX-License-Identifier: MIT
"""Runs generated kernels on Ferry and on Oclgrind, and compares what they write."""

import argparse

import tap
from devices import Outcome, Worker, difference, oracle
from generator import Kernel
from shrinker import shrink, still_fails
from tally import Tally, common_options, keep

KERNELS_PER_PROGRAM = 10
PROGRAMS_PER_REPORT = 10


def parse_options() -> argparse.Namespace:
    parser = common_options(__doc__)
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS",
                        help="the most time to spend on shrinking a failure (60)")
    return parser.parse_args()


def describe(seed: int, judge: Worker, device: Worker, outcome: Outcome,
             options: argparse.Namespace) -> str:
    case = shrink(Kernel(seed), still_fails(judge, device, outcome.failure), options.shrink)
    if options.shrink:
        outcome = difference(*judge.run([case]), *device.run([case]))
    return keep(options.keep, case, device, outcome)


def compare(seeds: range, judge: Worker, devices: list[Worker], tally: Tally,
            options: argparse.Namespace) -> None:
    cases = {seed: Kernel(seed).case() for seed in seeds}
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
    seeds = range(options.first, options.first + options.count)
    with Tally(options) as tally, oracle() as judge:
        for turn, start in enumerate(range(0, len(seeds), KERNELS_PER_PROGRAM)):
            if turn and turn % PROGRAMS_PER_REPORT == 0:
                tally.print(start)
            compare(seeds[start:start + KERNELS_PER_PROGRAM], judge, tally.devices_for(turn), tally,
                    options)
        tally.print(len(seeds))
    tap.done()


if __name__ == "__main__":
    main()
