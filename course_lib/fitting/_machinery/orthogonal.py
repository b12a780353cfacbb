"""Polynomials that are orthonormal on the data at hand.

Legendre polynomials are orthonormal only for uniform inputs. On skewed or correlated inputs their
columns become nearly parallel, and a fit loses its digits. So we build each new polynomial as
(an input) × (an earlier polynomial), and subtract its projection on all the earlier ones. This is
the Arnoldi process. It spans the same polynomials, and amounts to one QR factorisation.
"""

from dataclasses import dataclass
from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Indices, require_whole
from course_lib.bases import Box, exponents

MAX_CELLS = 500_000_000  # rows × coefficients: 4 GB


class Step(NamedTuple):
    """new polynomial = (input `axis` × polynomial `parent` − overlaps · earlier ones) / norm."""

    axis: int
    parent: int
    overlaps: Array
    norm: float


@dataclass(frozen=True)
class OrthonormalPolynomials:
    """Call it on inputs to get one column per polynomial, lowest degree first."""

    box: Box
    steps: tuple[Step, ...]
    degrees: Indices

    def __call__(self, x: ArrayLike) -> Array:
        u = self.box(x)
        Q = np.ones((len(u), len(self.degrees)), order="F")
        for j, (axis, parent, overlaps, norm) in enumerate(self.steps, start=1):
            Q[:, j] = (u[:, axis] * Q[:, parent] - Q[:, :j] @ overlaps) / norm
        return Q

    def up_to(self, degree: int) -> "OrthonormalPolynomials":
        count = int(np.sum(self.degrees <= degree))
        return OrthonormalPolynomials(self.box, self.steps[: count - 1], self.degrees[:count])


def orthonormalise(x: Any, degree: int) -> tuple[OrthonormalPolynomials, Array]:
    """The polynomials up to a total degree, and their values Q on x, with QᵀQ / n = I.

    A polynomial that repeats earlier ones on these data (the square of a 0/1 input, say) is left
    out, which changes no fitted value.
    """
    require_whole(degree, "degree")
    box = Box.around(x)
    u = box(x)
    n, inputs = u.shape
    count = comb(degree + inputs, inputs)
    _require_enough_data(u, degree, count)
    # What is left of a repeated polynomial is rounding error, in the sums or in x itself.
    rounding = 1e-11 + 4 * np.finfo(float).eps * np.max(
        np.abs(box.centre) / box.half_width, where=u.any(axis=0), initial=0
    )
    Q = np.ones((n, count), order="F")
    column_of = {(0,) * inputs: 0}
    steps: list[Step] = []
    for powers in exponents(inputs, degree)[1:]:
        axis = int(np.flatnonzero(powers)[0])
        parent = column_of.get(tuple(powers - (np.arange(inputs) == axis)))
        if parent is None:
            continue
        earlier = Q[:, : len(column_of)]
        new = u[:, axis] * Q[:, parent]
        overlaps = np.zeros(len(column_of))
        for _ in range(2):  # the second pass removes the rounding error of the first
            overlap = earlier.T @ new / n
            new -= earlier @ overlap
            overlaps += overlap
        norm = float(np.sqrt(new @ new / n))
        if norm > rounding:
            Q[:, len(column_of)] = new / norm
            column_of[tuple(powers)] = len(column_of)
            steps.append(Step(axis, parent, overlaps, norm))
    degrees = np.array([sum(powers) for powers in column_of])
    return OrthonormalPolynomials(box, tuple(steps), degrees), Q[:, : len(degrees)]


def _require_enough_data(x: Array, degree: int, count: int) -> None:
    if len(x) < count:
        raise ValueError(
            f"too few points: degree {degree} in {x.shape[1]} input(s) has {count} coefficients, "
            f"but there are only {len(x)} rows; lower the degree or add data"
        )
    if len(x) * count > MAX_CELLS:
        raise ValueError(
            f"{len(x):,} rows × {count:,} coefficients is past the limit of {MAX_CELLS:,}; "
            "lower the degree or use fewer rows"
        )
    if degree > 0 and (x == x[0]).all():
        raise ValueError("x is constant, so only degree 0 can be fitted")
