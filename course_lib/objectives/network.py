"""The one small neural network that every objective uses."""

from itertools import pairwise
from typing import TypeAlias

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array

WIDTH = 48
Weights: TypeAlias = list[tuple[Array, Array]]


def new_network(inputs: int, outputs: int, rng: Generator) -> Weights:
    """Two hidden layers, with random weights that keep the size of a signal as it passes."""
    sizes = [inputs, WIDTH, WIDTH, outputs]
    layers = [(rng.normal(0, np.sqrt(2 / m), (m, n)), np.zeros(n)) for m, n in pairwise(sizes)]
    layers[-1] = (0.2 * layers[-1][0], layers[-1][1])  # start near zero, but not at it
    return layers


def network(weights: Weights, *inputs: Array) -> Array:
    """Each layer is a linear map, and each but the last then sets negative values to zero."""
    h = np.concatenate(inputs, axis=1) if len(inputs) > 1 else inputs[0]
    for W, b in weights[:-1]:
        h = np.dot(h, W) + b
        h = h * (h > 0)
    W, b = weights[-1]
    return np.dot(h, W) + b


def positive(raw: Array) -> Array:
    """A width. It has a least value, so that likelihood cannot shrink it onto repeated outputs."""
    return 0.002 + np.exp(raw)


def log_gaussian(y: Array, mu: Array | float = 0.0, s: Array | float = 1.0) -> Array:
    return -np.log(s) - ((y - mu) / s) ** 2 / 2 - np.log(2 * np.pi) / 2
