"""The larger network that a joint law needs, in single precision, which halves its time."""

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array
from course_lib.objectives.base import Batch, Objective
from course_lib.objectives.network import Weights, network, new_network

NARROWEST, WIDEST = 64, 160
DEPTH = 3
QUIET = 0.05  # the last layer starts so small that training starts from the fixed Gaussian


class Joint(Objective):
    """An objective for several outputs."""

    learning_rate = 0.003
    decay = 0.002
    precision = np.float32


class Sampler(Joint):
    """One whose law may have any shape. It sees sparse directions, and its draws are stretched."""

    learning_rate = 0.005
    decay = 0.0005


def new_wide_network(data: Batch, more_inputs: int, outputs: int, rng: Generator) -> Weights:
    """It takes the features of x and so many more numbers. More directions make it wider."""
    width = int(np.clip(4 * data.y.shape[1], NARROWEST, WIDEST))
    *layers, (W, b) = new_network(data.x.shape[1] + more_inputs, outputs, rng, [width] * DEPTH)
    return [*layers, (QUIET * W, b)]


def wide_network(weights: Weights, *inputs: Array) -> Array:
    return network(weights, *(each.astype(Joint.precision) for each in inputs)).astype(float)
