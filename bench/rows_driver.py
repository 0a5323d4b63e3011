# SPDX-License-Identifier: MIT
"""The driver's rows, which run in a guest."""

from harness import BUILD, Row, Side, ferry


def rows() -> list[Row]:
    driver = ferry("run", "--vm", "--", BUILD / "bench/driver")
    scale = ferry("run", "--vm", "--", BUILD / "bench/accel", "scale")
    replay = ferry("run", "--vm", "--", BUILD / "bench/replay")
    memcpy = [Side("the host's memcpy", ferry("run", "--", BUILD / "bench/accel", "copy"),
                   "memcpy")]
    return [
        *(Row(f"driver-to-{end}", f"64 MiB pinned, to the {end}, in a guest: speed against memcpy",
              "ms", Side("Ferry", driver, f"to-{end}"), memcpy, "speedup", at_least=0.8, rounds=3)
          for end in ("device", "host")),
        Row("driver-empty", "An empty job, submit to wake-up, against doorbell to interrupt", "µs",
            Side("Ferry", driver, "empty"), [Side("bare", driver, "doorbell")],
            at_most=2, rounds=3),
        Row("driver-interrupts", "10,000 small jobs in batches of 100: jobs for each interrupt",
            "jobs", Side("Ferry", driver, "jobs-per-interrupt"), at_least=32, rounds=3),
        Row("driver-replay", "100 small launches, replayed against enqueued, in a guest",
            "ms", Side("replayed", replay, "replayed"), [Side("enqueued", replay, "enqueued")],
            "speedup", at_least=3, rounds=3),
        *(Row(f"driver-scale-{what}", f"One of 100,000 live {what} against 1,000, in a guest",
              "ns", Side("100,000", scale, f"many-{what}"), [Side("1,000", scale, f"few-{what}")],
              at_most=1.5, rounds=1) for what in ("jobs", "buffers")),
    ]
