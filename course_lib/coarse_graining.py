"""Three small systems in which a coarse description leaves the output open (chapter 1)."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solveh_banded

from course_lib._internal.arrays import Array, Seed, as_numbers, as_vector, require_whole
from course_lib.laws import Sample


def pond_growth(n: int, seed: Seed, patches: int = 2) -> Sample:
    """Closure. Each patch of a pond has its own weed cover u, which grows at the rate u(1 − u).

    x is the pond's mean cover, and y its mean growth rate.
    """
    require_whole(n, "n", minimum=1)
    require_whole(patches, "patches", minimum=1)
    u = np.random.default_rng(seed).random((n, patches))
    return Sample(u.mean(axis=1), (u * (1 - u)).mean(axis=1))


def random_tile(fraction: float, seed: Seed, side: int = 10) -> Array:
    """Microstructure. A square of cells, of which `fraction` conduct 20 times the rest."""
    is_metal = np.arange(side**2) < round(fraction * side**2)
    return np.where(np.random.default_rng(seed).permutation(is_metal), 20.0, 1.0).reshape(side, -1)


def effective_conductivity(tile: ArrayLike) -> float:
    """The conductivity of the uniform tile that would carry the same heat from left to right."""
    k = as_numbers(tile, "tile")
    if k.ndim != 2 or min(k.shape) < 2 or (k <= 0).any():
        raise ValueError("tile must be a grid of positive conductivities, at least 2 by 2")
    rows, columns = k.shape
    # Between two centres, heat crosses half of each cell: two resistances in series.
    right = np.pad(2 / (1 / k[:, :-1] + 1 / k[:, 1:]), [(0, 0), (0, 1)])
    down = np.pad(2 / (1 / k[:-1] + 1 / k[1:]), [(0, 1), (0, 0)])
    hot_wall, cold_wall = np.zeros((2, rows, columns))
    hot_wall[:, 0], cold_wall[:, -1] = 2 * k[:, 0], 2 * k[:, -1]
    # Heat balances in every cell, with the left wall at temperature 1 and the right at 0.
    total = right + np.roll(right, 1, 1) + down + np.roll(down, 1, 0) + hot_wall + cold_wall
    bands = np.zeros((columns + 1, k.size))
    bands[0], bands[1], bands[columns] = total.ravel(), -right.ravel(), -down.ravel()
    temperature = solveh_banded(bands, hot_wall.ravel(), lower=True)
    return float(cold_wall.ravel() @ temperature) * columns / rows


def random_signals(count: int, seed: Seed, length: int = 128) -> Array:
    """Super-resolution. Rough Gaussian signals of variance 1, one per row."""
    noise = np.random.default_rng(seed).normal(size=(count, length))
    return noise @ np.linalg.cholesky(_covariance(length)).T


def block_means(signal: ArrayLike, block: int) -> Array:
    """The low-resolution version: the mean of each run of `block` values."""
    signal = as_numbers(signal, "signal")
    require_whole(block, "block", minimum=1)
    if signal.shape[-1] % block:
        raise ValueError(f"block {block} does not divide the signal's length, {signal.shape[-1]}")
    return signal.reshape(*signal.shape[:-1], -1, block).mean(axis=-1)


def mean_signal(coarse: ArrayLike, block: int) -> Array:
    """The average of all random signals that have these block means."""
    coarse = as_vector(coarse, "coarse")
    return coarse @ _gain(len(coarse) * block, block)


def compatible_signals(coarse: ArrayLike, block: int, count: int, seed: Seed) -> Array:
    """Random signals that have exactly these block means: draws from the conditional law."""
    mean = mean_signal(coarse, block)
    free = random_signals(count, seed, len(mean))
    detail = free - block_means(free, block) @ _gain(len(mean), block)
    return mean + detail


def _covariance(length: int) -> Array:
    position = np.arange(length)
    return np.exp(-np.abs(position[:, None] - position) / 16)


@cache
def _gain(length: int, block: int) -> Array:
    """For Gaussians, E[signal | coarse] = coarse Cov(coarse)⁻¹ Cov(coarse, signal)."""
    cross = block_means(_covariance(length), block).T
    return np.linalg.solve(block_means(cross, block), cross)
