"""R² and its ceiling."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import as_vector, require_between
from ..regression import mean_squared_error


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
