"""The one training loop."""

from itertools import pairwise
from typing import Any

import numpy as np
from autograd import grad
from autograd.misc import flatten
from autograd.misc.optimizers import adam
from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives.base import Batch, Objective

STAGES = 12
MOST_HELD_OUT = 2000  # rows; below that, an eighth of them
LONGEST_GRADIENT = 10  # one wild row must not undo the training
LARGEST_WEIGHT = 1000  # sound weights are of size 1
CLEARLY_BETTER = 0.02  # in the loss on held-out rows


def train(
    objective: Objective, theta: Any, data: Batch, steps: int, rng: Generator
) -> dict[str, Array]:
    """Adam on random batches, in stages of falling learning rate.

    It returns the weights (flattened) at the start and after each stage, and which stage to use.
    """
    order = rng.permutation(len(data.y))
    count = min(len(order) // 8, MOST_HELD_OUT) if objective.stops_early else 0
    held_out, rows = np.split(order, [count])
    weights, unflatten = flatten(theta)
    gradient_of = grad(objective.loss)
    ends = np.ceil(steps * np.linspace(0, 1, STAGES + 1) ** 2).astype(int)
    history, scores = [weights], [np.inf]
    for first, last in pairwise(ends):

        def gradient(weights: Array, step: int, first: int = first) -> Array:
            chosen = rows[rng.integers(len(rows), size=objective.batch_size)]
            batch = data.rows(chosen, progress=(first + step) / steps)
            g = flatten(gradient_of(unflatten(weights), batch, rng))[0]
            g += objective.decay * weights
            return g / max(1, np.linalg.norm(g) / LONGEST_GRADIENT)

        rate = objective.learning_rate * (1 - first / steps) ** 1.5
        with np.errstate(all="ignore"):
            weights = adam(
                gradient, weights, num_iters=last - first, step_size=rate, b1=objective.momentum
            )
            if len(held_out):
                scores.append(objective.loss(unflatten(weights), data.rows(held_out), rng))
        if not np.abs(weights).max() < LARGEST_WEIGHT:  # NaN fails this too
            raise ValueError(
                f"training diverged between steps {first} and {last}; look for outliers in y, or "
                "transform it (take logarithms, say)"
            )
        history.append(weights)
    best = _best_stage(np.array(scores)) if len(held_out) else STAGES
    return {"history": np.array(history), "steps": ends, "best": np.array(best)}


def _best_stage(scores: Array) -> int:
    """The latest stage, unless an earlier one did clearly better."""
    good = scores <= np.nanmin(scores) + CLEARLY_BETTER
    return int(np.flatnonzero(good)[-1])
