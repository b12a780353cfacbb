"""Put inputs and outputs of any scale into the units in which a network learns easily."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib._internal.frames import Encoding
from course_lib.bases import Box
from course_lib.fitting._machinery.smoother import less_trends
from course_lib.fitting._machinery.units import find_units
from course_lib.fitting.least_squares import Fit, fit_polynomial
from course_lib.fitting.stack import Stack, fit_stack
from course_lib.objectives._machinery.ranks import Ranks
from course_lib.objectives._machinery.rows import Rows
from course_lib.objectives.base import Batch

FEW_INPUTS = 2  # up to here the network finds the mean itself
KNOTS = 9
ROWS_PER_WAVE = 200
QUIET = 0.3


@dataclass(frozen=True)
class Scaling:
    """Inputs become a few waves of their ranks. Outputs lose their trend.

    With few inputs the trend is a straight line. With more, a small network would learn the rows
    by heart before it found the mean, so the trend is the stack's mean, and is an input too.
    """

    encoding: Encoding
    trend: Fit | Stack
    box: Box
    ranks: Ranks
    waves: int
    unit: float

    @classmethod
    def learn(cls, rows: Rows, seed: int) -> tuple["Scaling", Batch, Indices]:
        """It also returns the rows as scaled, and labels those that are held out together."""
        encoding, y = Encoding.of(rows.table, "rich"), rows.y
        x = encoding(rows.table)
        varied = max(int(np.count_nonzero(np.ptp(x, axis=0))), 1)
        trend: Fit | Stack
        if varied <= FEW_INPUTS:
            trend = fit_polynomial(x, y, degree=int((x != x[0]).any()))
            centre = trend.predict(x)
            units = find_units(x, y, less_trends(x, y), rows.groups, seed=seed)
        else:
            trend = fit_stack(rows.table, y, groups=rows.groups, seed=seed)
            centre, units = trend.out_of_fold, trend.units
            x = np.column_stack([x, centre])
        unit = float(np.std(y - centre))
        if unit <= 1e-13 * np.abs(y).max():
            raise ValueError("y is exactly linear in x, so it has no spread to learn")
        rows.name_the_wild(y - centre)
        box = Box.around(x)
        # Each wave is one more way to overfit, so their number follows the rows for each input.
        waves = int(np.clip(len(y) / varied**2 // ROWS_PER_WAVE, 1, 4))
        scaling = cls(encoding, trend, box, Ranks.of(box(x), KNOTS), waves, unit)
        standardised = (y - centre) / unit
        data = Batch(scaling._features(x), standardised[:, None], centre[:, None], unit)
        return scaling, data, units.code

    def __call__(self, table: Any) -> tuple[Array, Array]:
        """The network's features, and the trend as a column: y is trend + unit × its output."""
        x = self.encoding(table)
        if isinstance(self.trend, Fit):
            return self._features(x), self.trend.predict(x)[:, None]
        centre = self.trend.predict(table)[:, None]
        return self._features(np.hstack([x, centre])), centre

    def _features(self, x: Array) -> Array:
        u = self.box(x)
        angle = np.pi * (self.ranks(u)[:, :, None] * np.arange(1, self.waves + 1))
        angle = angle.reshape(len(u), -1)
        features = np.hstack([u.clip(-1, 1), np.sin(angle), np.cos(angle)])
        return features if isinstance(self.trend, Fit) else QUIET * features
