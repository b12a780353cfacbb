"""Four losses again, for an output of several numbers: a field, say (chapter 14).

Here y holds the residual from a trend along its principal directions, each scaled to variance 1.
So a network that returns zeros is already the best Gaussian law with a fixed covariance, and each
model learns only how the true law departs from that.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_between, require_whole
from course_lib.objectives._machinery.factors import log_with_factors
from course_lib.objectives._machinery.wide_network import (
    Joint,
    Sampler,
    new_wide_network,
    wide_network,
)
from course_lib.objectives.base import Batch
from course_lib.objectives.network import Weights, positive
from course_lib.objectives.squared import LATENT
from course_lib.objectives.vae import VAE

MEAN_WEIGHT = 3
MOST_LATENT = 8
CLOCK = np.array([2, 4, 6, 8])  # the network reads the angle from waves of these frequencies


class JointSquared(Joint):
    r"""A generator under squared loss. Its draws collapse onto the blurred mean (chapter 14).

    .. math:: \mathcal{L} = \mathbb{E}\,\lVert Y - g(X, Z) \rVert^2
    """

    steps = 1200
    learns_spread = False

    def start(self, data: Batch, rng: Generator) -> Any:
        return new_wide_network(data, LATENT, data.y.shape[1], rng)

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        error = batch.unit * (batch.y - self.draw(theta, batch.x, rng))
        return np.sum(error**2) / len(error)

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        return wide_network(theta, x, rng.normal(size=(len(x), LATENT)))


@dataclass
class JointGaussian(Joint):
    r"""A network gives the mean, a width for each direction, and a few factors (chapter 14).

    .. math:: Y = \mu(x) + s(x) \odot \big(Z + F(x)\,Z'\big)

    Parameters
    ----------
    rank : int
        The number of columns of F. They let the correlations change with x.
    """

    rank: int = 2
    steps = 1200
    learning_rate = 0.008

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.rank, "rank", minimum=1)
        return new_wide_network(data, 0, (2 + self.rank) * data.y.shape[1], rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, Array, Array]:
        """μ, s and the transpose of F."""
        out = wide_network(theta, x).reshape(len(x), 2 + self.rank, -1)
        return out[:, 0], positive(out[:, 1]), out[:, 2:]

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        """Likelihood alone would rather widen the law than move μ, so μ pays squared loss too."""
        mu, s, Ft = self.parts(theta, batch.x)
        squared = np.sum((batch.unit * (batch.y - mu)) ** 2, axis=1)
        return np.mean(MEAN_WEIGHT * squared - log_with_factors(batch.y, mu, s, Ft))

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        return log_with_factors(y, *self.parts(theta, x))

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        mu, s, Ft = self.parts(theta, x)
        shared = rng.normal(size=(len(x), 1, self.rank)) @ Ft
        return mu + s * (rng.normal(size=mu.shape) + shared[:, 0])


class JointVAE(Sampler, VAE):
    """The autoencoder of chapter 9, with several numbers in z, and its bound summed (chapter 14).

    The decoder's noise is independent in each direction, so z must carry all that joins them.
    """

    steps = 2000

    def start(self, data: Batch, rng: Generator) -> Any:
        require_between(self.warm_up, "warm_up", 0, 1)
        k = data.y.shape[1]
        self.latent = min(k, MOST_LATENT)
        encoder = new_wide_network(data, k, 2 * self.latent, rng)
        return [encoder, new_wide_network(data, self.latent, 2 * k, rng)]

    def gaussian(self, weights: Weights, x: Array, given: Array) -> tuple[Array, Array]:
        mean, raw = np.split(wide_network(weights, x, given), 2, axis=1)
        return mean, positive(raw)


@dataclass
class JointDiffusion(Sampler):
    r"""Denoising, written so that a Gaussian law needs no network (chapter 14).

    Add noise of size :math:`\sigma`, and scale the sum to variance 1. That turns Y toward the noise
    Z by the angle :math:`\varphi = \arctan\sigma`:

    .. math:: U = Y \cos\varphi + Z \sin\varphi, \qquad V = Z \cos\varphi - Y \sin\varphi

    The network learns :math:`v = \mathbb{E}[V \mid U, x]` by squared loss, so the denoiser is
    :math:`U \cos\varphi - v \sin\varphi`. The sampler follows :math:`dU / d\varphi = v` from pure
    noise back to :math:`\varphi = 0`.

    Parameters
    ----------
    levels : int
        Of noise, that the sampler passes through.
    """

    levels: int = 16
    steps = 3000
    least_steps = 1500

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.levels, "levels", minimum=1)
        self.directions = data.y.shape[1]
        return new_wide_network(data, self.directions + len(CLOCK), 2 * self.directions, rng)

    def velocity(self, theta: Any, u: Array, phi: Array, x: Array) -> Array:
        """v. The network gives a shift and a gain, since u often needs only rescaling."""
        shift, gain = np.split(wide_network(theta, x, u, 2 * np.cos(CLOCK * phi)), 2, axis=1)
        return shift + gain * u

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        phi = rng.uniform(0, np.pi / 2, (len(batch.y), 1))
        z = rng.normal(size=batch.y.shape)
        u = batch.y * np.cos(phi) + z * np.sin(phi)
        v = z * np.cos(phi) - batch.y * np.sin(phi)
        return np.sum((v - self.velocity(theta, u, phi, batch.x)) ** 2) / len(v)

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        """Each step carries v on to its own middle, by the change since the step before."""
        u, before = rng.normal(size=(len(x), self.directions)), None
        for phi, lower in pairwise(np.linspace(np.pi / 2, 0, self.levels + 1)):
            v = self.velocity(theta, u, np.full((len(x), 1), phi), x)
            midway = v if before is None else v + (v - before) / 2
            u, before = u + (lower - phi) * midway, v
        return u
