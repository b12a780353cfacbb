"""Random fields that are seen only through their averages over blocks. Chapter 14 teaches them.

A field is one row of numbers: its values at equally spaced points of a ring, or of a square whose
opposite edges are joined, read row by row. The output y is the field, and the input x its averages.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_fields, require_between, require_whole
from course_lib._internal.waves import wavenumbers
from course_lib.laws import Sample

MAX_POINTS = 4096


@dataclass(frozen=True)
class Field(ABC):
    """The joint law of a fine field Y and its coarse averages X = AY (chapter 14).

    Parameters
    ----------
    size, coarse : int
        The numbers of fine points and of blocks along a side. The second divides the first.
    dimensions : int
        1 for a ring, or 2 for a square. There are at most 4,096 points in all.
    """

    size: int = 64
    coarse: int = 8
    dimensions: int = 1

    def __post_init__(self) -> None:
        for name in "size", "coarse", "dimensions":
            require_whole(getattr(self, name), name, minimum=1)
        require_between(self.dimensions, "dimensions", 1, 2)
        require_between(self.points, "the number of points", 2, MAX_POINTS)
        if self.size % self.coarse:
            raise ValueError(f"{self.size} points do not make {self.coarse} equal blocks")

    @abstractmethod
    def fine(self, n: int, seed: Seed) -> Array:
        """n independent fields, as (n, points)."""

    @property
    def points(self) -> int:
        """The number of fine values in a field."""
        return int(self.size**self.dimensions)

    @cached_property
    def averaging(self) -> Array:
        """The matrix A, with a row for each block and a column for each point."""
        width = self.size // self.coarse
        along_a_side = np.repeat(np.eye(self.coarse), width, axis=1) / width
        return along_a_side if self.dimensions == 1 else np.kron(along_a_side, along_a_side)

    def coarsen(self, y: ArrayLike) -> Array:
        """x = Ay, for one field or for each of many."""
        return as_fields(y, "y", self.points) @ self.averaging.T

    def sample(self, n: int, seed: Seed) -> Sample:
        """n independent pairs: x is (n, blocks), and y is (n, points)."""
        require_whole(n, "n", minimum=1)
        y = self.fine(n, seed)
        return Sample(self.coarsen(y), y)


@dataclass(frozen=True)
class GaussianField(Field):
    r"""A Gaussian field of variance 1, whose law given its averages is exact (chapter 14).

    Its waves are independent, and the one with wavenumber :math:`\kappa` has the variance

    .. math:: S(\kappa) \propto \big(1 + (\kappa / \text{corner})^2\big)^{-\text{slope} / 2}

    Parameters
    ----------
    size, coarse, dimensions : int
        As for `Field`.
    slope : float
        From 0, which is white noise, to 6, which is smooth.
    corner : float
        The wavenumber at which the spectrum starts to fall. It is at least 1.

    Examples
    --------
    >>> import course_lib as cl
    >>> field = cl.fields.GaussianField()
    >>> x, y = field.sample(100, seed=0)
    >>> x.shape, y.shape
    ((100, 8), (100, 64))
    >>> print(f"{cl.fields.GaussianField(slope=0).floor:.3f}")  # 8 of 64 directions are seen
    0.875
    """

    slope: float = 2.0
    corner: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self.slope, "slope", 0, 6)
        require_between(self.corner, "corner", 1)

    @cached_property
    def power(self) -> Array:
        """S, the variance of each wave, in the order of `numpy.fft.fftn`. It sums to 1."""
        kappa = wavenumbers(self.size, self.dimensions)
        S = (1 + (kappa / self.corner) ** 2) ** (-self.slope / 2)
        return S / S.sum()

    def _filter(self, y: Array, factors: Array) -> Array:
        """Each row of y, with each of its waves multiplied by a factor."""
        axes = range(1, 1 + self.dimensions)
        waves = np.fft.fftn(y.reshape(-1, *factors.shape), axes=axes)
        return np.fft.ifftn(factors * waves, axes=axes).real.reshape(y.shape)

    def fine(self, n: int, seed: Seed) -> Array:
        """n independent fields: white noise, with each wave scaled to its variance."""
        noise = np.random.default_rng(seed).standard_normal((n, self.points))
        return self._filter(noise, np.sqrt(self.points * self.power))

    @cached_property
    def prior_covariance(self) -> Array:
        """C = Cov(Y), before any average is seen."""
        return self._filter(np.eye(self.points), self.points * self.power)

    @cached_property
    def gain(self) -> Array:
        """K = CAᵀ(ACAᵀ)⁻¹, which takes the averages to the conditional mean."""
        A = self.averaging
        AC = self._filter(A, self.points * self.power)
        return np.linalg.solve(AC @ A.T, AC).T

    def mean(self, x: ArrayLike) -> Array:
        """m(x) = E[Y | X = x] = Kx, for one row of averages or for each of many."""
        return as_fields(x, "x", len(self.averaging)) @ self.gain.T

    @cached_property
    def covariance(self) -> Array:
        """Cov(Y | X = x) = C − KAC, which is the same for every x."""
        C = self.prior_covariance
        return C - self.gain @ (self.averaging @ C)

    @property
    def floor(self) -> float:
        """The least mean squared error at a point: the conditional variance, averaged."""
        return max(0.0, float(np.trace(self.covariance)) / self.points)

    def draw(self, x: ArrayLike, seed: Seed) -> Array:
        """One exact draw of Y for each row of x: its mean, plus the residual of a new field."""
        m = self.mean(x)
        other_x, other_y = self.sample(m.size // self.points, seed)
        residual = other_y - self.mean(other_x)
        return m + residual.reshape(m.shape)


@dataclass(frozen=True)
class BurgersField(Field):
    r"""A velocity on a ring of length 2π, after its waves have steepened into shocks (chapter 14).

    .. math:: \partial_t u + u\,\partial_s u = \nu\,\partial_s^2 u

    It starts as a Gaussian field of variance 1, shared equally among its longest waves. The
    Cole–Hopf formula solves the equation with no time steps.

    Parameters
    ----------
    size, coarse, dimensions : int
        As for `Field`, with one dimension only.
    time : float
        When the field is seen, from 0.05 to 2.
    viscosity : float
        :math:`\nu`, from 0.02 to 1. A shock's width is proportional to it.
    waves : int
        The highest wavenumber at the start, at most 16.

    Examples
    --------
    >>> import numpy as np
    >>> import course_lib as cl
    >>> x, y = cl.fields.BurgersField().sample(100, seed=0)
    >>> steps = np.diff(y)
    >>> print(-steps.min() > 5 * steps.max())  # it rises slowly, and falls at once
    True
    """

    coarse: int = 4
    time: float = 0.5
    viscosity: float = 0.04
    waves: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        require_whole(self.waves, "waves", minimum=1)
        require_between(self.waves, "waves", 1, 16)
        require_between(self.dimensions, "dimensions", 1, 1)
        require_between(self.time, "time", 0.05, 2)
        require_between(self.viscosity, "viscosity", 0.02, 1)

    def fine(self, n: int, seed: Seed) -> Array:
        """n independent solutions."""
        noise = np.random.default_rng(seed).standard_normal((n, 2 * self.waves))
        return self._solve(noise / np.sqrt(self.waves))

    def _solve(self, amplitudes: Array) -> Array:
        """u is a weighted average of the speeds (s − r) / t that lead from a start r to s."""
        t, nu = self.time, self.viscosity
        s = np.linspace(0, 2 * np.pi, self.size, endpoint=False)
        r = np.linspace(0, 2 * np.pi, 512, endpoint=False)
        kappa = np.arange(1, self.waves + 1)[:, None]
        # The first velocity is a sum of cosines and then sines, and this is its integral.
        potential = amplitudes @ np.vstack([np.sin(kappa * r) / kappa, -np.cos(kappa * r) / kappa])
        start = np.exp(-potential / (2 * nu))
        laps = 2 * np.pi * np.arange(-3, 4)[:, None, None]
        distance = s - r[:, None] + laps
        heat = np.exp(-(distance**2) / (4 * nu * t))
        return (start @ (heat * distance / t).sum(axis=0)) / (start @ heat.sum(axis=0))
