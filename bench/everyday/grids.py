# SPDX-License-Identifier: MIT
"""Launches of grids.cl."""

from job import GROUP, SIDE, TILE, Job, Maker, floats, ints, neighbours, np


def heat() -> Job:
    n = 2 * SIDE
    now, power = floats(n, n), floats(n, n)
    return Job([now, power, n], (n, n), TILE, now + 0.1 * (power + sum(neighbours(now)) - 4 * now))


def despeckle() -> Job:
    grid, noise = floats(SIDE, SIDE) + 1, 0.05
    steps = np.array(neighbours(grid)) / grid - 1
    bend = steps.sum(0)
    variation = ((steps ** 2).sum(0) / 2 - bend ** 2 / 16) / (1 + bend / 4) ** 2
    rate = 1 / (1 + (variation - noise) / (noise * (1 + noise)))
    return Job([grid, SIDE, noise], (SIDE, SIDE), TILE, rate.clip(0, 1), tolerance=1e-4)


def laplace() -> Job:
    n = 160
    cube = floats(n, n, n)
    around = sum(np.roll(cube, way, axis) for way in (1, -1) for axis in range(3))
    return Job([cube, n], (n, n, n), (32, 4, 1), np.pad((around - 6 * cube)[1:-1, 1:-1, 1:-1], 1))


def convolve() -> Job:
    width = 5
    grid, weights = floats(SIDE + width - 1, SIDE + width - 1), floats(width, width)
    sums = sum(weight * grid[row:row + SIDE, column:column + SIDE]
               for (row, column), weight in np.ndenumerate(weights))
    return Job([grid, weights, SIDE, width], (SIDE, SIDE), TILE, sums)


def fluid() -> Job:
    n, rate = SIDE // 2, 1.2
    ways = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)])
    before = floats(9, n, n) + 1
    f = np.array([np.roll(plane, way, (1, 0)) for plane, way in zip(before, ways)])
    speed = np.tensordot(ways.T, f, 1) / f.sum(0)
    along = 3 * np.tensordot(ways, speed, 1)
    weights = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1])[:, None, None] / 36
    rest = weights * f.sum(0) * (1 + along + along ** 2 / 2 - 1.5 * (speed ** 2).sum(0))
    return Job([before, n, rate], (n, n), (64, 1), f + rate * (rest - f))


def cheapest_path() -> Job:
    rows, columns = 64, 65536
    costs = ints(10, rows, columns)
    best = np.zeros((columns // GROUP[0], GROUP[0]), np.int32)
    for row in costs:
        best = np.min([best, *neighbours(best)[2:]], 0) + row.reshape(best.shape)
    return Job([costs, columns, rows], (columns,), GROUP, best, "int32", tolerance=0)


def block_match() -> Job:
    blocks, side = 48, 8
    size = blocks * side
    now, before = ints(256, size + 16, size + 16), ints(256, size + 16, size + 16)
    sums = np.array([[abs(now[:size, :size] - before[y:y + size, x:x + size])
                      .reshape(blocks, side, blocks, side).sum((1, 3))
                      for x in range(16)] for y in range(16)])
    return Job([now.astype(np.uint8), before.astype(np.uint8), size + 16], (blocks * 16,) * 2, TILE,
               sums.transpose(2, 0, 3, 1), "int32", tolerance=0)


JOBS: list[Maker] = [heat, despeckle, laplace, convolve, fluid, cheapest_path, block_match]
