"""Families of functions to fit with or probe with. Each gives one column per function."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Indices, as_columns, as_vector, require_whole

Basis: TypeAlias = Callable[[Array, int], Array]


@dataclass(frozen=True)
class Box:
    """Maps each input from the range that it has in some data to [-1, 1]."""

    centre: Array
    half_width: Array

    @classmethod
    def around(cls, x: Array) -> "Box":
        low, high = x.min(axis=0) / 2, x.max(axis=0) / 2
        return cls(low + high, np.where(high > low, high - low, 1.0))

    def __call__(self, x: ArrayLike) -> Array:
        x = as_columns(x)
        if x.shape[1] != len(self.centre):
            raise ValueError(
                f"the fit has {len(self.centre)} input(s), but x has {x.shape[1]}; "
                f"give x the shape (n, {len(self.centre)})"
            )
        return (x - self.centre) / self.half_width


def exponents(inputs: int, degree: int) -> Indices:
    """The powers of every monomial of total degree at most `degree`, lowest degree first."""
    require_whole(degree, "degree")
    return np.array(
        [
            [factors.count(axis) for axis in range(inputs)]
            for total in range(degree + 1)
            for factors in combinations_with_replacement(range(inputs), total)
        ]
    )


def affordable_degree(inputs: int, coefficients: int, at_most: int) -> int:
    """The highest total degree, up to `at_most`, that has no more than this many coefficients."""
    return max(p for p in range(at_most + 1) if comb(p + inputs, inputs) <= coefficients)


def legendre(x: ArrayLike, degree: int) -> Array:
    """√(2j + 1) P_j(x) for j = 0, ..., degree: orthonormal when X is uniform on [-1, 1].

    With several inputs, their products up to that total degree, in the order of `exponents`.
    """
    require_whole(degree, "degree")
    norms = np.sqrt(2 * np.arange(degree + 1) + 1)
    return _products([np.polynomial.legendre.legvander(u, degree) * norms for u in as_columns(x).T])


def monomials(x: ArrayLike, degree: int) -> Array:
    """1, x, x², ...; with several inputs, their products up to that total degree."""
    require_whole(degree, "degree")
    return _products([np.polynomial.polynomial.polyvander(u, degree) for u in as_columns(x).T])


def fourier(x: ArrayLike, degree: int) -> Array:
    """The first degree + 1 of 1, √2 sin πx, √2 cos πx, √2 sin 2πx, ...: orthonormal on [-1, 1]."""
    require_whole(degree, "degree")
    j = np.arange(degree + 1)
    angle = np.pi * np.outer(as_vector(x, "x"), (j + 1) // 2)
    return np.where(j % 2, np.sin(angle), np.cos(angle)) * np.where(j, np.sqrt(2), 1)


def radial(x: ArrayLike, degree: int) -> Array:
    """A constant and `degree` Gaussian bumps spread over [-1, 1], as wide as they are apart."""
    require_whole(degree, "degree")
    x = as_vector(x, "x")
    width = 2 / max(degree, 1)
    centres = -1 + width * (np.arange(degree) + 0.5)
    bumps = np.exp(-(((x[:, None] - centres) / width) ** 2) / 2)
    return np.column_stack([np.ones_like(x), bumps])


def _products(tables: list[Array]) -> Array:
    powers = exponents(len(tables), tables[0].shape[1] - 1)
    product = tables[0].T[powers[:, 0]]
    for axis, table in enumerate(tables[1:], start=1):
        product *= table.T[powers[:, axis]]
    return product.T
