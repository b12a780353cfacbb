"""Everything that a verdict needs to know about a residual, measured once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course_lib._internal.arrays import Array, Indices, as_group_codes, as_pairs, as_vectors
from course_lib._internal.threads import single_threaded
from course_lib.diagnostics._machinery.cells import (
    Grid,
    compare_neighbours,
    parts,
    subsets,
    within_cells,
)
from course_lib.diagnostics._machinery.joint import Direction, probe_jointly
from course_lib.diagnostics._machinery.ranks import Ranked
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics._machinery.waves import strongest_wave
from course_lib.diagnostics.probes import ratio, residual_of

MIN_ROWS = 20
MAX_ROWS = 2_000_000
MAX_INPUTS = 20
MAX_VALUES = 10_000_000  # rows × inputs


@dataclass(frozen=True)
class Evidence:
    names: tuple[str, ...]
    rows: int
    groups: int  # independent units: the rows themselves, if none were grouped
    mean_square: float
    variance: float  # of y
    mean_square_error: float  # standard errors of log(mean square) ...
    unexplained_error: float  # ... and of log(mean square / variance)
    concentration: float  # the share of the mean square in the two worst rows (or runs of rows)
    joint: Share
    directions: tuple[Direction, ...]
    grids: tuple[Grid, ...]
    singles: Mapping[Share, tuple[int, ...]]  # probes that were made for this residual, with inputs

    @cached_property
    def local(self) -> dict[Share, tuple[int, ...]]:
        """The estimates of structure that is not smooth, and the inputs that each runs along."""
        found = {share: grid.inputs for grid in self.grids for share in (grid.share, *grid.finer)}
        return found | dict(self.singles)

    def z(self, tail: float) -> float:
        """The t quantile that leaves this much in the upper tail."""
        return float(-special.stdtrit(self.groups - 1, tail))

    def with_more_rows(self, factor: float, share: float) -> "Evidence":
        """What to expect from `factor` times the data, if the removable share is `share`."""
        joint = self.joint
        return replace(
            self,
            rows=round(self.rows * factor),
            groups=round(self.groups * factor),
            concentration=self.concentration / np.sqrt(factor),
            joint=Share(joint.name, share, joint.noise / factor, joint.grain / factor),
            directions=(),
            singles={},
            grids=tuple(grid.with_more_rows(factor, share) for grid in self.grids),
        )


@single_threaded
def gather_evidence(
    x: ArrayLike,
    y: ArrayLike,
    prediction: ArrayLike,
    groups: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> Evidence:
    names = getattr(x, "columns", None) if names is None else names
    x, y = as_pairs(x, y)
    y, prediction = as_vectors(y=y, prediction=prediction)
    n, d = x.shape
    require_within_limits(n, d)
    names = input_names(names, d)
    if np.ptp(y) == 0:
        raise ValueError("y is constant, so there is nothing to predict")
    codes = None if groups is None else as_group_codes(groups, n)
    if codes is not None:
        order = np.argsort(codes, kind="stable")
        x, y, prediction, codes = x[order], y[order], prediction[order], codes[order]

    residual = residual_of(y, prediction)
    r, mean_square = _unit_length(residual, "the residual")
    deviation, variance = _unit_length(y - y.mean(), "y")

    inputs = [Ranked.of(name, column, r) for name, column in zip(names, x.T, strict=True)]
    # The prediction is a function of the inputs too, and often the one that its error follows.
    columns = [*inputs, Ranked.of("the prediction", prediction, r)]
    grids = [compare_neighbours(columns, (d,), r, codes)[0]]
    for axes in subsets(d):
        grid, cell = compare_neighbours(columns, axes, r, codes)
        grids.append(grid)
    joint, directions, rough = probe_jointly(inputs, prediction - np.median(prediction), r, codes)
    rough = ratio(rough, np.sqrt(n * mean_square) or np.inf)  # in the units of r
    singles = {
        _roughness("the prediction's own wiggles", rough, r, codes): (),
        _roughness("the prediction's jitter", within_cells(rough, cell), r, codes): (),
        **dict(filter(None, [strongest_wave(x, names, r, codes)])),
    }

    excess = r**2 - np.mean(r**2)
    worst = np.sort(_per_unit(excess, None if codes is None else parts(cell, codes)))[-2:]
    return Evidence(
        names=names,
        rows=n,
        groups=n if codes is None else int(codes.max()) + 1,
        mean_square=mean_square,
        variance=variance,
        mean_square_error=float(np.linalg.norm(_per_unit(excess, codes))),
        unexplained_error=float(np.linalg.norm(_per_unit(r**2 - deviation**2, codes))),
        concentration=float(worst.clip(0).sum()),
        joint=joint,
        directions=tuple(directions),
        grids=tuple(grids),
        singles=singles,
    )


def require_within_limits(rows: int, inputs: int) -> None:
    if not MIN_ROWS <= rows <= MAX_ROWS:
        raise ValueError(f"a diagnosis takes {MIN_ROWS} to {MAX_ROWS:,} rows, not {rows:,}")
    if inputs > MAX_INPUTS:
        raise ValueError(f"a diagnosis takes at most {MAX_INPUTS} inputs, not {inputs:,}")
    if rows * inputs > MAX_VALUES:
        raise ValueError(
            f"a diagnosis takes at most {MAX_VALUES:,} input values; "
            f"with {inputs} inputs, pass at most {MAX_VALUES // inputs:,} rows"
        )


def input_names(names: Sequence[str] | None, inputs: int) -> tuple[str, ...]:
    if names is None:
        return ("x",) if inputs == 1 else tuple(f"x[{axis}]" for axis in range(inputs))
    if isinstance(names, str) or len(names) != inputs:
        raise ValueError(f"names must be a list with one name for each of the {inputs} input(s)")
    return tuple(str(name) for name in names)


def _roughness(name: str, rough: Array, r: Array, groups: Indices | None) -> Share:
    """An overfit model's error follows the rough part of its own predictions.

    That part cannot cost more than its own size. The cap matters for cross-validated predictions,
    in which a minute roughness can mirror each row's own noise.
    """
    share = Share.along(name, rough, r, groups)
    return replace(share, estimate=min(share.estimate, float(rough @ rough)))


def _unit_length(values: Array, name: str) -> tuple[Array, float]:
    """The values scaled so that their squares add up to 1, and their mean square."""
    largest = np.abs(values).max()
    if largest > 1e140 or 0 < largest < 1e-140:
        raise ValueError(f"{name} is of size {largest:.0e}, and its square is out of range")
    mean_square = float(np.mean(values**2))
    return ratio(values, np.sqrt(len(values) * mean_square)), mean_square


def _per_unit(values: Array, codes: Indices | None) -> Array:
    return values if codes is None else np.bincount(codes, values)
