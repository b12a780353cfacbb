"""Procedure 1 of the paper, as written. Chapter 4 teaches it, and shows where it misleads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Indices,
    as_group_codes,
    as_pairs,
    as_vectors,
)
from course_lib._internal.cases import require_thresholds
from course_lib._internal.frames import Encoding, complete_rows, is_frame
from course_lib._internal.tables import Summarised, Table
from course_lib._internal.threads import single_threaded
from course_lib.diagnostics._machinery.families import (
    checked_schedule,
    joint_p_value,
    new_directions,
    out_of_basis_probes,
)
from course_lib.diagnostics.probes import (
    clustered_t,
    critical_t,
    effect_size,
    residual_of,
    standardise,
    t_statistic,
)
from course_lib.diagnostics.regimes import Regime, classify


@dataclass(frozen=True)
class ProbeFamily:
    """One family of the nested schedule: the first `size` out-of-basis probes."""

    max_degree: int
    size: int
    critical_t: float
    mean_square_left: float  # after correcting the fit along the whole family
    enriching_helped: bool  # did its new probes lower that by more than sampling noise?


@dataclass(frozen=True, repr=False)
class PaperRuleResult(Summarised):
    """What the paper's rule found. It shows itself as a table.

    Parameters
    ----------
    powers : array, (probes, d)
        Each probe's degree in each input.
    t, e : array, (probes,)
        Each probe's t statistic and effect size.
    families : tuple of ProbeFamily
    mean_square : float
        Of the residual.
    tolerance, epsilon : float
        As given to `paper_rule`.
    """

    powers: Indices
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
        """The total degree of each probe."""
        return self.powers.sum(axis=1)

    @property
    def max_e(self) -> float:
        """The largest effect size."""
        return float(self.e.max())

    @property
    def max_abs_t(self) -> float:
        """The largest t statistic, whatever its sign."""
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
        """Do both stop conditions hold?"""
        return self.effects_are_small and not self.enriching_helps

    @property
    def regime(self) -> Regime:
        """Table 1. It has no row for effects that are large but not significant."""
        detected = bool(np.any(self.significant & (self.e > self.epsilon)))
        if not detected and not self.effects_are_small:
            return Regime.INCONCLUSIVE
        return classify(detected, self.mean_square, self.tolerance)

    def summary(self) -> Table:
        """The findings, as a table."""
        no_row = "no row: large but not significant"
        return Table(
            ["The paper's rule", "Result"],
            [
                ["Out-of-basis probes", f"{len(self.e)}, up to degree {self.degrees[-1]}"],
                ["Largest |t|", f"{self.max_abs_t:.1f}"],
                ["Significant probes", int(self.significant.sum())],
                ["Largest e", f"{self.max_e:.2g}, at degree {self.worst_degree}"],
                [f"Every e at most {self.epsilon:g}?", self.effects_are_small],
                ["Enriching no longer helps?", not self.enriching_helps],
                ["Stop improving the fit?", self.stop],
                ["Residual mean square", f"{self.mean_square:.3g} (tolerance {self.tolerance:g})"],
                ["After correcting along all probes", self.families[-1].mean_square_left],
                ["Table 1", no_row if self.regime == "inconclusive" else self.regime.headline],
            ],
        )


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
    r"""Probe the residual of a polynomial fit, as the paper does (Procedure 4.1, in chapter 4).

    It stops when richer families of probes no longer help, and

    .. math:: \max_\psi\, e(\psi) \le \varepsilon.

    This is for teaching. For a decision, use `diagnose`.

    Parameters
    ----------
    x : array, (n,) or (n, d)
        Rows that the polynomial was not fitted to.
    y, prediction : array, (n,)
    degree : int
        Of the fit. The probes have higher degrees.
    tolerance : float
        The mean squared error that the task can accept.
    epsilon : float
        The share of the error that one probe must remove to matter.
    schedule : sequence of int, optional
        The top degree of each nested family. By default there are up to three, and they reach
        degree 15 for one input and 6 for several, or further if the fit is near that.
    probes : {"legendre", "monomials"}
    groups : array, (n,), optional
        With these labels, t is the clustered t.
    alpha : float
        The level of the tests.

    Examples
    --------
    >>> import course_lib as cl
    >>> train, (x, y), _ = cl.TwoBranch().split(seed=0)
    >>> fit = cl.fit_polynomial(*train, degree=2)
    >>> result = cl.paper_rule(x, y, fit.predict(x), degree=2, tolerance=0.1)
    >>> print(result.regime, result.worst_degree, round(result.max_e, 1))
    I 5 0.4
    """
    x, y, prediction, groups = complete_rows(x, y, prediction, groups)
    x, y = as_pairs(Encoding.of(x)(x) if is_frame(x) else x, y)
    y, prediction = as_vectors(y=y, prediction=prediction)
    schedule = checked_schedule(x, degree, schedule)
    powers, psi = out_of_basis_probes(x, degree, schedule[-1], probes)
    r = residual_of(y, prediction)
    e = effect_size(r, psi)
    if groups is None:
        codes = None
        t, freedom = t_statistic(r, psi), np.inf
    else:
        codes = as_group_codes(groups, len(r))
        t, freedom = clustered_t(r, psi, codes), int(codes.max())

    sizes = [int(np.sum(powers.sum(axis=1) <= top)) for top in schedule]
    families = []
    left = r  # of the residual, after correcting the fit along the families so far
    for top, (done, size) in zip(schedule, pairwise([0, *sizes]), strict=True):
        new = new_directions(standardise(psi[:, :size]), done)
        helped = joint_p_value(left, new, codes) < alpha / len(schedule)
        left = left - new @ (new.T @ left)
        threshold = critical_t(size, alpha, freedom)
        families.append(ProbeFamily(top, size, threshold, float(np.mean(left**2)), helped))
    mean_square = float(np.mean(r**2))
    return PaperRuleResult(powers, t, e, tuple(families), mean_square, tolerance, epsilon)
