# SPDX-License-Identifier: MIT
"""libaccel's rows."""

from harness import BUILD, Row, Side, ferry

PROGRAM = BUILD / "bench/accel"
CONVOLUTION = (BUILD / "bench/opencl", "convolution")


def rows() -> list[Row]:
    copy, scale, idle, kernel = (ferry("run", "--", PROGRAM, name)
                                 for name in ("copy", "scale", "idle", "kernel"))
    priority = ferry("run", "--", PROGRAM, "priority")
    guest_priority = ferry("run", "--vm", "--", PROGRAM, "priority")
    memcpy = [Side("memcpy", copy, "memcpy")]
    return [
        Row("copy-to-device", "64 MiB to the device, embedded: speed against memcpy", "ms",
            Side("Ferry", copy, "to-device"), memcpy, "speedup", at_least=0.9, rounds=3),
        Row("copy-to-host", "64 MiB to the host, embedded: speed against memcpy", "ms",
            Side("Ferry", copy, "to-host"), memcpy, "speedup", at_least=0.9, rounds=3),
        *(Row(f"scale-{what}", f"Cost of one of 100,000 live {what}, against one of 1,000", "ns",
              Side("100,000", scale, f"many-{what}"), [Side("1,000", scale, f"few-{what}")],
              at_most=1.5, rounds=3) for what in ("jobs", "buffers")),
        Row("idle-cpu", "CPU time of an idle device, from 10 ms after its last job", "µs/s",
            Side("Ferry", idle, "cpu"), at_most=0, rounds=3),
        Row("idle-memory", "Memory of an idle context, with its cores' process", "MiB",
            Side("Ferry", idle, "memory"), at_most=16, rounds=3),
        Row("kernel-driver", "A kernel of about 10 ms: time through the driver against embedded",
            "ms", Side("driver", ferry("run", "--vm", "--", PROGRAM, "kernel")),
            [Side("embedded", kernel)], at_most=1.1, rounds=3),
        *(Row(name, f"Beside three busy clients, {where}: how much sooner a high priority runs",
              "µs", Side("high", run, "high"), [Side("normal", run, "normal")], "speedup",
              at_least=10, rounds=3)
          for name, where, run in (("priority", "embedded", priority),
                                   ("driver-priority", "in a guest", guest_priority))),
        Row("trace", "The convolution under ferry trace, against ferry run", "ms",
            Side("traced", ferry("trace", "-o", BUILD / "bench/trace.svg", "--", *CONVOLUTION)),
            [Side("untraced", ferry("run", "--", *CONVOLUTION))], at_most=1.1),
    ]
