# SPDX-License-Identifier: MIT
"""Launches of pictures.cl."""

from importlib import import_module

from job import SIDE, TILE, Job, Maker, Picture, floats, ints, np


def turn() -> Job:
    """The filter's precision is the device's own affair, and has at least eight bits."""
    side, cosine, sine = SIDE // 2, 0.96, 0.28
    pixels = ints(256, side, side, 4).astype(np.uint8)
    y, x = np.mgrid[:side, :side]
    column, right = np.divmod(cosine * x - sine * y - 0.5, 1)
    row, down = np.divmod(sine * x + cosine * y - 0.5, 1)
    bordered = np.pad(pixels / 255, ((1, 1), (1, 1), (0, 0)))
    colours = sum((abs(1 - dy - down) * abs(1 - dx - right))[..., None] *
                  bordered[(row + dy + 1).clip(0, side + 1).astype(int),
                           (column + dx + 1).clip(0, side + 1).astype(int)]
                  for dy in (0, 1) for dx in (0, 1))
    return Job([Picture(pixels), cosine, sine], (side, side), TILE, colours, tolerance=1 / 256)


def edges() -> Job:
    cl = import_module("pyopencl")
    grey = floats(SIDE, SIDE)
    wide = np.pad(grey, 1, "edge")
    across, down = wide[:, 2:] - wide[:, :-2], wide[2:] - wide[:-2]
    strength = (abs(across[:-2] + 2 * across[1:-1] + across[2:]) +
                abs(down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]))
    return Job([Picture(grey), lambda context: cl.Sampler(
        context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)],
        (SIDE, SIDE), TILE, strength)


JOBS: list[Maker] = [turn, edges]
