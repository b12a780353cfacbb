"""A curve along one input: straight pieces, with a penalty on bending. It takes milliseconds."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpbsv

from course_lib._internal.arrays import Array, Indices

MOST_KNOTS = 400
STIFFNESSES = 7  # tried, from a curve that follows every knot to one that is nearly straight


@dataclass(frozen=True)
class Curve:
    knots: Array
    heights: Array

    def predict(self, X: Array) -> Array:
        """Beyond the knots, the curve's overall slope goes on."""
        x, centred = X[:, 0], self.knots - self.knots.mean()
        direction = centred / np.ptp(centred)
        slope = direction @ self.heights / (direction @ centred)
        beyond = x - x.clip(self.knots[0], self.knots[-1])
        return np.interp(x, self.knots, self.heights) + slope * beyond


def cross_fit_curves(x: Array, y: Array, fold: Indices) -> tuple[list[Curve], Array]:
    """For each fold, the curve through the other folds; and each row's value on its own fold's.

    The stiffness is the one that does best on held-out rows.
    """
    knots = _place_knots(x, min(len(x) // 4, MOST_KNOTS))
    K, folds = len(knots), fold.max() + 1
    left, share = _between(x, knots)
    sums = _sums(left + K * fold, share, y, K * folds).reshape(3, folds, K)
    others = sums.sum(axis=1, keepdims=True) - sums
    # A stiffness of (rows per knot) × w⁴ averages over about w knots.
    widths = np.geomspace(0.3, max(K / 3, 1), STIFFNESSES)
    fits = [_solve(others, knots, len(x) / K * width**4) for width in widths]
    diagonal, beside, overlap = sums
    errors = [
        np.sum(h * (diagonal * h - 2 * overlap)) + 2 * np.sum(beside[:, :-1] * h[:, :-1] * h[:, 1:])
        for h in fits
    ]
    heights = fits[int(np.argmin(errors))]
    values = (1 - share) * heights[fold, left] + share * heights[fold, left + 1]
    return [Curve(knots, row) for row in heights], values


def trend(x: Array, y: Array, knots: int) -> Array:
    """The values of the least-squares curve with this many knots."""
    places = _place_knots(x, knots)
    sums = _sums(*_between(x, places), y, len(places))
    return np.interp(x, places, _solve(sums[:, None], places, 1e-6)[0])


def less_trends(X: Array, y: Array) -> Array:
    """y, less a slow curve along each input: a quick residual, in which cycles and memory show."""
    knots = int(np.clip(len(y) // (20 * X.shape[1]), 2, 12))
    for column in X.T:
        y = y - trend(column, y, knots)
    return y


def _place_knots(x: Array, count: int) -> Array:
    """At quantiles, so that each piece holds as many rows as the next."""
    ordered = np.sort(x)
    distinct = ordered[np.r_[True, np.diff(ordered) > 0]]
    if len(distinct) == 1:
        return distinct[0] + np.array([0.0, max(abs(distinct[0]), 1)])
    if len(distinct) <= count:
        return distinct
    return np.unique(ordered[np.linspace(0, len(x) - 1, max(count, 2)).round().astype(int)])


def _between(x: Array, knots: Array) -> tuple[Indices, Array]:
    """The knot to the left of each x, and how far x is toward the next."""
    left = (np.searchsorted(knots, x, side="right") - 1).clip(0, len(knots) - 2)
    return left, (x - knots[left]) / np.diff(knots)[left]


def _sums(left: Indices, share: Array, y: Array, size: int) -> Array:
    """The normal equations: their diagonal, the band beside it, and their right side."""
    rest = 1 - share
    diagonal = np.bincount(left, rest**2, size) + np.bincount(left + 1, share**2, size)
    overlap = np.bincount(left, rest * y, size) + np.bincount(left + 1, share * y, size)
    return np.array([diagonal, np.bincount(left, rest * share, size), overlap])


def _solve(sums: Array, knots: Array, stiffness: float) -> Array:
    """The heights for each fold. All the folds make one banded system, since none meets another."""
    diagonal, beside, overlap = sums
    # A knot's bend is its height above the line through its neighbours, so a line has none.
    gaps = np.diff(knots)
    b = gaps[:-1] / (gaps[:-1] + gaps[1:])
    a = 1 - b
    penalty = np.zeros((3, len(knots)))
    penalty[0, :-2] += a**2
    penalty[0, 1:-1] += 1
    penalty[0, 2:] += b**2
    penalty[1, :-2] -= a
    penalty[1, 1:-1] -= b
    penalty[2, :-2] = a * b
    bands = np.tile(4 * stiffness * penalty, len(diagonal))
    bands[0] += diagonal.ravel() + 1e-9 + 1e-14 * stiffness  # for a knot with no rows near it
    bands[1] += beside.ravel()
    _, heights, _ = dpbsv(bands, overlap.ravel(), lower=True)
    return heights.reshape(diagonal.shape)
