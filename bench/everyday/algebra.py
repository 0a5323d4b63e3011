# SPDX-License-Identifier: MIT
"""Launches of algebra.cl."""

from job import GROUP, MILLION, SIDE, TILE, Job, Maker, floats, ints, np

STREAMED = 16 * MILLION


def scale() -> Job:
    x = floats(STREAMED)
    return Job([x, 3.0, 1.0], x.shape, GROUP, 3 * x + 1)


def move_points() -> Job:
    places, speeds = floats(2, MILLION, 4)
    return Job([places, speeds, 0.5], (MILLION,), GROUP, places + 0.5 * speeds)


def product() -> Job:
    n = 384
    a, b = floats(n, n), floats(n, n)
    return Job([a, b, n], (n, n), TILE, a @ b)


def rank_update() -> Job:
    n = 320
    a = floats(n, n)
    return Job([a, n, 1.5], (n, n), (32, 8), 1.5 * a @ a.T)


def row_sums() -> Job:
    n = 2000
    a, x = floats(n, n), floats(n)
    return Job([a, x, n], (2 * SIDE,), GROUP, a @ x)


def column_sums() -> Job:
    n = 2000
    a, x = floats(n, n), floats(n)
    return Job([a, x, n], (2 * SIDE,), GROUP, x @ a)


def covariance() -> Job:
    samples, variables = 200, 448
    data = floats(samples, variables)
    return Job([data, variables, samples], (variables,), (32,), data.T @ data)


def eliminate() -> Job:
    n, pivot = 2 * SIDE, 37
    a = floats(n, n) + 1
    rest = a - np.outer(a[:, pivot] / a[pivot, pivot], a[pivot])
    return Job([a, n, pivot], (n, n), TILE,
               np.pad(rest[pivot + 1:, pivot:], ((pivot + 1, 0), (pivot, 0))))


def layer() -> Job:
    count = MILLION // 4
    inputs, weights = floats(count), floats(count, 16)
    return Job([inputs, weights], (16, count), TILE,
               (weights * inputs[:, None]).reshape(-1, 16, 16).sum(1))


def nearest_centre() -> Job:
    """Whole coordinates make the distances exact, so that no rounding decides a tie."""
    count, clusters, features = 200 * SIDE, 8, 24
    points, centres = ints(50, features, count), ints(50, clusters, features)
    distances = [((points - centre[:, None]) ** 2).sum(0) for centre in centres]
    return Job([points.astype(np.float32), centres.astype(np.float32), count, clusters, features],
               (count,), GROUP, np.argmin(distances, 0), "int32", tolerance=0)


JOBS: list[Maker] = [scale, move_points, product, rank_update, row_sums, column_sums, covariance,
                     eliminate, layer, nearest_centre]
