"""Inputs as the learners want them: standardised, with long tails and many levels tamed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from course_lib._internal.arrays import Array, Indices

LONG_TAILS = 6  # a kurtosis, where a Gaussian's is 3


@dataclass(frozen=True)
class Standardiser:
    """Gives each input mean 0 and variance 1. It never looks at the outputs."""

    centre: Array
    spread: Array
    knee: Array  # where a long tail is drawn in, like a logarithm; infinite if there is none

    @classmethod
    def of(cls, X: Array) -> "Standardiser":
        size = np.abs(X).max(axis=0) + 1e-300  # dividing by it keeps the squares in range
        spread = size * (X / size).std(axis=0)
        spread = np.where(spread > 1e-13 * size, spread, np.inf)
        low, centre, high = np.quantile(X, [0.25, 0.5, 0.75], axis=0)
        is_long = (np.mean(((X - centre) / spread) ** 4, axis=0) > LONG_TAILS) & (high > low)
        return cls(centre, spread, np.where(is_long, (high - low) / 2, np.inf))

    def __call__(self, X: Array, tame: bool) -> Array:
        Z = (X - self.centre) / self.spread
        if tame:
            long = np.isfinite(self.knee)
            Z[:, long] = np.arcsinh((X - self.centre)[:, long] / self.knee[long]) / 1.5
        return Z.clip(-1e6, 1e6)


def preparation(
    standardiser: Standardiser, tame: bool, coded: Sequence[int], X: Array, y: Array, unit: Indices
) -> tuple[Callable[[Array], Array], Array]:
    """How to prepare new inputs, and the training inputs prepared.

    A level becomes the mean output of its rows. In training, a fifth of the units at a time take
    it from the others, so that a row knows no more of its level than a held-out row will.
    """
    inputs = standardiser(X, tame)
    _, first, which = np.unique(unit, return_index=True, return_inverse=True)
    part = np.argsort(np.argsort(first))[which] % 5  # in the order of the rows, which is random
    for j in coded:
        for k in range(5):
            means = _level_means(X[part != k, j], y[part != k])
            inputs[part == k, j] = _look_up(means, X[part == k, j])
    means_by_column = {j: _level_means(X[:, j], y) for j in coded}
    return partial(_prepare, standardiser, tame, means_by_column), inputs


def _prepare(standardiser: Standardiser, tame: bool, means: dict[int, Array], X: Array) -> Array:
    inputs = standardiser(X, tame)
    for j in means:
        inputs[:, j] = _look_up(means[j], X[:, j])
    return inputs


def _level_means(codes: Array, y: Array) -> Array:
    """Pulled toward zero, as if by one more row. The last is for a level that was not seen."""
    levels = codes.astype(np.intp)
    return np.append(np.bincount(levels, y) / (np.bincount(levels) + 1), 0)


def _look_up(means: Array, codes: Array) -> Array:
    return means[codes.astype(np.intp).clip(-1, len(means) - 1)]
