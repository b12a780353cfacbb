"""Joint laws whose truth is known, so that a fit can be marked against it.

In all of them the input X is uniform on [-1, 1]. Chapter 2 teaches them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Seed,
    as_numbers,
    as_vector,
    as_vectors,
    require_between,
    require_whole,
)
from course_lib._internal.noises import GammaTwo, Normal
from course_lib._internal.quadrature import gauss_legendre
from course_lib.bases import legendre

# Gauss–Legendre quadrature: E[h(X)] is WEIGHTS @ h(NODES), exact for polynomials to degree 1,999.
NODES, WEIGHTS = gauss_legendre(1000)
ROUNDING = 1e-24  # a gap this small beside Var(Y) is the square of rounding error


class Sample(NamedTuple):
    """n independent pairs. It unpacks: ``x, y = law.sample(n, seed)``."""

    x: Array
    y: Array

    def first(self, n: int) -> "Sample":
        """The first n pairs."""
        return Sample(self.x[:n], self.y[:n])


class Split(NamedTuple):
    """Three independent samples, one for each role of data."""

    train: Sample
    diagnostic: Sample
    test: Sample


class Law(ABC):
    r"""The joint law of (X, Y), given by the conditional law of Y at each x (chapter 2).

    A law knows its own truth, so it can split the risk of any predictor as Theorem 3.1 does:

    .. math::

        \underbrace{\mathbb{E}[(Y - f(X))^2]}_{\text{risk}}
        = \underbrace{\mathbb{E}[(m(X) - f(X))^2]}_{\text{gap}}
        + \underbrace{\mathbb{E}[\operatorname{Var}(Y \mid X)]}_{\text{floor}}

    `sample` makes new pairs. `draw` makes outputs for inputs that you give.

    Examples
    --------
    >>> import course_lib as cl
    >>> law = cl.TwoBranch()
    >>> line = law.projection(degree=1)
    >>> print(f"{law.risk(line):.3f} = {law.gap(line):.3f} + {law.floor:.3f}")
    0.719 = 0.424 + 0.295
    """

    @abstractmethod
    def mean(self, x: ArrayLike) -> Array:
        """m(x) = E[Y | X = x]."""

    @abstractmethod
    def std(self, x: ArrayLike) -> Array:
        """The square root of Var(Y | X = x)."""

    @abstractmethod
    def draw(self, x: ArrayLike, seed: Seed) -> Array:
        """One output for each given input.

        Parameters
        ----------
        x : array, (n,)
        seed : int or numpy.random.Generator
        """

    @abstractmethod
    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """log ρ(y | x).

        Parameters
        ----------
        y : array, (n,)
        x : float, or array (n,)
            One input for all the outputs, or one for each.
        """

    def density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """ρ(y | x), with the arguments of `log_density`."""
        return np.exp(self.log_density(y, x))

    def variance(self, x: ArrayLike) -> Array:
        """v(x) = Var(Y | X = x)."""
        return self.std(x) ** 2

    def sample(self, n: int, seed: Seed) -> Sample:
        """Independent pairs (x, y).

        Parameters
        ----------
        n : int
            How many.
        seed : int or numpy.random.Generator
        """
        require_whole(n, "n", minimum=1)
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1, 1, n)
        return Sample(x, self.draw(x, rng))

    def split(
        self, seed: Seed, train: int = 800, diagnostic: int = 2000, test: int = 5000
    ) -> Split:
        """A training, a diagnostic and a test sample (Definition 2.3).

        Parameters
        ----------
        seed : int or numpy.random.Generator
        train, diagnostic, test : int
            Their sizes. The defaults are those of the paper's two-branch study.
        """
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
        """E[(m(X) − f(X))²]: the part of the risk of f that a better predictor would remove.

        Parameters
        ----------
        predict : function from inputs to predictions
            The predictor f, such as ``fit.predict``.
        """
        m, f = as_vectors(x=self.mean(NODES), prediction=predict(NODES))
        return float(WEIGHTS @ (m - f) ** 2)

    def risk(self, predict: Callable[[Array], ArrayLike]) -> float:
        """E[(Y − f(X))²], for a predictor f as in `gap`."""
        return self.gap(predict) + self.floor

    def risks(self, predict: Callable[[Array], Array]) -> Array:
        """The risk of each of several predictors, given as one row of predictions each."""
        gaps = (self.mean(NODES) - predict(NODES)) ** 2 @ WEIGHTS
        return gaps + self.floor

    def removable_share(self, predict: Callable[[Array], ArrayLike]) -> float:
        """gap / risk, for a predictor f as in `gap`."""
        gap = self.gap(predict)
        if gap <= ROUNDING * self.total_variance:
            return 0.0
        return gap / (gap + self.floor)

    def projection(self, degree: int) -> Callable[[ArrayLike], Array]:
        """The polynomial that least squares would find with unlimited data, as a function.

        Its Legendre coefficients are β_j = E[m(X) φ_j(X)].

        Parameters
        ----------
        degree : int
        """
        beta = (WEIGHTS * self.mean(NODES)) @ legendre(NODES, degree)
        return partial(_legendre_series, beta)


def sine(x: ArrayLike) -> Array:
    r"""The conditional mean of all the laws here (chapter 2).

    .. math:: m(x) = \sin 2\pi x

    Parameters
    ----------
    x : array, (n,)

    Examples
    --------
    >>> from course_lib import laws
    >>> laws.sine([0, 0.25])
    array([0., 1.])
    """
    return np.sin(2 * np.pi * as_vector(x, "x"))


@dataclass(frozen=True)
class TwoBranch(Law):
    r"""The course's running example: a coin puts each output on one of two branches (chapter 2).

    .. math:: Y = \sin 2\pi X + B\,a(X), \qquad a(x) = \lambda\,(0.5 + 0.3 \cos 2\pi x)

    This is the paper's equation (22), with three dials added.

    Parameters
    ----------
    separation : float
        The factor :math:`\lambda`, which moves the branches apart.
    blur : float
        The standard deviation of Gaussian noise that is added to Y.
    upper_weight : float
        The chance of the upper branch. The coin :math:`B` keeps mean 0 and variance 1 at any
        weight (it is ±1 at one half), so this moves neither the conditional mean nor the floor.

    Examples
    --------
    >>> import course_lib as cl
    >>> law = cl.TwoBranch()
    >>> law.branches([0])
    (array([-0.8]), array([0.8]))
    >>> print(f"floor {law.floor:.3f}, ceiling {law.ceiling:.3f}")
    floor 0.295, ceiling 0.629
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
        heads = rng.random(len(lower)) < self.upper_weight
        y = np.where(heads, upper, lower)
        if self.blur:
            y += rng.normal(0, self.blur, len(y))
        return y

    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        if self.blur == 0:
            raise ValueError("two sharp branches have no density; try TwoBranch(blur=0.05)")
        y, x = _paired(y, x)
        lower, upper = self.branches(x)
        on_lower = np.log(1 - self.upper_weight) + Normal().logpdf((y - lower) / self.blur)
        on_upper = np.log(self.upper_weight) + Normal().logpdf((y - upper) / self.blur)
        return np.logaddexp(on_lower, on_upper) - np.log(self.blur)

    @property
    def floor(self) -> float:
        """E[a(X)²] + blur². The cosine in a(x) has mean 0 and mean square ½."""
        return self.separation**2 * (0.5**2 + 0.3**2 / 2) + self.blur**2

    @property
    def explained_variance(self) -> float:
        """Var(sin 2πX)."""
        return 1 / 2


