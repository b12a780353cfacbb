"""Fits under other losses, which aim at other summaries: a quantile, the median, the mode.

Chapter 3 teaches them, in Proposition 3.2.
"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, require_between
from course_lib._internal.frames import complete_pairs
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.pinball import least_pinball
from course_lib.fitting.least_squares import Fit, fit_polynomial

MODE_STARTS = (0.2, 0.5, 0.8)  # the quantiles from which the mode's fit climbs
MOST_STEPS = 500
SETTLED = 1e-4  # a step this small, in stds of the residual, ends a climb


@single_threaded
def fit_quantile(x: ArrayLike, y: ArrayLike, degree: int, level: float) -> Fit:
    r"""The polynomial that aims at a conditional quantile (chapter 3).

    It has the least mean pinball loss. For a residual :math:`r` and a level :math:`\alpha`, that is

    .. math:: \max\big(\alpha r,\ (\alpha - 1) r\big).

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,)
    degree : int
    level : float
        The share of outputs that should lie below the fit.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.fit_quantile([0] * 5, [1, 2, 3, 4, 90], degree=0, level=0.7)
    Fit(4)
    """
    require_between(level, "level", 0, 1, strict=True)
    start, Q, residual, unit = _least_squares_start(x, y, degree)
    return _corrected(start, unit * least_pinball(Q, residual, level))


def fit_median(x: ArrayLike, y: ArrayLike, degree: int) -> Fit:
    r"""The polynomial with the least mean absolute error. It aims at the median (chapter 3).

    .. math:: \hat f = \arg\min_f\ \sum_{i=1}^n |y_i - f(x_i)|

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,)
    degree : int

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.fit_median([0, 1, 2, 3, 4], [1, 3, 90, 7, 9], degree=1)  # one wild row does not move it
    Fit(1 + 2 x)
    """
    return fit_quantile(x, y, degree, level=0.5)


@single_threaded
def fit_mode(x: ArrayLike, y: ArrayLike, degree: int, window: float = 0.25) -> Fit:
    r"""A polynomial that passes close to as many points as it can. It aims at the mode (chapter 3).

    Zero–one loss cannot be used on a continuous y, which is never hit exactly. So we maximise

    .. math:: \sum_{i=1}^n \exp\left(-\frac{(y_i - f(x_i))^2}{2 h^2}\right).

    That has local maxima, so we climb from three quantile fits and keep the best.

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,)
    degree : int
    window : float
        The width :math:`h`, in standard deviations of the least-squares residual.

    Examples
    --------
    >>> import course_lib as cl
    >>> fit = cl.fit_mode([0] * 7, [1, 1, 1, 5, 7, 9, 11], degree=0)  # the median is 5
    >>> fit.predict([0]).round(2)
    array([1.])
    """
    require_between(window, "window", 0, strict=True)
    start, Q, residual, unit = _least_squares_start(x, y, degree)

    def hits(beta: Array) -> Array:
        z = (residual - Q @ beta) / window
        return np.exp(-(z**2) / 2)

    def climb(beta: Array) -> Array:
        for _ in range(MOST_STEPS):  # least squares weighted by the hits never lowers the score
            weighted = Q.T * hits(beta)
            step = np.linalg.lstsq(weighted @ Q, weighted @ (residual - Q @ beta))[0]
            beta = beta + step
            if np.abs(step).max() < SETTLED:
                break
        return beta

    peaks = [climb(least_pinball(Q, residual, level)) for level in MODE_STARTS]
    best = max(peaks, key=lambda beta: hits(beta).sum())
    return _corrected(start, unit * best)


def _least_squares_start(
    x: ArrayLike, y: ArrayLike, degree: int
) -> tuple[Fit, Array, Array, float]:
    """Solvers work on the least-squares residual in units of its std, whatever the units of y."""
    x, y = complete_pairs(x, y)
    start = fit_polynomial(x, y, degree)
    Q = start.features(x)
    residual = y - Q @ start.coefficients
    unit = float(residual.std()) or 1.0
    return start, Q, residual / unit, unit


def _corrected(start: Fit, correction: Array) -> Fit:
    return Fit(start.degree, start.features, start.coefficients + correction)
