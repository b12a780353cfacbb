"""Inputs as ranks, so that neither their units nor their long tails matter."""

from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array


@dataclass(frozen=True)
class Ranks:
    """Call it on inputs (n, d) to get numbers from 0 to 1."""

    knots: list[tuple[Array, Array]]  # for each input: some of its values, and their ranks

    @classmethod
    def of(cls, x: Array, knots: int) -> "Ranks":
        levels, found = np.linspace(0, 1, knots), []
        for column in x.T:
            values, which = np.unique(np.quantile(column, levels), return_inverse=True)
            found.append((values, np.bincount(which, levels) / np.bincount(which)))
        return cls(found)

    def __call__(self, x: Array) -> Array:
        pairs = zip(x.T, self.knots, strict=True)
        return np.column_stack([np.interp(column, *knots) for column, knots in pairs])
