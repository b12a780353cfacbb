"""Axes, marks and readouts that several explorers share."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from course_lib._internal.arrays import Array
from course_lib._internal.intervals import AtMost, Interval
from course_lib._internal.wording import headline
from course_lib.diagnostics.paper_rule import PaperRuleResult
from course_lib.diagnostics.regimes import Regime
from course_lib.diagnostics.verdict import JOINT, Diagnosis
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.fitting.least_squares import DegreePath, Fit, fit_degree_path, fit_polynomial
from course_lib.laws import Law, Sample, TwoBranch
from course_lib.palette import Role

TWO_BRANCH = TwoBranch()
BLURRED = TwoBranch(blur=0.1)
DEGREES = range(31)
EPSILONS = (0.001, 0.003, 0.01, 0.03, 0.1)
GRID = np.linspace(-1, 1, 161)
INPUT = Axis("input x", -1, 1)
EFFECT = Axis("effect size e", 1e-5, 1, log=True)
MOST_DOTS = 1000


def output_axis(*laws: Law, label: str = "output y") -> Axis:
    y = np.concatenate([law.sample(2000, seed=0).y for law in laws])
    low, high = np.quantile(y, [0.002, 0.998])
    margin = 0.12 * (high - low) or 1
    return Axis(label, float(low - margin), float(high + margin))


def degree_axis(degrees: Sequence[int], label: str = "degree p") -> Axis:
    return Axis(label, min(degrees) - 0.7, max(degrees) + 0.7)


def error_axis(law: Law) -> Axis:
    return Axis("mean squared error", 0, 1.3 * law.total_variance)


def cloud(data: Sample) -> Mark:
    label = "data" if len(data.x) <= MOST_DOTS else f"data (first {MOST_DOTS:,})"
    return marks.points(*data.first(MOST_DOTS), label=label)


def true_mean(law: Law) -> Mark:
    return marks.line(GRID, law.mean(GRID), "truth", "conditional mean", dashed=True)


def fit_line(fit: Fit) -> Mark:
    return marks.line(GRID, fit.predict(GRID), "fit", "fit")


def affordable_path(data: Sample, degrees: Sequence[int]) -> DegreePath:
    """The path as far as there are two rows for each coefficient."""
    return fit_degree_path(*data, min(max(degrees), len(data.x) // 2))


def fit_of_degree(path: DegreePath, data: Sample, degree: int) -> Fit:
    """Past the end of the path, fit afresh, so that too few points gives its own clear error."""
    return path[degree] if degree < len(path) else fit_polynomial(*data, degree)


def nested_samples(law: Law, sizes: Sequence[int], seed: int) -> Callable[[int], Sample]:
    """A larger sample contains the smaller ones, so that moving n only adds or removes points."""
    return cache(law.sample(max(sizes), seed).first)


def effect_bars(result: PaperRuleResult) -> list[Mark]:
    def bars(rows: np.ndarray, role: Role, label: str) -> list[Mark]:
        return [marks.bars(result.degrees[rows], result.e[rows], role, label)] if rows.any() else []

    flagged = result.significant
    return bars(flagged, "rival", "significant") + bars(~flagged, "data", "not significant")


def truth_readout(share: float) -> tuple[str, str]:
    return "Truth:", f"{share:.1%} of the error is removable."


def paper_readout(result: PaperRuleResult, true_share: float) -> tuple[str, str]:
    """Says so when the known truth contradicts the rule."""
    passed = result.regime in (Regime.ADEQUATE, Regime.BARRIER)
    if result.regime == Regime.INCONCLUSIVE:
        return "Paper's rule: no row in the table.", f"max e = {result.max_e:.2g}, not significant."
    wrong = true_share > JOINT * result.epsilon if passed else true_share < result.epsilon
    warning = " (WRONG here)" if wrong else ""
    caveat = ", but enriching helps" if passed and not result.stop else ""
    verdict = f"Paper's rule{warning}: {result.regime.headline}."
    return verdict, f"max e = {result.max_e:.2g}{caveat}."


def diagnosis_readout(diagnosis: Diagnosis) -> tuple[str, str]:
    return f"diagnose: {headline(diagnosis)}.", f"Removable: {diagnosis.removable_share:.0%}."


def floor_mark(floor: Interval, left: float, right: float) -> Mark:
    if isinstance(floor, AtMost):
        return marks.level(floor.estimate, "floor", "the floor is at most this")
    low, high = [floor.low] * 2, [floor.high] * 2
    return marks.band([left, right], low, high, "floor", "floor (95% interval)")


def spread_band(mean: Array, std: Array, label: str) -> Mark:
    return marks.band(GRID, mean - 2 * std, mean + 2 * std, "model", label)
