"""A normalising flow: an increasing map z = T(y; x) that makes the output standard Gaussian.

By the change of variables, q(y | x) = N(T(y; x); 0, 1) × dT/dy. Our T is a straight line plus
smooth steps, whose sizes and places the network chooses for each x.
"""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_whole
from course_lib.objectives._machinery.training import Batch, Likelihood
from course_lib.objectives.network import log_gaussian, network, new_network, positive


@dataclass
class Flow(Likelihood):
    pieces: int = 6  # the number of smooth steps; with none, the model is a Gaussian
    decay = 0.001

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.pieces, "pieces")
        return new_network(data.x.shape[1], 2 + 3 * self.pieces, rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, ...]:
        out = network(theta, x)
        height, shift, width = np.split(out[:, 2:], 3, axis=1)
        s = 0.002 + 6 / (1 + np.exp(2 - out[:, 1:2]))  # at most 6, or rare draws would fly far out
        centre = out[:, :1] + np.linspace(-1, 1, self.pieces) + shift
        return out[:, :1], s, np.exp(height - 2), centre, positive(width - 1)

    def transform(self, y: Array, *parts: Array) -> tuple[Array, Array]:
        """T and dT/dy. Every term increases with y, so T can be inverted."""
        mu, s, height, centre, width = parts
        step = np.tanh((y - centre) / width)
        z = (y - mu) / s + np.sum(height * step, axis=1, keepdims=True)
        return z, 1 / s + np.sum(height * (1 - step**2) / width, axis=1, keepdims=True)

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        z, slope = self.transform(y, *self.parts(theta, x))
        return log_gaussian(z) + np.log(slope)

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        """Draw z, and solve T(y) = z by bisection."""
        parts = mu, s, height, *_ = self.parts(theta, x)
        z = rng.normal(size=mu.shape)
        y, reach = mu + s * z, s * height.sum(axis=1, keepdims=True)
        for _ in range(30):
            reach = reach / 2
            y = y + reach * np.sign(z - self.transform(y, *parts)[0])
        return y
