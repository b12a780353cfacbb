"""The one training loop."""

from itertools import pairwise
from typing import Any

import numpy as np
from autograd import grad
from autograd.misc import flatten
from autograd.misc.optimizers import adam
from numpy.random import Generator

from course_lib._internal.arrays import Array, Indices
from course_lib.objectives._machinery.stopping import choose_stage, hold_out
from course_lib.objectives.base import Batch, Objective

STAGES = 12
LONGEST_GRADIENT = 10  # one wild row must not undo the training
LARGEST_WEIGHT = 1000  # sound weights are of size 1


def train(
    objective: Objective, theta: Any, data: Batch, units: Indices, steps: int, rng: Generator
) -> dict[str, Array]:
    """Adam on random batches, in stages of falling learning rate.

    It returns the weights (flattened) at the start and after each stage, which stage to use, and
    whether that one is sound. Rows of one unit are held out together.
    """
    held_out, rows = hold_out(units, rng)
    weights, unflatten = flatten(theta)
    gradient_of = grad(objective.loss)
    ends = np.ceil(steps * np.linspace(0, 1, STAGES + 1) ** 2).astype(int)
    history = [weights.astype(objective.precision)]
    for first, last in pairwise(ends):

        def gradient(weights: Array, step: int, first: int = first) -> Array:
            chosen = rows[rng.integers(len(rows), size=objective.batch_size)]
            batch = data.rows(chosen, progress=(first + step) / steps)
            g = flatten(gradient_of(unflatten(weights.astype(objective.precision)), batch, rng))[0]
            g += objective.decay * weights
            return g / max(1, np.linalg.norm(g) / LONGEST_GRADIENT)

        rate = objective.learning_rate * (1 - first / steps) ** 1.5
        with np.errstate(all="ignore"):
            weights = adam(
                gradient, weights, num_iters=last - first, step_size=rate, b1=objective.momentum
            )
        if not np.abs(weights).max() < LARGEST_WEIGHT:  # NaN fails this too
            raise ValueError(
                f"training diverged between steps {first} and {last}; look for outliers in y, or "
                "transform it (take logarithms, say)"
            )
        history.append(weights.astype(objective.precision))
    with np.errstate(all="ignore"):
        stages = [unflatten(weights) for weights in history]
        best, sound = choose_stage(objective, stages, data, units, held_out, rows)
    return {
        "history": np.array(history),
        "steps": ends,
        "best": np.array(best),
        "sound": np.array(sound),
    }
