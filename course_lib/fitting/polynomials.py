"""A polynomial as it is written by hand, in powers of the inputs themselves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Indices, as_columns
from course_lib._internal.frames import Encoding, default_names


@dataclass(frozen=True, eq=False)
class Polynomial:
    r"""What `Fit.polynomial` gives (chapter 3).

    .. math:: f(x) = \sum_j c_j\, x_0^{p_{j0}} x_1^{p_{j1}} \cdots

    This form is for reading. At a high degree, or far from x = 0, its terms cancel each other and
    digits are lost, so predict with `Fit.predict`.

    Parameters
    ----------
    powers : array, (terms, d)
        The power :math:`p` of each input in each term.
    coefficients : array, (terms,)
    encoding : optional
        For a fit to a data frame, how its columns become the inputs.

    Examples
    --------
    >>> import course_lib as cl
    >>> parabola = cl.fit_polynomial([0, 1, 2, 3], [1, 0, -3, -8], degree=2).polynomial
    >>> parabola
    1 - x^2
    >>> parabola.coefficients.round(6)
    array([ 1.,  0., -1.])
    """

    powers: Indices
    coefficients: Array
    encoding: Encoding | None = None

    @property
    def names(self) -> list[str]:
        """What each column of `powers` stands for."""
        if self.encoding is None:
            return default_names(self.powers.shape[1])
        names = [name for _, name in self.encoding.features]
        return [name if name.isidentifier() else f"[{name}]" for name in names]

    def __call__(self, x: ArrayLike) -> Array:
        x = self.encoding(x) if self.encoding else as_columns(x)
        if x.shape[1] != self.powers.shape[1]:
            raise ValueError(f"x must have the shape (n, {self.powers.shape[1]}), not {x.shape}")
        monomials = np.prod(x[:, None, :] ** self.powers, axis=2)
        return monomials @ self.coefficients

    def __repr__(self) -> str:
        terms = [
            _term(coefficient, powers, self.names)
            for powers, coefficient in zip(self.powers, self.coefficients, strict=True)
            if coefficient != 0
        ]
        return " + ".join(terms).replace("+ -", "- ") or "0"


def _term(coefficient: float, powers: Indices, names: list[str]) -> str:
    factors = []
    for axis in np.flatnonzero(powers):
        name = names[axis]
        factors.append(name if powers[axis] == 1 else f"{name}^{powers[axis]}")
    number = f"{coefficient:.6g}"
    if factors and number in ("1", "-1"):
        return number.removesuffix("1") + " ".join(factors)
    return " ".join([number, *factors])
