"""Families of functions to fit with or probe with. Each gives one column per function.

Chapter 3 teaches them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import Any, TypeAlias

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.polynomial.polynomial import polyvander
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Indices, as_columns, as_vector, require_whole
from course_lib._internal.frames import Encoding, is_frame

Basis: TypeAlias = Callable[[Array, int], Array]


def legendre(x: ArrayLike, degree: int) -> Array:
    r"""Legendre polynomials, scaled to be orthonormal when X is uniform on [-1, 1] (chapter 3).

    .. math:: \varphi_j(x) = \sqrt{2j + 1}\,P_j(x), \qquad j = 0, \dots, p

    Parameters
    ----------
    x : array, (n,) or (n, d)
        With several inputs the columns are products, in the order of `exponents`.
    degree : int
        The highest total degree, :math:`p`.

    Examples
    --------
    >>> from course_lib import bases
    >>> bases.legendre([0, 1], degree=2).round(2)
    array([[ 1.  ,  0.  , -1.12],
           [ 1.  ,  1.73,  2.24]])
    """
    require_whole(degree, "degree")
    norms = np.sqrt(2 * np.arange(degree + 1) + 1)
    return _products([legvander(column, degree) * norms for column in as_columns(x).T])


def monomials(x: ArrayLike, degree: int) -> Array:
    r"""Plain powers of the input (chapter 3).

    .. math:: \varphi_j(x) = x^j, \qquad j = 0, \dots, p

    Parameters
    ----------
    x : array, (n,) or (n, d)
        With several inputs the columns are products, in the order of `exponents`.
    degree : int
        The highest total degree, :math:`p`.

    Examples
    --------
    >>> from course_lib import bases
    >>> bases.monomials([2, 3], degree=2)
    array([[1., 2., 4.],
           [1., 3., 9.]])
    """
    require_whole(degree, "degree")
    return _products([polyvander(column, degree) for column in as_columns(x).T])


def fourier(x: ArrayLike, degree: int) -> Array:
    r"""Sines and cosines, orthonormal when X is uniform on [-1, 1] (chapter 3).

    .. math:: 1,\ \sqrt2 \sin \pi x,\ \sqrt2 \cos \pi x,\ \sqrt2 \sin 2\pi x,\ \dots

    Parameters
    ----------
    x : array, (n,)
    degree : int
        How many functions follow the constant.

    Examples
    --------
    >>> from course_lib import bases
    >>> bases.fourier([0.5], degree=2).round(2)
    array([[1.  , 1.41, 0.  ]])
    """
    require_whole(degree, "degree")
    j = np.arange(degree + 1)
    frequency = (j + 1) // 2  # 0, 1, 1, 2, 2, ...
    angle = np.pi * np.outer(as_vector(x, "x"), frequency)
    waves = np.where(j % 2 == 1, np.sin(angle), np.cos(angle))
    norms = np.where(j > 0, np.sqrt(2), 1)
    return waves * norms


def radial(x: ArrayLike, degree: int) -> Array:
    r"""A constant, and Gaussian bumps spread over [-1, 1], as wide as they are apart (chapter 3).

    .. math:: \varphi_j(x) = \exp\left(-\frac{(x - c_j)^2}{2 w^2}\right)

    Parameters
    ----------
    x : array, (n,)
    degree : int
        How many bumps. Their width :math:`w` is 2 / `degree`.

    Examples
    --------
    >>> from course_lib import bases
    >>> bases.radial([-0.5], degree=2).round(2)  # the centres are -0.5 and 0.5
    array([[1.  , 1.  , 0.61]])
    """
    require_whole(degree, "degree")
    x = as_vector(x, "x")
    width = 2 / max(degree, 1)
    centres = -1 + width * (np.arange(degree) + 0.5)
    bumps = np.exp(-(((x[:, None] - centres) / width) ** 2) / 2)
    return np.column_stack([np.ones_like(x), bumps])


@dataclass(frozen=True)
class Box:
    r"""Maps each input from the range that it has in some data to [-1, 1] (chapter 3).

    .. math:: u = (x - \text{centre}) \,/\, \text{half width}

    Parameters
    ----------
    centre, half_width : array, (d,)
    encoding : optional
        How a data frame's columns are found by name, and turned into numbers.

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib import bases
    >>> box = bases.Box.around(np.array([[10.0], [30.0]]))
    >>> box([10, 25]).ravel()
    array([-1. ,  0.5])
    """

    centre: Array
    half_width: Array
    encoding: Encoding | None = None

    @classmethod
    def around(cls, x: Any) -> "Box":
        """The smallest box that holds the rows of x, which is (n, d) or a data frame."""
        encoding = Encoding.of(x) if is_frame(x) else None
        x = encoding(x) if encoding else x
        low, high = x.min(axis=0) / 2, x.max(axis=0) / 2  # halved first, so that no sum overflows
        return cls(low + high, np.where(high > low, high - low, 1.0), encoding)

    def __call__(self, x: ArrayLike) -> Array:
        x = self.encoding(x) if self.encoding else as_columns(x)
        if x.shape[1] != len(self.centre):
            raise ValueError(
                f"the fit has {len(self.centre)} input(s), but x has {x.shape[1]}; "
                f"give x the shape (n, {len(self.centre)})"
            )
        return (x - self.centre) / self.half_width


def exponents(inputs: int, degree: int) -> Indices:
    r"""The powers of every monomial up to a total degree, lowest degree first (chapter 3).

    There are :math:`\binom{p + d}{d}` of them, one to a row.

    Parameters
    ----------
    inputs : int
        The number of inputs, :math:`d`.
    degree : int
        The highest total degree, :math:`p`.

    Examples
    --------
    >>> from course_lib import bases
    >>> bases.exponents(inputs=2, degree=2).tolist()
    [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2]]
    """
    require_whole(degree, "degree")
    powers = []
    for total in range(degree + 1):
        for factors in combinations_with_replacement(range(inputs), total):
            powers.append([factors.count(axis) for axis in range(inputs)])
    return np.array(powers)


def affordable_degree(inputs: int, coefficients: int, at_most: int) -> int:
    r"""The highest total degree that needs no more than a given number of coefficients (chapter 3).

    .. math:: \max\left\{p : \binom{p + d}{d} \le \text{coefficients}\right\}

    Parameters
    ----------
    inputs : int
        The number of inputs, :math:`d`.
    coefficients : int
    at_most : int
        A limit on the degree itself.

    Examples
    --------
    >>> from course_lib import bases
    >>> bases.affordable_degree(inputs=3, coefficients=20, at_most=9)
    3
    """
    return max(p for p in range(at_most + 1) if comb(p + inputs, inputs) <= coefficients)


def _products(tables: list[Array]) -> Array:
    """Multiply one function of each input, in every way that stays within the total degree."""
    powers = exponents(len(tables), tables[0].shape[1] - 1)
    product = tables[0].T[powers[:, 0]]
    for axis, table in enumerate(tables[1:], start=1):
        product *= table.T[powers[:, axis]]
    return product.T
