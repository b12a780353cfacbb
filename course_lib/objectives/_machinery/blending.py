"""Weigh several laws by their CRPS, and calibrate the blend. Outcomes are sorted in each row."""

from itertools import combinations

import numpy as np
from scipy.optimize import minimize

from course_lib._internal.arrays import Array, Indices
from course_lib.objectives._machinery.quantiles import midpoints, read_quantiles

LEAST_WEIGHT = 0.02
KNOTS = np.array([0, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98, 1])
TRUSTED_ROWS = 100  # with this many ranks, the calibration goes half of the way


def best_weights(laws: list[Array], y: Array) -> Array:
    """The CRPS of a mixture is w·miss − w·apart·w / 2, which is convex in the weights w."""
    miss = np.array([np.abs(law - y[:, None]).mean() for law in laws])
    apart = np.diag([_mean_distance(law) for law in laws])
    for a, b in combinations(range(len(laws)), 2):
        pooled = _mean_distance(np.sort(np.hstack([laws[a], laws[b]]), axis=1))
        apart[a, b] = apart[b, a] = 2 * pooled - (apart[a, a] + apart[b, b]) / 2
    if miss.min() == 0:
        return np.eye(len(laws))[miss.argmin()]
    miss, apart = miss / miss.min(), apart / miss.min()
    weights = minimize(
        lambda w: (w @ miss - w @ apart @ w / 2, miss - apart @ w),
        np.eye(len(laws))[miss.argmin()],
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(laws),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-9,
    ).x
    weights[weights < LEAST_WEIGHT] = 0
    return weights / weights.sum()


def shares(weights: Array, count: int) -> Indices:
    """Whole numbers in these proportions, which add up to `count`."""
    return np.diff(np.round(count * np.cumsum(weights)).astype(int), prepend=0)


def mix(laws: list[Array], weights: Array) -> Array:
    counts = shares(weights, laws[0].shape[1])
    parts = [read_quantiles(law, midpoints(k)) for law, k in zip(laws, counts, strict=True) if k]
    return np.sort(np.hstack(parts), axis=1)


def calibrated_levels(ranks: Array, count: int) -> Array:
    """Where to read a law, for each of `count` even levels, so that such ranks become uniform."""
    trust = len(ranks) / (len(ranks) + TRUSTED_ROWS)
    seen = np.concatenate([[0], np.quantile(ranks, KNOTS[1:-1], method="weibull"), [1]])
    return np.interp(midpoints(count), KNOTS, trust * seen + (1 - trust) * KNOTS)


def read_at(outcomes: Array, levels: Array) -> Array:
    """The outcomes that stand at these levels."""
    count = outcomes.shape[1]
    return outcomes[:, np.minimum(levels * count, count - 1).astype(int)]


def depths(outcomes: Array, y: Array, rng: np.random.Generator) -> Array:
    """For each y, the largest tail that an interval can leave on both sides and still hold it.

    In the first row an interval holds all of a value that it ends on; in the second, only its part.
    """
    below, above = (outcomes < y[:, None]).mean(axis=1), (outcomes > y[:, None]).mean(axis=1)
    rank = below + rng.random(len(y)) * (1 - below - above)
    return np.array([1 - np.maximum(below, above), np.minimum(rank, 1 - rank)])


def _mean_distance(outcomes: Array) -> float:
    """E|G − G′|, averaged over the rows."""
    k = outcomes.shape[1]
    return float(2 * outcomes.mean(axis=0) @ (2 * np.arange(k) + 1 - k) / k**2)
