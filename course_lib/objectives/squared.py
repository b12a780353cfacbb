"""A generator g(x, Z), and the loss under which it collapses: E (Y − g(X, Z))²."""

from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives._machinery.training import Batch, Objective
from course_lib.objectives.network import Weights, network, new_network

LATENT = 2


def generate(weights: Weights, x: Array, rng: Generator) -> Array:
    return network(weights, x, rng.normal(size=(len(x), LATENT)))


def new_generator(data: Batch, rng: Generator) -> Weights:
    return new_network(data.x.shape[1] + LATENT, 1, rng)


class Squared(Objective):
    def start(self, data: Batch, rng: Generator) -> Any:
        return new_generator(data, rng)

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        return np.mean((batch.y - generate(theta, batch.x, rng)) ** 2)

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        return generate(theta, x, rng)
