"""A generator g(x, Z), and the loss under which it collapses (chapter 7)."""

from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives.base import Batch, Objective
from course_lib.objectives.network import Weights, network, new_network

LATENT = 2  # how many standard Gaussians make up Z


def generate(weights: Weights, x: Array, rng: Generator) -> Array:
    r"""One output of a generator for each row, from fresh noise (chapter 7).

    .. math:: G = g(x, Z), \qquad Z \sim \mathcal{N}(0, I)

    Parameters
    ----------
    weights : from `new_generator`
    x : array, (n, inputs)
    rng : numpy.random.Generator

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.objectives.squared import generate, new_generator
    >>> rng = np.random.default_rng(0)
    >>> weights = new_generator(3, rng)
    >>> first, second = generate(weights, np.zeros((2, 3)), rng)
    >>> print(first != second)  # one input, and two outputs
    [ True]
    """
    z = rng.normal(size=(len(x), LATENT))
    return network(weights, x, z)


def new_generator(inputs: int, rng: Generator) -> Weights:
    """Random weights for a network that takes the inputs and the noise Z (chapter 7).

    Parameters
    ----------
    inputs : int
    rng : numpy.random.Generator

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.objectives.squared import generate, new_generator
    >>> rng = np.random.default_rng(0)
    >>> weights = new_generator(3, rng)
    >>> weights[0][0].shape
    (5, 48)
    """
    return new_network(inputs + LATENT, 1, rng)


class Squared(Objective):
    r"""A generator under squared loss. It learns to ignore its noise (Theorem 7.1, in chapter 7).

    .. math:: \mathcal{L} = \mathbb{E}\big[(Y - g(X, Z))^2\big]

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("squared", x, y, steps=50)  # a real fit takes more steps
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    learns_spread = False

    def start(self, data: Batch, rng: Generator) -> Any:
        return new_generator(data.x.shape[1], rng)

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        g = generate(theta, batch.x, rng)
        return np.mean((batch.y - g) ** 2)

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        return generate(theta, x, rng)
