"""A variational autoencoder, trained on the evidence lower bound (ELBO).

The decoder is q(y | x, z) = N(μ(x, z), s(x, z)²), with z standard Gaussian. The encoder guesses
which z made a given y: it is N(c(x, y), w(x, y)²). Then

    log q(y | x) ≥ ELBO = E[log q(y | x, z)] − KL(encoder ‖ N(0, 1)),  with z from the encoder.
"""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_between
from course_lib.objectives._machinery.training import Batch, Objective
from course_lib.objectives.network import Weights, log_gaussian, network, new_network, positive


@dataclass
class VAE(Objective):
    """The weight of the KL term rises to 1 over the first `warm_up` of training.

    At full weight from the start, the decoder tends to settle on ignoring z.
    """

    warm_up: float = 0.4
    steps = 4000

    def start(self, data: Batch, rng: Generator) -> Any:
        require_between(self.warm_up, "warm_up", 0, 1)
        return [new_network(data.x.shape[1] + 1, 2, rng) for _ in ("encoder", "decoder")]

    def gaussian(self, weights: Weights, x: Array, given: Array) -> tuple[Array, Array]:
        out = network(weights, x, 3 * given)  # magnified, since sharp changes in it are needed
        return out[:, :1], positive(out[:, 1:])

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        encoder, decoder = theta
        c, w = self.gaussian(encoder, batch.x, batch.y)
        z = c + w * rng.normal(size=batch.y.shape)
        reconstruction = log_gaussian(batch.y, *self.gaussian(decoder, batch.x, z))
        kl = (c**2 + w**2 - 1) / 2 - np.log(w)
        weight = min(1, 0.2 + 0.8 * batch.progress / self.warm_up) if self.warm_up else 1
        return -np.mean(reconstruction - weight * kl)

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        return rng.normal(*self.gaussian(theta[1], x, rng.normal(size=(len(x), 1))))
