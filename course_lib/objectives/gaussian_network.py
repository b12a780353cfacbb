"""The Gaussian model of `gaussian`, with μ and s from a network (chapter 8)."""

from typing import Any

from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives.base import Batch, Likelihood
from course_lib.objectives.network import log_gaussian, network, new_network, positive


class Gaussian(Likelihood):
    r"""A network gives the mean and the width (chapter 8).

    .. math:: q(y \mid x) = \mathcal{N}\big(y;\, \mu(x),\, s(x)^2\big)

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("gaussian", x, y, steps=50)  # a real fit takes more steps
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    steps = 1200
    batch_size = 256
    learning_rate = 0.003
    decay = 0.002

    def start(self, data: Batch, rng: Generator) -> Any:
        return new_network(data.x.shape[1], 2, rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, Array]:
        """μ and s."""
        out = network(theta, x)
        return out[:, :1], positive(out[:, 1:])

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        return log_gaussian(y, *self.parts(theta, x))

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        mu, s = self.parts(theta, x)
        return rng.normal(mu, s)
