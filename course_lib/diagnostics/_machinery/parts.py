"""The parts of a residual with several columns: the whole, each component, each wavenumber.

A part is a set of columns. For it, the product of two rows' residuals is their inner product over
those columns. So every sum over pairs adds up over columns, and is computed once for all parts.
Its error is measured row by row, which allows for any correlation between the columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from course_lib._internal.arrays import Array, Indices
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics.probes import ratio


@dataclass(frozen=True)
class Parts:
    r: Array  # (n, columns)
    columns: list[Indices]  # of each part

    def pooled(self, squares: Array) -> Array:
        """Add up the last axis within each part, as a share of that part's Σ r²."""
        return (self._pooling @ squares.T).T

    def shares(self, by_group: Array, noise: Array) -> list[Share]:
        pairs = zip(self.pooled(by_group).T, self.pooled(noise), strict=True)
        return [Share.from_pairs(between, float(within)) for between, within in pairs]

    @cached_property
    def _pooling(self) -> sparse.csr_array:
        column = np.concatenate(self.columns)
        part = np.repeat(np.arange(len(self.columns)), [len(each) for each in self.columns])
        totals = np.bincount(part, np.sum(self.r**2, axis=0)[column])
        weight = ratio(1.0 * (totals > 0), totals)[part]
        return sparse.csr_array((weight, (part, column)), (len(self.columns), self.r.shape[1]))
