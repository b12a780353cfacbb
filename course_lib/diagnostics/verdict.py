"""From evidence to a verdict. "Stop" needs a small upper bound, not just a failure to find.

Chapter 4 teaches it. docs/diagnose.md gives the measured error rates.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from course_lib._internal.intervals import Interval
from course_lib._internal.tables import Summarised, Table, as_text
from course_lib.diagnostics._machinery.evidence import MAX_ROWS, Evidence
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics._machinery.thresholds import require_thresholds
from course_lib.diagnostics.regimes import Regime, classify

# A fit is at the conditional mean if all the probes together remove at most JOINT × ε. A correct
# fit of degree 9 to 800 points can leave 4%, and its interval at 2,000 rows adds 3%.
JOINT = 7
# Neighbours must rule out LOCAL × ε. Their estimate is far noisier, so this is as wide as it can be
# while safely under 20%, the share at which the benchmark calls a stop wrong.
LOCAL = 15
# A region that no row fell in may hold as much error as this many rows. With LOCAL, it forbids any
# stop on fewer than 167 rows.
UNSEEN_ROWS = 25
# A heavy tail leaves most samples short of the true mean square. The floor's upper end rises by
# this many times the share in the two worst rows, which is enough to cover t(3) noise.
UNSEEN_TAIL = 4
FALSE_ALARM = 0.01  # for each of three families of tests, so under 5% in all
TAIL = 0.025  # on each side of a 95% interval
NEGLIGIBLE = 0.1  # a direction that holds less than this × ε is not worth naming
MOST_DIRECTIONS = 3  # that a report names

# To say how many rows would settle a case, we try sizes that grow by GROWTH, which is as fine as so
# rough a forecast deserves. At the first size that would do, a new sample is as likely to fall
# short as not. ROOM times as many settle it in nine cases of ten.
GROWTH = 1.3
ROOM = 2.5


class Finding(NamedTuple):
    """A direction that carries structure, and the share of the residual that it would remove."""

    name: str
    share: float
    inputs: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Diagnosis(Summarised):
    """What the evidence in a residual means, for one task. `diagnose` makes it.

    Parameters
    ----------
    evidence : Evidence
        The measurements, which do not depend on the two thresholds.
    tolerance, epsilon : float
        As given to `diagnose`.
    """

    evidence: Evidence
    tolerance: float
    epsilon: float

    def __post_init__(self) -> None:
        require_thresholds(self.tolerance, self.epsilon)

    @property
    def rows(self) -> int:
        """How many rows were judged."""
        return self.evidence.rows

    @property
    def mean_square(self) -> float:
        """The model's mean squared error on them."""
        return self.evidence.mean_square

    @property
    def limit(self) -> float:
        """The removable share below which a fit counts as having reached the conditional mean."""
        return min(JOINT * self.epsilon, 1.0)

    @cached_property
    def regime(self) -> Regime:
        """I, I′, II or III, or inconclusive if structure is neither found nor ruled out."""
        if self._found_structure():
            return classify(True, self.mean_square, self.tolerance)
        if self._ruled_out():
            return classify(False, self.mean_square, self.tolerance)
        return Regime.INCONCLUSIVE

    @cached_property
    def removable_share(self) -> Interval:
        """The share of the mean square that a better predictor from these inputs would remove."""
        estimate, low, high = self._largest.interval(self._z)
        if self._beyond_probes:  # it is the best of many views, so its lower bound must be stricter
            low = self._beyond_probes.interval(self._z_local).low
        if self.regime not in (Regime.ADEQUATE, Regime.BARRIER):
            high = max(high, self._could_hide)
        return Interval(estimate, low, high)

    @property
    def floor(self) -> Interval:
        """E[Var(Y | X)]: the mean square less its removable share."""
        return self._irreducible(self.mean_square, self.evidence.mean_square_error)

    @property
    def r2(self) -> float:
        """1 − mean square / Var(y)."""
        return 1 - self.mean_square / self.evidence.variance

    @property
    def r2_ceiling(self) -> Interval:
        """1 − floor / Var(y): the R² of the conditional mean."""
        unexplained = self.mean_square / self.evidence.variance
        estimate, low, high = self._irreducible(unexplained, self.evidence.unexplained_error)
        return Interval(max(1 - estimate, 0.0), max(1 - high, 0.0), max(1 - low, 0.0))

    @cached_property
    def directions(self) -> tuple[Finding, ...]:
        """Up to three directions whose trend is sure and not negligible, the largest first."""
        found = [
            Finding(direction.name, direction.correlation**2, direction.inputs)
            for direction in self.evidence.directions
            if direction.interval(self._z_direction).low > 0
        ]
        if best := self._beyond_probes:
            axes = self.evidence.local[best]
            inputs = tuple(axis for axis in axes if axis < len(self.evidence.names))
            found.append(Finding(best.name, min(best.estimate, 1.0), inputs))
        found = [finding for finding in found if finding.share >= NEGLIGIBLE * self.epsilon]
        found.sort(key=lambda finding: finding.share, reverse=True)
        return tuple(found[:MOST_DIRECTIONS])

    @cached_property
    def rows_needed(self) -> int | None:
        """Roughly how many rows in all would settle an inconclusive case.

        It is None if the case is settled, or if no number within the limit on rows is likely to.
        """
        if self.regime != Regime.INCONCLUSIVE:
            return None
        # An estimate that failed to settle the case is more likely too high than too low.
        share = max(self._largest.estimate - self._largest.null_std / 2, 0.0)
        factor = 1.0
        while self.rows * factor <= MAX_ROWS:
            future = replace(self, evidence=self.evidence.with_more_rows(factor, share))
            if future.regime != Regime.INCONCLUSIVE:
                return min(_to_two_digits(ROOM * self.rows * factor), MAX_ROWS)
            factor *= GROWTH
        return None

    @property
    def action(self) -> str:
        """What to do next, in a plain sentence."""
        share = self.removable_share
        start = f", starting with {self.directions[0].name}" if self.directions else ""
        match self.regime:
            case Regime.UNDERFIT:
                gain = f"about {share.estimate:.0%} of its error can be removed"
                if self.floor.low > self.tolerance:
                    gain += ", though the floor is above your tolerance"
                return f"Improve the model{start}: {gain}."
            case Regime.REFINE:
                return (
                    "The error is within your tolerance, so you may stop, though about "
                    f"{share.estimate:.0%} of it can still be removed{start}."
                )
            case Regime.ADEQUATE:
                return "Stop: the model is at the conditional mean, and its error is acceptable."
            case Regime.BARRIER:
                advice = "add inputs, or change the loss and learn the conditional law"
                if self.floor.low <= self.tolerance:
                    advice += " (but the floor is so near your tolerance that it may be within it)"
                return f"Stop improving the fit: it is at the conditional mean, so {advice}."
        doubt = f"the removable share could be anything from {share.low:.0%} to {share.high:.0%}"
        if self.rows_needed is None:
            return (
                f"Try fewer inputs or another epsilon: {doubt}, and more rows are unlikely to help."
            )
        more = "in new groups" if self.evidence.groups < self.rows else "of held-out data"
        return (
            f"Collect more rows {more}: {doubt}, and about {self.rows_needed:,} in all should tell."
        )

    def summary(self) -> Table:
        """The measurements, as a table."""
        rows = f"{self.rows:,}"
        if self.evidence.groups < self.rows:
            rows += f" in {self.evidence.groups:,} groups"
        error = f"{as_text(self.mean_square)}; tolerance {self.tolerance:,g}"
        found = "; ".join(f"{name} ({share:.1%})" for name, share, _ in self.directions)
        return Table(
            ["Quantity", "Estimate (95% interval)"],
            [
                ["Rows", rows],
                ["Mean squared error", error],
                ["Removable share", f"{self.removable_share:.1%}"],
                ["Floor", self.floor],
                ["R²", f"{self.r2:.3f}"],
                ["R² ceiling", f"{self.r2_ceiling:.3f}"],
                ["Structure along", found or "nothing found"],
            ],
        )

    def __repr__(self) -> str:
        return f"{self.regime.headline}\n{self.action}\n\n{self.summary()!r}"

    def _found_structure(self) -> bool:
        """Is a lower bound too large, for the probes together, for neighbours, or for one probe?"""
        evidence = self.evidence
        together = evidence.joint.interval(evidence.z(FALSE_ALARM)).low
        local = max(share.interval(self._z_local).low for share in evidence.local)
        alone = max((d.interval(self._z_direction).low for d in evidence.directions), default=0)
        return together > self.limit or local > self.limit or alone > self.epsilon

    def _ruled_out(self) -> bool:
        """Is every upper bound small?"""
        if self.mean_square == 0:
            return True
        seen = max(share.interval(self._z).high for share in (self.evidence.joint, self._largest))
        return seen <= self.limit and self._could_hide <= LOCAL * self.epsilon

    @property
    def _largest(self) -> Share:
        return self._beyond_probes or self.evidence.joint

    @cached_property
    def _beyond_probes(self) -> Share | None:
        """The largest share that neighbours have in common, if it surely beats the probes'."""
        smooth = max(self.evidence.joint.estimate, 0.0)
        sure = [s for s in self.evidence.local if s.interval(self._z_local).low > smooth]
        return max(sure, key=lambda share: share.estimate, default=None)

    @cached_property
    def _could_hide(self) -> float:
        """An upper bound on the removable share, smooth or not."""
        seen = max(grid.bound(self._z) for grid in self.evidence.grids)
        # A lone huge residual may be all structure, and a small region may hold no row at all.
        return min(seen + self.evidence.concentration + UNSEEN_ROWS / self.rows, 1.0)

    def _irreducible(self, total: float, log_error: float) -> Interval:
        """What is left of `total` when its removable share is gone."""
        share = self.removable_share
        margin = float(np.exp(min(self._z * log_error, 50)))  # the cap only prevents overflow
        unseen_tail = 1 + UNSEEN_TAIL * self.evidence.concentration
        return Interval(
            total * (1 - share.estimate),
            total * (1 - share.high) / margin,
            total * (1 - share.low) * margin * unseen_tail,
        )

    @cached_property
    def _z(self) -> float:
        return self.evidence.z(TAIL)

    @cached_property
    def _z_local(self) -> float:
        return self.evidence.z(FALSE_ALARM / len(self.evidence.local))

    @cached_property
    def _z_direction(self) -> float:
        return self.evidence.z(FALSE_ALARM / max(2 * len(self.evidence.directions), 1))


def _to_two_digits(rows: float) -> int:
    return int(float(f"{rows:.2g}"))
