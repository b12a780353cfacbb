"""The noises of the course's own laws, with the methods and the streams of `scipy.stats`."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array


@dataclass(frozen=True)
class Normal:
    """The standard Gaussian."""

    def mean(self) -> float:
        return 0.0

    def std(self) -> float:
        return 1.0

    def rvs(self, size: int, random_state: Generator) -> Array:
        return random_state.standard_normal(size)

    def logpdf(self, z: Array) -> Array:
        return -(z**2) / 2 - np.log(2 * np.pi) / 2


@dataclass(frozen=True)
class GammaTwo:
    """The gamma law of shape 2, whose density is z exp(−z) for z > 0."""

    def mean(self) -> float:
        return 2.0

    def std(self) -> float:
        return np.sqrt(2)

    def rvs(self, size: int, random_state: Generator) -> Array:
        return random_state.standard_gamma(2, size)

    def logpdf(self, z: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(z, 0)) - z


@dataclass(frozen=True)
class Coin:
    """0 or 1, with equal chances."""

    def mean(self) -> float:
        return 0.5

    def std(self) -> float:
        return 0.5

    def rvs(self, size: int, random_state: Generator) -> Array:
        return random_state.binomial(1, 0.5, size)

    def logpdf(self, z: Array) -> Array:
        raise ValueError("two sharp branches have no density")
