"""Laws with known truth for measuring verdicts, and wrong predictors with a known removable share.

The error-rate benchmark runs them many times, and the tests a few.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import course_lib as cl

GROUP_SIZE = 10


def uniform(d):
    return lambda rng, n: rng.uniform(-1, 1, (n, d))


def correlated(d):
    return lambda rng, n: 0.8 * rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, d))


def lognormal(d):
    return lambda rng, n: rng.lognormal(0, 0.8, (n, d))


def levels(rng, n):
    return rng.integers(0, [7, 2], (n, 2)).astype(float)


def mixed(rng, n):
    """A rounded measurement, an amount that is usually zero, and a flag."""
    amount = rng.exponential(size=n) * (rng.random(n) < 0.4)
    return np.column_stack([rng.normal(size=n).round(1), amount, rng.random(n) < 0.3])


def repeated(rng, n):
    return rng.uniform(-1, 1, (n // GROUP_SIZE, 2)).repeat(GROUP_SIZE, axis=0)


def clock(rng, n):
    return np.linspace(-1, 1, n)[:, None]


def drifting(rng, n):
    return np.column_stack([remembering(rng, n), remembering(rng, n)])


def coded(rng, n):
    """Two measurements, and two categories that `draw` turns into text."""
    return np.column_stack([rng.uniform(-1, 1, (n, 2)), rng.integers(0, [5, 40], (n, 2))])


def gaussian(rng, n):
    return rng.normal(size=n)


def coin(rng, n):
    return rng.choice([-1.0, 1.0], n)


def student(freedom):
    return lambda rng, n: rng.standard_t(freedom, n) / np.sqrt(freedom / (freedom - 2))


def exponential(rng, n):
    return rng.exponential(size=n) - 1


def shared(rng, n):
    """Half of the variance is common to a group of rows."""
    return (rng.normal(size=n // GROUP_SIZE).repeat(GROUP_SIZE) + rng.normal(size=n)) / np.sqrt(2)


def remembering(rng, n):
    return lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], rng.normal(size=n + 50))[50:]


def contaminated(rng, n):
    """One row in a hundred is ten times as noisy."""
    return rng.normal(size=n) * np.where(rng.random(n) < 0.01, 10, 1) / np.sqrt(1.99)


def by_level(x):
    return x[:, 0] + np.sin(7 * x[:, 2]) + np.cos(11 * x[:, 3])


def level_times_input(x):
    return (x[:, 2] - 2) * x[:, 1]


def pair(x):
    return x[:, 3] * x[:, 7]


def rate(x):
    return 5 + 2 * np.tanh(x[:, 0])


def root_rate(x):
    return np.sqrt(rate(x))


def second(x):
    return x[:, 1]


def wavy(x):
    return np.sin(2 * np.pi * x[:, 0]) + x[:, 1:].sum(axis=1) / 2


def smooth(x):
    return np.tanh(x).sum(axis=1) + np.sin(x[:, 0] * x[:, -1])


def constant(x):
    return np.ones(len(x))


def branch_width(x):
    return cl.TwoBranch().amplitude(x[:, 0])


def fanning(x):
    return np.exp(x[:, 0])


def growing(x):
    return np.sqrt(x[:, 0])


def bump(x):
    return np.exp(-(((x[:, 0] - 0.3) / 0.015) ** 2) / 2)


def ripple(x):
    return np.sin(60 * x[:, 0])


def diagonal(x):
    return np.sin(5 * x.sum(axis=1))


def fast_diagonal(x):
    return np.sin(40 * x.sum(axis=1))


def product(x):
    return np.sin(np.pi * x).prod(axis=1)


def checkers(x):
    return np.sign(np.sin(12 * x[:, 0]) * np.sin(12 * x[:, 1]))


def tilt(x):
    return x[:, 0]


def parity(x):
    return (-1.0) ** x.sum(axis=1).round()


@dataclass(frozen=True)
class KnownLaw:
    """y = base(x) + a multiple of error(x) + scale(x) × noise.

    The wrong predictor is `base`, and the multiple makes a fifth of its risk removable. The error
    is in the law and not in the predictor, so the predictions give no hint of it.
    """

    inputs: Callable
    base: Callable
    scale: Callable
    noise: Callable
    error: Callable | None  # None: the wrong predictor is an overfit model
    light_tails: bool = True
    copies: float = 0  # the share of rows that repeat others

    @cached_property
    def _population(self):
        return self.inputs(np.random.default_rng(0), 400_000)

    @property
    def dimension(self):
        return self._population.shape[1]

    @cached_property
    def floor(self):
        return np.mean(self.scale(self._population) ** 2)

    @cached_property
    def _error_size(self):
        return np.sqrt(np.mean(self.error(self._population) ** 2))

    def mean(self, x):
        if self.error is None:
            return self.base(x)
        return self.base(x) + np.sqrt(self.floor / 4) * self.error(x) / self._error_size

    def draw(self, rng, n):
        x = self.inputs(rng, n)
        y = self.mean(x) + self.scale(x) * self.noise(rng, n)
        if self.scale is root_rate:
            y = 1.0 * rng.poisson(self.mean(x))
        if count := round(self.copies * n):
            x[-count:], y[-count:] = x[:count], y[:count]
        return x, y, np.arange(n) // GROUP_SIZE if self.noise is shared else None

    def as_given(self, x):
        """The inputs as a user would have them."""
        if self.inputs is not coded:
            return x
        return pd.DataFrame(x).astype({2: str, 3: str})

    def wrong(self, rng, x):
        """Predictions whose removable share is a fifth (or more, for an overfit model)."""
        if self.error is not None:
            return self.base(x)
        points = self._population[:2000]
        while True:
            fit = self._overfit(rng)
            if np.mean((fit(points) - self.mean(points)) ** 2) >= self.floor / 4:
                return fit(x)

    def _overfit(self, rng):
        if self.dimension == 1:
            return cl.fit_polynomial(*self.draw(rng, 100)[:2], 20).predict
        from sklearn.neighbors import KNeighborsRegressor

        return KNeighborsRegressor(4).fit(*self.draw(rng, 20_000)[:2]).predict


LAWS = {
    "two branches; constant bias": KnownLaw(uniform(1), wavy, branch_width, coin, constant),
    "two branches; degree 20 on 100 points": KnownLaw(uniform(1), wavy, branch_width, coin, None),
    "fanning noise; fast ripple": KnownLaw(uniform(1), wavy, fanning, gaussian, ripple),
    "Gaussian; narrow bump": KnownLaw(uniform(1), wavy, constant, gaussian, bump),
    "t(3) noise; tilt": KnownLaw(uniform(1), wavy, constant, student(3), tilt, False),
    "2 skewed inputs, skewed noise; tilt": KnownLaw(
        lognormal(2), smooth, growing, exponential, tilt
    ),
    "2 discrete inputs; parity": KnownLaw(levels, smooth, constant, gaussian, parity),
    "2 inputs, t(5) noise; checkerboard": KnownLaw(
        uniform(2), wavy, constant, student(5), checkers, False
    ),
    "2 inputs shared in clusters; tilt": KnownLaw(repeated, smooth, constant, shared, tilt),
    "2 inputs; fast diagonal wave": KnownLaw(uniform(2), smooth, constant, gaussian, fast_diagonal),
    "3 tied inputs; constant bias": KnownLaw(mixed, smooth, constant, exponential, constant),
    "3 inputs, fanning; diagonal wave": KnownLaw(uniform(3), wavy, fanning, gaussian, diagonal),
    "3 inputs; 4 nearest neighbours": KnownLaw(uniform(3), wavy, constant, gaussian, None),
    "3 correlated, clustered; constant bias": KnownLaw(
        correlated(3), smooth, constant, shared, constant
    ),
    "4 correlated inputs; fast ripple": KnownLaw(correlated(4), smooth, constant, gaussian, ripple),
    "5 inputs; five-way product": KnownLaw(uniform(5), smooth, constant, gaussian, product),
    "5 inputs, fanning; diagonal wave": KnownLaw(uniform(5), smooth, fanning, gaussian, diagonal),
    "10 inputs; one interaction": KnownLaw(uniform(10), smooth, constant, gaussian, pair),
    "50 inputs; one interaction": KnownLaw(uniform(50), wavy, constant, gaussian, pair),
    "two categories; an interaction": KnownLaw(
        coded, by_level, constant, gaussian, level_times_input
    ),
    "counts; tilt": KnownLaw(uniform(2), rate, root_rate, gaussian, second),
    "outliers; tilt": KnownLaw(uniform(1), wavy, constant, contaminated, tilt, False),
    "a third of the rows repeated; tilt": KnownLaw(
        uniform(1), wavy, constant, gaussian, tilt, copies=1 / 3
    ),
    "memory, time as the input; tilt": KnownLaw(clock, wavy, constant, remembering, tilt),
    "memory in inputs and noise; tilt": KnownLaw(drifting, smooth, constant, remembering, tilt),
}
