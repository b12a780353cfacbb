"""The one training loop, and what an objective must give it."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from autograd import grad
from autograd.misc import flatten
from autograd.misc.optimizers import adam
from numpy.random import Generator

from course_lib._internal.arrays import Array

STAGES = 12


class Batch(NamedTuple):
    x: Array  # features of the inputs
    y: Array  # standardised outputs, as a column
    trend: Array  # y in its own units is trend + unit × y
    unit: float
    progress: float = 1.0  # from 0 to 1 through training

    def rows(self, which: Any, progress: float = 1.0) -> "Batch":
        return Batch(self.x[which], self.y[which], self.trend[which], self.unit, progress)


class Objective(ABC):
    """A model with its loss. `theta` is its weights, in any nesting of lists and tuples."""

    steps = 3000
    batch_size = 128
    learning_rate = 0.005
    momentum = 0.9
    decay = 0.0  # a pull of every weight toward zero, which makes the network smoother
    stops_early = False  # can the loss on held-out rows choose when to stop?

    @abstractmethod
    def start(self, data: Batch, rng: Generator) -> Any: ...

    @abstractmethod
    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float: ...

    @abstractmethod
    def sample(self, theta: Any, x: Array, rng: Generator) -> Array: ...

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        raise ValueError(f"a {type(self).__name__} model can be sampled, but has no density")


class Likelihood(Objective):
    """Any model that has a density is trained the same way."""

    stops_early = True

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        return -self.log_density(theta, batch.y, batch.x).sum() / len(batch.y)


def train(
    objective: Objective, theta: Any, data: Batch, steps: int, rng: Generator
) -> dict[str, Array]:
    """Adam on random batches, in stages of falling learning rate.

    It returns the weights (flattened) at the start and after each stage, and which stage to use.
    """
    order = rng.permutation(len(data.y))
    held_out, rows = np.split(order, [min(len(order) // 8, 2000) * objective.stops_early])
    weights, unflatten = flatten(theta)
    gradient_of = grad(objective.loss)
    ends = np.ceil(steps * np.linspace(0, 1, STAGES + 1) ** 2).astype(int)
    history, scores = [weights], [np.inf]
    for first, last in pairwise(ends):

        def gradient(weights: Array, step: int, first: int = first) -> Array:
            batch = data.rows(
                rows[rng.integers(len(rows), size=objective.batch_size)], (first + step) / steps
            )
            g = flatten(gradient_of(unflatten(weights), batch, rng))[0]
            g += objective.decay * weights
            return g / max(1, np.linalg.norm(g) / 10)  # one wild row must not undo the training

        rate = objective.learning_rate * (1 - first / steps) ** 1.5
        with np.errstate(all="ignore"):
            weights = adam(
                gradient, weights, num_iters=last - first, step_size=rate, b1=objective.momentum
            )
            if len(held_out):
                scores.append(objective.loss(unflatten(weights), data.rows(held_out), rng))
        if not np.abs(weights).max() < 1000:  # sound weights are of size 1; NaN fails this too
            raise ValueError(
                f"training diverged between steps {first} and {last}; look for outliers in y, or "
                "transform it (take logarithms, say)"
            )
        history.append(weights)
    # The latest stage, unless an earlier one did clearly better on the held-out rows.
    best = (
        np.flatnonzero(np.array(scores) <= np.nanmin(scores) + 0.02)[-1]
        if len(held_out)
        else STAGES
    )
    return {"history": np.array(history), "steps": ends, "best": np.array(best)}
