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


@dataclass(frozen=True)
class Grid:
    """The cells along some inputs, at the finest size that gives nearly every row a neighbour."""

    inputs: tuple[int, ...]
    share: Share
    finer: tuple[Share, ...]  # smaller cells: sharper, but with fewer pairs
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
        return Grid(self.inputs, share, (), blur, max(self.paired, ENOUGH_PAIRED))


def subsets(inputs: int) -> list[tuple[int, ...]]:
    """Cells are sharper along fewer inputs, so look along each few of them, and last along all."""
    sizes = range(1, min(inputs, 4 if inputs <= 5 else 3))
    few = [subset for size in sizes for subset in combinations(range(inputs), size)]
    return [*few, tuple(range(inputs))]


def compare_neighbours(
    columns: Sequence[Ranked], axes: tuple[int, ...], r: Array, groups: Indices | None
) -> tuple[Grid, Indices]:
    """The grid along these columns, and each row's cell in it. r is scaled so that Σ r² = 1."""
    chosen = [columns[axis] for axis in axes]
    name = "local structure in " + ", ".join(column.name for column in chosen)
    shares, target = [], float(len(r))
    while True:
        cell = _cells(chosen, target)
        share, has_neighbour = _pair_up(name, cell, r, groups)
        shares.append(share)
        if has_neighbour.mean() >= ENOUGH_PAIRED:
            break
        target /= 4 if len(shares) == 1 else 2
    degrees_of_freedom = len(r) - np.count_nonzero(np.bincount(cell))
    spread = sum(np.square(within_cells(column.rank, cell)).sum() for column in chosen)
    blur = (2 * np.pi * WAVES) ** 2 * spread / degrees_of_freedom
    return Grid(axes, share, tuple(shares[:-1]), blur, float(r**2 @ has_neighbour)), cell


def within_cells(values: Array, cell: Indices) -> Array:
    """Each value less the mean of its cell."""
    return values - (np.bincount(cell, values) / np.maximum(np.bincount(cell), 1))[cell]


def parts(cell: Indices, groups: Indices) -> Indices:
    """Label the rows that share both a cell and a group: they cannot vouch for each other."""
    return np.unique(groups * (cell.max() + 1) + cell, return_inverse=True)[1]


def _cells(columns: Sequence[Ranked], target: float) -> Indices:
    """About `target` cells. An input with few distinct values leaves more bins for the others."""
    cell = np.zeros(len(columns[0].rank), dtype=np.intp)
    for done, column in enumerate(sorted(columns, key=lambda column: column.distinct)):
        bins = min(max(round(target ** (1 / (len(columns) - done))), 1), column.distinct)
        cell = cell * bins + column.bins(bins)
        target /= bins
    return cell


def _pair_up(name: str, cell: Indices, r: Array, groups: Indices | None) -> tuple[Share, Array]:
    """Sum r_i r_j over pairs in one cell and different groups, weighted to count each row once."""
    count, total = np.bincount(cell), np.bincount(cell, r)
    if groups is None:
        own_total, pairs = r, count * (count - 1)
    else:
        part = parts(cell, groups)
        own_total = np.bincount(part, r)[part]
        pairs = count**2 - np.bincount(cell, np.bincount(part)[part])
    weight = ((pairs > 0) * count / np.maximum(pairs, 1))[cell]
    by_row = weight * r * (total[cell] - own_total)
    by_group = by_row if groups is None else np.bincount(groups, by_row)
    return Share.from_pairs(name, by_group, float(weight * r @ own_total)), 1.0 * (weight > 0)
