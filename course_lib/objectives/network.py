"""The one small neural network that every objective uses (chapter 8)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import autograd.numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array

WIDTH = 48
LEAST_WIDTH = 0.002  # of a density, in standardised units
Weights: TypeAlias = list[tuple[Array, Array]]


def new_network(
    inputs: int, outputs: int, rng: Generator, hidden: Sequence[int] = (WIDTH, WIDTH)
) -> Weights:
    r"""Random weights for a network with two hidden layers, or more (chapter 8).

    A layer with :math:`m` inputs keeps the size of a signal if its weights have

    .. math:: \operatorname{Var}(W_{ij}) = 2 / m.

    Parameters
    ----------
    inputs, outputs : int
    rng : numpy.random.Generator
    hidden : sequence of int
        The width of each hidden layer.

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.objectives.network import new_network
    >>> [W.shape for W, b in new_network(3, 2, np.random.default_rng(0))]
    [(3, 48), (48, 48), (48, 2)]
    """
    sizes = [inputs, *hidden, outputs]
    layers = []
    for m, n in pairwise(sizes):
        W = rng.normal(0, np.sqrt(2 / m), (m, n))
        layers.append((W, np.zeros(n)))
    W *= 0.2  # the last layer starts near zero, but not at it
    return layers


def network(weights: Weights, *inputs: Array) -> Array:
    r"""Apply each linear map, and after all but the last set negative values to zero (chapter 8).

    .. math:: h \leftarrow \max(h W + b,\ 0)

    Parameters
    ----------
    weights : list of (W, b)
    *inputs : arrays, (n, any)
        They are put side by side.

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.objectives.network import network
    >>> absolute_value = [(np.array([[1, -1]]), 0), (np.array([[1], [1]]), 0)]
    >>> network(absolute_value, np.array([[-3], [2]])).tolist()
    [[3], [2]]
    """
    h = np.concatenate(inputs, axis=1) if len(inputs) > 1 else inputs[0]
    for W, b in weights[:-1]:
        h = np.dot(h, W) + b
        h = h * (h > 0)
    W, b = weights[-1]
    return np.dot(h, W) + b


def positive(raw: Array) -> Array:
    r"""Turn any output of a network into a width (chapter 8).

    .. math:: s = 0.002 + e^{\text{raw}}

    The least value stops a likelihood from shrinking the width onto repeated outputs.

    Parameters
    ----------
    raw : array

    Examples
    --------
    >>> from course_lib.objectives.network import positive
    >>> print(positive(0.0), positive(-1000.0))
    1.002 0.002
    """
    return LEAST_WIDTH + np.exp(raw)


def log_gaussian(y: Array, mu: Array | float = 0.0, s: Array | float = 1.0) -> Array:
    r"""The logarithm of a Gaussian density (chapter 6).

    .. math:: -\log s - \frac{(y - \mu)^2}{2 s^2} - \tfrac12 \log 2\pi

    Parameters
    ----------
    y : array
    mu, s : float or array
        The mean and the standard deviation.

    Examples
    --------
    >>> from course_lib.objectives.network import log_gaussian
    >>> print(log_gaussian(0.0).round(3))
    -0.919
    """
    z = (y - mu) / s
    return -np.log(s) - z**2 / 2 - np.log(2 * np.pi) / 2
