"""A generative adversarial network (chapter 9)."""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from autograd.tracer import getval
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_between
from course_lib.objectives.base import Batch, Objective
from course_lib.objectives.network import Weights, network, new_network
from course_lib.objectives.squared import generate, new_generator
from course_lib.scores import crps

SCORED_DRAWS = 8  # for each held-out row


@dataclass
class GAN(Objective):
    r"""The generator that collapses under squared loss, now playing against a critic (chapter 9).

    A discriminator :math:`D(x, y)` gives the chance that y is real. Both take a step at once:

    .. math::

        \mathcal{L}_D = -\mathbb{E}[\log D(Y)] - \mathbb{E}[\log(1 - D(G))],
        \qquad \mathcal{L}_g = -\mathbb{E}[\log D(G)]

    Parameters
    ----------
    blur : float
        The discriminator sees every y through noise that starts at this size and fades. Then real
        and made outputs always overlap, and it can tell the generator which way to move.
        If many outputs are equal, as counts are, it does not fade.

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("gan", x, y, steps=50)  # a real fit takes more steps
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    blur: float = 0.5
    steps = 4000
    least_steps = 2000
    learning_rate = 0.001  # with larger steps the two players chase each other in circles
    momentum = 0.5
    kept = 0.1  # the share of the blur that stays to the end

    def start(self, data: Batch, rng: Generator) -> Any:
        require_between(self.blur, "blur", 0, 10)
        if data.on_point_mass.any():  # unblurred, no draw could cross from one mass to the next
            self.kept = 1
        inputs = data.x.shape[1]
        return new_generator(inputs, rng), new_network(inputs + 1, 1, rng)

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        generator, discriminator = theta
        fading = (1 - batch.progress) ** 3
        blur = self.blur * (self.kept + (1 - self.kept) * fading)
        real = batch.y + blur * rng.normal(size=batch.y.shape)
        made = generate(generator, batch.x, rng) + blur * rng.normal(size=batch.y.shape)

        def log_odds(weights: Weights, y: Array) -> Array:
            return network(weights, batch.x, 4 * y)  # y is magnified, since it is what differs

        # With a = log(D / (1 − D)): −log D = log(1 + e^−a), and −log(1 − D) = log(1 + e^a).
        # Each player's loss holds the other fixed, so one gradient serves them both.
        on_real = np.logaddexp(0, -log_odds(discriminator, real))
        on_made = np.logaddexp(0, log_odds(discriminator, getval(made)))
        to_deceive = np.logaddexp(0, -log_odds(_frozen(discriminator), made))
        return np.mean(on_real + on_made + to_deceive)

    def held_out_loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        """The game's own loss says nothing of progress, so this is the logarithm of the CRPS."""
        draws = np.hstack([self.draw(theta, batch.x, rng) for _ in range(SCORED_DRAWS)])
        return np.log(crps(batch.y, draws))

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        generator, _ = theta
        return generate(generator, x, rng)


def _frozen(weights: Weights) -> Weights:
    """The same numbers, with no gradient through them."""
    return [(getval(W), getval(b)) for W, b in weights]
