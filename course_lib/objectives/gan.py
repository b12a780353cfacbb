"""A generative adversarial network. The generator is the one that collapses under squared loss.

A discriminator D(x, y) gives the chance that y is real. It minimises −E log D(real) − E log(1 −
D(made)), while the generator minimises −E log D(made). Both take a step at once.
"""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from autograd.tracer import getval
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_between
from course_lib.objectives._machinery.training import Batch, Objective
from course_lib.objectives.network import Weights, network, new_network
from course_lib.objectives.squared import generate, new_generator


def frozen(weights: Weights) -> Weights:
    """The same numbers, with no gradient through them."""
    return [(getval(W), getval(b)) for W, b in weights]


@dataclass
class GAN(Objective):
    """The discriminator sees every y through noise that starts at `blur` and fades.

    Then real and made outputs always overlap, and it can tell the generator which way to move.
    """

    blur: float = 0.5
    steps = 4000
    learning_rate = 0.001  # with larger steps the two players chase each other in circles
    momentum = 0.5

    def start(self, data: Batch, rng: Generator) -> Any:
        require_between(self.blur, "blur", 0, 10)
        return new_generator(data, rng), new_network(data.x.shape[1] + 1, 1, rng)

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        generator, discriminator = theta
        blur = self.blur * (0.1 + 0.9 * (1 - batch.progress) ** 3)
        real = batch.y + blur * rng.normal(size=batch.y.shape)
        made = generate(generator, batch.x, rng) + blur * rng.normal(size=batch.y.shape)

        def log_odds(weights: Weights, y: Array) -> Array:
            return network(weights, batch.x, 4 * y)  # y is magnified, since it is what differs

        # With a = log(D / (1 − D)): −log D = log(1 + e^−a), and −log(1 − D) = log(1 + e^a).
        to_discriminate = np.logaddexp(0, -log_odds(discriminator, real)) + np.logaddexp(
            0, log_odds(discriminator, getval(made))
        )
        to_deceive = np.logaddexp(0, -log_odds(frozen(discriminator), made))
        return np.mean(to_discriminate + to_deceive)

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        return generate(theta[0], x, rng)
