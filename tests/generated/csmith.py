# SPDX-License-Identifier: MIT
"""Runs csmith's programs as work-items on Ferry, and compares them with gcc's native build."""

import itertools

import tap
from csmith_program import Program
from devices import difference
from tally import Tally, common_options, keep

PROGRAMS_PER_REPORT = 25


def main() -> None:
    options, done = common_options(__doc__).parse_args(), 0
    with Tally(options) as tally:
        for seed in itertools.count(options.first):
            if done == options.count or tally.time_is_up():
                break
            program = Program(seed)
            expected = program.run_natively()
            if not expected:
                tap.diag(f"seed {seed} is left out: it does not end natively")
                continue
            case, devices, reports = program.case(), tally.devices_for(done), []
            if expected.failure:
                devices, reports = [], [f"{expected.failure}\n{expected.detail}"]
            for device in devices:
                outcome = difference(expected, *device.run([case]))
                tally.count(device, outcome)
                if outcome.failure:
                    reports.append(keep(options.keep, case, device, outcome))
            tap.ok(devices and not reports, f"csmith's seed {seed}", "\n".join(reports))
            done += 1
            if done % PROGRAMS_PER_REPORT == 0 and done < options.count:
                tally.print(done)
        tally.print(done)
    tap.done()


if __name__ == "__main__":
    main()
