"""Procedure 1 of the paper, as written. Chapter 4 teaches it, and shows where it misleads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import comb
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course_lib._internal.arrays import (
    Array,
    Indices,
    as_group_codes,
    as_pairs,
    as_vectors,
    require_whole,
)
from course_lib._internal.tables import Table
from course_lib._internal.threads import single_threaded
from course_lib.bases import Box, exponents, legendre, monomials
from course_lib.diagnostics.probes import (
    clustered_t,
    critical_t,
    effect_size,
    residual_of,
    standardise,
    sum_by_group,
    t_statistic,
)
from course_lib.diagnostics.regimes import Regime, classify, require_thresholds


@dataclass(frozen=True)
class ProbeFamily:
    """One family of the nested schedule: the first `size` out-of-basis probes."""

    max_degree: int
    size: int
    critical_t: float
    mean_square_left: float  # after correcting the fit along the whole family
    enriching_helped: bool  # did its new probes lower that by more than sampling noise?


@dataclass(frozen=True, repr=False)
class PaperRuleResult:
    powers: Indices  # one row per probe: its degree in each input
    t: Array
    e: Array
    families: tuple[ProbeFamily, ...]
    mean_square: float
    tolerance: float
    epsilon: float

    def __post_init__(self) -> None:
        require_thresholds(self.tolerance, self.epsilon)

    @property
    def degrees(self) -> Indices:
        return self.powers.sum(axis=1)

    @property
    def max_e(self) -> float:
        return float(self.e.max())

    @property
    def max_abs_t(self) -> float:
        return float(np.abs(self.t).max())

    @property
    def worst_degree(self) -> int:
        """The total degree of the probe with the largest effect size."""
        return int(self.degrees[self.e.argmax()])

    @property
    def significant(self) -> np.ndarray:
        """For each probe: does it pass the Bonferroni threshold of a family that holds it?"""
        flagged = np.zeros(len(self.t), dtype=bool)
        for family in self.families:
            flagged[: family.size] |= np.abs(self.t[: family.size]) > family.critical_t
        return flagged

    @property
    def effects_are_small(self) -> bool:
        """The first stop condition: max e ≤ ε."""
        return self.max_e <= self.epsilon

    @property
    def enriching_helps(self) -> bool:
        """The second stop condition is that this is false."""
        return any(family.enriching_helped for family in self.families)

    @property
    def stop(self) -> bool:
        return self.effects_are_small and not self.enriching_helps

    @property
    def regime(self) -> Regime:
        """Table 1. It has no row for effects that are large but not significant."""
        detected = bool(np.any(self.significant & (self.e > self.epsilon)))
        structure = detected if detected or self.effects_are_small else None
        return classify(structure, self.mean_square, self.tolerance)

    def summary(self) -> Table:
        no_row = "no row: large but not significant"
        return Table(
            ["The paper's rule", "Result"],
            [
                ["Out-of-basis probes", f"{len(self.e)}, up to degree {self.degrees[-1]}"],
                ["Largest |t|", f"{self.max_abs_t:.1f}"],
                ["Significant probes", int(self.significant.sum())],
                ["Largest e", f"{self.max_e:.2g}, at degree {self.worst_degree}"],
                [f"Every e ≤ {self.epsilon:g}?", self.effects_are_small],
                ["Enriching no longer helps?", not self.enriching_helps],
                ["Stop improving the fit?", self.stop],
                ["Residual mean square", f"{self.mean_square:.3g} (tolerance {self.tolerance:g})"],
                ["After correcting along all probes", self.families[-1].mean_square_left],
                ["Table 1", no_row if self.regime == "inconclusive" else self.regime.headline],
            ],
        )

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


@single_threaded
def paper_rule(
    x: ArrayLike,
    y: ArrayLike,
    prediction: ArrayLike,
    *,
    degree: int,
    tolerance: float,
    epsilon: float = 0.01,
    schedule: Sequence[int] | None = None,
    probes: Literal["legendre", "monomials"] = "legendre",
    groups: ArrayLike | None = None,
    alpha: float = 0.05,
) -> PaperRuleResult:
    """Probe the residual of a polynomial fit of this `degree`, on data that it was not fitted to.

    `schedule` holds the top degree of each nested family. By default there are up to three, and
    they reach degree 15 for one input and 6 for several, or further if the fit is near that.
    With `groups`, t is the clustered t.
    """
    x, y = as_pairs(x, y)
    y, prediction = as_vectors(y=y, prediction=prediction)
    schedule = _checked_schedule(x, degree, schedule)
    powers, psi = _out_of_basis_probes(x, degree, schedule[-1], probes)
    r = residual_of(y, prediction)
    codes = None if groups is None else as_group_codes(groups, len(r))
    t = t_statistic(r, psi) if codes is None else clustered_t(r, psi, codes)
    freedom = np.inf if codes is None else int(codes.max())

    sizes = [int(np.sum(powers.sum(axis=1) <= top)) for top in schedule]
    left, families = r, []
    for top, (done, size) in zip(schedule, pairwise([0, *sizes]), strict=True):
        new = _new_directions(standardise(psi[:, :size]), done)
        helped = _joint_p_value(left, new, codes) < alpha / len(schedule)
        left = left - new @ (new.T @ left)
        threshold = critical_t(size, alpha, freedom)
        families.append(ProbeFamily(top, size, threshold, float(np.mean(left**2)), helped))
    return PaperRuleResult(
        powers, t, effect_size(r, psi), tuple(families), float(np.mean(r**2)), tolerance, epsilon
    )


def _checked_schedule(x: Array, degree: int, schedule: Sequence[int] | None) -> list[int]:
    require_whole(degree, "degree")
    n, inputs = x.shape
    if (x == x[0]).all():
        raise ValueError("x is constant, so there is nothing to probe along")
    if schedule is None:
        top = max(15, degree + 6) if inputs == 1 else max(6, degree + 2)
        schedule = sorted({degree + -((degree - top) * third // 3) for third in (1, 2, 3)})
    if len(schedule) == 0 or any(b <= a for a, b in pairwise([degree, *schedule])):
        raise ValueError(f"schedule must list increasing degrees above {degree}, not {schedule}")
    count = comb(schedule[-1] + inputs, inputs) - comb(degree + inputs, inputs)
    if n <= count + 1:
        raise ValueError(f"too few points: {n} rows for {count} probes; shorten the schedule")
    return list(schedule)


def _out_of_basis_probes(x: Array, degree: int, top: int, kind: Any) -> tuple[Indices, Array]:
    if kind not in ("legendre", "monomials"):
        raise ValueError(f"probes must be 'legendre' or 'monomials', not {kind!r}")
    u = Box.around(x)(x)
    psi = legendre(u, top) if kind == "legendre" else monomials(standardise(u), top)
    powers = exponents(x.shape[1], top)
    keep = (powers.sum(axis=1) > degree) & ~powers[:, ~u.any(axis=0)].any(axis=1)
    return powers[keep], psi[:, keep]


def _new_directions(psi: Array, done: int) -> Array:
    """An orthonormal basis for what the later columns add to the first `done`."""
    old, new = psi[:, :done], psi[:, done:]
    U, singular, _ = np.linalg.svd(new - old @ np.linalg.lstsq(old, new)[0], full_matrices=False)
    return U[:, singular > 1e-8 * np.sqrt(len(psi))]


def _joint_p_value(r: Array, directions: Array, codes: Indices | None) -> float:
    """Could noise alone have lowered the mean square this much?

    The paper names no test, so we use the joint version of its t: with scores S = r ψ, the
    statistic (ΣS)ᵀ (SᵀS)⁻¹ (ΣS) is t² for one probe, and about χ² when there is no trend.
    """
    scores = r[:, None] * directions
    if codes is not None:
        scores = sum_by_group(scores, codes)
    weights, _, rank, _ = np.linalg.lstsq(scores, np.ones(len(scores)))
    return float(special.chdtrc(rank, scores.sum(axis=0) @ weights)) if rank else 1.0
