# SPDX-License-Identifier: MIT
"""Launches of irregular.cl."""

from job import GROUP, MILLION, Array, Job, Maker, floats, ints, np


def ragged(rows: int, longest: int) -> tuple[Array, Array, Array]:
    """Where each row starts, and each entry's row and column. The columns are near the diagonal."""
    lengths = ints(longest, rows) + 1
    row = np.repeat(np.arange(rows, dtype=np.int32), lengths)
    starts = np.append(0, lengths.cumsum()).astype(np.int32)
    return starts, row, (row + ints(4000, row.size)) % rows


def sparse_rows() -> Job:
    rows = MILLION // 4
    starts, row, column = ragged(rows, 24)
    values, x = floats(row.size), floats(rows)
    return Job([starts, column, values, x], (rows,), GROUP, np.bincount(row, values * x[column]))


def frontier() -> Job:
    starts, node, edges = ragged(MILLION, 8)
    active, visited = floats(MILLION) < 0.3, floats(MILLION) < 0.5
    reached = np.bincount(edges[active[node]], minlength=MILLION) > 0
    return Job([starts, edges, active, visited], (MILLION,), GROUP, reached & ~visited, "int32",
               tolerance=0)


def histogram() -> Job:
    each, items = 32, MILLION // 4
    values = floats(each, items)
    bins = np.arange(items) // 256 * 256 + (values * 256).astype(int)
    return Job([values, each], (items,), GROUP, np.bincount(bins.ravel(), minlength=items), "int32",
               tolerance=0)


def star_pairs() -> Job:
    count, ranges = 1536, 64
    stars, limits = ints(100, count, 4), np.arange(ranges, dtype=np.int32) ** 2 * 5
    bins = limits.searchsorted(stars[:, :3] @ stars[:, :3].T, "right") - 1
    bins += np.arange(count)[:, None] // ranges * ranges
    return Job([stars, limits, count], (count,), (ranges,),
               np.bincount(bins.ravel(), minlength=count), "int32", tolerance=0)


def resample() -> Job:
    cumulative, draws = np.sort(floats(50000)), floats(MILLION // 4)
    return Job([cumulative, draws, cumulative.size], draws.shape, GROUP,
               cumulative.searchsorted(draws), "int32", tolerance=0)


def rare_hashes() -> Job:
    rounds, hashes = 48, np.arange(MILLION, dtype=np.uint32)
    for turn in range(rounds):
        hashes = (hashes ^ hashes >> 15) * np.uint32(2246822519) + np.uint32(turn)
    return Job([rounds], hashes.shape, GROUP,
               np.bincount(hashes[hashes >> 22 == 0] % 64, minlength=64), "int32", tolerance=0)


def bitonic_sort() -> Job:
    keys = ints(1 << 30, 512, 512)
    return Job([keys], (keys.size // 2,), GROUP, np.sort(keys), "int32", tolerance=0)


JOBS: list[Maker] = [sparse_rows, frontier, histogram, star_pairs, resample, rare_hashes,
                     bitonic_sort]
