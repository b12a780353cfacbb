"""Three small systems in which a coarse description leaves the output open (chapter 1)."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_numbers, as_vector, require_whole
from course_lib.laws import Sample

METAL = 20.0  # the conductivity of a metal cell, where the other cells have 1
CORRELATION_LENGTH = 16  # of a random signal, in positions


def pond_growth(n: int, seed: Seed, patches: int = 2) -> Sample:
    r"""A closure problem: a pond's mean weed cover does not fix its growth rate (chapter 1).

    Each patch has its own cover :math:`u`, uniform on [0, 1], and a bar is a mean over patches:

    .. math:: x = \bar u, \qquad y = \overline{u(1 - u)}

    Parameters
    ----------
    n : int
        How many ponds.
    seed : int or numpy.random.Generator
    patches : int
        In each pond. With one, x fixes y.

    Examples
    --------
    >>> from course_lib import coarse_graining
    >>> x, y = coarse_graining.pond_growth(1000, seed=0)
    >>> print((y <= x * (1 - x)).all())  # a patchy pond grows more slowly than an even one
    True
    """
    require_whole(n, "n", minimum=1)
    require_whole(patches, "patches", minimum=1)
    u = np.random.default_rng(seed).random((n, patches))
    growth = u * (1 - u)
    return Sample(u.mean(axis=1), growth.mean(axis=1))


def random_tile(fraction: float, seed: Seed, side: int = 10) -> Array:
    """A microstructure: a square of cells, of which some conduct 20 times the rest (chapter 1).

    Parameters
    ----------
    fraction : float
        The share of cells that are metal.
    seed : int or numpy.random.Generator
    side : int
        Cells along each side.

    Examples
    --------
    >>> from course_lib import coarse_graining
    >>> tile = coarse_graining.random_tile(0.3, seed=0)
    >>> print(tile.shape, (tile == 20).sum())
    (10, 10) 30
    """
    is_metal = np.arange(side**2) < round(fraction * side**2)
    shuffled = np.random.default_rng(seed).permutation(is_metal)
    return np.where(shuffled, METAL, 1.0).reshape(side, side)


def effective_conductivity(tile: ArrayLike) -> float:
    r"""The conductivity of a uniform tile that would carry the same heat across (chapter 1).

    The temperature :math:`T` is 1 on the left wall and 0 on the right, and between them

    .. math:: \nabla \cdot (k \nabla T) = 0.

    Parameters
    ----------
    tile : array, (rows, columns)
        The conductivity :math:`k` of each cell.

    Examples
    --------
    >>> from course_lib.coarse_graining import effective_conductivity
    >>> round(effective_conductivity([[1, 1], [3, 3]]), 3)  # stripes along the flow
    2.0
    >>> round(effective_conductivity([[1, 3], [1, 3]]), 3)  # the same cells, across it
    1.5
    """
    k = as_numbers(tile, "tile")
    if k.ndim != 2 or min(k.shape) < 2 or (k <= 0).any():
        raise ValueError("tile must be a grid of positive conductivities, at least 2 by 2")
    rows, columns = k.shape
    # Between two centres, heat crosses half of each cell: two resistances in series.
    right, down, hot_wall, cold_wall = np.zeros((4, rows, columns))
    right[:, :-1] = 2 / (1 / k[:, :-1] + 1 / k[:, 1:])
    down[:-1] = 2 / (1 / k[:-1] + 1 / k[1:])
    left, up = np.roll(right, 1, axis=1), np.roll(down, 1, axis=0)
    # To reach a wall, it crosses half of one cell.
    hot_wall[:, 0] = 2 * k[:, 0]
    cold_wall[:, -1] = 2 * k[:, -1]

    # Heat balances in every cell, with the left wall at temperature 1 and the right at 0.
    balance = np.zeros((columns, rows, rows))  # for each column, the matrix of its own cells
    cell = np.arange(rows)
    balance[:, cell, cell] = (right + left + down + up + hot_wall + cold_wall).T
    balance[:, cell[1:], cell[:-1]] = balance[:, cell[:-1], cell[1:]] = -down[:-1].T

    # Eliminate the columns from left to right, until only the last is left.
    matrix, heat_in = balance[0], hot_wall[:, 0]
    for next_matrix, link in zip(balance[1:], right.T, strict=False):
        passed_on = link[:, None] * np.linalg.inv(matrix)
        matrix, heat_in = next_matrix - passed_on * link, passed_on @ heat_in
    temperature = np.linalg.solve(matrix, heat_in)
    heat_flow = float(cold_wall[:, -1] @ temperature)
    return heat_flow * columns / rows


def random_signals(count: int, seed: Seed, length: int = 128) -> Array:
    r"""A super-resolution problem: rough Gaussian signals, one to a row (chapter 1).

    .. math:: \operatorname{Cov}(Y_i, Y_j) = \exp(-|i - j| / 16)

    Parameters
    ----------
    count : int
        How many signals.
    seed : int or numpy.random.Generator
    length : int
        Values in each.

    Examples
    --------
    >>> from course_lib import coarse_graining
    >>> signals = coarse_graining.random_signals(2000, seed=0)
    >>> print(signals.shape, signals.var().round(1))
    (2000, 128) 1.0
    """
    noise = np.random.default_rng(seed).normal(size=(count, length))
    return noise @ np.linalg.cholesky(_covariance(length)).T


def block_means(signal: ArrayLike, block: int) -> Array:
    r"""The low-resolution version of a signal: the mean of each run of values (chapter 1).

    .. math:: x_i = \frac1b \sum_{j=0}^{b-1} y_{ib + j}

    Parameters
    ----------
    signal : array, (length,) or (count, length)
    block : int
        The length :math:`b` of a run. It must divide the signal's.

    Examples
    --------
    >>> from course_lib import coarse_graining
    >>> coarse_graining.block_means([1, 3, 5, 7], block=2)
    array([2., 6.])
    """
    signal = as_numbers(signal, "signal")
    require_whole(block, "block", minimum=1)
    if signal.shape[-1] % block:
        raise ValueError(f"block {block} does not divide the signal's length, {signal.shape[-1]}")
    blocks = signal.reshape(*signal.shape[:-1], -1, block)
    return blocks.mean(axis=-1)


def mean_signal(coarse: ArrayLike, block: int) -> Array:
    r"""The average of all the random signals that have these block means (chapter 1).

    .. math:: \mathbb{E}[Y \mid X = x] = \operatorname{Cov}(Y, X) \operatorname{Cov}(X)^{-1} x

    Parameters
    ----------
    coarse : array, (blocks,)
        The block means, :math:`x`.
    block : int
        Values in each block.

    Examples
    --------
    >>> from course_lib import coarse_graining
    >>> coarse_graining.mean_signal([2, 6], block=2).round(1)
    array([1.3, 2.7, 5.4, 6.6])
    """
    coarse = as_vector(coarse, "coarse")
    return coarse @ _gain(len(coarse) * block, block)


def compatible_signals(coarse: ArrayLike, block: int, count: int, seed: Seed) -> Array:
    r"""Random signals with exactly these block means: draws from the conditional law (chapter 1).

    Each is the conditional mean, plus the detail of a free signal :math:`Y'`:

    .. math:: \mathbb{E}[Y \mid X = x] + \big(Y' - \mathbb{E}[Y' \mid X']\big)

    Parameters
    ----------
    coarse : array, (blocks,)
        The block means, :math:`x`.
    block : int
        Values in each block.
    count : int
        How many signals.
    seed : int or numpy.random.Generator

    Examples
    --------
    >>> from course_lib.coarse_graining import block_means, compatible_signals
    >>> signals = compatible_signals([2, 6], block=8, count=2, seed=0)
    >>> block_means(signals, 8).round(6)
    array([[2., 6.],
           [2., 6.]])
    """
    mean = mean_signal(coarse, block)
    free = random_signals(count, seed, len(mean))
    detail = free - block_means(free, block) @ _gain(len(mean), block)
    return mean + detail


def _covariance(length: int) -> Array:
    position = np.arange(length)
    distance = np.abs(position[:, None] - position)
    return np.exp(-distance / CORRELATION_LENGTH)


@cache
def _gain(length: int, block: int) -> Array:
    """For Gaussians, E[signal | coarse] = coarse Cov(coarse)⁻¹ Cov(coarse, signal)."""
    cross = block_means(_covariance(length), block).T
    return np.linalg.solve(block_means(cross, block), cross)
