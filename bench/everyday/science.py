# SPDX-License-Identifier: MIT
"""Launches of science.cl."""

import math

from job import GROUP, MILLION, STEP, TILE, Job, Maker, chance, floats, np


def option_prices() -> Job:
    inputs = [floats(MILLION) * 25 + 5, floats(MILLION) * 99 + 1, floats(MILLION) * 9 + 0.25]
    price, strike, years = (each[::STEP].astype(float) for each in inputs)
    rate, volatility = 0.02, 0.3
    below = np.vectorize(lambda d: math.erfc(-d / math.sqrt(2)) / 2)
    spread = volatility * np.sqrt(years)
    d = (np.log(price / strike) + rate * years) / spread + spread / 2
    call = price * below(d) - strike * np.exp(-rate * years) * below(d - spread)
    return Job([*inputs, rate, volatility], (MILLION,), GROUP, call, step=STEP, results=MILLION)


def deviates() -> Job:
    u, v = 1 - chance.random((2, MILLION))
    x = np.sqrt(-2 * np.log(u)) * np.cos(2 * np.pi * v)
    return Job([u, v], u.shape, GROUP, x * np.exp(-x * x / 2), "float64", tolerance=1e-13)


def activations() -> Job:
    x = floats(MILLION) * 4 - 2
    return Job([x], x.shape, GROUP, np.tanh(x) + (x + 3) ** 0.75)


def resonance() -> Job:
    voxels, samples = floats(8192, 4), floats(128, 4)
    sums = np.exp(2j * np.pi * voxels[:, :3] @ samples[:, :3].T) @ samples[:, 3]
    return Job([voxels, samples, len(samples)], (len(voxels),), GROUP,
               np.stack([sums.real, sums.imag], 1), tolerance=1e-4)


def potential() -> Job:
    side, reach = 256, 64.0
    atoms = (floats(256, 4) * [side, side, 8, 1] + [0, 0, 1, 0]).astype(np.float32)
    y, x = np.divmod(np.arange(0, side * side, STEP)[:, None], side)
    square = (atoms[:, 0] - x) ** 2 + (atoms[:, 1] - y) ** 2 + atoms[:, 2] ** 2
    terms = atoms[:, 3] / np.sqrt(square) * (1 - square / reach ** 2).clip(0) ** 2
    return Job([atoms, len(atoms), reach], (side, side), TILE, terms.sum(1), step=STEP,
               results=side * side)


def gravity() -> Job:
    bodies = floats(4096, 4)
    body, axis = np.divmod(np.arange(0, bodies.size, STEP), 4)
    ways = bodies[:, :3] - bodies[body, None, :3]
    pull = (ways * (bodies[:, 3] * ((ways ** 2).sum(2) + 0.01) ** -1.5)[..., None]).sum(1)
    return Job([bodies, len(bodies)], (len(bodies),), GROUP,
               np.pad(pull, ((0, 0), (0, 1)))[np.arange(body.size), axis], step=STEP,
               results=bodies.size, tolerance=1e-4)


def distances() -> Job:
    places = floats(4 * MILLION - 100, 2)
    return Job([places, len(places), 0.25, 0.5], (4 * MILLION,), GROUP,
               np.hypot(places[:, 0] - 0.25, places[:, 1] - 0.5))


def mandelbrot() -> Job:
    side, most = 512, 200
    row, column = np.divmod(np.arange(0, side * side, STEP), side)
    x, y, turns = np.zeros((3, row.size), int)
    for _ in range(most):
        inside = (abs(x) < 8192) & (abs(y) < 8192)
        turns += inside
        x, y = np.where(inside, [(x * x - y * y >> 12) + column * 24 - 8192,
                                 (x * y >> 11) + row * 24 - 6144], [x, y])
    return Job([most], (side, side), TILE, turns, "int32", STEP, side * side, tolerance=0)


JOBS: list[Maker] = [option_prices, deviates, activations, resonance, potential, gravity, distances,
                     mandelbrot]
