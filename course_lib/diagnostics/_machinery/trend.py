"""A residual along one input, reduced to a few numbers that can be drawn."""

from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.diagnostics._machinery.ranks import Ranked


@dataclass(frozen=True)
class Trend:
    """For each bin: the mean input, the mean residual, and its 10% and 90% quantiles."""

    name: str
    kind: type  # of column
    x: Array
    mean: Array
    low: Array
    high: Array

    @classmethod
    def along(cls, name: str, kind: type, x: Array, residual: Array) -> "Trend":
        x, residual = x[~np.isnan(x)], residual[~np.isnan(x)]
        bins = Ranked.of(name, x, residual).bins(int(np.clip(len(x) // 25, 4, 80)))
        members = [bins == code for code in np.flatnonzero(np.bincount(bins))]
        rows = [
            (x[m].mean(), residual[m].mean(), *np.quantile(residual[m], [0.1, 0.9]))
            for m in members
        ]
        return cls(name, kind, *np.transpose(sorted(rows)))
