"""The tails of Student's t and of χ², for the tests that must run without SciPy."""

from math import erfc, exp, inf, lgamma, log, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

# On a logarithmic grid, a plain sum integrates a smooth tail to full precision.
SPACING = 1 / 8
OFFSETS = np.exp(np.arange(-40, 40, SPACING))
MOST_STEPS = 50


def t_with_tail(tail: float, freedom: float) -> float:
    """The value that Student's t passes with this chance, which is below a half."""
    t = -NormalDist().inv_cdf(tail)
    if freedom == inf:
        return t

    def log_density(t: Any) -> Any:  # up to a constant
        return -(freedom + 1) / 2 * np.log1p(t**2 / freedom)

    def area_over_density(t: float) -> float:  # the area beyond t, over the density at t
        beyond = (1 + t) * OFFSETS
        return SPACING * beyond @ np.exp(log_density(t + beyond) - log_density(t))

    log_wanted = log(tail * 2 * area_over_density(0))
    for _ in range(MOST_STEPS):  # Newton's method, on the log of the area against log t
        width = area_over_density(t)
        step = (log(width) + log_density(t) - log_wanted) * width / t
        t *= exp(step)
        if abs(step) < 1e-8:  # the error that is left is about its square
            break
    return t


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """The chance that χ² passes this value. Each two degrees of freedom add one term."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = np.arange(freedom / 2 - 1, -0.5, -1)
    terms = sum(exp(k * log(half) - half - lgamma(k + 1)) for k in powers)
    return terms + (erfc(sqrt(half)) if freedom % 2 else 0.0)
