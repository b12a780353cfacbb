"""A mean that is flexible on the data and tame away from it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from course_lib._internal.arrays import Array, as_columns, as_pairs
from course_lib._internal.threads import single_threaded
from course_lib.cache import cached, fingerprint


@dataclass(frozen=True)
class BumpMean:
    """A straight line in X_k, plus Gaussian bumps that sit on the data and fade away from it."""

    line: Array
    centres: Array = field(repr=False)
    width: float
    heights: Array = field(repr=False)

    @single_threaded
    def predict(self, stencils: ArrayLike) -> Array:
        S = as_columns(stencils, "stencils")
        bumps = (_bumps(S[rows], self.centres, self.width) for rows in _chunks(len(S)))
        return np.polyval(self.line, S[:, 1]) + np.concatenate([B @ self.heights for B in bumps])


@single_threaded
def fit_bumps(stencils: ArrayLike, forcing: ArrayLike, seed: int, count: int = 300) -> BumpMean:
    """The line first, so that it is the damping that is left off the data. Then the bumps."""
    S, C = as_pairs(stencils, forcing)
    if S.shape[1] != 3 or len(S) < 10 * count:
        raise ValueError(f"{count} bumps need at least {10 * count} stencils of 3 values")
    line = np.polyfit(S[:, 1], C, 1)
    centres, width = (
        S[np.random.default_rng(seed).choice(len(S), count, replace=False)],
        0.7 * S.std(),
    )

    def solve() -> dict[str, Array]:
        # A small penalty on the heights stops neighbouring bumps from cancelling with huge values.
        gram, overlap = 1e-6 * len(S) * np.eye(count), np.zeros(count)
        for rows in _chunks(len(S)):
            Phi = _bumps(S[rows], centres, width)
            gram += Phi.T @ Phi
            overlap += Phi.T @ (C[rows] - np.polyval(line, S[rows, 1]))
        return {"heights": np.linalg.solve(gram, overlap)}

    heights = cached(("bumps", fingerprint(S, C, centres)), solve)["heights"]
    return BumpMean(line, centres, float(width), heights)


def _chunks(rows: int) -> list[slice]:
    return [slice(start, start + 1000) for start in range(0, rows, 1000)]


def _bumps(S: Array, centres: Array, width: float) -> Array:
    return np.exp(-cdist(S, centres, "sqeuclidean") / (2 * width**2))
