"""The values that an output can take, as far as the training rows show."""

from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array

FEW_VALUES = 30
MASS_SHARE = 0.05  # a value that this share of the rows take is a point mass
MASS_ROWS = 10


@dataclass(frozen=True)
class Support:
    values: Array | None  # all of them, if they are few and each was seen more than once
    whole: bool
    low: float
    high: float
    masses: Array

    @classmethod
    def of(cls, y: Array) -> "Support":
        values, counts = np.unique(y, return_counts=True)
        is_mass = counts >= max(MASS_SHARE * len(y), MASS_ROWS)
        is_list = len(values) <= FEW_VALUES and counts.min() > 1
        low = values[0] / 2 if values[0] >= 0 else -np.inf
        return cls(
            values if is_list else None,
            bool((values == values.round()).all()),
            values[0] if is_mass[0] else low,
            values[-1] if is_mass[-1] else np.inf,
            values[is_mass],
        )

    @property
    def is_discrete(self) -> bool:
        return self.whole or self.values is not None

    def nearest(self, y: Array) -> Array:
        """The possible value that is nearest to each y."""
        if self.values is not None:
            halfway = (self.values[1:] + self.values[:-1]) / 2
            return self.values[np.searchsorted(halfway, y)]
        y = y.clip(self.low, self.high)
        return y.round() if self.whole else y
