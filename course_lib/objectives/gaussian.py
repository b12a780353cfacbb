"""The heteroscedastic Gaussian model N(μ(x), s(x)²), fitted by maximum likelihood."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from course_lib._internal.arrays import Array, Seed, as_pairs, as_vector, as_vectors
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.orthogonal import orthonormalise
from course_lib.fitting.least_squares import Fit, fit_polynomial
from course_lib.objectives._machinery.training import Batch, Likelihood
from course_lib.objectives.network import log_gaussian, network, new_network, positive


def gaussian_nll(y: ArrayLike, mean: ArrayLike, std: ArrayLike) -> float:
    """The mean negative log-likelihood. `mean` and `std` are numbers, or have one per row."""
    y = as_vector(y, "y")
    mean, std = (np.full(len(y), v) if np.ndim(v) == 0 else v for v in (mean, std))
    y, mu, s = as_vectors(y=y, mean=mean, std=std)
    if (s <= 0).any():
        raise ValueError("std must be positive")
    return float(-log_gaussian(y, mu, s).mean())


@dataclass(frozen=True)
class GaussianFit:
    """μ and log s are polynomials. Modelling the logarithm keeps s positive."""

    mu: Fit
    log_s: Fit

    def mean(self, x: ArrayLike) -> Array:
        return self.mu.predict(x)

    def std(self, x: ArrayLike) -> Array:
        return np.exp(self.log_s.predict(x))

    def sample(self, x: ArrayLike, rng: Seed) -> Array:
        """One draw per row of x."""
        return np.random.default_rng(rng).normal(self.mean(x), self.std(x))

    def nll(self, x: ArrayLike, y: ArrayLike) -> float:
        return gaussian_nll(y, self.mean(x), self.std(x))


@single_threaded
def fit_gaussian(x: ArrayLike, y: ArrayLike, mean_degree: int, scale_degree: int) -> GaussianFit:
    """Minimise the mean of log s + (y − μ)² / 2s², starting from least squares."""
    x, y = as_pairs(x, y)
    start = fit_polynomial(x, y, mean_degree)
    scale_features, Q_s = orthonormalise(x, scale_degree)
    Q_mu = start.features(x)
    residual = y - Q_mu @ start.coefficients
    unit = residual.std()  # optimise in these units, so that the units of y do not matter
    if unit <= 1e-14 * np.abs(y).max():
        raise ValueError(_UNBOUNDED)
    residual /= unit
    split = [Q_mu.shape[1]]

    def loss_and_gradient(theta: Array) -> tuple[float, Array]:
        beta, gamma = np.split(theta, split)
        log_s = np.maximum(Q_s @ gamma, -100)  # no overflow on the way to a degenerate fit
        z = (residual - Q_mu @ beta) * np.exp(-log_s)
        gradient = np.concatenate([-Q_mu.T @ (z * np.exp(-log_s)), Q_s.T @ (1 - z**2)])
        return float(np.mean(log_s + z**2 / 2)), gradient / len(y)

    theta = np.zeros(Q_mu.shape[1] + Q_s.shape[1])
    result = minimize(loss_and_gradient, theta, jac=True, method="BFGS", options={"gtol": 1e-7})
    beta, gamma = np.split(result.x, split)
    if np.abs(result.jac).max() > 1e-3 or (Q_s @ gamma).min() < np.log(1e-6):
        raise ValueError(_UNBOUNDED)
    gamma[0] += np.log(unit)
    return GaussianFit(
        Fit(mean_degree, start.features, start.coefficients + unit * beta),
        Fit(scale_degree, scale_features, gamma),
    )


_UNBOUNDED = (
    "the likelihood has no maximum: the mean passes through some points exactly, and the scale "
    "shrinks to zero there; lower the degrees, or use more (or noisier) data"
)


class Gaussian(Likelihood):
    steps = 1200
    batch_size = 256
    learning_rate = 0.003
    decay = 0.002

    def start(self, data: Batch, rng: Generator) -> Any:
        return new_network(data.x.shape[1], 2, rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, Array]:
        out = network(theta, x)
        return out[:, :1], positive(out[:, 1:])

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        return log_gaussian(y, *self.parts(theta, x))

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        return rng.normal(*self.parts(theta, x))
