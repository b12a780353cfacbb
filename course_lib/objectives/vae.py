"""A variational autoencoder, trained on the evidence lower bound (chapter 9)."""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_between
from course_lib.objectives.base import Batch, Objective
from course_lib.objectives.network import Weights, log_gaussian, network, new_network, positive

FIRST_WEIGHT = 0.2  # of the KL term, at the start of the warm-up


@dataclass
class VAE(Objective):
    r"""A decoder turns Gaussian noise z into y, and an encoder guesses z from y (chapter 9).

    The decoder is :math:`q(y \mid x, z) = \mathcal{N}(\mu, s^2)`, and the encoder is
    :math:`\kappa = \mathcal{N}(c, w^2)`. With :math:`Z` from the encoder, Theorem 9.1 says that

    .. math:: \log q(y \mid x) \ge \mathbb{E}\big[\log q(y \mid x, Z)\big]
        - \mathrm{KL}\big(\kappa \,\Vert\, \mathcal{N}(0, 1)\big).

    Parameters
    ----------
    warm_up : float
        The share of training over which the weight of the KL term rises to 1. At full weight
        from the start, the decoder tends to settle on ignoring z.

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("vae", x, y, steps=50)  # a real fit takes more steps
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    warm_up: float = 0.4
    steps = 4000
    least_steps = 1500
    latent = 1  # how many numbers make up z

    def start(self, data: Batch, rng: Generator) -> Any:
        require_between(self.warm_up, "warm_up", 0, 1)
        return [new_network(data.x.shape[1] + 1, 2, rng) for _ in ("encoder", "decoder")]

    def gaussian(self, weights: Weights, x: Array, given: Array) -> tuple[Array, Array]:
        """The mean and width of z given y (the encoder), or of y given z (the decoder)."""
        out = network(weights, x, 3 * given)  # magnified, since sharp changes in it are needed
        return out[:, :1], positive(out[:, 1:])

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        encoder, decoder = theta
        c, w = self.gaussian(encoder, batch.x, batch.y)
        z = c + w * rng.normal(size=c.shape)
        reconstruction = log_gaussian(batch.y, *self.gaussian(decoder, batch.x, z))
        kl = (c**2 + w**2 - 1) / 2 - np.log(w)
        return -np.mean(
            reconstruction.sum(axis=1) - self.kl_weight(batch.progress) * kl.sum(axis=1)
        )

    def kl_weight(self, progress: float) -> float:
        if progress >= self.warm_up:
            return 1
        return FIRST_WEIGHT + (1 - FIRST_WEIGHT) * progress / self.warm_up

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        _, decoder = theta
        z = rng.normal(size=(len(x), self.latent))
        mu, s = self.gaussian(decoder, x, z)
        return rng.normal(mu, s)
