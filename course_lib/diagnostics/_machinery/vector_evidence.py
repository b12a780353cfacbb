"""The evidence in a residual with several components: in all, and in each part."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib._internal.cases import Case
from course_lib._internal.columns import Category
from course_lib._internal.threads import single_threaded
from course_lib._internal.waves import wavenumbers
from course_lib._internal.wild_rows import describe_wild_rows, wild_rows
from course_lib.diagnostics._machinery.cells import compare_neighbours_in_parts
from course_lib.diagnostics._machinery.evidence import (
    EXACT,
    MOST_PROBED,
    NOTABLE_GAIN,
    Evidence,
    sampling_errors,
    try_to_beat,
)
from course_lib.diagnostics._machinery.grid import as_waves, grid_of
from course_lib.diagnostics._machinery.joint import probe_parts
from course_lib.diagnostics._machinery.parts import Parts
from course_lib.diagnostics._machinery.ranks import Ranked
from course_lib.diagnostics.challenge import challenge
from course_lib.diagnostics.probes import ratio, residual_of, standardise
from course_lib.diagnostics.verdict import NO_NOISE
from course_lib.fitting._machinery.challenger import Rows, importances, unaided_prediction
from course_lib.fitting._machinery.shared_learners import leading
from course_lib.fitting._machinery.smoother import less_trends
from course_lib.fitting._machinery.units import Units, find_units

FEW = 3  # components, each of which gets the whole stack; more share their learners
SURE = 3  # standard errors
ROUNDING = 1e-20  # of the variance of y: a part with less error than this has none


@dataclass(frozen=True, eq=False)
class Pieces:
    components: dict[Any, Evidence]
    wavenumbers: dict[int, Evidence]
    grid: tuple[int, ...]  # the shape of the field, or ()


class Columns(NamedTuple):
    """The output, the residual and the challenger's correction, in one set of coordinates."""

    y: Array
    residual: Array
    correction: Array


@single_threaded
def gather_vector_evidence(
    case: Case, field: bool | tuple[int, ...] | None, time_series: bool | None, cache: bool
) -> tuple[Evidence, Pieces]:
    grid = grid_of(case.y, field, is_named=case.outputs is not None)
    units, points, seen_before = _challenged(case, time_series, cache)
    k = case.y.shape[1]
    columns, members = points, [np.arange(k), *np.arange(k)[:, None]]
    found: list[int] = []
    if grid:
        number = wavenumbers(grid[0], len(grid)).round().astype(int).ravel()
        found = np.unique(number).tolist()
        # So scaled, the mean square over one wavenumber's columns is its part of the whole.
        scale = np.sqrt(np.bincount(number)[number] / k)
        waves = Columns(*(scale * as_waves(values, grid) for values in points))
        waves.residual[:, np.mean(waves.residual**2, axis=0) < ROUNDING * case.y.var()] = 0
        columns = Columns(*map(np.hstack, zip(points, waves, strict=True)))
        members += [k + np.flatnonzero(number == q) for q in found]
    whole, *parts = _measure(case, units, columns, members, is_field=bool(grid))

    # A field's verdict is that of the whole. Otherwise the components take half of the chance.
    tests = len(parts) if grid else 2 * k
    parts = [replace(part, tests=tests, seen_before=seen_before) for part in parts]
    components = dict(zip(case.outputs or range(k), parts[:k], strict=True))
    whole = replace(
        whole,
        residual=points.residual,
        correction=points.correction,
        tests=1 if grid else 2,
        seen_before=seen_before,
        wild=_wild(case, points.residual, is_field=bool(grid)),
    )
    if whole.challenge.gain > NOTABLE_GAIN:
        rows = Rows(case.features, case.y, units, case.coded)
        patterns = leading(points.correction, 4 * FEW)
        whole = replace(whole, importances=importances(rows, patterns, case.source))
    return whole, Pieces(components, dict(zip(found, parts[k:], strict=True)), grid)


