"""Scores and summaries for outputs that are vectors, such as fields (chapter 14).

`y` is (n, k), with a row for each case. `draws` is (n, count, k), as `draw_many` gives it.
"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Seed,
    as_fields,
    as_numbers,
    as_vector,
    as_vector_draws,
    require_between,
    require_whole,
)
from course_lib._internal.waves import wavenumbers
from course_lib.scores import pit


def energy_score(y: ArrayLike, draws: ArrayLike) -> float:
    r"""The CRPS, with a distance between vectors. Less is better (chapter 14).

    .. math:: \mathbb{E}\|y - G\| - \tfrac12\,\mathbb{E}\|G - G'\|

    :math:`G` and :math:`G'` are different draws, so no number of draws is favoured. A single
    draw is scored as a point prediction.

    Parameters
    ----------
    y : array, (n, k)
    draws : array, (n, count, k)

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.energy_score([[0, 0]], [[[3, 4], [3, -4]]])  # 5 - 8 / 2
    1.0
    """
    y, G = as_vector_draws(y, draws)
    count = G.shape[1]
    miss = np.linalg.norm(y[:, None] - G, axis=2).mean()
    sum_over_pairs = sum(np.linalg.norm(G[:, :j] - G[:, [j]], axis=2).sum() for j in range(count))
    half_spread = sum_over_pairs / len(y) / max(count * (count - 1), 1)
    return float(miss - half_spread)


def variogram_score(
    y: ArrayLike, draws: ArrayLike, weights: ArrayLike | None = None, order: float = 0.5
) -> float:
    r"""How well the draws foretell the differences between points. Less is better (chapter 14).

    .. math:: \sum_{i, j} w_{ij}\,\big(|y_i - y_j|^p - \mathbb{E}|G_i - G_j|^p\big)^2

    The noise of the average over draws is taken off, so no number of draws is favoured. A single
    draw is scored as a point prediction.

    Parameters
    ----------
    y : array, (n, k)
    draws : array, (n, count, k)
    weights : array, (k, k)
        They are all 1 by default. ``np.eye(k, k=1)`` keeps only neighbours, and is far quicker.
    order : float
        The power :math:`p`.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.variogram_score([[0, 9]], [[[5, 6]]])  # (3 - 1)², for (i, j) and for (j, i)
    8.0
    """
    require_between(order, "order", 0, strict=True)
    y, G = as_vector_draws(y, draws)
    _, count, k = G.shape
    w = np.ones((k, k)) if weights is None else as_numbers(weights, "weights")
    if w.shape != (k, k) or w.min() < 0:
        raise ValueError(f"weights must have the shape {(k, k)}, and none may be negative")
    w = np.triu(w + w.T, 1)  # (i, j) and (j, i) have the same term
    score = 0.0
    for i, j in np.argwhere(w):
        seen = np.abs(y[:, i] - y[:, j]) ** order
        drawn = np.abs(G[:, :, i] - G[:, :, j]) ** order
        noise = drawn.var(axis=1) / max(count - 1, 1)
        score += w[i, j] * np.mean((seen - drawn.mean(axis=1)) ** 2 - noise)
    return float(score)


def spectrum(fields: ArrayLike, dimensions: int = 1) -> Array:
    r"""How the mean square of some fields is shared among wavenumbers 0, 1, 2, ... (chapter 14).

    .. math:: \tilde y_\kappa = \frac1k \sum_{j=0}^{k-1} y_j\,e^{-2\pi i \kappa j / k}

    Each entry is the average of :math:`|\tilde y_\kappa|^2`, summed over the waves whose
    :math:`|\kappa|` rounds to it. So the entries add up to the mean of :math:`y^2`.

    Parameters
    ----------
    fields : array, (..., k)
        The last axis holds one field, and the others are averaged over.
    dimensions : int
        1 for a ring, or 2 for a square that is read row by row.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.spectrum([3, 1, 3, 1])  # a constant 2, and a zigzag of height 1
    array([4., 0., 1.])
    """
    require_whole(dimensions, "dimensions", minimum=1)
    y = as_fields(fields, "fields")
    k = y.shape[-1]
    size = round(k ** (1 / dimensions))
    if size**dimensions != k:
        raise ValueError(f"{k} values do not fill a grid with {dimensions} equal sides")
    kappa = wavenumbers(size, dimensions)
    waves = np.fft.fftn(y.reshape(-1, *kappa.shape), axes=range(1, 1 + dimensions)) / k
    power = np.mean(np.abs(waves) ** 2, axis=0)
    return np.bincount(kappa.round().astype(int).ravel(), power.ravel())


def octaves(power: ArrayLike) -> Array:
    """A spectrum, summed over wavenumbers 1, 2, 3–4, 5–8, 9–16 and so on (chapter 14).

    Wavenumber 0, the level of the whole field, is in no octave.

    Parameters
    ----------
    power : array
        What `spectrum` returns.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.octaves([9, 1, 1, 1, 1, 1, 1, 1, 1])
    array([1., 1., 2., 4.])
    """
    power = as_vector(power, "power")
    octave = np.ceil(np.log2(np.arange(1, len(power))))
    return np.bincount(octave.astype(int), power[1:])


def rank_histogram(y: ArrayLike, draws: ArrayLike, seed: Seed = 0) -> Array:
    """The share of true values that have 0, 1, ..., count of their draws below them (chapter 14).

    All components are pooled. It is flat if each has the right law, however they are joined.

    Parameters
    ----------
    y : array, (n, k)
    draws : array, (n, count, k)
    seed : int or numpy.random.Generator
        Breaks ties.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.rank_histogram([[0, 9]], [[[1, 1], [2, 2]]])
    array([0.5, 0. , 0.5])
    """
    y, G = as_vector_draws(y, draws)
    count = G.shape[1]
    levels = pit(y.ravel(), G.swapaxes(1, 2).reshape(-1, count), seed)
    return np.histogram(levels, bins=count + 1, range=(0, 1))[0] / y.size
