"""Scores for a predicted law. `draws` has one row per case and one column per draw."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Seed,
    as_columns,
    as_vector,
    as_vectors,
    require_between,
    require_same_rows,
    require_whole,
)


def mean_squared_error(y: ArrayLike, prediction: ArrayLike) -> float:
    y, prediction = as_vectors(y=y, prediction=prediction)
    return float(np.mean((y - prediction) ** 2))


def r_squared(y: ArrayLike, prediction: ArrayLike) -> float:
    """1 − MSE / Var(y). It is negative for a predictor that does worse than the mean of y."""
    return 1 - mean_squared_error(y, prediction) / _variance(y)


def r_squared_ceiling(y: ArrayLike, floor: float) -> float:
    """1 − floor / Var(y): the R² of the conditional mean, given the floor or an estimate of it."""
    require_between(floor, "floor", 0)
    return max(0.0, 1 - floor / _variance(y))


def _variance(y: ArrayLike) -> float:
    y = as_vector(y, "y")
    if np.ptp(y) == 0:
        raise ValueError("y is constant, so there is no variance to explain and R² is undefined")
    return float(y.var())


def draw_many(sample: Callable[..., Array], x: ArrayLike, count: int, seed: Seed) -> Array:
    """`count` draws for each row of x, from a model's `sample` or a law's `draw`."""
    require_whole(count, "count", minimum=1)
    x = as_columns(x)
    return sample(x.repeat(count, axis=0), np.random.default_rng(seed)).reshape(len(x), count)


def crps(y: ArrayLike, draws: ArrayLike) -> float:
    """The mean continuous ranked probability score, ``E|Y − G| − ½ E|G − G′|``.

    Less is better. G and G′ are different draws, so no number of them is favoured. For a point
    prediction it is the mean absolute error.
    """
    y, G = _checked(y, draws)
    k = G.shape[1]
    # Sorted, the i-th draw is the larger in i pairs and the smaller in k − 1 − i.
    half_spread = np.sort(G, axis=1) @ (2 * np.arange(k) - (k - 1)) / max(k * (k - 1), 1)
    return float(np.mean(np.abs(y[:, None] - G).mean(axis=1) - half_spread))


def log_score(log_density: ArrayLike) -> float:
    """The mean of −log q(y | x), from a model's `log_density(y, x)`. Less is better."""
    if np.isneginf(np.asarray(log_density, dtype=float)).any():
        return np.inf
    return float(-as_vector(log_density, "log_density").mean())


def pit(y: ArrayLike, draws: ArrayLike, seed: Seed = 0) -> Array:
    """The probability integral transform: where each output ranks among its draws, in (0, 1).

    It is uniform if the draws come from the true law. Ties, and the steps between ranks, are
    smoothed at random.
    """
    y, G = _checked(y, draws)
    below, tied = (y[:, None] > G).sum(axis=1), (y[:, None] == G).sum(axis=1)
    return (below + (tied + 1) * np.random.default_rng(seed).random(len(y))) / (G.shape[1] + 1)


def coverage(y: ArrayLike, draws: ArrayLike, level: float = 0.9) -> float:
    """The share of outputs inside the central interval that should hold `level` of them."""
    require_between(level, "level", 0, 1, strict=True)
    y, G = _checked(y, draws)
    if (G.shape[1] + 1) * (1 - level) < 2 - 1e-9:
        raise ValueError(f"{G.shape[1]} draws for each case are too few for a {level:.0%} interval")
    low, high = np.quantile(G, [(1 - level) / 2, (1 + level) / 2], axis=1, method="weibull")
    return float(np.mean((low <= y) & (y <= high)))


def _checked(y: ArrayLike, draws: ArrayLike) -> tuple[Array, Array]:
    y, G = as_vector(y, "y"), as_columns(draws, "draws")
    require_same_rows(y=y, draws=G)
    return y, G
