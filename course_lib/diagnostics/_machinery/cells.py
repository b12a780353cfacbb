"""The share of the residual that neighbours have in common.

Cut the inputs into small cells. If residuals in one cell tend to have the same sign, there is
structure, of whatever shape: this sees the ripples and bumps that smooth probes miss.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib.diagnostics._machinery.parts import Parts
from course_lib.diagnostics._machinery.ranks import Ranked
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics.probes import sum_by_group

WAVES = 2  # structure is assumed to be no finer than this many waves along every input at once
# A point of a field depends sharply on only the few inputs near it. So there we assume WAVES along
# any LOCAL_INPUTS inputs, and something gentler along more.
LOCAL_INPUTS, WAVES_IN_A_FIELD = 3, 0.5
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


@dataclass(frozen=True)
class Cells:
    """Which rows vouch for each other: those in one cell and different groups."""

    cell: Indices
    groups: Indices | None
    own: Indices | None  # numbers the rows that share both a cell and a group
    weight: Array  # of each row's pairs, so that it counts once; 0 if it has no neighbour

    @classmethod
    def along(cls, columns: Sequence[Ranked], groups: Indices | None) -> "Cells":
        for rows_per_cell in [1, *2 ** np.arange(2, 30)]:
            cell = _cells(columns, len(columns[0].rank) / rows_per_cell)
            count, own = np.bincount(cell), None
            if groups is None:
                pairs = count * (count - 1)
            else:
                _, own = np.unique(groups * (cell.max() + 1) + cell, return_inverse=True)
                pairs = count**2 - np.bincount(cell, np.bincount(own)[own])
            weight = ((pairs > 0) * count / np.maximum(pairs, 1))[cell]
            if np.mean(weight > 0) >= ENOUGH_PAIRED:
                break
        return cls(cell, groups, own, weight)

    def blur(self, columns: Sequence[Ranked], waves: float) -> float:
        sizes = np.bincount(self.cell)
        spread = 0.0
        for column in columns:
            centres = np.bincount(self.cell, column.rank) / np.maximum(sizes, 1)
            spread += np.square(column.rank - centres[self.cell]).sum()
        return (2 * np.pi * waves) ** 2 * spread / (len(self.cell) - np.count_nonzero(sizes))

    def pair_up(self, r: Array) -> tuple[Array, Any, Any]:
        """For each column: Σ w r_i r_j by group, the same within groups, and the paired Σ r²."""
        own_total = r if self.own is None else sum_by_group(r, self.own)[self.own]
        weighted = (self.weight * r.T).T
        by_row = weighted * (sum_by_group(r, self.cell)[self.cell] - own_total)
        by_group = by_row if self.groups is None else sum_by_group(by_row, self.groups)
        return by_group, np.vecdot(weighted.T, own_total.T), r.T**2 @ (1.0 * (self.weight > 0))


def compare_neighbours(
    columns: Sequence[Ranked], r: Array, groups: Indices | None
) -> tuple[Grid, ...]:
    """Cells along all the inputs, and along each few, where they are sharper. Σ r² is 1."""
    grids = []
    for view, cells, blur in _views(columns, groups, is_field=False):
        by_group, noise, paired = cells.pair_up(r)
        grids.append(Grid(view, Share.from_pairs(by_group, float(noise)), blur, float(paired)))
    return tuple(grids)


def compare_neighbours_in_parts(
    columns: Sequence[Ranked], parts: Parts, groups: Indices | None, is_field: bool
) -> list[tuple[Grid, ...]]:
    """The same for each part of a residual with several columns."""
    grids: list[list[Grid]] = [[] for _ in parts.columns]
    for view, cells, blur in _views(columns, groups, is_field):
        by_group, noise, paired = cells.pair_up(parts.r)
        measured = zip(grids, parts.shares(by_group, noise), parts.pooled(paired), strict=True)
        for found, share, seen in measured:
            found.append(Grid(view, share, blur, float(seen) or 1.0))
    return [tuple(found) for found in grids]


def _views(
    columns: Sequence[Ranked], groups: Indices | None, is_field: bool
) -> Iterator[tuple[tuple[int, ...], Cells, float]]:
    axes = tuple(axis for axis, column in enumerate(columns) if column.distinct > 1) or (0,)
    if len(axes) > MOST_INPUTS:
        return
    sizes = range(1, min(len(axes), LOCAL_INPUTS + 1 if is_field or len(axes) <= 5 else 2))
    few = [subset for size in sizes for subset in combinations(axes, size)]
    for view in [*few, axes]:
        along = [columns[i] for i in view]
        cells = Cells.along(along, groups)
        waves = WAVES_IN_A_FIELD if is_field and len(view) > LOCAL_INPUTS else WAVES
        yield view, cells, cells.blur(along, waves)


def _cells(columns: Sequence[Ranked], target: float) -> Indices:
    """About `target` cells. An input with few distinct values leaves more bins for the others."""
    cell = np.zeros(len(columns[0].rank), dtype=np.intp)
    for done, column in enumerate(sorted(columns, key=lambda column: column.distinct)):
        bins = min(max(round(target ** (1 / (len(columns) - done))), 1), column.distinct)
        cell = cell * bins + column.bins(bins)
        target /= bins
    return cell
