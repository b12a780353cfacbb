"""Least squares: the projection of y on the span of some features."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_pairs
from course_lib._internal.threads import single_threaded
from course_lib.bases import Basis, Box
from course_lib.fitting._machinery.orthogonal import orthonormalise


@dataclass(frozen=True)
class Fit:
    """The predictor f(x) = Σ β_j φ_j(x), with φ = `features` and β = `coefficients`."""

    degree: int
    features: Callable[[ArrayLike], Array] = field(repr=False)
    coefficients: Array = field(repr=False)

    def predict(self, x: ArrayLike) -> Array:
        return self.features(x) @ self.coefficients


@dataclass(frozen=True)
class DegreePath:
    """The least-squares polynomial of every degree from 0 up. `path[p]` has degree p."""

    fits: tuple[Fit, ...] = field(repr=False)

    def __getitem__(self, degree: int) -> Fit:
        return self.fits[degree]

    def __len__(self) -> int:
        return len(self.fits)

    def __repr__(self) -> str:
        return f"DegreePath(degrees 0 to {len(self) - 1})"

    def predict(self, x: ArrayLike) -> Array:
        """One row of predictions for each degree."""
        Q = self.fits[-1].features(x)
        return np.array([Q[:, : len(fit.coefficients)] @ fit.coefficients for fit in self.fits])

    def mean_squared_errors(self, x: ArrayLike, y: ArrayLike) -> Array:
        x, y = as_pairs(x, y)
        return np.mean((y - self.predict(x)) ** 2, axis=1)


@single_threaded
def fit_degree_path(x: ArrayLike, y: ArrayLike, max_degree: int) -> DegreePath:
    """Every degree from one factorisation.

    With orthonormal features each coefficient is an inner product with y, and does not depend on
    which other features are used. A lower degree just keeps fewer of them.
    """
    x, y = as_pairs(x, y)
    polynomials, Q = orthonormalise(x, max_degree)
    centred = y - y.mean()
    beta = Q.T @ centred / len(y)
    if not np.abs((polynomials(x) - Q) @ beta).max() <= 1e-4 * np.abs(centred).max():
        raise ValueError(
            f"degree {max_degree} cannot be evaluated accurately on these inputs, because a few "
            "lie far from the rest; lower the degree, or transform x (take logarithms, say)"
        )
    beta[0] += y.mean()
    nested = [polynomials.up_to(degree) for degree in range(max_degree + 1)]
    return DegreePath(tuple(Fit(p, phi, beta[: len(phi.degrees)]) for p, phi in enumerate(nested)))


def fit_polynomial(x: ArrayLike, y: ArrayLike, degree: int) -> Fit:
    """The least-squares polynomial of a total degree. x is (n,) or (n, d), on any scale."""
    return fit_degree_path(x, y, degree)[degree]


@single_threaded
def fit_basis(x: ArrayLike, y: ArrayLike, basis: Basis, degree: int) -> Fit:
    """Least squares in a basis from `course_lib.bases`, with the range of x mapped to [-1, 1]."""
    x, y = as_pairs(x, y)
    box = Box.around(x)

    def features(x: ArrayLike) -> Array:
        return basis(box(x), degree)

    beta, _, rank, _ = np.linalg.lstsq(features(x), y)
    if rank < len(beta):
        raise ValueError(
            f"too few points, or too few distinct values of x: the {len(y)} rows determine only "
            f"{rank} of the {len(beta)} coefficients; lower the degree"
        )
    return Fit(degree, features, beta)
