"""From evidence to a verdict. "Stop" needs a small upper bound, not just a failure to find.

Chapter 4 teaches it. docs/diagnose.md gives the measured error rates.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from course_lib._internal.cases import MAX_ROWS, MAX_VALUES, require_thresholds
from course_lib._internal.intervals import AtLeast, AtMost, Interval
from course_lib._internal.tables import Summarised, Table
from course_lib._internal.wording import advice, headline, summary
from course_lib.diagnostics._machinery.evidence import Evidence
from course_lib.diagnostics.regimes import Regime, classify

# A fit is at the conditional mean if all the probes together remove at most JOINT × ε. A correct
# fit of degree 9 to 800 points can leave 4%, and its interval at 2,000 rows adds 3%.
JOINT = 7
# Neighbours must rule out LOCAL × ε. Their estimate is far noisier, so this is as wide as it can be
# while safely under 20%, the share at which the benchmark calls a stop wrong.
LOCAL = 15
LARGEST_EPSILON = 0.0125  # that those two follow, so that LOCAL × ε stays under 20%
# A region that no row fell in may hold as much error as this many rows. With LOCAL, it forbids any
# stop on fewer than 167 rows.
UNSEEN_ROWS = 25
# A heavy tail leaves most samples short of the true mean square. The floor's upper end rises by
# this many times the share in the two worst rows, which is enough to cover t(3) noise.
UNSEEN_TAIL = 4
FALSE_ALARM = 0.01  # for each of four families of tests, so under 5% in all
TAIL = 0.025  # on each side of a 95% interval
FEWEST_GROUPS = 5  # with fewer, all of them agree too often by chance for a gain to be sure
NO_NOISE = 1e-4  # of Var(y): a perfect fit is believed if the challenger comes this close too
USEFUL = 1 / 3  # a lower bound on the floor that is under this share of it says nothing
NEGLIGIBLE = 0.1  # a direction that holds less than this × ε is not worth naming
MOST_NAMED = 3  # directions, or inputs

# To say how many rows would settle a case, we try sizes that grow by GROWTH, which is as fine as so
# rough a forecast deserves. At the first size that would do, a new sample is as likely to fall
# short as not. ROOM times as many settle it in nine cases of ten.
GROWTH = 1.3
ROOM = 2.5
FARTHEST = 200  # times the present rows, past which such a forecast means nothing


class Finding(NamedTuple):
    """A direction that carries structure, and the share of the residual that it would remove."""

    name: str
    share: float
    inputs: tuple[int, ...]


@dataclass(frozen=True)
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
    tolerance: float | None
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
    def error(self) -> Interval:
        """The same, with its interval."""
        return self._widened(self.mean_square, self.evidence.mean_square_error)

    @property
    def r2(self) -> float:
        """1 − mean square / Var(y)."""
        return 1 - self.mean_square / self.evidence.variance

    @property
    def limit(self) -> float:
        """The removable share below which a fit counts as having reached the conditional mean."""
        return JOINT * min(self.epsilon, LARGEST_EPSILON)

    @cached_property
    def structure(self) -> bool | None:
        """Is any left in the residual? None, if the data cannot tell."""
        is_exact = self.evidence.challenge.reached < NO_NOISE * self.evidence.variance
        if self.evidence.seen_before and not (is_exact and self.mean_square == 0):
            return None
        if self.mean_square == 0:
            return False
        if self.evidence.wild:  # only predicting those rows shows that they are not mistakes
            return self.gain.low > self.limit or None
        if self._is_surely_large():
            return True
        if self._is_surely_small():
            return self._could_reach_the_tolerance()
        return self._is_beaten() or None

    @property
    def regime(self) -> Regime | None:
        """I, I′, II, III or inconclusive. Without a tolerance, only the last can be told."""
        if self.structure is None:
            return Regime.INCONCLUSIVE
        if self.tolerance is None:
            return None
        return classify(self.structure, self.mean_square, self.tolerance)

    @property
    def gain(self) -> Interval:
        """The share of the mean square that the challenger removed."""
        gain, margin = self.evidence.challenge.gain, self._z * self.evidence.challenge.gain_error
        return Interval(*np.clip([gain, gain - margin, gain + margin], 0, 1).tolist())

    @cached_property
    def removable_share(self) -> Interval:
        """The share of the mean square that a better predictor from these inputs would remove."""
        estimate, low, high = self._seen
        if self.structure is not False:
            high = max(high, self._could_hide)
        if self.evidence.seen_before and self.structure is None:
            return AtLeast(0.0, 0.0, 1.0)
        if 1 - high <= USEFUL * (1 - estimate):
            return AtLeast(self.gain.estimate, self.gain.low, 1.0)
        return Interval(estimate, low, high)

    @property
    def floor(self) -> Interval:
        """E[Var(Y | X)]. If the data only bound it from above, the estimate is that bound."""
        return self._irreducible(1, self.evidence.mean_square_error)

    @property
    def r2_ceiling(self) -> Interval:
        """1 − floor / Var(y): the R² of the conditional mean."""
        part = self._irreducible(self.evidence.variance, self.evidence.unexplained_error)
        kind = AtLeast if isinstance(part, AtMost) else Interval
        return kind(max(1 - part.estimate, 0.0), max(1 - part.high, 0.0), max(1 - part.low, 0.0))

    @cached_property
    def inputs_that_matter(self) -> tuple[str, ...]:
        """Those that the challenger's gain comes from, if it is sure. The largest is first."""
        parts = self.evidence.importances
        if not (len(parts) and self._is_beaten()):
            return ()
        largest = np.argsort(-parts)[:MOST_NAMED]
        return tuple(self.evidence.case.names[i] for i in largest if parts[i] >= parts.max() / 8)

    @cached_property
    def directions(self) -> tuple[Finding, ...]:
        """Up to three directions whose trend is sure and not negligible, the largest first."""
        found = [
            Finding(direction.name, direction.correlation**2, direction.inputs)
            for direction in self.evidence.directions
            if direction.interval(self._z_direction).low > 0
        ]
        # The challenger's correction is a direction too, if the probes leave much of it unnamed.
        unnamed = self.gain.estimate > 2 * sum(finding.share for finding in found)
        if self.inputs_that_matter and unnamed:
            name = "a pattern in " + ", ".join(self.inputs_that_matter)
            name = "the prediction's own wiggles" if self.evidence.overfits else name
            inputs = tuple(map(self.evidence.case.names.index, self.inputs_that_matter))
            found.append(Finding(name, self.gain.estimate, inputs))
        found = [finding for finding in found if finding.share >= NEGLIGIBLE * self.epsilon]
        found.sort(key=lambda finding: finding.share, reverse=True)
        names = [finding.name for finding in found]  # a category may have several probes
        return tuple(f for i, f in enumerate(found) if f.name not in names[:i])[:MOST_NAMED]

    @cached_property
    def rows_needed(self) -> int | None:
        """Roughly how many rows in all would settle an inconclusive case.

        It is None if the case is settled, or if no number within the limit on rows is likely to.
        """
        evidence = self.evidence
        if self.structure is not None or evidence.wild or evidence.seen_before:
            return None
        # An estimate that failed to settle the case is more likely too high than too low.
        share = max(evidence.joint.estimate - evidence.joint.null_std / 2, 0.0)
        most = min(MAX_ROWS, MAX_VALUES // len(evidence.case.names), FARTHEST * self.rows)
        factor = 1.0
        while (rows := int(float(f"{ROOM * self.rows * factor:.2g}"))) <= most:
            if replace(self, evidence=evidence.with_more_rows(factor, share)).structure is not None:
                return rows
            factor *= GROWTH
        return None

    @property
    def action(self) -> str:
        """What to do next, in plain words."""
        return advice(self)

    def summary(self) -> Table:
        """The measurements, as a table."""
        return summary(self)

    def __repr__(self) -> str:
        return f"{headline(self)}\n{self.action}\n\n{self.summary()!r}"

    def _is_surely_large(self) -> bool:
        """Is a lower bound too large, for all the probes, for neighbours, or for one probe?"""
        evidence = self.evidence
        together = evidence.joint.interval(evidence.z(self._false_alarm)).low
        z_local = evidence.z(self._false_alarm / max(len(evidence.grids), 1))
        local = max((grid.share.interval(z_local).low for grid in evidence.grids), default=0)
        alone = max((d.interval(self._z_direction).low for d in evidence.directions), default=0)
        return max(together, local, self._sure_gain) > self.limit or alone > self.epsilon

    def _is_surely_small(self) -> bool:
        """Is every upper bound small?"""
        return self._seen.high <= self.limit and self._could_hide <= LOCAL / JOINT * self.limit

    def _is_beaten(self) -> bool:
        """Is the challenger's correction a direction that surely holds more than ε?"""
        result = self.evidence.challenge
        least = result.agreement - self.evidence.z(self._false_alarm) * result.agreement_error
        needed = min(self.epsilon, self.limit)
        agrees = result.gain > needed and least > np.sqrt(needed)
        return bool(agrees or self._sure_gain > self.limit)

    def _could_reach_the_tolerance(self) -> bool:
        """Even a small share matters, if removing it would surely meet the task."""
        if self.tolerance is None:
            return False
        return self.error.high * (1 - self._seen.low) <= self.tolerance < self.mean_square

    @property
    def _sure_gain(self) -> float:
        result = self.evidence.challenge
        if self.evidence.groups < FEWEST_GROUPS:
            return 0.0
        return result.gain - self.evidence.z(self._false_alarm) * result.gain_error

    @cached_property
    def _seen(self) -> Interval:
        """The removable share that the probes or the challenger found, whichever is more."""
        return Interval(*np.maximum(self.evidence.joint.interval(self._z), self.gain).tolist())

    @cached_property
    def _could_hide(self) -> float:
        """An upper bound on the removable share, smooth or not."""
        seen = max((grid.bound(self._z) for grid in self.evidence.grids), default=1.0)
        # A lone huge residual may be all structure, and a small region may hold no row at all.
        bound = min(seen + self.evidence.concentration + UNSEEN_ROWS / self.rows, 1.0)
        # If the challenger got past this bound, the structure is too fine for neighbours to see.
        return 1.0 if self.gain.low > bound else bound

    def _irreducible(self, unit: float, log_error: float) -> Interval:
        """The mean square less its removable share, divided by `unit`."""
        share, result = self.removable_share, self.evidence.challenge
        total = self._widened(self.mean_square / unit, log_error)
        if not isinstance(share, AtLeast):
            low, high = total.low * (1 - share.high), total.high * (1 - share.low)
            return Interval(total.estimate * (1 - share.estimate), low, high)
        if result.reached >= self.mean_square and not self.evidence.seen_before:
            return AtMost(total.estimate, 0.0, total.high)
        reached = self._widened(result.reached / unit, result.reached_error / (result.reached or 1))
        return AtMost(reached.estimate, 0.0, reached.high)

    def _widened(self, mean_square: float, log_error: float) -> Interval:
        margin = float(np.exp(min(self._z * log_error, 50)))  # the cap only prevents overflow
        unseen_tail = 1 + UNSEEN_TAIL * self.evidence.concentration
        return Interval(mean_square, mean_square / margin, mean_square * margin * unseen_tail)

    @property
    def _false_alarm(self) -> float:
        return FALSE_ALARM / self.evidence.tests

    @cached_property
    def _z(self) -> float:
        return self.evidence.z(TAIL)

    @cached_property
    def _z_direction(self) -> float:
        return self.evidence.z(self._false_alarm / max(2 * len(self.evidence.directions), 1))
