"""Put inputs and outputs of any scale into the units in which a network learns easily."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array
from course_lib.bases import Box
from course_lib.fitting.least_squares import Fit, fit_polynomial


@dataclass(frozen=True)
class Scaling:
    """Inputs become a few waves of their ranks. Outputs lose their straight-line trend."""

    box: Box
    knots: list[tuple[Array, Array]]  # for each input: some of its values, and their ranks
    waves: int
    trend: Fit
    unit: float

    @classmethod
    def of(cls, x: Array, y: Array) -> "Scaling":
        trend = fit_polynomial(x, y, degree=int((x != x[0]).any()))
        unit = float(np.std(y - trend.predict(x)))
        if unit <= 1e-13 * np.abs(y).max():
            raise ValueError("y is constant, or exactly linear in x, so it has no spread to learn")
        box, levels, knots = Box.around(x), np.linspace(0, 1, 9), []
        for column in box(x).T:
            values, which = np.unique(np.quantile(column, levels), return_inverse=True)
            knots.append((values, np.bincount(which, levels) / np.bincount(which)))
        # Each wave is one more way to overfit, so their number follows the rows for each input.
        waves = int(np.clip(len(y) / x.shape[1] ** 2 // 200, 1, 4))
        return cls(box, knots, waves, trend, unit)

    def features(self, x: ArrayLike) -> Array:
        u = self.box(x)
        rank = np.column_stack(
            [np.interp(c, *knots) for c, knots in zip(u.T, self.knots, strict=True)]
        )
        angle = np.pi * (rank[:, :, None] * np.arange(1, self.waves + 1)).reshape(len(u), -1)
        return np.hstack([u.clip(-1, 1), np.sin(angle), np.cos(angle)])

    def standardise(self, y: Array, x: ArrayLike) -> Array:
        return ((y - self.trend.predict(x)) / self.unit)[:, None]

    def restore(self, y: Array, x: ArrayLike) -> Array:
        return self.trend.predict(x) + self.unit * y[..., 0]
