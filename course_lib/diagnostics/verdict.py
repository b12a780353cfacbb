"""From evidence to a verdict. "Stop" needs a small upper bound, not just a failure to find.

docs/diagnose.md gives the reasons for each threshold, and the measured error rates.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from course_lib._internal.intervals import Interval
from course_lib._internal.tables import Table, as_text
from course_lib.diagnostics._machinery.evidence import MAX_ROWS, Evidence
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics.regimes import Regime, classify, require_thresholds

JOINT = 7  # all probes together may remove JOINT × ε ...
LOCAL = 15  # ... and neighbours, whose estimate is far noisier, must rule out LOCAL × ε
UNSEEN_ROWS = 25  # a region that no row fell in may hold as much error as this many rows
FALSE_ALARM = 0.01  # for each family of tests that can report structure


class Finding(NamedTuple):
    """A direction that carries structure, and the share of the residual that it would remove."""

    name: str
    share: float
    inputs: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Diagnosis:
    evidence: Evidence
    tolerance: float
    epsilon: float

    def __post_init__(self) -> None:
        require_thresholds(self.tolerance, self.epsilon)

    @property
    def rows(self) -> int:
        return self.evidence.rows

    @property
    def mean_square(self) -> float:
        return self.evidence.mean_square

    @property
    def limit(self) -> float:
        """The removable share below which a fit counts as having reached the conditional mean."""
        return min(JOINT * self.epsilon, 1.0)

    @cached_property
    def regime(self) -> Regime:
        structure = True if self._found_structure() else False if self._ruled_out() else None
        return classify(structure, self.mean_square, self.tolerance)

    @cached_property
    def removable_share(self) -> Interval:
        """The share of the mean square that a better predictor from these inputs would remove."""
        estimate, low, high = (self._beyond_probes or self.evidence.joint).interval(self._z)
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
        return 1 - self.mean_square / self.evidence.variance

    @property
    def r2_ceiling(self) -> Interval:
        unexplained = self.mean_square / self.evidence.variance
        estimate, low, high = self._irreducible(unexplained, self.evidence.unexplained_error)
        return Interval(*(max(1 - part, 0.0) for part in (estimate, high, low)))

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
        found = [finding for finding in found if finding.share >= self.epsilon / 10]
        return tuple(sorted(found, key=lambda finding: -finding.share)[:3])

    @cached_property
    def rows_needed(self) -> int | None:
        """Roughly how many rows in all would settle an inconclusive case.

        It is None if the case is settled, or if no number within the limit on rows is likely to.
        """
        if self.regime != Regime.INCONCLUSIVE:
            return None
        best = self._beyond_probes or self.evidence.joint
        share = max(best.estimate - best.null_std / 2, 0.0)
        factor = 1.0
        while self.rows * factor <= MAX_ROWS:
            future = replace(self, evidence=self.evidence.with_more_rows(factor, share))
            if future.regime != Regime.INCONCLUSIVE:
                # At that size the next estimate is as likely to fall short as not: leave room.
                return min(int(float(f"{2.5 * self.rows * factor:.2g}")), MAX_ROWS)
            factor *= 1.3
        return None

    @property
    def action(self) -> str:
        """What to do next, in a plain sentence."""
        share = self.removable_share
        start = f", starting with {self.directions[0].name}" if self.directions else ""
        match self.regime:
            case Regime.UNDERFIT:
                out_of_reach = self.floor.low > self.tolerance
                return (
                    f"Improve the model{start}: about {share.estimate:.0%} of its error can be "
                    "removed"
                    + (", though the floor is above your tolerance." * out_of_reach or ".")
                )
            case Regime.REFINE:
                return (
                    "The error is within your tolerance, so you may stop, though about "
                    f"{share.estimate:.0%} of it can still be removed{start}."
                )
            case Regime.ADEQUATE:
                return "Stop: the model is at the conditional mean, and its error is acceptable."
            case Regime.BARRIER:
                return (
                    "Stop improving the fit: it is at the conditional mean, so add inputs, or "
                    "change the loss and learn the conditional law"
                    + (
                        " (but the floor is so near your tolerance that it may be within it)."
                        if self.floor.low <= self.tolerance
                        else "."
                    )
                )
        doubt = f"the removable share could be anything from {share.low:.0%} to {share.high:.0%}"
        if self.rows_needed is None:
            return f"Try fewer inputs or another ε: {doubt}, and more rows are unlikely to help."
        more = "in new groups" if self.evidence.groups < self.rows else "of held-out data"
        return (
            f"Collect more rows {more}: {doubt}, and about {self.rows_needed:,} in all should tell."
        )

    def summary(self) -> Table:
        units = self.evidence.groups
        found = "; ".join(f"{name} ({share:.1%})" for name, share, _ in self.directions)
        return Table(
            ["Quantity", "Estimate (95% interval)"],
            [
                ["Rows", f"{self.rows:,}" + f" in {units:,} groups" * (units < self.rows)],
                [
                    "Mean squared error",
                    f"{as_text(self.mean_square)}; tolerance {self.tolerance:,g}",
                ],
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
        evidence = self.evidence
        return (
            evidence.joint.interval(evidence.z(FALSE_ALARM)).low > self.limit
            or any(share.interval(self._z_local).low > self.limit for share in evidence.local)
            or any(d.interval(self._z_direction).low > self.epsilon for d in evidence.directions)
        )

    def _ruled_out(self) -> bool:
        seen = [self.evidence.joint, self._beyond_probes or self.evidence.joint]
        return self.mean_square == 0 or (
            all(share.interval(self._z).high <= self.limit for share in seen)
            and self._could_hide <= LOCAL * self.epsilon
        )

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
        share, margin = self.removable_share, float(np.exp(min(self._z * log_error, 50)))
        # A heavy tail leaves most samples short of the true mean square: allow for that.
        unseen_tail = 1 + 4 * self.evidence.concentration
        return Interval(
            total * (1 - share.estimate),
            total * (1 - share.high) / margin,
            total * (1 - share.low) * margin * unseen_tail,
        )

    @cached_property
    def _z(self) -> float:
        return self.evidence.z(0.025)

    @cached_property
    def _z_local(self) -> float:
        return self.evidence.z(FALSE_ALARM / len(self.evidence.local))

    @cached_property
    def _z_direction(self) -> float:
        return self.evidence.z(FALSE_ALARM / max(2 * len(self.evidence.directions), 1))
