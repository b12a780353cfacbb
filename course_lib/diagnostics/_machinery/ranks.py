"""Inputs as ranks, which are the same in any units and spread a skewed input out evenly."""

from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array, Indices


@dataclass(frozen=True)
class Ranked:
    name: str
    rank: Array  # in (0, 1); tied values share the middle of their ranks
    level: Indices  # 0 for the least value, 1 for the next distinct one, ...
    distinct: int

    @classmethod
    def of(cls, name: str, values: Array, r: Array) -> "Ranked":
        """Ranks run the way that makes them rise with r, so that x and −x rank alike."""
        _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
        below = np.cumsum(counts) - counts / 2
        if (below[level] - len(r) / 2) @ r < 0:
            below, level = len(r) - below[::-1], len(counts) - 1 - level
        return cls(name, below[level] / len(r), level, len(counts))

    def bins(self, count: int) -> Indices:
        """Cut into this many bins of about equal numbers of rows. Ties stay together."""
        return self.level if count >= self.distinct else (self.rank * count).astype(np.intp)
