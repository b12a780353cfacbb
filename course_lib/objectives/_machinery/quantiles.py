"""Read quantiles and a density from equally likely outcomes: an array (n, k), each row sorted."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from course_lib._internal.arrays import Array, as_vector

TAIL = 0.02  # the outcomes in this share at each end set the rate at which the tail dies away
KERNEL_REACH = 0.06  # a kernel's width follows the span of this share of the outcomes
KERNEL_SCALE = 0.5
ROUNDING = 1e-9  # so that 0.05 and (1 − 0.9) / 2 find the same outcome


def as_levels(levels: ArrayLike) -> Array:
    levels = as_vector(levels, "levels")
    if (outside := levels[(levels <= 0) | (levels >= 1)]).size:
        raise ValueError(f"levels must be above 0 and below 1, such as 0.95, not {outside[0]:g}")
    return levels


def midpoints(count: int) -> Array:
    """The level at which each of so many outcomes stands."""
    return (np.arange(count) + 0.5) / count


def read_quantiles(outcomes: Array, levels: Array) -> Array:
    """Levels are (m,), or (n, m). Beyond the first and last outcomes, the tails are exponential."""
    n, k = outcomes.shape
    levels = np.broadcast_to(levels, (n, levels.shape[-1]))
    nearest = np.minimum((levels * k + ROUNDING).astype(int), k - 1)
    inner = max(int(TAIL * k), 1)
    span = np.log(2 * inner + 1)  # in the logarithm of the level, from the end to that outcome
    lower_scale = (outcomes[:, [inner]] - outcomes[:, [0]]) / span
    upper_scale = (outcomes[:, [-1]] - outcomes[:, [-1 - inner]]) / span
    below, above = (-np.log(np.clip(2 * k * p, 1e-300, 1)) for p in (levels, 1 - levels))
    return np.take_along_axis(outcomes, nearest, axis=1) - lower_scale * below + upper_scale * above


def kernel_log_density(outcomes: Array, y: Array, least_width: float) -> Array:
    """A logistic kernel on each outcome, narrow where they crowd. There is a y for each row."""
    k = outcomes.shape[1]
    place, reach = np.arange(k), int(KERNEL_REACH * k)
    back = outcomes - outcomes[:, np.maximum(place - reach, 0)]
    ahead = outcomes[:, np.minimum(place + reach, k - 1)] - outcomes
    back[:, :reach] = ahead[:, -reach:] = np.inf
    # The shorter side is taken, so that the edge of one mode does not spill toward the next.
    width = least_width + KERNEL_SCALE * np.minimum(back, ahead)
    z = np.abs(y[:, None] - outcomes) / width
    return logsumexp(-z - 2 * np.log1p(np.exp(-z)) - np.log(width), axis=1) - np.log(k)
