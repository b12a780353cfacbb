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

# With so few inputs, and so many rows, the network can find the mean by itself.
FEW_INPUTS, MANY_ROWS = 2, 2000
KNOTS = 9
ROWS_PER_WAVE = 200
QUIET = 0.3  # beside a stack the features are this small, so that a common shape is learned first
ROUNDING = 1e-13


@dataclass(frozen=True)
class Scaling:
    """Inputs become a few waves of their ranks. Outputs lose their trend.

    Where a small network would learn the rows by heart before it found the mean, the trend is more
    than a line: it includes the mean from a stack of learners, which is then an input too.
    """

    encoding: Encoding
    line: Fit
    stack: Stack | None  # fitted to what the line leaves
    box: Box
    ranks: Ranks
    waves: int
    unit: float

    @classmethod
    def learn(cls, rows: Rows, seed: int) -> tuple["Scaling", Batch, Indices]:
        """It also returns the rows as scaled, and labels those that are held out together."""
        encoding, y = Encoding.of(rows.table, "rich"), rows.y
        x = encoding(rows.table)
        varied = int(np.count_nonzero(np.ptp(x, axis=0)))
        # With many inputs the stack has lines of its own, and its trees do better on y as it is.
        line = fit_polynomial(x, y, degree=int(0 < varied <= FEW_INPUTS))
        trend, stack = line.predict(x), None
        _require_spread(y, trend)
        if varied <= FEW_INPUTS and len(y) >= MANY_ROWS:
            units = find_units(x, y, less_trends(x, y), rows.groups, seed=seed)
        else:
            stack = fit_stack(rows.table, y - trend, groups=rows.groups, seed=seed)
            trend, units = trend + stack.out_of_fold, stack.units
            x = np.column_stack([x, trend])
            _require_spread(y, trend)
        rows.name_the_wild(y - trend)
        box, unit = Box.around(x), float(np.std(y - trend))
        # Each wave is one more way to overfit, so their number follows the rows for each input.
        waves = int(np.clip(len(y) / max(varied, 1) ** 2 // ROWS_PER_WAVE, 1, 4))
        scaling = cls(encoding, line, stack, box, Ranks.of(box(x), KNOTS), waves, unit)
        standardised = (y - trend) / unit
        data = Batch(scaling._features(x), standardised[:, None], trend[:, None], unit)
        return scaling, data, units.code

    def __call__(self, table: Any) -> tuple[Array, Array]:
        """The network's features, and the trend as a column: y is trend + unit × its output."""
        x = self.encoding(table)
        trend = self.line.predict(x)
        if self.stack:
            trend = trend + self.stack.predict(table)
            x = np.column_stack([x, trend])
        return self._features(x), trend[:, None]

    def _features(self, x: Array) -> Array:
        u = self.box(x)
        angle = np.pi * (self.ranks(u)[:, :, None] * np.arange(1, self.waves + 1))
        angle = angle.reshape(len(u), -1)
        features = np.hstack([u.clip(-1, 1), np.sin(angle), np.cos(angle)])
        return QUIET * features if self.stack else features


def _require_spread(y: Array, trend: Array) -> None:
    if np.std(y - trend) <= ROUNDING * np.abs(y).max():
        raise ValueError("y is an exact function of x, so it has no spread to learn")
