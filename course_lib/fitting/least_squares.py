"""Least squares: the projection of y on the span of some features (chapter 3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, require_same_shape
from course_lib._internal.frames import complete_pairs
from course_lib._internal.threads import single_threaded
from course_lib.bases import Basis, Box
from course_lib.fitting._machinery.features import BasisInBox, expand, is_polynomial
from course_lib.fitting._machinery.orthogonal import orthonormalise
from course_lib.fitting.polynomials import Polynomial

MOST_TERMS_SHOWN = 21
ACCURACY = 1e-4  # a fit must give back its own fitted values to within this share of y's range


@dataclass(frozen=True)
class Fit:
    r"""A fitted predictor. It shows itself as an ordinary polynomial, if it is one (chapter 3).

    .. math:: f(x) = \sum_j \beta_j\,\varphi_j(x)

    Parameters
    ----------
    degree : int
    features : function of x
        It gives one column for each :math:`\varphi_j`.
    coefficients : array, (terms,) or (terms, k)
        The :math:`\beta_j`. They belong to the features, which are seldom plain powers of x. For
        the intercept and the slope, use `polynomial`.

    Examples
    --------
    >>> import course_lib as cl
    >>> fit = cl.fit_polynomial([0, 5, 10], [2, 17, 32], degree=1)
    >>> fit
    Fit(2 + 3 x)
    >>> fit.polynomial.coefficients
    array([2., 3.])
    >>> fit.predict([1])
    array([5.])
    """

    degree: int
    features: Any
    coefficients: Array

    def predict(self, x: ArrayLike) -> Array:
        """f(x), for inputs (n,) or (n, d). It is (n, k) if y was."""
        return self.features(x) @ self.coefficients

    def component(self, j: int) -> "Fit":
        """The fit to column j of y alone."""
        columns = self.coefficients.reshape(len(self.coefficients), -1)
        return Fit(self.degree, self.features, columns[:, j])

    @property
    def polynomial(self) -> Polynomial:
        """The same predictor, in powers of x."""
        if not is_polynomial(self.features):
            raise ValueError("this fit is not a polynomial; its coefficients belong to its basis")
        if self.coefficients.ndim == 2:
            raise ValueError("each component of y has its own: use fit.component(j).polynomial")
        return expand(self.features, self.coefficients)

    def __repr__(self) -> str:
        terms = len(self.coefficients)
        if self.coefficients.ndim == 2:
            k = self.coefficients.shape[1]
            return f"Fit(degree {self.degree}, with {terms} coefficients for each of {k} outputs)"
        if is_polynomial(self.features) and terms <= MOST_TERMS_SHOWN:
            polynomial = self.polynomial
            if np.isfinite(polynomial.coefficients).all():
                return f"Fit({polynomial})"
        return f"Fit(degree {self.degree}, with {terms} coefficients)"


@single_threaded
def fit_basis(x: ArrayLike, y: ArrayLike, basis: Basis, degree: int) -> Fit:
    r"""Least squares in a basis of your choice (chapter 3, Proposition 3.1).

    .. math:: \Phi^\top (y - \Phi\hat\beta) = 0

    Parameters
    ----------
    x : array, (n,) or (n, d)
        Its range is mapped to [-1, 1].
    y : array, (n,) or (n, k)
    basis : function of (x, degree)
        One from `course_lib.bases`, or your own.
    degree : int

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch().sample(20_000, seed=0)
    >>> fit = cl.fit_basis(x, y, cl.bases.fourier, degree=3)
    >>> abs(fit.coefficients).round(1)  # the mean is sin 2πx, the fourth function over √2
    array([0. , 0. , 0. , 0.7])
    """
    x, y = complete_pairs(x, y, several=True)
    features = BasisInBox(basis, degree, Box.around(x))
    beta, _, rank, _ = np.linalg.lstsq(features(x), y)
    if rank < len(beta):
        raise ValueError(
            f"too few points, or too few distinct values of x: the {len(y)} rows determine only "
            f"{rank} of the {len(beta)} coefficients; lower the degree"
        )
    return Fit(degree, features, beta)


def fit_polynomial(x: ArrayLike, y: ArrayLike, degree: int) -> Fit:
    r"""The polynomial with the least mean squared error (chapter 3).

    .. math:: \hat f = \arg\min_{\deg f \le p}\ \sum_{i=1}^n \big(y_i - f(x_i)\big)^2

    Parameters
    ----------
    x : array, (n,) or (n, d)
        On any scale.
    y : array, (n,) or (n, k)
        Squared loss adds up over the components, so each is fitted as if it were alone.
    degree : int
        The total degree, :math:`p`.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.fit_polynomial([[0, 0], [1, 0], [0, 1], [1, 1]], [1, 3, 0, 2], degree=1)
    Fit(1 + 2 x[0] - x[1])
    """
    return fit_degree_path(x, y, degree)[degree]


@dataclass(frozen=True)
class DegreePath:
    """The least-squares polynomial of every degree from 0 up. ``path[p]`` has degree p."""

    fits: tuple[Fit, ...]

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
        """The mean squared error of each degree on these pairs, over all components of y."""
        x, y = complete_pairs(x, y, several=True)
        predictions = self.predict(x)
        require_same_shape(y, predictions[0])
        squares = (y - predictions) ** 2
        return squares.reshape(len(self), -1).mean(axis=1)


@single_threaded
def fit_degree_path(x: ArrayLike, y: ArrayLike, max_degree: int) -> DegreePath:
    r"""The least-squares polynomial of every degree, for the price of one (chapter 3).

    With features that are orthonormal on the data, each coefficient is an inner product with y,
    whichever other features are used. A lower degree just keeps fewer of them.

    .. math:: \hat\beta_j = \frac1n \sum_{i=1}^n \varphi_j(x_i)\,y_i

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,) or (n, k)
    max_degree : int

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = [-1, 0, 1], [2, -1, 2]
    >>> path = cl.fit_degree_path(x, y, max_degree=2)
    >>> path.mean_squared_errors(x, y).round(6)
    array([2., 2., 0.])
    >>> path[2]
    Fit(-1 + 3 x^2)
    """
    x, y = complete_pairs(x, y, several=True)
    polynomials, Q = orthonormalise(x, max_degree)
    centred = y - y.mean(axis=0)
    beta = Q.T @ centred / len(y)
    drift = np.abs((polynomials(x) - Q) @ beta).max(axis=0)
    if not np.all(drift <= ACCURACY * np.abs(centred).max(axis=0)):
        raise ValueError(
            f"degree {max_degree} cannot be evaluated accurately on these inputs, because a few "
            "lie far from the rest; lower the degree, or transform x (take logarithms, say)"
        )
    beta[0] += y.mean(axis=0)
    fits = []
    for degree in range(max_degree + 1):
        features = polynomials.up_to(degree)
        fits.append(Fit(degree, features, beta[: len(features.degrees)]))
    return DegreePath(tuple(fits))
