"""Noise that is spread evenly, so that a sampler's mean and quantiles need few draws."""

from functools import cache
from typing import Any

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from course_lib._internal.arrays import Array

POINTS = 512
DIMENSIONS = 64  # of one Sobol sequence; a sampler that asks for more starts another


class EvenNoise:
    """Stands in for a random generator, and gives each run of POINTS rows the same Sobol points.

    So a row's result does not depend on the other rows, and changes smoothly with its inputs.
    """

    def __init__(self) -> None:
        self.used = 0

    def random(self, size: tuple[int, int]) -> Array:
        rows, columns = size
        points = [_coordinate(self.used + column) for column in range(columns)]
        self.used += columns
        return np.tile(np.column_stack(points), (rows // POINTS, 1))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        shape = size or np.shape(loc)
        z = ndtri(self.random((POINTS, int(np.prod(shape[1:])))))
        return loc + scale * np.tile(z, (shape[0] // POINTS, 1)).reshape(shape)


def _coordinate(index: int) -> Array:
    sequence, column = divmod(index, DIMENSIONS)
    return _sobol(sequence)[:, column]


@cache
def _sobol(sequence: int) -> Array:
    """Each coordinate visits the middle of each of POINTS equal cells once."""
    points = qmc.Sobol(DIMENSIONS, seed=sequence).random(POINTS)
    return (np.floor(points * POINTS) + 0.5) / POINTS


class EvenVectors:
    """The same for a joint law, whose noise has many coordinates that must be uncorrelated."""

    def __init__(self, points: int) -> None:
        self.points, self.used = points, 0

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        shape = size or np.shape(loc)
        first, self.used = self.used, self.used + int(np.prod(shape[1:]))
        z = _normal_points(self.points, self.used)[:, first:]
        return loc + scale * np.tile(z, (shape[0] // self.points, 1)).reshape(shape)


@cache
def _normal_points(count: int, dimensions: int) -> Array:
    """One Sobol sequence, and then shuffled copies of its first coordinate."""
    leading = (np.floor(_sobol(0)[:count, :dimensions] * count) + 0.5) / count
    rng = np.random.default_rng(0)
    rest = [rng.permutation(leading[:, 0]) for _ in range(dimensions - DIMENSIONS)]
    return ndtri(np.column_stack([leading, *rest]))
