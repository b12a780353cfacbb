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

from course_lib._internal.arrays import Array, require_whole
from course_lib.objectives._machinery.wide_network import Joint, new_wide_network, wide_network
from course_lib.objectives.base import Batch, Likelihood
from course_lib.objectives.network import log_gaussian, positive
from course_lib.objectives.squared import LATENT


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
class JointGaussian(Joint, Likelihood):
    r"""A network gives the mean, a width for each direction, and a few factors (chapter 14).

    .. math:: Y = \mu(x) + s(x) \odot \big(Z + F(x)\,Z'\big)

    Parameters
    ----------
    rank : int
        The number of columns of F. They let the correlations change with x.
    """

    rank: int = 2
    steps = 1200

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.rank, "rank", minimum=1)
        return new_wide_network(data, 0, (2 + self.rank) * data.y.shape[1], rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, Array, Array]:
        """μ, s and the transpose of F."""
        out = wide_network(theta, x).reshape(len(x), 2 + self.rank, -1)
        return out[:, 0], positive(out[:, 1]), out[:, 2:]

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        """The density with no factors, and a correction that needs only the small I + FᵀF."""
        mu, s, Ft = self.parts(theta, x)
        small = np.eye(self.rank) + Ft @ np.swapaxes(Ft, 1, 2)
        along = Ft @ ((y - mu) / s)[:, :, None]
        explained = np.sum(along * np.linalg.solve(small, along), axis=(1, 2))
        correction = (explained - np.linalg.slogdet(small)[1]) / 2
        return np.sum(log_gaussian(y, mu, s), axis=1) + correction

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        mu, s, Ft = self.parts(theta, x)
        shared = rng.normal(size=(len(x), 1, self.rank)) @ Ft
        return mu + s * (rng.normal(size=mu.shape) + shared[:, 0])


@dataclass
class JointDiffusion(Joint):
    r"""Denoising, written so that a Gaussian law needs no network (chapter 14).

    Add noise of size :math:`\sigma` to a direction whose spread is :math:`s`, and scale the sum to
    variance 1. That turns Y toward Z by the angle :math:`\varphi = \arctan(\sigma / s)`:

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
    steps = 5000
    least_steps = 1500

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.levels, "levels", minimum=1)
        self.spread = np.sqrt(data.unit)
        return new_wide_network(data, data.y.shape[1] + 4, 2 * data.y.shape[1], rng)

    def angle(self, t: Array) -> Array:
        """φ for each direction, as t goes from 0, no noise, to 1, nothing else."""
        return np.arctan(np.tan(t * np.pi / 2) / self.spread)

    def velocity(self, theta: Any, u: Array, t: Array, x: Array) -> Array:
        """v. The network gives a shift and a gain, since u often needs only rescaling."""
        clock = np.cos(np.pi * t * np.arange(1, 5))
        out = wide_network(theta, x, u, 2 * clock)
        return out[:, : u.shape[1]] + out[:, u.shape[1] :] * u

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        t, z = rng.random((len(batch.y), 1)), rng.normal(size=batch.y.shape)
        phi = self.angle(t)
        u = batch.y * np.cos(phi) + z * np.sin(phi)
        v = z * np.cos(phi) - batch.y * np.sin(phi)
        return np.sum((v - self.velocity(theta, u, t, batch.x)) ** 2) / len(v)

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        """Each step carries v on to its own middle, by the change since the step before."""
        u, before = rng.normal(size=(len(x), len(self.spread))), None
        for t, lower in pairwise(np.linspace(1, 0, self.levels + 1)):
            v = self.velocity(theta, u, np.full((len(x), 1), t), x)
            midway = v if before is None else v + (v - before) / 2
            u, before = u + (self.angle(lower) - self.angle(t)) * midway, v
        return u
