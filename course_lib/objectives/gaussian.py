"""The Gaussian model N(μ(x), s(x)²), fitted by maximum likelihood.

In chapter 6, μ and log s are polynomials. In `gaussian_network` they come from a network.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_vector, as_vectors, for_each
from course_lib._internal.frames import complete_pairs
from course_lib._internal.noises import Normal
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.orthogonal import orthonormalise
from course_lib.fitting.least_squares import Fit, fit_polynomial
from course_lib.objectives._machinery.descent import descend

_UNBOUNDED = (
    "the likelihood has no maximum: the mean passes through some points exactly, and the scale "
    "shrinks to zero there; lower the degrees, or use more (or noisier) data"
)


def gaussian_nll(y: ArrayLike, mean: ArrayLike, std: ArrayLike) -> float:
    r"""The mean negative log-likelihood of a Gaussian model (chapter 6).

    .. math:: \frac1n \sum_i \left[\log s_i + \frac{(y_i - \mu_i)^2}{2 s_i^2}\right]
        + \tfrac12 \log 2\pi

    Parameters
    ----------
    y : array, (n,)
    mean, std : float, or array (n,)

    Examples
    --------
    >>> import course_lib as cl
    >>> round(cl.gaussian_nll([-1, 1], mean=0, std=1), 3)
    1.419
    """
    y = as_vector(y, "y")
    y, mu, s = as_vectors(y=y, mean=for_each(mean, len(y)), std=for_each(std, len(y)))
    if (s <= 0).any():
        raise ValueError("std must be positive")
    z = (y - mu) / s
    return float(np.mean(np.log(s) - Normal().logpdf(z)))


@dataclass(frozen=True)
class GaussianFit:
    """A Gaussian whose μ and log s are polynomials. Modelling the logarithm keeps s positive.

    Parameters
    ----------
    mu, log_s : Fit
    """

    mu: Fit
    log_s: Fit

    def mean(self, x: ArrayLike) -> Array:
        """μ(x)."""
        return self.mu.predict(x)

    def std(self, x: ArrayLike) -> Array:
        """s(x)."""
        return np.exp(self.log_s.predict(x))

    def sample(self, x: ArrayLike, rng: Seed) -> Array:
        """One draw per row of x."""
        return np.random.default_rng(rng).normal(self.mean(x), self.std(x))

    def nll(self, x: ArrayLike, y: ArrayLike) -> float:
        """The mean negative log-likelihood of these pairs."""
        x, y = complete_pairs(x, y)
        return gaussian_nll(y, self.mean(x), self.std(x))


@single_threaded
def fit_gaussian(x: ArrayLike, y: ArrayLike, mean_degree: int, scale_degree: int) -> GaussianFit:
    r"""Learn a mean and a spread together, by maximum likelihood (chapter 6).

    .. math:: \min_{\mu,\, s}\ \frac1n \sum_i \left[\log s(x_i)
        + \frac{(y_i - \mu(x_i))^2}{2\,s(x_i)^2}\right]

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,)
    mean_degree, scale_degree : int
        Of the polynomials :math:`\mu` and :math:`\log s`.

    Examples
    --------
    >>> import course_lib as cl
    >>> model = cl.fit_gaussian([0, 0, 1, 1], [4, 6, 2, 8], mean_degree=1, scale_degree=1)
    >>> model.mean([0, 1]).round(3), model.std([0, 1]).round(3)
    (array([5., 5.]), array([1., 3.]))
    """
    x, y = complete_pairs(x, y)
    start = fit_polynomial(x, y, mean_degree)
    scale_features, Q_s = orthonormalise(x, scale_degree)
    Q_mu = start.features(x)
    residual = y - Q_mu @ start.coefficients
    unit = residual.std()  # optimise in these units, so that the units of y do not matter
    if unit <= 1e-14 * np.abs(y).max():  # the residual is all rounding error
        raise ValueError(_UNBOUNDED)
    residual /= unit
    split = [Q_mu.shape[1]]

    def loss_and_gradient(theta: Array) -> tuple[float, Array]:
        beta, gamma = np.split(theta, split)
        log_s = np.maximum(Q_s @ gamma, -100)  # no overflow on the way to a degenerate fit
        z = (residual - Q_mu @ beta) * np.exp(-log_s)
        loss = np.mean(log_s + z**2 / 2)
        by_beta = -Q_mu.T @ (z * np.exp(-log_s))
        by_gamma = Q_s.T @ (1 - z**2)
        return float(loss), np.concatenate([by_beta, by_gamma]) / len(y)

    theta = np.zeros(Q_mu.shape[1] + Q_s.shape[1])
    theta, gradient = descend(loss_and_gradient, theta)
    beta, gamma = np.split(theta, split)
    still_falling = np.abs(gradient).max() > 1e-3
    collapsed = (Q_s @ gamma).min() < np.log(1e-6)
    if still_falling or collapsed:
        raise ValueError(_UNBOUNDED)
    gamma[0] += np.log(unit)
    return GaussianFit(
        Fit(mean_degree, start.features, start.coefficients + unit * beta),
        Fit(scale_degree, scale_features, gamma),
    )
