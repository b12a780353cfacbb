"""Moment matching: make E[h(g(x, Z))] equal E[h(Y) | x], for some chosen observables h.

With two independent sets of draws, E (h(Y) − mean h(g)) (h(Y) − mean h(g′)) is a constant plus the
squared mismatch of the two expectations. The variance of the draws does not enter, as it would
if one set were squared.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives._machinery.training import Batch
from course_lib.objectives.squared import Squared, generate

DRAWS = 3  # in each set


@dataclass
class Moments(Squared):
    """`observables` take y in its own units, and use `autograd.numpy`. By default: y and y²."""

    observables: Sequence[Callable[[Array], Array]] | None = None
    steps = 3000
    learning_rate = 0.0015
    decay = 0.001

    def start(self, data: Batch, rng: Generator) -> Any:
        self.sizes = [np.std(h) for h in self.observe(data.y, data)]
        if not self.sizes or not all(0 < size < np.inf for size in self.sizes):
            raise ValueError(
                "give at least one observable; each must be finite and vary on the data"
            )
        return super().start(data, rng)

    def observe(self, y: Array, batch: Batch) -> list[Array]:
        if self.observables is None:
            return [y, y**2]
        return [h(batch.trend + batch.unit * y) for h in self.observables]

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        g = generate(theta, np.tile(batch.x, (2 * DRAWS, 1)), rng).reshape(2, DRAWS, -1, 1)
        total = 0.0
        for seen, made, size in zip(
            self.observe(batch.y, batch), self.observe(g, batch), self.sizes, strict=True
        ):
            miss = (seen - np.mean(made, axis=1)) / size
            total = total + np.mean(miss[0] * miss[1])
        return total
