"""q(y | x) = N(y; μ(x), s(x)²), trained by likelihood."""

from typing import Any

from numpy.random import Generator

from ...arrays import Array
from ..network import log_gaussian, network, new_network, positive
from ..training import Batch, Likelihood


class Gaussian(Likelihood):
    steps = 1200
    batch_size = 256
    learning_rate = 0.003
    decay = 0.002

    def start(self, data: Batch, rng: Generator) -> Any:
        return new_network(data.x.shape[1], 2, rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, Array]:
        out = network(theta, x)
        return out[:, :1], positive(out[:, 1:])

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        return log_gaussian(y, *self.parts(theta, x))

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        return rng.normal(*self.parts(theta, x))
