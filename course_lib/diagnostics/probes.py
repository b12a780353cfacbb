"""What one probe ψ says about a residual r: is there a trend (t), and does it matter (e)?

Each function takes the values of one probe, (n,), or of several side by side, (n, k), and
returns one number for each probe.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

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


def t_statistic(residual: ArrayLike, probe: ArrayLike) -> Array:
    """t = T / σ̂, with T = Σ r ψ / √n and σ̂² = Σ r² ψ² / n, which is not centred."""
    r, psi = _checked(residual, probe)
    n = len(r)
    T = r @ psi / np.sqrt(n)
    sigma = np.sqrt(r**2 @ psi**2 / n)
    return _per_probe(ratio(T, sigma), probe)


def effect_size(residual: ArrayLike, probe: ArrayLike) -> Array:
    """e = T² / (n σ̂_r²): the share of the residual that the standardised probe would remove."""
    r, psi = _checked(residual, probe)
    n = len(r)
    T = r @ standardise(psi) / np.sqrt(n)
    return _per_probe(ratio(T**2, n * np.mean(r**2)), probe)


def clustered_t(residual: ArrayLike, probe: ArrayLike, groups: ArrayLike) -> Array:
    """The one-sample t of H, the mean of r ψ within each of G groups (the paper's snapshots).

    It is √G mean(H) / std(H), with G − 1 degrees of freedom.
    """
    r, psi = _checked(residual, probe)
    codes = as_group_codes(groups, len(r))
    H = sum_by_group(r[:, None] * psi, codes) / np.bincount(codes)[:, None]
    return _per_probe(ratio(np.sqrt(len(H)) * H.mean(axis=0), H.std(axis=0, ddof=1)), probe)


def critical_t(probes: int, alpha: float = 0.05, degrees_of_freedom: float = np.inf) -> float:
    """Bonferroni: the size of t that each of several probes must pass."""
    require_whole(probes, "probes", minimum=1)
    require_between(alpha, "alpha", 0, 1, strict=True)
    return float(-special.stdtrit(degrees_of_freedom, alpha / probes / 2))


def residual_of(y: Array, prediction: Array) -> Array:
    """y − prediction, or exactly zero if that is all rounding error, which has patterns too."""
    residual = y - prediction
    rounding = 32 * np.finfo(float).eps * np.abs(y).max()
    return residual if np.abs(residual).max() > rounding else np.zeros_like(y)


def standardise(columns: Array) -> Array:
    """Give each column mean 0 and variance 1. A constant column becomes zero."""
    shifted = columns - columns[0]
    centred = shifted - shifted.mean(axis=0)
    return ratio(centred, centred.std(axis=0))


def sum_by_group(values: Array, codes: Indices) -> Array:
    """Add up the rows that share a code."""
    rows = len(codes)
    return sparse.csc_array((np.ones(rows), codes, np.arange(rows + 1))) @ values


def ratio(top: Array, bottom: Array | float) -> Array:
    """top / bottom, with 0 / 0 = 0: a residual or a probe that is zero shows no trend."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(top == 0, 0.0, top / bottom)


def _checked(residual: ArrayLike, probe: ArrayLike) -> tuple[Array, Array]:
    r, psi = as_vector(residual, "residual"), as_columns(probe, "probe")
    require_same_rows(residual=r, probe=psi)
    return ratio(r, np.abs(r).max()), psi  # no statistic depends on the units of r


def _per_probe(values: Array, probe: ArrayLike) -> Array:
    return values[0] if np.ndim(probe) == 1 else values
