"""What a loss must provide for `fit_conditional` to train it (chapter 8).

Inside an objective, x holds features of the inputs, and y is a standardised column, (n, 1).
In `joint` it has several columns.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives._machinery.support import Support

DIGITS = 6  # standardised outputs that agree this far are equal


class Batch(NamedTuple):
    """The rows of one step of training."""

    x: Array  # features of the inputs
    y: Array  # standardised outputs, as a column
    trend: Array  # y in its own units is trend + unit × y
    unit: Any  # a number; for several outputs, the relative spread of each direction
    progress: float = 1.0  # from 0 to 1 through training

    @property
    def on_point_mass(self) -> Array:
        """Marks the rows whose output is one that many others share, such as a count of zero."""
        y = (self.trend / self.unit + self.y)[:, 0].round(DIGITS)
        return np.isin(y, Support.of(y).masses)

    def rows(self, which: Any, progress: float = 1.0) -> "Batch":
        return Batch(self.x[which], self.y[which], self.trend[which], self.unit, progress)


class Objective(ABC):
    """A model with its loss. `theta` is its weights, in any nesting of lists and tuples."""

    steps = 3000
    least_steps = 400  # on a small sample
    batch_size = 128
    learning_rate = 0.005
    momentum = 0.9
    decay = 0.0  # a pull of every weight toward zero, which makes the network smoother
    precision: Any = np.float64  # of the weights, where the loss is computed
    learns_spread = True  # if so, a model whose draws do not cover the outputs is refused

    @abstractmethod
    def start(self, data: Batch, rng: Generator) -> Any:
        """Random weights to start from."""

    @abstractmethod
    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        """What training makes small. It is written in `autograd.numpy`, to be differentiated."""

    def held_out_loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        """What chooses the stage of training to keep."""
        return self.loss(theta, batch, rng)

    @abstractmethod
    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        """One output for each row of x."""

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        """log q(y | x), if the model has one."""
        raise ValueError(f"a {type(self).__name__} model can be sampled, but has no density")


class Likelihood(Objective):
    """Any model that has a density is trained the same way: by the mean of −log q(y | x)."""

    def loss(self, theta: Any, batch: Batch, rng: Generator) -> float:
        return -self.log_density(theta, batch.y, batch.x).sum() / len(batch.y)
