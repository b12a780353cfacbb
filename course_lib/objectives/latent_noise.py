"""The predictor g(x, Z) = μ(x) + s(x) Z, trained by squared loss: it learns to ignore Z."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_pairs, require_between, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.orthogonal import orthonormalise
from course_lib.laws import NODES, WEIGHTS, Law


class LossTerms(NamedTuple):
    """The three terms of the paper's equation (21), at each step of training."""

    floor: Array  # E[Var(Y | X)]
    gap: Array  # E[(m(X) − μ(X))²]
    model_variance: Array  # E[s(X)²]

    @property
    def total(self) -> Array:
        return self.floor + self.gap + self.model_variance


@dataclass(frozen=True)
class LatentNoiseRun:
    """A whole training run. Step 0 is the start, and step −1 the end."""

    features: Callable[[ArrayLike], Array] = field(repr=False)
    mean_coefficients: Array = field(repr=False)
    scale_coefficients: Array = field(repr=False)
    losses: Array = field(repr=False)  # on the training set, with that step's draws of Z

    def __repr__(self) -> str:
        first, last = self.losses[[0, -1]]
        return f"LatentNoiseRun({len(self.losses) - 1} steps, loss {first:.3g} → {last:.3g})"

    def mean(self, x: ArrayLike, step: int = -1) -> Array:
        return self.features(x) @ self.mean_coefficients[step]

    def std(self, x: ArrayLike, step: int = -1) -> Array:
        return np.abs(self.features(x) @ self.scale_coefficients[step])

    def sample(self, x: ArrayLike, rng: Seed, step: int = -1) -> Array:
        return np.random.default_rng(rng).normal(self.mean(x, step), self.std(x, step))

    def terms(self, law: Law) -> LossTerms:
        """Split the population loss, given the law that the data came from."""
        Q = self.features(NODES)
        mu, s = self.mean_coefficients @ Q.T, self.scale_coefficients @ Q.T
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
    """Gradient descent on the mean of (y − μ(x) − s(x) Z)², with new draws of Z at every step.

    It starts from μ = 0 and s = `initial_scale`. The learning rate falls to zero, so that the
    jitter from the draws dies down.
    """
    x, y = as_pairs(x, y)
    require_whole(steps, "steps", minimum=1)
    require_between(initial_scale, "initial_scale", 0, 1e100)
    rng = np.random.default_rng(seed)
    features, Q = orthonormalise(x, degree)
    beta, gamma = np.zeros((2, Q.shape[1]))
    gamma[0] = initial_scale
    history = []
    for rate in 0.04 * np.linspace(1, 0, steps + 1) ** 2:
        z = rng.normal(size=len(y))
        error = y - (Q @ beta + (Q @ gamma) * z)
        history.append((beta, gamma, np.mean(error**2)))
        beta = beta + rate * 2 * Q.T @ error / len(y)
        gamma = gamma + rate * 2 * Q.T @ (error * z) / len(y)
    return LatentNoiseRun(features, *map(np.array, zip(*history, strict=True)))
