"""Scores for a point prediction (chapters 2 and 5), and for a predicted law (chapter 8).

A law is scored through `draws`, which has one row for each case and one column for each draw.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Seed,
    as_columns,
    as_generator,
    as_outputs,
    as_vector,
    require_between,
    require_same_rows,
    require_same_shape,
    require_whole,
)
from course_lib._internal.frames import repeat_rows


def mean_squared_error(y: ArrayLike, prediction: ArrayLike) -> float:
    r"""The average squared miss: the estimate of the risk under squared loss (chapter 2).

    .. math:: \frac1n \sum_{i=1}^n \big(y_i - f(x_i)\big)^2

    Parameters
    ----------
    y, prediction : array, (n,) or (n, k)
        With k components, it is the mean over them.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.mean_squared_error([1, 2], [1, 5])
    4.5
    """
    y, prediction = as_outputs(y), as_outputs(prediction, "prediction")
    require_same_shape(y, prediction)
    return float(np.mean((y - prediction) ** 2))


def r_squared(y: ArrayLike, prediction: ArrayLike) -> float:
    r"""The share of the variance of y that a prediction explains (chapter 5).

    .. math:: R^2 = 1 - \frac{\text{mean squared error}}{\operatorname{Var}(y)}

    It is negative for a predictor that does worse than the mean of y.

    Parameters
    ----------
    y, prediction : array, (n,) or (n, k)
        With k components, the error and the variance are each a mean over them.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.r_squared([0, 4], [1, 3])
    0.75
    """
    return 1 - mean_squared_error(y, prediction) / _variance(y)


def r_squared_ceiling(y: ArrayLike, floor: float) -> float:
    r"""The R² of the conditional mean, which no predictor can beat (chapter 5, Corollary 5.1).

    .. math:: 1 - \frac{\text{floor}}{\operatorname{Var}(y)}

    Parameters
    ----------
    y : array, (n,) or (n, k)
    floor : float
        The floor, or an estimate of it. One above the variance of y gives a ceiling of 0.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.r_squared_ceiling([0, 4], floor=3)
    0.25
    """
    require_between(floor, "floor", 0)
    return max(0.0, 1 - floor / _variance(y))


def draw_many(
    sample: Callable[..., Array],
    x: ArrayLike,
    count: int,
    seed: Seed | None = None,
    *,
    rng: Seed | None = None,
) -> Array:
    r"""Several draws for each input, in the shape that the scores take (chapter 8).

    .. math:: G_{ij} \sim q(\cdot \mid x_i), \qquad j = 1, \dots, k

    An output that is a vector adds a last axis, for its components.

    Parameters
    ----------
    sample : function of (x, seed)
        It gives one draw for each row: a model's `sample`, or a law's `draw`.
    x : array, (n,) or (n, d)
    count : int
        The number of draws for each row, :math:`k`.
    seed, rng : int or numpy.random.Generator
        Two names for one thing. Give either.

    Examples
    --------
    >>> import course_lib as cl
    >>> abs(cl.draw_many(cl.TwoBranch().draw, [0], count=3, seed=0))  # the branches are at ±0.8
    array([[0.8, 0.8, 0.8]])
    """
    require_whole(count, "count", minimum=1)
    draws = sample(repeat_rows(x, count), as_generator(seed, rng))
    return draws.reshape(-1, count, *draws.shape[1:])


def crps(y: ArrayLike, draws: ArrayLike) -> float:
    r"""The mean continuous ranked probability score. Less is better (chapter 8, Definition 8.1).

    .. math:: \mathbb{E}|y - G| - \tfrac12\,\mathbb{E}|G - G'|

    :math:`G` and :math:`G'` are different draws, so no number of draws is favoured. For a point
    prediction the score is the mean absolute error.

    Parameters
    ----------
    y : array, (n,)
    draws : array, (n, k)

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.crps([0], [[1, 3]])  # 2 - 2 / 2
    1.0
    """
    y, G = _checked(y, draws)
    k = G.shape[1]
    miss = np.abs(y[:, None] - G).mean(axis=1)
    # Sorted, the i-th draw is the larger in i pairs and the smaller in k − 1 − i.
    i = np.arange(k)
    sum_over_pairs = np.sort(G, axis=1) @ (i - (k - 1 - i))
    half_spread = sum_over_pairs / max(k * (k - 1), 1)
    return float(np.mean(miss - half_spread))


def log_score(log_density: ArrayLike) -> float:
    r"""The mean negative log-likelihood. Less is better (chapter 8).

    .. math:: -\frac1n \sum_{i=1}^n \log q(y_i \mid x_i)

    Parameters
    ----------
    log_density : array, (n,)
        What a model's ``log_density(y, x)`` returns.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.log_score([-1, -2])
    1.5
    """
    if np.isneginf(np.asarray(log_density, dtype=float)).any():
        return np.inf
    return float(-as_vector(log_density, "log_density").mean())


def pit(y: ArrayLike, draws: ArrayLike, seed: Seed = 0) -> Array:
    r"""The probability integral transform: where each output ranks among its draws (chapter 8).

    .. math:: \frac{\#\{G < y\} + U\,(1 + \#\{G = y\})}{k + 1}

    The uniform :math:`U` smooths ties, and the steps between ranks. The result is uniform on
    (0, 1) if the draws come from the true law.

    Parameters
    ----------
    y : array, (n,)
    draws : array, (n, k)
    seed : int or numpy.random.Generator
        Draws :math:`U`.

    Examples
    --------
    >>> import course_lib as cl
    >>> [rank] = cl.pit([2.5], [[1, 2, 3]])
    >>> print(2 / 4 < rank < 3 / 4)
    True
    """
    y, G = _checked(y, draws)
    below = (y[:, None] > G).sum(axis=1)
    tied = (y[:, None] == G).sum(axis=1)
    U = np.random.default_rng(seed).random(len(y))
    return (below + (tied + 1) * U) / (G.shape[1] + 1)


def coverage(y: ArrayLike, draws: ArrayLike, level: float = 0.9) -> float:
    r"""The share of outputs that fall inside their central intervals (chapter 8).

    .. math:: \frac1n\,\#\{i : \text{low}_i \le y_i \le \text{high}_i\}

    Parameters
    ----------
    y : array, (n,)
    draws : array, (n, k)
    level : float
        The share that each interval should hold. Its ends are quantiles of that row's draws.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.coverage([2, 7], [[1, 2, 3], [1, 2, 3]], level=0.5)
    0.5
    """
    require_between(level, "level", 0, 1, strict=True)
    y, G = _checked(y, draws)
    k = G.shape[1]
    tail = (1 - level) / 2
    # A new output falls below all k draws with chance 1 / (k + 1), so no tail can be smaller.
    if round(tail * (k + 1), 9) < 1:
        raise ValueError(f"{k} draws for each case are too few for a {level:.0%} interval")
    low, high = np.quantile(G, [tail, 1 - tail], axis=1, method="weibull")
    return float(np.mean((low <= y) & (y <= high)))


def _variance(y: ArrayLike) -> float:
    y = as_outputs(y)
    if not np.ptp(y, axis=0).any():
        raise ValueError("y is constant, so there is no variance to explain and R² is undefined")
    return float(y.var(axis=0).mean())


def _checked(y: ArrayLike, draws: ArrayLike) -> tuple[Array, Array]:
    y, G = as_vector(y, "y"), as_columns(draws, "draws")
    require_same_rows(y=y, draws=G)
    return y, G
