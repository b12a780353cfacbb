"""A normalising flow, trained by likelihood (chapter 8)."""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_whole
from course_lib.objectives.base import Batch, Likelihood
from course_lib.objectives.network import LEAST_WIDTH, log_gaussian, network, new_network, positive

MOST_WIDTH = 6  # of the straight part; with more, rare draws would fly far out
BISECTIONS = 30  # each halves the error of a draw


@dataclass
class Flow(Likelihood):
    r"""An increasing map T makes the output standard Gaussian (Proposition 8.2, in chapter 8).

    .. math:: q(y \mid x) = \mathcal{N}\big(T(y);\, 0,\, 1\big)\ T'(y)

    Our T is a straight line plus smooth steps, whose numbers the network chooses for each x:

    .. math:: T(y) = \frac{y - \mu}{s} + \sum_k \text{height}_k
        \tanh \frac{y - \text{centre}_k}{\text{width}_k}

    Parameters
    ----------
    pieces : int
        The number of steps. With none, the model is a Gaussian.

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("flow", x, y, steps=50)  # a real fit takes more steps
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    pieces: int = 6
    decay = 0.001

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.pieces, "pieces")
        return new_network(data.x.shape[1], 2 + 3 * self.pieces, rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, ...]:
        """The numbers in T. The offsets start it near T(y) = y, with low steps spread apart."""
        out = network(theta, x)
        mu = out[:, :1]
        s = LEAST_WIDTH + MOST_WIDTH / (1 + np.exp(2 - out[:, 1:2]))
        raw_height, shift, raw_width = np.split(out[:, 2:], 3, axis=1)
        height = np.exp(raw_height - 2)
        centre = mu + np.linspace(-1, 1, self.pieces) + shift
        width = positive(raw_width - 1)
        return mu, s, height, centre, width

    def transform(self, y: Array, *parts: Array) -> tuple[Array, Array]:
        """T and dT/dy. Every term increases with y, so T can be inverted."""
        mu, s, height, centre, width = parts
        step = np.tanh((y - centre) / width)
        z = (y - mu) / s + np.sum(height * step, axis=1, keepdims=True)
        slope = 1 / s + np.sum(height * (1 - step**2) / width, axis=1, keepdims=True)
        return z, slope

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        z, slope = self.transform(y, *self.parts(theta, x))
        return log_gaussian(z) + np.log(slope)

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        """Draw z, and solve T(y) = z by bisection."""
        parts = self.parts(theta, x)
        mu, s, height, _, _ = parts
        z = rng.normal(size=mu.shape)
        y = mu + s * z  # the answer, if there were no steps
        reach = s * height.sum(axis=1, keepdims=True)  # how far the steps can move it
        for _ in range(BISECTIONS):
            reach = reach / 2
            T, _ = self.transform(y, *parts)
            y = y + reach * np.sign(z - T)
        return y
