"""A mean that is flexible on the data and tame away from it (chapter 12)."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from course_lib._internal.arrays import Array, as_columns, as_pairs
from course_lib._internal.threads import single_threaded
from course_lib.cache import cached, fingerprint

WIDTH = 0.7  # of a bump, in stds of the slow variables
PENALTY = 1e-6  # on the heights; it stops neighbouring bumps from cancelling with huge values
ROWS_PER_BUMP = 10
CHUNK = 1000  # rows at a time, so that memory does not grow with rows × bumps


@dataclass(frozen=True)
class BumpMean:
    """A straight line in X_k, plus Gaussian bumps that sit on the data and fade away from it."""

    line: Array
    centres: Array = field(repr=False)
    width: float
    heights: Array = field(repr=False)

    @single_threaded
    def predict(self, stencils: ArrayLike) -> Array:
        """The mean forcing, for stencils (n, 3)."""
        S = as_columns(stencils, "stencils")
        bumps = (_bumps(S[rows], self.centres, self.width) for rows in _chunks(len(S)))
        correction = np.concatenate([Phi @ self.heights for Phi in bumps])
        return np.polyval(self.line, S[:, 1]) + correction


@single_threaded
def fit_bumps(stencils: ArrayLike, forcing: ArrayLike, seed: int, count: int = 300) -> BumpMean:
    r"""Fit a line, and then bumps to what it leaves. Off the data, the line remains (chapter 12).

    .. math:: \hat f(S) = a X_k + b + \sum_j \beta_j \exp\left(-\frac{|S - c_j|^2}{2 w^2}\right)

    Parameters
    ----------
    stencils : array, (n, 3)
    forcing : array, (n,)
    seed : int
        Chooses the stencils that serve as centres.
    count : int
        How many bumps.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> from course_lib.lorenz96.bumps import fit_bumps
    >>> run = lorenz96.Lorenz96().simulate(50, seed=0)
    >>> slope, _ = fit_bumps(*lorenz96.stencil_pairs(run.x, run.forcing), seed=0, count=20).line
    >>> print(slope < 0)  # the fast variables damp the slow ones
    True
    """
    S, C = as_pairs(stencils, forcing)
    if S.shape[1] != 3 or len(S) < ROWS_PER_BUMP * count:
        raise ValueError(f"{count} bumps need {ROWS_PER_BUMP * count} or more stencils of 3 values")
    line = np.polyfit(S[:, 1], C, 1)
    chosen = np.random.default_rng(seed).choice(len(S), count, replace=False)
    centres = S[chosen]
    width = WIDTH * S.std()

    def solve() -> dict[str, Array]:
        gram = PENALTY * len(S) * np.eye(count)
        overlap = np.zeros(count)
        for rows in _chunks(len(S)):
            Phi = _bumps(S[rows], centres, width)
            gram += Phi.T @ Phi
            overlap += Phi.T @ (C[rows] - np.polyval(line, S[rows, 1]))
        return {"heights": np.linalg.solve(gram, overlap)}

    heights = cached(("bumps", fingerprint(S, C, centres)), solve)["heights"]
    return BumpMean(line, centres, float(width), heights)


def _chunks(rows: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, rows, CHUNK)]


def _bumps(S: Array, centres: Array, width: float) -> Array:
    return np.exp(-cdist(S, centres, "sqeuclidean") / (2 * width**2))
