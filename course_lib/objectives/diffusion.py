"""A diffusion model: denoising score matching, and a sampler that runs the noise backward.

Add noise of size σ to an output: ỹ = y + σ Z. A denoiser D(ỹ, σ, x) is trained by squared loss to
recover y, so it learns E[Y | ỹ, x]. That gives the score of the noisy law: (D − ỹ) / σ².
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_whole
from course_lib.objectives._machinery.training import Batch, Objective
from course_lib.objectives.network import network, new_network

LEAST_NOISE, MOST_NOISE = 0.01, 20.0
SPREAD = 0.5  # a typical conditional std, in standardised units


@dataclass
class Diffusion(Objective):
    levels: int = 48  # of noise, that the sampler passes through
    steps = 6000
    batch_size = 256
    learning_rate = 0.008

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.levels, "levels", minimum=1)
        return new_network(data.x.shape[1] + 2, 1, rng)

    def denoise(self, theta: Any, noisy: Array, sigma: Array, x: Array) -> Array:
        """Start from the best linear guess, so that the network's task has one size at any σ."""
        total = np.sqrt(SPREAD**2 + sigma**2)
        correction = network(theta, x, 3 * noisy / total, np.log(sigma) / 2)
        return (SPREAD / total) ** 3 * noisy + SPREAD * sigma / total * correction

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        sigma = np.exp(rng.normal(-1, 1.4, batch.y.shape)).clip(LEAST_NOISE, MOST_NOISE)
        noisy = batch.y + sigma * rng.normal(size=batch.y.shape)
        weight = 1 / sigma**2 + 1 / SPREAD**2
        return np.mean(weight * (batch.y - self.denoise(theta, noisy, sigma, batch.x)) ** 2)

    def path(self, theta: Any, x: Array, rng: Generator) -> Iterator[tuple[float, Array]]:
        """From pure noise down to none: each level's σ, and the draws at that level."""
        sigmas = np.linspace(MOST_NOISE ** (1 / 7), LEAST_NOISE ** (1 / 7), self.levels) ** 7
        y = sigmas[0] * rng.normal(size=(len(x), 1))
        yield sigmas[0], y
        for sigma, lower in pairwise([*sigmas, 0.0]):
            score = (self.denoise(theta, y, np.full_like(y, sigma), x) - y) / sigma**2
            removed = sigma**2 - lower**2
            y = y + removed * score + np.sqrt(removed * lower / sigma) * rng.normal(size=y.shape)
            yield lower, y

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        *_, (_, y) = self.path(theta, x, rng)
        return y
