"""Joint laws whose truth is known, so that a fit can be marked against it.

In all of them the input X is uniform on [-1, 1].
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from course_lib._internal.arrays import (
    Array,
    Seed,
    as_numbers,
    as_vector,
    as_vectors,
    require_between,
    require_whole,
)
from course_lib.bases import legendre

# Gauss–Legendre quadrature: E[h(X)] is WEIGHTS @ h(NODES), exact for polynomials to degree 1,999.
NODES, _weights = special.roots_legendre(1000)
WEIGHTS = _weights / 2


class Sample(NamedTuple):
    """n independent pairs. It unpacks: `x, y = law.sample(n, seed)`."""

    x: Array
    y: Array

    def first(self, n: int) -> "Sample":
        return Sample(self.x[:n], self.y[:n])


class Split(NamedTuple):
    """Three independent samples, one for each role of data."""

    train: Sample
    diagnostic: Sample
    test: Sample


class Law(ABC):
    """The joint law of (X, Y), given by the conditional law of Y at each x."""

    @abstractmethod
    def mean(self, x: ArrayLike) -> Array:
        """m(x) = E[Y | X = x]."""

    @abstractmethod
    def std(self, x: ArrayLike) -> Array:
        """The square root of Var(Y | X = x)."""

    @abstractmethod
    def draw(self, x: ArrayLike, seed: Seed) -> Array:
        """One output for each given input."""

    @abstractmethod
    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """log ρ(y | x), at one x for all y, or at one x for each."""

    def density(self, y: ArrayLike, x: ArrayLike) -> Array:
        return np.exp(self.log_density(y, x))

    def variance(self, x: ArrayLike) -> Array:
        """v(x) = Var(Y | X = x)."""
        return self.std(x) ** 2

    def sample(self, n: int, seed: Seed) -> Sample:
        require_whole(n, "n", minimum=1)
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1, 1, n)
        return Sample(x, self.draw(x, rng))

    def split(
        self, seed: Seed, train: int = 800, diagnostic: int = 2000, test: int = 5000
    ) -> Split:
        """By default, at the sizes of the paper's two-branch study."""
        rng = np.random.default_rng(seed)
        return Split(*(self.sample(n, rng) for n in (train, diagnostic, test)))

    @property
    def floor(self) -> float:
        """E[Var(Y | X)]: the least mean squared error that any predictor can have."""
        return float(WEIGHTS @ self.variance(NODES))

    @property
    def explained_variance(self) -> float:
        """Var(m(X))."""
        m = self.mean(NODES)
        return float(WEIGHTS @ (m - WEIGHTS @ m) ** 2)

    @property
    def total_variance(self) -> float:
        """Var(Y), by the law of total variance."""
        return self.explained_variance + self.floor

    @property
    def ceiling(self) -> float:
        """The greatest R² that any predictor can have."""
        return self.explained_variance / self.total_variance

    def gap(self, predict: Callable[[Array], ArrayLike]) -> float:
        """E[(m(X) − f(X))²]: the part of the risk of f that a better predictor would remove."""
        m, f = as_vectors(x=self.mean(NODES), prediction=predict(NODES))
        return float(WEIGHTS @ (m - f) ** 2)

    def risk(self, predict: Callable[[Array], ArrayLike]) -> float:
        """E[(Y − f(X))²]."""
        return self.gap(predict) + self.floor

    def risks(self, predict: Callable[[Array], Array]) -> Array:
        """The risk of each of several predictors, given as one row of predictions each."""
        return (self.mean(NODES) - predict(NODES)) ** 2 @ WEIGHTS + self.floor

    def removable_share(self, predict: Callable[[Array], ArrayLike]) -> float:
        """gap / risk."""
        gap = self.gap(predict)
        return gap / (gap + self.floor) if gap > 1e-24 * self.total_variance else 0.0

    def projection(self, degree: int) -> Callable[[ArrayLike], Array]:
        """The polynomial that least squares would find with unlimited data."""
        beta = (WEIGHTS * self.mean(NODES)) @ legendre(NODES, degree)
        return lambda x: legendre(x, degree) @ beta


def sine(x: ArrayLike) -> Array:
    return np.sin(2 * np.pi * as_vector(x, "x"))


