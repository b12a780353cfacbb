"""Moment matching: a generator that gets some chosen averages right (chapter 8)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives.base import Batch
from course_lib.objectives.squared import Squared, generate

DRAWS = 3  # in each set


@dataclass
class Moments(Squared):
    r"""Make the mean of each observable h the same for draws as for data (chapter 8).

    .. math:: \mathcal{L} = \sum_h \mathbb{E}\big[(h(Y) - h(G))\,(h(Y) - h(G'))\big]

    :math:`G` and :math:`G'` are independent draws. By Proposition 8.3, each term is a constant plus
    the squared mismatch of the two means. The variance of the draws does not enter, as it would if
    one draw were squared.

    Parameters
    ----------
    observables : sequence of functions, optional
        They take y in its own units, and use `autograd.numpy`. By default: y and y².

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("moments", x, y, steps=50)  # a real fit takes more steps
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    observables: Sequence[Callable[[Array], Array]] | None = None
    least_steps = 1000
    learning_rate = 0.0015
    decay = 0.001

    def start(self, data: Batch, rng: Generator) -> Any:
        self.learns_spread = self.observables is None  # others may leave the spread free
        self.sizes = [np.std(h) for h in self.observe(data.y, data)]
        if not self.sizes or not all(0 < size < np.inf for size in self.sizes):
            raise ValueError(
                "give at least one observable; each must be finite and vary on the data"
            )
        # A long tail in y² makes its term weak, and the full pull would then erase the spread.
        self.decay = Moments.decay / max(1, np.var(data.y**2))
        return super().start(data, rng)

    def __getstate__(self) -> dict[str, Any]:
        """A saved model only draws, so it drops the observables, which pickle may refuse."""
        return vars(self) | {"observables": self.observables and ()}

    def observe(self, y: Array, batch: Batch) -> list[Array]:
        """h(y), for each observable h."""
        if self.observables is None:
            return [y, y**2]
        return [h(batch.trend + batch.unit * y) for h in self.observables]

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        x = np.tile(batch.x, (2 * DRAWS, 1))
        g = generate(theta, x, rng).reshape(2, DRAWS, -1, 1)  # set, draw, row
        of_data, of_draws = self.observe(batch.y, batch), self.observe(g, batch)
        total = 0.0
        for seen, made, size in zip(of_data, of_draws, self.sizes, strict=True):
            miss = (seen - np.mean(made, axis=1)) / size  # one for each set
            total = total + np.mean(miss[0] * miss[1])
        return total