def _challenged(case: Case, time_series: bool | None, cache: bool) -> tuple[Units, Columns, bool]:
    """The independent units, the residual with its correction, and whether the rows were seen."""
    y, given = case.y, case.prediction
    if given is None:
        pilots = [less_trends(case.features, series) for series in _few_series(y)]
    else:
        pilots = _few_series(y - given)
    units = _units(case, pilots, time_series)

    def teams(chosen: np.ndarray) -> list[Any]:
        columns = np.flatnonzero(chosen)
        return list(columns) if len(columns) <= FEW else [columns]

    def rows_of(team: int | Indices) -> Rows:
        return Rows(case.features, y[:, team], units, case.coded)

    unaided, varies = y.copy(), np.ptp(y, axis=0) > 0
    for team in teams(varies):
        unaided[:, team] = unaided_prediction(rows_of(team), on_disk=cache)
    unexplained = ratio(np.mean((y - unaided) ** 2, axis=0), y.var(axis=0))
    model = np.where(unexplained < EXACT, y, unaided) if given is None else given
    residual = np.column_stack([*map(residual_of, y.T, model.T)])
    if given is None:
        if not units.blocks:  # a better residual may show a memory that the first one hid
            units = _units(case, _few_series(residual), time_series)
        return units, Columns(y, residual, np.zeros(y.shape)), False

    # A component with no error is believed only if the challenger can predict it too.
    has_error = residual.any(axis=0)
    is_copied = ~has_error & (unexplained > NO_NOISE)
    seen_before = bool(is_copied.any() or not has_error.any())
    correction = np.where(is_copied | ~varies, unaided - model, 0.0)
    for team in teams(has_error & varies):
        arguments = model[:, team], residual[:, team], unaided[:, team], rows_of(team)
        seen, correction[:, team] = try_to_beat(*arguments)
        seen_before |= seen
    return units, Columns(y, residual, correction), seen_before


def _few_series(columns: Array) -> list[Array]:
    """In which to look for a memory, whatever the units of the components."""
    columns = standardise(columns)
    return list((columns if columns.shape[1] <= FEW else leading(columns, FEW)).T)


def _units(case: Case, residuals: list[Array], time_series: bool | None) -> Units:
    """The most cautious that any of the residuals asks for."""
    y = case.y
    weights = np.random.default_rng(0).uniform(1, 2, y.shape[1])
    # One number that tells the rows' outputs apart.
    key = np.sum(weights * ratio(y - y.min(axis=0), np.ptp(y, axis=0)), axis=1)
    chosen = find_units(case.x, key, residuals[0], case.groups, time_series)
    for r in residuals[1:]:
        other = find_units(case.x, key, r, case.groups, time_series)
        # Each further look could find a memory by chance, so it needs a second sign of one.
        follows = r[1:] @ r[:-1] > SURE / np.sqrt(len(r)) * (r @ r)
        if other.count < chosen.count and (follows or other.time is not None):
            chosen = other
    return chosen


def _measure(
    case: Case, units: Units, columns: Columns, members: list[Indices], is_field: bool
) -> list[Evidence]:
    some = units.shuffled[:MOST_PROBED]
    r = ratio(columns.residual[some], np.abs(columns.residual).max())
    parts = Parts(np.asfortranarray(r), members)
    code = None if units.count == len(case.y) else units.code[some]
    inputs = [Ranked.of(n, c[some], r[:, 0]) for n, c in zip(case.names, case.x.T, strict=True)]
    probed = probe_parts(inputs, parts, code, [kind is Category for kind in case.kinds])
    compared = compare_neighbours_in_parts(inputs, parts, code, is_field)

    found = []
    for part, (joint, directions), grids in zip(members, probed, compared, strict=True):
        y, residual, correction = (values[:, part] for values in columns)
        centred, unit = y - y.mean(axis=0), units.code.repeat(len(part))
        size, spread = np.linalg.norm(residual, axis=1), np.linalg.norm(centred, axis=1)
        evidence = Evidence(
            *(case, units, np.zeros(0), np.zeros(0)),
            rows=len(y),
            groups=units.count,
            mean_square=float(np.mean(residual**2)),
            variance=float(np.mean(centred**2)) or np.nan,
            **sampling_errors(size, spread, units),
            joint=joint,
            directions=tuple(directions),
            grids=grids,
            challenge=challenge(residual.ravel(), correction.ravel(), unit),
            importances=np.zeros(0),
            overfits=False,
            seen_before=False,
            wild="",
        )
        found.append(evidence)
    return found


def _wild(case: Case, residual: Array, is_field: bool) -> str:
    """The few rows that hold most of the error: of a whole field, or else of one component."""
    k = residual.shape[1]
    for part in [np.arange(k)] if is_field else np.arange(k)[:, None]:
        size = np.linalg.norm(residual[:, part], axis=1)
        if len(wild := wild_rows(size)):
            labels = [case.labels[i] for i in np.flatnonzero(case.kept)[wild]]
            worst = part[np.abs(residual[wild][:, part]).argmax(axis=1)]
            share = np.sum(size[wild] ** 2) / np.sum(size**2)
            name = case.outputs[part[0]] if case.outputs else f"component {part[0]}"
            rows = describe_wild_rows(labels, case.y[wild, worst], share)
            return rows if is_field else f"{rows} in {name}"
    return ""
