"""The predictor g(x, Z) = μ(x) + s(x) Z, which squared loss teaches to ignore Z (chapter 7)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, require_between, require_whole
from course_lib._internal.frames import complete_pairs
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.orthogonal import orthonormalise
from course_lib.laws import NODES, WEIGHTS, Law

FIRST_RATE = 0.04  # slow enough that the collapse can be watched


class LossTerms(NamedTuple):
    """The three terms of Theorem 7.1, at each step of training."""

    floor: Array  # E[Var(Y | X)]
    gap: Array  # E[(m(X) − μ(X))²]
    model_variance: Array  # E[s(X)²]

    @property
    def total(self) -> Array:
        """The population loss."""
        return self.floor + self.gap + self.model_variance


@dataclass(frozen=True)
class LatentNoiseRun:
    """A whole training run. Step 0 is the start, and step −1 the end."""

    features: Callable[[ArrayLike], Array]
    mean_coefficients: Array
    scale_coefficients: Array
    losses: Array  # on the training set, with that step's draws of Z

    def __repr__(self) -> str:
        first, last = self.losses[[0, -1]]
        return f"LatentNoiseRun({len(self.losses) - 1} steps, loss {first:.3g} to {last:.3g})"

    def mean(self, x: ArrayLike, step: int = -1) -> Array:
        """μ(x), at some step."""
        return self.features(x) @ self.mean_coefficients[step]

    def std(self, x: ArrayLike, step: int = -1) -> Array:
        """The size of s(x), at some step."""
        return np.abs(self.features(x) @ self.scale_coefficients[step])

    def sample(self, x: ArrayLike, rng: Seed, step: int = -1) -> Array:
        """One draw for each row of x, at some step."""
        return np.random.default_rng(rng).normal(self.mean(x, step), self.std(x, step))

    def terms(self, law: Law) -> LossTerms:
        """Split the population loss, given the law that the data came from."""
        Q = self.features(NODES)
        mu = self.mean_coefficients @ Q.T  # one row for each step
        s = self.scale_coefficients @ Q.T
        gap = (law.mean(NODES) - mu) ** 2 @ WEIGHTS
        return LossTerms(np.full_like(gap, law.floor), gap, s**2 @ WEIGHTS)


@single_threaded
def train_latent_noise(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    *,
    seed: Seed,
    initial_scale: float = 0.8,
    steps: int = 400,
) -> LatentNoiseRun:
    r"""Train a noisy predictor by squared loss, and watch its noise vanish (chapter 7).

    .. math:: \min_{\mu,\, s}\ \frac1n \sum_i \big(y_i - \mu(x_i) - s(x_i)\,Z_i\big)^2

    It is gradient descent, with new draws of Z at every step. The learning rate falls to zero, so
    that the jitter from the draws dies down.

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,)
    degree : int
        Of the polynomials :math:`\mu` and :math:`s`.
    seed : int or numpy.random.Generator
    initial_scale : float
        Training starts from :math:`\mu = 0` and this :math:`s`.
    steps : int

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch().sample(2000, seed=0)
    >>> run = cl.train_latent_noise(x, y, degree=9, seed=0)
    >>> run.std([0.5], step=0), run.std([0.5]).round(1)
    (array([0.8]), array([0.]))
    """
    x, y = complete_pairs(x, y)
    require_whole(steps, "steps", minimum=1)
    require_between(initial_scale, "initial_scale", 0, 1e100)
    rng = np.random.default_rng(seed)
    features, Q = orthonormalise(x, degree)
    beta, gamma = np.zeros((2, Q.shape[1]))
    gamma[0] = initial_scale
    history = []
    for rate in FIRST_RATE * np.linspace(1, 0, steps + 1) ** 2:
        z = rng.normal(size=len(y))
        mu, s = Q @ beta, Q @ gamma
        error = y - (mu + s * z)
        history.append((beta, gamma, np.mean(error**2)))
        beta = beta + rate * 2 * Q.T @ error / len(y)
        gamma = gamma + rate * 2 * Q.T @ (error * z) / len(y)
    betas, gammas, losses = zip(*history, strict=True)
    return LatentNoiseRun(features, np.array(betas), np.array(gammas), np.array(losses))
