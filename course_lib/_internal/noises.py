"""The noises of the course's own laws, with the methods and the streams of `scipy.stats`."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from course_lib._internal.arrays import Array


class _Noise:
    in_scipy: ClassVar[tuple[Any, ...]]

    def __getattr__(self, method: str) -> Any:
        """The methods that the course does not need, such as `ppf`, are SciPy's."""
        if method.startswith("_"):
            raise AttributeError(method)
        from scipy import stats

        name, *shape = self.in_scipy
        return getattr(getattr(stats, name)(*shape), method)


@dataclass(frozen=True)
class Normal(_Noise):
    """The standard Gaussian."""

    in_scipy = ("norm",)

    def mean(self) -> float:
        return 0.0

    def std(self) -> float:
        return 1.0

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        return np.random.default_rng(random_state).standard_normal(size)

    def logpdf(self, z: Array) -> Array:
        return -(z**2) / 2 - np.log(2 * np.pi) / 2


@dataclass(frozen=True)
class GammaTwo(_Noise):
    """The gamma law of shape 2, whose density is z exp(−z) for z > 0."""

    in_scipy = ("gamma", 2)

    def mean(self) -> float:
        return 2.0

    def std(self) -> float:
        return np.sqrt(2)

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        return np.random.default_rng(random_state).standard_gamma(2, size)

    def logpdf(self, z: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(z, 0)) - z


@dataclass(frozen=True)
class Coin(_Noise):
    """0 or 1, with equal chances."""

    in_scipy = ("bernoulli", 0.5)

    def mean(self) -> float:
        return 0.5

    def std(self) -> float:
        return 0.5

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        return np.random.default_rng(random_state).binomial(1, 0.5, size)

    def logpdf(self, z: Array) -> Array:
        raise ValueError("two sharp branches have no density")
