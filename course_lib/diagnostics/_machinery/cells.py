"""The share of the residual that neighbours have in common.

Cut the inputs into small cells. If residuals in one cell tend to have the same sign, there is
structure, of whatever shape: this sees the ripples and bumps that smooth probes miss.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib.diagnostics._machinery.ranks import Ranked
from course_lib.diagnostics._machinery.shares import Share

WAVES = 2  # structure is assumed to be no finer than this many waves along every input at once
ENOUGH_PAIRED = 0.9
MOST_INPUTS = 8  # with more, no table has rows enough for neighbours to be near


@dataclass(frozen=True)
class Grid:
    """The cells along some inputs, at the finest size that gives nearly every row a neighbour."""

    inputs: tuple[int, ...]
    share: Share
    blur: float  # cells see exp(−blur) of structure with WAVES waves along each input
    paired: float  # the share of the mean square in rows that have a neighbour

    def bound(self, z: float) -> float:
        """The largest removable share along these inputs that could look like this."""
        seen = self.paired * np.exp(-self.blur)
        high = self.share.interval(z).high
        return float(high / seen) if high < seen else 1.0

    def with_more_rows(self, factor: float, estimate: float) -> "Grid":
        """What to expect from `factor` times the rows, if the true share is `estimate`."""
        blur = self.blur * factor ** (-2 / len(self.inputs))
        seen = estimate * np.exp(-blur)
        share = replace(self.share, estimate=seen, grain=self.share.grain / factor)
        return Grid(self.inputs, share, blur, max(self.paired, ENOUGH_PAIRED))


def compare_neighbours(
    columns: Sequence[Ranked], r: Array, groups: Indices | None
) -> tuple[Grid, ...]:
    """Cells along all the inputs, and along each few, where they are sharper. Σ r² is 1."""
    axes = tuple(axis for axis, column in enumerate(columns) if column.distinct > 1) or (0,)
    if len(axes) > MOST_INPUTS:
        return ()
    sizes = range(1, min(len(axes), 4 if len(axes) <= 5 else 2))
    few = [subset for size in sizes for subset in combinations(axes, size)]
    return tuple(_grid([columns[i] for i in view], view, r, groups) for view in [*few, axes])


def _grid(
    columns: Sequence[Ranked], axes: tuple[int, ...], r: Array, groups: Indices | None
) -> Grid:
    for rows_per_cell in [1, *2 ** np.arange(2, 30)]:
        cell = _cells(columns, len(r) / rows_per_cell)
        share, has_neighbour = _pair_up(cell, r, groups)
        if has_neighbour.mean() >= ENOUGH_PAIRED:
            break
    sizes = np.bincount(cell)
    spread = 0.0
    for column in columns:
        centres = np.bincount(cell, column.rank) / np.maximum(sizes, 1)
        spread += np.square(column.rank - centres[cell]).sum()
    blur = (2 * np.pi * WAVES) ** 2 * spread / (len(r) - np.count_nonzero(sizes))
    return Grid(axes, share, blur, float(r**2 @ has_neighbour))


def _cells(columns: Sequence[Ranked], target: float) -> Indices:
    """About `target` cells. An input with few distinct values leaves more bins for the others."""
    cell = np.zeros(len(columns[0].rank), dtype=np.intp)
    for done, column in enumerate(sorted(columns, key=lambda column: column.distinct)):
        bins = min(max(round(target ** (1 / (len(columns) - done))), 1), column.distinct)
        cell = cell * bins + column.bins(bins)
        target /= bins
    return cell


def _pair_up(cell: Indices, r: Array, groups: Indices | None) -> tuple[Share, Array]:
    """Sum r_i r_j over pairs in one cell and different groups, weighted to count each row once."""
    count, total = np.bincount(cell), np.bincount(cell, r)
    if groups is None:
        own_total, pairs = r, count * (count - 1)
    else:
        # Rows that share both a cell and a group cannot vouch for each other.
        _, part = np.unique(groups * (cell.max() + 1) + cell, return_inverse=True)
        own_total = np.bincount(part, r)[part]
        pairs = count**2 - np.bincount(cell, np.bincount(part)[part])
    weight = ((pairs > 0) * count / np.maximum(pairs, 1))[cell]
    by_row = weight * r * (total[cell] - own_total)
    by_group = by_row if groups is None else np.bincount(groups, by_row)
    return Share.from_pairs(by_group, float(weight * r @ own_total)), 1.0 * (weight > 0)
