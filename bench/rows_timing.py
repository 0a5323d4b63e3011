# SPDX-License-Identifier: MIT
"""The rows of chip time: what counting and replaying cost the host."""

from harness import BUILD, ROOT, Row, Side, Word, command, ferry

CONVOLUTION = (BUILD / "bench/opencl", "convolution")
CORES: tuple[Word, ...] = ("--cores", 64)
CHIPS = {"manycore": "with no cache", "cluster": "with caches"}


def groups(count: int) -> Side:
    return Side(f"{count:,} groups",
                ferry("run", "--chip", "manycore", "--cores", 64, "--", BUILD / "bench/groups",
                      BUILD / "tests/timing-queues.img", count), "memory")


def rows() -> list[Row]:
    plain = [Side("plain", ferry("run", *CORES, "--", *CONVOLUTION))]
    traced = command(ROOT / "bench/operations.py", "--chip", "manycore", *CORES)
    return [
        *(Row(f"timed-{chip}", f"The convolution in chip time on 64 cores {what}, against plain",
              "ms", Side("timed", ferry("run", "--chip", chip, *CORES, "--", *CONVOLUTION)), plain,
              at_most=5) for chip, what in CHIPS.items()),
        Row("timed-trace", "The first of those under ferry trace, with its predictions", "ms",
            Side("traced", traced), plain, at_most=5),
        Row("timed-rate", "The operations that it models in a second", "billion",
            Side("traced", traced, "rate"), at_least=1),
        Row("timed-memory", "Peak memory in chip time, at ten times the groups", "MiB",
            groups(2_000_000), [groups(200_000)], at_most=1.5, rounds=3),
    ]
