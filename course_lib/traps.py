"""Cases in which the rule max e ≤ ε goes wrong (chapter 4), all built on the two-branch law."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from course_lib._internal.arrays import Array, Seed
from course_lib._internal.noises import Coin
from course_lib.bases import legendre
from course_lib.fitting.least_squares import fit_polynomial
from course_lib.laws import NODES, WEIGHTS, Law, LocationScale, TwoBranch

PLAIN = TwoBranch()
MISSED = 1 / 4  # the gap that a trap hides, as a share of the floor: a fifth of the risk


class Trap(NamedTuple):
    """A law and a predictor, with the degree and schedule for the paper's rule to use."""

    law: Law
    predict: Callable[[Array], Array]
    degree: int
    schedule: Sequence[int] | None = None


def true_mean(seed: Seed) -> Trap:
    """Nothing is wrong, but on few rows some probe looks large by chance (chapter 4).

    .. math:: m(x) - f(x) = 0

    Parameters
    ----------
    seed : int or numpy.random.Generator
        Not used: every trap takes one, so that all are called alike.

    Examples
    --------
    >>> from course_lib import traps
    >>> trap = traps.true_mean(seed=0)
    >>> round(trap.law.removable_share(trap.predict), 2)
    0.0
    """
    return Trap(PLAIN, PLAIN.mean, degree=0, schedule=(7, 14, 21))


def overfit(seed: Seed) -> Trap:
    r"""Degree 20 on 100 points: the error is inside the basis, where no probe looks (chapter 4).

    .. math:: f(x) = \sum_{j=0}^{20} \hat\beta_j \varphi_j(x)

    Parameters
    ----------
    seed : int or numpy.random.Generator
        Draws the 100 points.

    Examples
    --------
    >>> from course_lib import traps
    >>> trap = traps.overfit(seed=0)
    >>> trap.law.removable_share(trap.predict) > 0.1
    True
    """
    fit = fit_polynomial(*PLAIN.sample(100, seed), degree=20)
    return Trap(PLAIN, fit.predict, degree=20)


def many_small(seed: Seed) -> Trap:
    r"""The predictor misses forty directions, each worth half of ε (chapter 4).

    .. math:: m(x) - f(x) \propto \sum_{j=10}^{49} \pm\varphi_j(x)

    Parameters
    ----------
    seed : int or numpy.random.Generator
        Draws the signs.

    Examples
    --------
    >>> from course_lib import traps
    >>> trap = traps.many_small(seed=0)
    >>> round(trap.law.removable_share(trap.predict), 2)
    0.2
    """
    signs = np.random.default_rng(seed).choice([-1, 1], 40)
    law = _with_extra(lambda x: legendre(x, 49)[:, 10:] @ signs)
    return Trap(law, PLAIN.mean, degree=9, schedule=(15, 30, 49))


def ripple(seed: Seed) -> Trap:
    r"""The predictor misses a wave that is too fast for the probes (chapter 4).

    .. math:: m(x) - f(x) \propto \sin 20\pi x

    Parameters
    ----------
    seed : int or numpy.random.Generator
        Not used: every trap takes one, so that all are called alike.

    Examples
    --------
    >>> from course_lib import traps
    >>> trap = traps.ripple(seed=0)
    >>> round(trap.law.removable_share(trap.predict), 2)
    0.2
    """
    law = _with_extra(lambda x: np.sin(20 * np.pi * x))
    return Trap(law, PLAIN.mean, degree=9)


def bump(seed: Seed) -> Trap:
    r"""The predictor misses a spike that is too narrow for the probes (chapter 4).

    .. math:: m(x) - f(x) \propto \exp\left(-\frac{(x - 0.3)^2}{2 \times 0.01^2}\right)

    Parameters
    ----------
    seed : int or numpy.random.Generator
        Not used: every trap takes one, so that all are called alike.

    Examples
    --------
    >>> from course_lib import traps
    >>> trap = traps.bump(seed=0)
    >>> round(trap.law.removable_share(trap.predict), 2)
    0.2
    """
    law = _with_extra(lambda x: np.exp(-(((x - 0.3) / 0.01) ** 2) / 2))
    return Trap(law, PLAIN.mean, degree=9)


TRAPS = {
    "true mean": true_mean,
    "overfit": overfit,
    "many small": many_small,
    "ripple": ripple,
    "bump": bump,
}


def _with_extra(shape: Callable[[Array], Array]) -> Law:
    """Add enough of `shape` to the mean that missing it makes a fifth of the risk removable."""
    mean_square = WEIGHTS @ shape(NODES) ** 2
    size = np.sqrt(MISSED * PLAIN.floor / mean_square)
    return LocationScale(lambda x: PLAIN.mean(x) + size * shape(x), PLAIN.std, Coin())
