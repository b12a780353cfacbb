"""The two kinds of feature that a fit can have, and the ordinary polynomial that each spans."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array
from course_lib.bases import Basis, Box, exponents, legendre, monomials
from course_lib.fitting._machinery.orthogonal import OrthonormalPolynomials, orthonormalise
from course_lib.fitting.polynomials import Polynomial

ROUNDING = 1e-12  # a part of a fit that is this small beside the whole is rounding error


@dataclass(frozen=True)
class BasisInBox:
    """A basis from `course_lib.bases`, stretched over the range of some data."""

    basis: Basis
    degree: int
    box: Box

    def __call__(self, x: ArrayLike) -> Array:
        return self.basis(self.box(x), self.degree)


def is_polynomial(features: object) -> bool:
    if isinstance(features, BasisInBox):
        return features.basis in (legendre, monomials)
    return isinstance(features, OrthonormalPolynomials)


def expand(features: OrthonormalPolynomials | BasisInBox, beta: Array) -> Polynomial:
    """Σ β_j φ_j(x), in powers of x."""
    if isinstance(features, BasisInBox):
        features, beta = _as_orthonormal(features, beta)
    box = features.box
    powers = exponents(len(box.centre), int(features.degrees.max()))
    size = np.abs(beta).max()
    beta = np.where(np.abs(beta) > ROUNDING * size, beta, 0)
    with np.errstate(all="ignore"):  # inputs of size 1e100 have no such form: it comes out NaN
        coefficients = _expanded_features(features, powers.tolist()) @ beta
        reach = np.prod((np.abs(box.centre) + box.half_width) ** powers, axis=1)
        negligible = np.abs(coefficients) * reach < ROUNDING * size
    coefficients[negligible] = 0
    coefficients[(reach == 0) | np.isinf(reach)] = np.nan
    return Polynomial(powers, coefficients, box.encoding)


def _expanded_features(features: OrthonormalPolynomials, powers: list[list[int]]) -> Array:
    """Repeat the steps that made each feature, on coefficients in place of values."""
    row_of = {tuple(monomial): row for row, monomial in enumerate(powers)}
    C = np.zeros((len(powers), len(features.degrees)))
    C[0, 0] = 1
    for j, (axis, parent, overlaps, norm) in enumerate(features.steps, start=1):
        times_x = np.zeros(len(powers))
        for row in np.flatnonzero(C[:, parent]):
            raised = list(powers[row])
            raised[axis] += 1
            times_x[row_of[tuple(raised)]] = C[row, parent]
        centre, half_width = features.box.centre[axis], features.box.half_width[axis]
        times_u = (times_x - centre * C[:, parent]) / half_width
        C[:, j] = (times_u - C[:, :j] @ overlaps) / norm
    return C


def _as_orthonormal(features: BasisInBox, beta: Array) -> tuple[OrthonormalPolynomials, Array]:
    """A polynomial is fixed by its values at enough points."""
    box = features.box
    u = np.random.default_rng(0).uniform(-1, 1, (20 * len(beta), len(box.centre)))
    x = box.centre + box.half_width * u
    orthonormal, Q = orthonormalise(x, features.degree)
    values = features.basis(u, features.degree) @ beta
    named = replace(orthonormal, box=replace(orthonormal.box, encoding=box.encoding))
    return named, Q.T @ values / len(x)
