"""A diffusion model: a denoiser, and a sampler that runs the noise backward (chapter 9)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_whole
from course_lib.objectives.base import Batch, Objective
from course_lib.objectives.network import network, new_network

LEAST_NOISE, MOST_NOISE = 0.01, 20.0
SPREAD = 0.5  # a typical conditional std, in standardised units
CROWDING = 7  # the levels are evenly spaced in this root of σ, so most of them are small


@dataclass
class Diffusion(Objective):
    r"""Denoising score matching (Theorem 9.3, in chapter 9).

    Add noise to an output, :math:`\tilde Y = Y + \sigma Z`. A denoiser :math:`D` is trained by
    squared loss to recover :math:`Y`, so it learns :math:`\mathbb{E}[Y \mid \tilde Y, x]`. That
    gives the score of the noisy law, which the sampler follows:

    .. math:: \text{score}(u) = \frac{D(u, \sigma, x) - u}{\sigma^2}

    Parameters
    ----------
    levels : int
        Of noise, that the sampler passes through.

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("diffusion", x, y, steps=50)  # a real fit takes more steps
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    levels: int = 48
    steps = 6000
    least_steps = 750
    batch_size = 256
    learning_rate = 0.008

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.levels, "levels", minimum=1)
        return new_network(data.x.shape[1] + 2, 1, rng)

    def denoise(self, theta: Any, noisy: Array, sigma: Array, x: Array) -> Array:
        """D: a first guess, and the network's correction, scaled to have one size at any σ.

        The best linear guess would be trust² × noisy. Ours has one more factor of trust, so at
        large σ it leans further toward zero, and leaves more to the network, which knows x.
        """
        total = np.sqrt(SPREAD**2 + sigma**2)  # the std of the noisy output
        trust = SPREAD / total  # 1 with no noise, and 0 when noise is all that there is
        guess = trust**3 * noisy
        correction = network(theta, x, 3 * noisy / total, np.log(sigma) / 2)
        return guess + SPREAD * sigma / total * correction

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        log_sigma = rng.normal(-1, 1.4, batch.y.shape)  # mostly near SPREAD, where shape is decided
        sigma = np.exp(log_sigma).clip(LEAST_NOISE, MOST_NOISE)
        noisy = batch.y + sigma * rng.normal(size=batch.y.shape)
        weight = 1 / sigma**2 + 1 / SPREAD**2  # so that every level counts alike
        D = self.denoise(theta, noisy, sigma, batch.x)
        return np.mean(weight * (batch.y - D) ** 2)

    def path(self, theta: Any, x: Array, rng: Generator) -> Iterator[tuple[float, Array]]:
        """From pure noise down to none: each level's σ, and the draws at that level."""
        root = 1 / CROWDING
        sigmas = np.linspace(MOST_NOISE**root, LEAST_NOISE**root, self.levels) ** CROWDING
        y = sigmas[0] * rng.normal(size=(len(x), 1))
        yield sigmas[0], y
        for sigma, lower in pairwise([*sigmas, 0.0]):
            D = self.denoise(theta, y, np.full_like(y, sigma), x)
            score = (D - y) / sigma**2
            delta = sigma**2 - lower**2
            # This is (9.5), with the fresh noise damped so that the last step adds none.
            fresh = np.sqrt(delta * lower / sigma) * rng.normal(size=y.shape)
            y = y + delta * score + fresh
            yield lower, y

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        _, y = list(self.path(theta, x, rng))[-1]
        return y
