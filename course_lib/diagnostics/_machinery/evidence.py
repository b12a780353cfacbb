"""Everything that a verdict needs to know about a residual, measured once."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import special

from course_lib._internal.arrays import Array
from course_lib._internal.cases import Case, read_case
from course_lib._internal.columns import Category
from course_lib._internal.threads import single_threaded
from course_lib._internal.wild_rows import describe_wild_rows, wild_rows
from course_lib.diagnostics._machinery.cells import Grid, compare_neighbours
from course_lib.diagnostics._machinery.joint import Direction, probe_jointly
from course_lib.diagnostics._machinery.ranks import Ranked
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics.challenge import Challenge, challenge
from course_lib.diagnostics.probes import ratio, residual_of
from course_lib.fitting._machinery.challenger import (
    Rows,
    correction_to,
    importances,
    unaided_prediction,
)
from course_lib.fitting._machinery.leaks import seems_fitted_to_these_rows
from course_lib.fitting._machinery.smoother import less_trends
from course_lib.fitting._machinery.units import Units, find_units

MOST_PROBED = 150_000  # rows, which bound a share to within a tenth of a percent
EXACT = 1e-12  # of Var(y): an error of our own that is this small comes from the solver
NOTABLE_GAIN = 0.005  # below it, we do not ask which inputs it comes from


@dataclass(frozen=True, eq=False)
class Evidence:
    case: Case = field(repr=False)
    units: Units = field(repr=False)
    residual: Array = field(repr=False)
    correction: Array = field(repr=False)  # the challenger's, to the predictions
    rows: int
    groups: int  # independent units: the rows themselves, if none were kept together
    mean_square: float
    variance: float  # of y
    mean_square_error: float  # standard errors of log(mean square) ...
    unexplained_error: float  # ... and of log(mean square / variance)
    concentration: float  # the share of the mean square in the two worst rows
    joint: Share
    directions: tuple[Direction, ...]
    grids: tuple[Grid, ...]
    challenge: Challenge
    importances: Array  # each input's part in the challenger's gain
    overfits: bool  # does the challenger gain by smoothing the predictions?
    seen_before: bool  # do the predictions seem to have been fitted to these rows?
    wild: str  # names the few rows that hold most of the error, if some do
    tests: int = 1  # how many verdicts, on the parts of one output, share the chance of an alarm

    def z(self, tail: float) -> float:
        """The t quantile that leaves this much in the upper tail."""
        return float(-special.stdtrit(self.groups - 1, tail))

    def with_more_rows(self, factor: float, share: float) -> "Evidence":
        """What to expect from `factor` times the data, if the removable share is `share`."""
        return replace(
            self,
            rows=round(self.rows * factor),
            groups=round(self.groups * factor),
            concentration=self.concentration / np.sqrt(factor),
            joint=Share(share, self.joint.noise / factor, self.joint.grain / factor),
            directions=(),
            grids=tuple(grid.with_more_rows(factor, share) for grid in self.grids),
            challenge=replace(self.challenge, gain=0, gain_error=0, agreement=0),
        )


def gather_evidence(
    x: Any, y: Any, prediction: Any, groups: Any = None, *, cache: bool = False
) -> Evidence:
    return evidence_in(read_case(x, y, prediction, groups, None), None, cache)


@single_threaded
def evidence_in(case: Case, time_series: bool | None, cache: bool) -> Evidence:
    """For one output."""
    y, model = case.y, case.prediction
    pilot = less_trends(case.features, y) if model is None else residual_of(y, model)
    units = find_units(case.x, y, pilot, case.groups, time_series)
    rows = Rows(case.features, y, units, case.coded)
    unaided = unaided_prediction(rows, on_disk=cache)
    if model is None:
        model = y if np.mean((y - unaided) ** 2) < EXACT * y.var() else unaided
        if not units.blocks:  # a better residual may show a memory that the first one hid
            units = find_units(case.x, y, y - model, case.groups, time_series)
    residual = residual_of(y, model)
    seen_before, correction = False, np.zeros(len(y))
    if case.prediction is not None:  # or else the model is the challenger
        seen_before, correction = try_to_beat(model, residual, unaided, rows)
    result = challenge(residual, correction, units.code)

    some = units.shuffled[:MOST_PROBED]
    r, code = _unit_length(residual[some]), None if units.count == len(y) else units.code[some]
    inputs = [Ranked.of(name, c[some], r) for name, c in zip(case.names, case.x.T, strict=True)]
    joint, directions = probe_jointly(inputs, r, code, [kind is Category for kind in case.kinds])

    squares = _unit_length(residual) ** 2
    wild = wild_rows(residual)
    labels = [case.labels[i] for i in np.flatnonzero(case.kept)[wild]]
    notable = result.gain > NOTABLE_GAIN
    return Evidence(
        *(case, units, residual, correction),
        rows=len(y),
        groups=units.count,
        mean_square=float(np.mean(residual**2)),
        variance=float(y.var()),
        **sampling_errors(residual, y - y.mean(), units),
        joint=joint,
        directions=tuple(directions),
        grids=compare_neighbours(inputs, r, code),
        challenge=result,
        importances=importances(rows, correction, case.source) if notable else np.zeros(0),
        # If the predictions are the mean plus noise, the correction is minus that noise.
        overfits=bool(-correction @ (model - model.mean()) > correction @ correction / 2),
        seen_before=seen_before,
        wild=describe_wild_rows(labels, y[wild], squares[wild].sum()) if labels else "",
    )


def try_to_beat(model: Array, residual: Array, unaided: Array, rows: Rows) -> tuple[bool, Array]:
    """Whether the model seems to have seen these rows, and the challenger's correction to it."""
    if seems_fitted_to_these_rows(rows, residual, rows.y - unaided):
        return True, unaided - model
    return False, correction_to(model, unaided, rows)


def sampling_errors(residual: Array, deviation: Array, units: Units) -> dict[str, Any]:
    """Three fields of `Evidence`, from the size of each row's residual and of its y − mean."""
    squares, deviations = _unit_length(residual) ** 2, _unit_length(deviation) ** 2
    excess = squares - squares.mean()
    return {
        "mean_square_error": float(np.linalg.norm(np.bincount(units.code, excess))),
        "unexplained_error": float(np.linalg.norm(np.bincount(units.code, squares - deviations))),
        "concentration": float(np.partition(excess, -2)[-2:].sum()),
    }


def _unit_length(values: Array) -> Array:
    scaled = ratio(values, np.abs(values).max())
    return ratio(scaled, float(np.linalg.norm(scaled)))