@dataclass(frozen=True)
class TwoBranch(Law):
    """Y = m(X) + B a(X) + blur Z: the paper's equation (22), with three dials added.

    `separation` multiplies a(x), and `blur` is the standard deviation of added Gaussian noise.
    `upper_weight` is the chance of the upper branch. B keeps mean 0 and variance 1 whatever the
    weight (it is ±1 at one half), so the weight moves neither the conditional mean nor the floor.
    """

    separation: float = 1.0
    blur: float = 0.0
    upper_weight: float = 0.5

    def __post_init__(self) -> None:
        require_between(self.separation, "separation", 0, 1e100)
        require_between(self.blur, "blur", 0, 1e100)
        require_between(self.upper_weight, "upper_weight", 0, 1, strict=True)

    def mean(self, x: ArrayLike) -> Array:
        return sine(x)

    def amplitude(self, x: ArrayLike) -> Array:
        """a(x)."""
        return self.separation * (0.5 + 0.3 * np.cos(2 * np.pi * as_vector(x, "x")))

    def std(self, x: ArrayLike) -> Array:
        return np.hypot(self.amplitude(x), self.blur)

    def branches(self, x: ArrayLike) -> tuple[Array, Array]:
        """The lower branch and the upper."""
        m, a = self.mean(x), self.amplitude(x)
        root_odds = np.sqrt(self.upper_weight / (1 - self.upper_weight))
        return m - a * root_odds, m + a / root_odds

    def draw(self, x: ArrayLike, seed: Seed) -> Array:
        rng = np.random.default_rng(seed)
        lower, upper = self.branches(x)
        y = np.where(rng.random(len(lower)) < self.upper_weight, upper, lower)
        return y + rng.normal(0, self.blur, len(y)) if self.blur else y

    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        if self.blur == 0:
            raise ValueError("two sharp branches have no density; try TwoBranch(blur=0.05)")
        y, x = _paired(y, x)
        lower, upper = self.branches(x)
        return np.logaddexp(
            np.log(1 - self.upper_weight) + stats.norm.logpdf(y, lower, self.blur),
            np.log(self.upper_weight) + stats.norm.logpdf(y, upper, self.blur),
        )

    @property
    def floor(self) -> float:
        return self.separation**2 * (0.5**2 + 0.3**2 / 2) + self.blur**2

    @property
    def explained_variance(self) -> float:
        return 1 / 2


@dataclass(frozen=True)
class LocationScale(Law):
    """Y = location(X) + scale(X) × noise: the way to make a law of your own.

    `noise` is any distribution from `scipy.stats` with a finite variance. It is
    standardised, so `location` is the conditional mean and `scale` the conditional std.
    """

    location: Callable[[Array], ArrayLike]
    scale: Callable[[Array], ArrayLike]
    noise: Any = field(default_factory=stats.norm, repr=False)

    def __post_init__(self) -> None:
        require_between(float(self.noise.std()), "the noise's std", 0, strict=True)

    def mean(self, x: ArrayLike) -> Array:
        x = as_vector(x, "x")
        return np.broadcast_to(as_vector(self.location(x), "location(x)"), x.shape).copy()

    def std(self, x: ArrayLike) -> Array:
        x = as_vector(x, "x")
        return np.abs(np.broadcast_to(as_vector(self.scale(x), "scale(x)"), x.shape))

    def draw(self, x: ArrayLike, seed: Seed) -> Array:
        m = self.mean(x)
        noise = self.noise.rvs(len(m), random_state=np.random.default_rng(seed))
        return m + self.std(x) * (noise - self.noise.mean()) / self.noise.std()

    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        y, x = _paired(y, x)
        stretch = self.std(x) / self.noise.std()
        if not stretch.all():
            raise ValueError("where the scale is zero, the law has no density")
        noise = self.noise.mean() + (y - self.mean(x)) / stretch
        return self.noise.logpdf(noise) - np.log(stretch)


def heteroscedastic() -> LocationScale:
    """Gaussian noise that widens from a std of 0.1 on the left to 0.9 on the right."""
    return LocationScale(sine, lambda x: 0.5 + 0.4 * x)


def skewed() -> LocationScale:
    """Gamma noise with a long upper tail: mode < median < mean at every x."""
    return LocationScale(sine, lambda x: 0.7 + 0.2 * x, stats.gamma(2))


def noise_free() -> LocationScale:
    """Y = m(X) exactly: the floor is 0 and the ceiling 1."""
    return LocationScale(sine, np.zeros_like)


def _paired(y: ArrayLike, x: ArrayLike) -> list[Array]:
    if np.ndim(x) == 0:
        return [as_vector(y, "y"), as_numbers(x, "x")]
    return as_vectors(y=y, x=x)
