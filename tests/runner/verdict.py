# SPDX-License-Identifier: MIT
"""What a test's output, exit status and kernel log amount to."""

import re
from dataclasses import dataclass

KERNEL_REPORT = re.compile(
    r"WARNING:|BUG:|kernel BUG|Oops|Kernel panic|UBSAN:|DMA-API: .*device driver"
    r"|DMAR: \[DMA|blocked for more than|suspected memory leak|INFO: trying to register"
)


@dataclass(frozen=True)
class Outcome:
    """A run of a test. Its status is None if it ran out of time."""

    output: str
    status: int | None
    kernel_log: str = ""


def judge(outcome: Outcome) -> tuple[int, list[str]]:
    """Return the number of checks that passed, and one line for each failure."""
    checks = re.findall(r"^(?:not )?ok\b.*", outcome.output, re.M)
    plans = re.findall(r"^1\.\.(\d+)", outcome.output, re.M)
    failures = [c for c in checks if re.search(r"^not|#\s*(SKIP|TODO)\b", c, re.I)]
    passed = len(checks) - len(failures)

    failures += re.findall(r"^Bail out!.*", outcome.output, re.M)
    if outcome.status is None:
        failures.append("ran out of time")
    elif outcome.status and not failures:
        failures.append(f"exit status {outcome.status}")
    elif not failures and (not checks or plans != [str(len(checks))]):
        plan = " and ".join(plans) or "missing"
        failures.append(f"{len(checks)} checks ran, and the plan is {plan}")
    reports = [line for line in outcome.kernel_log.splitlines() if KERNEL_REPORT.search(line)]
    failures += [f"kernel log: {line}" for line in reports[:1]]
    return passed, failures