@dataclass(frozen=True)
class LocationScale(Law):
    r"""The way to make a law of your own (chapter 5).

    .. math:: Y = \text{location}(X) + \text{scale}(X) \times \text{noise}

    Parameters
    ----------
    location, scale : function of an array of inputs
        The conditional mean, and the conditional standard deviation.
    noise : distribution from scipy.stats
        Any with a finite variance, and by default a Gaussian. It is standardised.

    Examples
    --------
    >>> from course_lib import laws
    >>> mine = laws.LocationScale(location=lambda x: x**3, scale=lambda x: 0.3)
    >>> round(mine.floor, 3)
    0.09
    """

    location: Callable[[Array], ArrayLike]
    scale: Callable[[Array], ArrayLike]
    noise: Any = field(default_factory=Normal, repr=False)

    def __post_init__(self) -> None:
        require_between(float(self.noise.std()), "the noise's std", 0, strict=True)

    def mean(self, x: ArrayLike) -> Array:
        return _at_each(self.location, x, "location(x)")

    def std(self, x: ArrayLike) -> Array:
        return np.abs(_at_each(self.scale, x, "scale(x)"))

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
    r"""Gaussian noise that widens from left to right (chapter 6).

    .. math:: Y = \sin 2\pi X + (0.5 + 0.4 X)\,Z

    Examples
    --------
    >>> from course_lib import laws
    >>> laws.heteroscedastic().std([-1, 1])
    array([0.1, 0.9])
    """
    return LocationScale(sine, Polynomial([0.5, 0.4]))


def skewed() -> LocationScale:
    r"""Noise with a long upper tail, so that mode < median < mean at every x (chapter 3).

    .. math:: Y = \sin 2\pi X + (0.7 + 0.2 X)\,\frac{G - 2}{\sqrt 2}, \qquad G \sim \text{Gamma}(2)

    Examples
    --------
    >>> from course_lib import laws
    >>> outputs = laws.skewed().draw([0] * 100_000, seed=0)
    >>> print(f"{(outputs < 0).mean():.1f} of them are below the mean")
    0.6 of them are below the mean
    """
    return LocationScale(sine, Polynomial([0.7, 0.2]), GammaTwo())


def noise_free() -> LocationScale:
    r"""A law with nothing left open: its floor is 0 and its ceiling 1 (chapter 5).

    .. math:: Y = \sin 2\pi X

    Examples
    --------
    >>> from course_lib import laws
    >>> laws.noise_free().ceiling
    1.0
    """
    return LocationScale(sine, np.zeros_like)


def _legendre_series(beta: Array, x: ArrayLike) -> Array:
    return legendre(x, len(beta) - 1) @ beta


def _at_each(function: Callable[[Array], ArrayLike], x: ArrayLike, name: str) -> Array:
    """One value for each input, even from a function that returns a single number."""
    x = as_vector(x, "x")
    return np.broadcast_to(as_vector(function(x), name), x.shape).copy()


def _paired(y: ArrayLike, x: ArrayLike) -> list[Array]:
    """One x goes with every y. Otherwise there must be one for each."""
    if np.ndim(x) == 0:
        return [as_vector(y, "y"), as_numbers(x, "x")]
    return as_vectors(y=y, x=x)
