"""Fits under other losses, which aim at other summaries: a quantile, the median, the mode."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog

from course_lib._internal.arrays import Array, as_pairs, require_between
from course_lib._internal.threads import single_threaded
from course_lib.fitting.least_squares import Fit, fit_polynomial


def fit_quantile(x: ArrayLike, y: ArrayLike, degree: int, level: float) -> Fit:
    """The polynomial that pays `level` per unit of under-prediction, 1 − `level` of over."""
    require_between(level, "level", 0, 1, strict=True)
    start, Q, residual, unit = _least_squares_start(x, y, degree)
    return _corrected(start, unit * _quantile_coefficients(Q, residual, level))


def fit_median(x: ArrayLike, y: ArrayLike, degree: int) -> Fit:
    """The polynomial with the least mean absolute error."""
    return fit_quantile(x, y, degree, level=0.5)


@single_threaded
def fit_mode(x: ArrayLike, y: ArrayLike, degree: int, window: float = 0.25) -> Fit:
    """A polynomial that passes close to as many points as it can.

    Zero–one loss cannot be used on a continuous y, which is never hit exactly. So a point scores
    exp(−r² / 2h²), where h is `window` times the std of the least-squares residual. The score
    has local maxima: we climb from three quantile fits and keep the best.
    """
    require_between(window, "window", 0, strict=True)
    start, Q, residual, unit = _least_squares_start(x, y, degree)

    def hits(beta: Array) -> Array:
        return np.exp(-(((residual - Q @ beta) / window) ** 2) / 2)

    def climb(beta: Array) -> Array:
        for _ in range(500):  # least squares weighted by the hits never lowers the score
            weighted = Q.T * hits(beta)
            step = np.linalg.lstsq(weighted @ Q, weighted @ (residual - Q @ beta))[0]
            beta = beta + step
            if np.abs(step).max() < 1e-4:
                break
        return beta

    peaks = [climb(_quantile_coefficients(Q, residual, level)) for level in (0.2, 0.5, 0.8)]
    return _corrected(start, unit * max(peaks, key=lambda beta: hits(beta).sum()))


def _least_squares_start(
    x: ArrayLike, y: ArrayLike, degree: int
) -> tuple[Fit, Array, Array, float]:
    """Solvers work on the least-squares residual in units of its std, whatever the units of y."""
    x, y = as_pairs(x, y)
    start = fit_polynomial(x, y, degree)
    Q = start.features(x)
    residual = y - Q @ start.coefficients
    unit = float(residual.std()) or 1.0
    return start, Q, residual / unit, unit


def _corrected(start: Fit, correction: Array) -> Fit:
    return Fit(start.degree, start.features, start.coefficients + correction)


def _quantile_coefficients(Q: Array, y: Array, level: float) -> Array:
    """Solve the dual linear programme, which has one constraint per feature and not per row."""
    result = linprog(
        -y,
        A_eq=Q.T,
        b_eq=np.zeros(Q.shape[1]),
        bounds=(level - 1, level),
        method="highs-ipm",
        options={"presolve": False},
    )
    if not result.success:
        raise ValueError(f"the quantile fit failed: {result.message}")
    return -result.eqlin.marginals
