"""Cases in which the rule max e ≤ ε goes wrong (chapter 4), all built on the two-branch law."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from course_lib._internal.arrays import Array, Seed
from course_lib.bases import legendre
from course_lib.fitting.least_squares import fit_polynomial
from course_lib.laws import NODES, WEIGHTS, Law, LocationScale, TwoBranch

PLAIN = TwoBranch()


class Trap(NamedTuple):
    """A law and a predictor, with the degree and schedule for the paper's rule to use."""

    law: Law
    predict: Callable[[Array], Array]
    degree: int
    schedule: Sequence[int] | None = None


def true_mean(seed: Seed) -> Trap:
    """Nothing is wrong, but on few rows some probe looks large by chance."""
    return Trap(PLAIN, PLAIN.mean, degree=0, schedule=(7, 14, 21))


def overfit(seed: Seed) -> Trap:
    """The error lies inside the fitted basis, where no probe looks."""
    return Trap(PLAIN, fit_polynomial(*PLAIN.sample(100, seed), degree=20).predict, degree=20)


def many_small(seed: Seed) -> Trap:
    """The predictor misses forty directions, each worth half of ε."""
    signs = np.random.default_rng(seed).choice([-1, 1], 40)
    law = _with_extra(lambda x: legendre(x, 49)[:, 10:] @ signs)
    return Trap(law, PLAIN.mean, degree=9, schedule=(15, 30, 49))


def ripple(seed: Seed) -> Trap:
    """The predictor misses a wave that is too fast for the probes."""
    return Trap(_with_extra(lambda x: np.sin(20 * np.pi * x)), PLAIN.mean, degree=9)


def bump(seed: Seed) -> Trap:
    """The predictor misses a spike that is too narrow for the probes."""
    return Trap(_with_extra(lambda x: np.exp(-(((x - 0.3) / 0.01) ** 2) / 2)), PLAIN.mean, degree=9)


TRAPS = {
    "true mean": true_mean,
    "overfit": overfit,
    "many small": many_small,
    "ripple": ripple,
    "bump": bump,
}


def _with_extra(shape: Callable[[Array], Array]) -> Law:
    """Add enough of `shape` to the mean that missing it makes a fifth of the risk removable."""
    size = np.sqrt(PLAIN.floor / 4 / (WEIGHTS @ shape(NODES) ** 2))
    return LocationScale(lambda x: PLAIN.mean(x) + size * shape(x), PLAIN.std, stats.bernoulli(0.5))
