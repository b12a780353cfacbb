"""A Gaussian process that learns how much each input matters.

It is the best of the learners on small, smooth tables. scikit-learn's is the same model, but takes
over ten times as long to tune, because it stores a gradient matrix for every input.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.optimize import minimize

from course_lib._internal.arrays import Array

TUNING_ROWS = 320
TUNING_STEPS = 25
EXACT_ROWS = 1500  # past this, the fit is a sum of bumps on CENTRES of the rows
CENTRES = 600
CHUNK = 4000


@dataclass(frozen=True)
class GaussianProcess:
    scales: Array
    centres: Array
    heights: Array

    def predict(self, X: Array) -> Array:
        parts = np.split(X * self.scales, range(CHUNK, len(X), CHUNK))
        return np.concatenate([_matern(part, self.centres)[0] @ self.heights for part in parts])


def fit_gaussian_process(X: Array, y: Array) -> GaussianProcess:
    """The rows are in random order, and X and y are standardised."""
    scales, noise = _tune(X[:TUNING_ROWS], y[:TUNING_ROWS])
    Z = X * scales
    if len(y) <= EXACT_ROWS:
        K, _ = _matern(Z, Z)
        factor = linalg.cho_factor(K + noise * np.eye(len(y)), check_finite=False)
        return GaussianProcess(scales, Z, linalg.cho_solve(factor, y))
    centres = Z[:CENTRES]
    Phi, _ = _matern(Z, centres)
    gram = Phi.T @ Phi + noise * Phi[:CENTRES]
    gram += 1e-12 * gram.max() * np.eye(CENTRES)  # two centres may be the same row
    return GaussianProcess(scales, centres, np.linalg.solve(gram, Phi.T @ y))


def _matern(A: Array, B: Array) -> tuple[Array, Array]:
    """The Matérn 3/2 kernel (1 + d) exp(−d) of the distance d, and exp(−d)."""
    d = A @ (-2 * B.T)
    d += np.square(A).sum(axis=1)[:, None]
    d += np.square(B).sum(axis=1)
    np.sqrt(np.maximum(d, 0, out=d), out=d)
    decay = np.exp(-d)
    d += 1
    return np.multiply(d, decay, out=d), decay


def _tune(X: Array, y: Array) -> tuple[Array, float]:
    """The scale of each input, and the noise beside the signal, with the highest likelihood."""
    n, inputs = X.shape
    start = np.log([*np.full(inputs, 0.5 / np.sqrt(inputs)), 0.05])

    def loss_and_gradient(logs: Array) -> tuple[float, Array]:
        Z, noise = X * np.exp(logs[:-1]), np.exp(logs[-1])
        K, decay = _matern(Z, Z)
        L = linalg.cholesky(K + noise * np.eye(n), lower=True, check_finite=False)
        half, _ = linalg.lapack.dpotri(L, lower=True)
        inverse = half + np.tril(half, -1).T
        alpha = inverse @ y
        signal = y @ alpha / n + 1e-300  # its best value, given the rest
        by_K = (inverse - np.outer(alpha, alpha / signal)) / 2
        M = by_K * decay
        by_scales = 2 * (Z * (M @ Z - M.sum(axis=1)[:, None] * Z)).sum(axis=0)
        pull = logs - start  # a weak prior keeps a small table from being overfitted
        loss = n / 2 * np.log(signal) + np.log(np.diag(L)).sum() + pull @ pull / 20
        return loss, np.append(by_scales, noise * np.trace(by_K)) + pull / 10

    bounds = [(-9.0, 4.0)] * inputs + [(-18.0, 5.0)]
    options = {"maxfun": TUNING_STEPS, "ftol": 1e-4}
    logs = minimize(loss_and_gradient, start, jac=True, bounds=bounds, options=options).x
    return np.exp(logs[:-1]), float(np.exp(logs[-1]))
