"""What one probe ψ says about a residual r: is there a trend (t), and does it matter (e)?

Each function takes the values of one probe, (n,), or of several side by side, (n, k), and
returns one number for each probe. Chapter 4 teaches them.
"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Indices,
    as_columns,
    as_group_codes,
    as_vector,
    require_between,
    require_same_rows,
    require_whole,
)
from course_lib.diagnostics._machinery.tails import t_with_tail

ROUNDING = 32 * np.finfo(float).eps  # the relative error that a few dozen operations can leave


def t_statistic(residual: ArrayLike, probe: ArrayLike) -> Array:
    r"""Is there a trend in the residual along a probe? (Definition 4.1, in chapter 4.)

    .. math::

        t = \frac{T}{\hat\sigma}, \qquad T = \frac{1}{\sqrt n} \sum_i r_i\,\psi(x_i),
        \qquad \hat\sigma^2 = \frac1n \sum_i r_i^2\,\psi(x_i)^2

    Parameters
    ----------
    residual : array, (n,)
    probe : array, (n,) or (n, k)
        The values :math:`\psi(x_i)`.

    Examples
    --------
    >>> import course_lib as cl
    >>> print(cl.t_statistic([-1, -1, 1, 1], probe=[-1, -1, 1, 1]))
    2.0
    """
    r, psi = _checked(residual, probe)
    n = len(r)
    T = r @ psi / np.sqrt(n)
    sigma = np.sqrt(r**2 @ psi**2 / n)
    return _per_probe(ratio(T, sigma), probe)


def effect_size(residual: ArrayLike, probe: ArrayLike) -> Array:
    r"""The share of the residual that a probe would remove (Definition 4.2, in chapter 4).

    .. math:: e = \frac{T^2}{n\,\hat\sigma_r^2}, \qquad \hat\sigma_r^2 = \frac1n \sum_i r_i^2

    :math:`T` is as in `t_statistic`, for the probe standardised to mean 0 and variance 1.

    Parameters
    ----------
    residual : array, (n,)
    probe : array, (n,) or (n, k)
        The values :math:`\psi(x_i)`.

    Examples
    --------
    >>> import course_lib as cl
    >>> print(cl.effect_size([-2, 0, 0, 2], probe=[0, 0, 5, 5]))
    0.5
    """
    r, psi = _checked(residual, probe)
    n = len(r)
    T = r @ standardise(psi) / np.sqrt(n)
    e = ratio(T**2, n * np.mean(r**2))
    return _per_probe(e, probe)


def clustered_t(residual: ArrayLike, probe: ArrayLike, groups: ArrayLike) -> Array:
    r"""The t statistic for rows that are independent only between groups (chapter 4).

    With :math:`H_g` the mean of :math:`r\psi` in each of :math:`G` groups,

    .. math:: t = \sqrt{G}\ \frac{\operatorname{mean}(H)}{\operatorname{std}(H)},

    which has :math:`G - 1` degrees of freedom.

    Parameters
    ----------
    residual : array, (n,)
    probe : array, (n,) or (n, k)
        The values :math:`\psi(x_i)`.
    groups : array, (n,)
        The label of each row's group. In the paper, a group is a snapshot.

    Examples
    --------
    >>> import course_lib as cl
    >>> print(cl.clustered_t([1, 1, 3, 3], probe=[1, 1, 1, 1], groups=[0, 0, 1, 1]).round(6))
    2.0
    """
    r, psi = _checked(residual, probe)
    codes = as_group_codes(groups, len(r))
    sizes = np.bincount(codes)
    H = sum_by_group(r[:, None] * psi, codes) / sizes[:, None]
    G = len(H)
    t = ratio(np.sqrt(G) * H.mean(axis=0), H.std(axis=0, ddof=1))
    return _per_probe(t, probe)


def critical_t(probes: int, alpha: float = 0.05, degrees_of_freedom: float = np.inf) -> float:
    r"""The size that t must pass when several probes are tried: Bonferroni's rule (chapter 4).

    .. math:: \mathbb{P}(|t| > \text{critical } t) = \alpha / k

    Parameters
    ----------
    probes : int
        How many are tried, :math:`k`.
    alpha : float
        The chance that any of them passes when there is no trend.
    degrees_of_freedom : float
        For `clustered_t`, the number of groups less one.

    Examples
    --------
    >>> import course_lib as cl
    >>> round(cl.critical_t(1), 2), round(cl.critical_t(20), 2)
    (1.96, 3.02)
    """
    require_whole(probes, "probes", minimum=1)
    require_between(alpha, "alpha", 0, 1, strict=True)
    require_between(degrees_of_freedom, "degrees_of_freedom", 1)
    tail = alpha / probes / 2
    return t_with_tail(tail, degrees_of_freedom)


def residual_of(y: Array, prediction: Array) -> Array:
    """The residual, or zero if it is all rounding error, which has patterns too (chapter 4).

    .. math:: r_i = y_i - f(x_i)

    Parameters
    ----------
    y, prediction : array, (n,)

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.diagnostics.probes import residual_of
    >>> residual_of(np.array([0.3, 1]), np.array([0.1 + 0.2, 1]))
    array([0., 0.])
    """
    residual = y - prediction
    rounding = ROUNDING * np.abs(y).max()
    return residual if np.abs(residual).max() > rounding else np.zeros_like(y)


def standardise(columns: Array) -> Array:
    r"""Give each column mean 0 and variance 1. A constant column becomes zero (chapter 4).

    .. math:: \big(\psi - \operatorname{mean}(\psi)\big) \,/\, \operatorname{std}(\psi)

    Parameters
    ----------
    columns : array, (n, k)

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.diagnostics.probes import standardise
    >>> standardise(np.array([[10, 7], [30, 7]])).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    shifted = columns - columns[0]  # a constant column is now exactly zero
    centred = shifted - shifted.mean(axis=0)
    return ratio(centred, centred.std(axis=0))


def sum_by_group(values: Array, codes: Indices) -> Array:
    """Add up the rows of each group, for `clustered_t` (chapter 4).

    Parameters
    ----------
    values : array, (n,) or (n, k)
    codes : array of int, (n,)
        Each row's group, numbered from 0.

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.diagnostics.probes import sum_by_group
    >>> sum_by_group(np.array([1, 2, 4]), np.array([0, 1, 0]))
    array([5., 2.])
    """
    if values.ndim == 1:
        return np.bincount(codes, weights=values)
    sums = np.empty((codes.max() + 1, values.shape[1]))
    for j, column in enumerate(values.T):
        sums[:, j] = np.bincount(codes, weights=column)
    return sums


def ratio(top: Array, bottom: Array | float) -> Array:
    """top / bottom, with 0 / 0 = 0: a residual or a probe that is zero shows no trend (chapter 4).

    Parameters
    ----------
    top, bottom : array

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.diagnostics.probes import ratio
    >>> ratio(np.array([0, 1]), np.array([0, 2]))
    array([0. , 0.5])
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(top == 0, 0.0, top / bottom)


def _checked(residual: ArrayLike, probe: ArrayLike) -> tuple[Array, Array]:
    r, psi = as_vector(residual, "residual"), as_columns(probe, "probe")
    require_same_rows(residual=r, probe=psi)
    return ratio(r, np.abs(r).max()), psi  # no statistic depends on the units of r


def _per_probe(values: Array, probe: ArrayLike) -> Array:
    return values[0] if np.ndim(probe) == 1 else values
