"""Estimates of a removable share: the part of the mean square that a better predictor would lose.

Write the residual as r = δ(x) + noise, with δ = m − f. For two independent rows the noise drops
out of the product: E[r_i r_j] = δ(x_i) δ(x_j). So any sum Σ w_ij r_i r_j over pairs of rows from
different groups measures structure alone, whatever the law of the noise. Probes and cells are two
choices of the weights w.
"""

from dataclasses import dataclass
from math import sqrt

from course_lib._internal.arrays import Array
from course_lib._internal.intervals import Interval


@dataclass(frozen=True)
class Share:
    """An estimate, with what is needed for its interval. The residual is scaled so that Σ r² = 1.

    The sum over all pairs, `estimate` + `noise`, is close to `grain` times a noncentral χ² with
    `noise` / `grain` degrees of freedom. Its square root is close to Gaussian.
    """

    estimate: float
    noise: float  # the sum over pairs within a group, which the estimate leaves out
    grain: float  # the sampling variance along one direction

    @classmethod
    def from_pairs(cls, by_group: Array, noise: float) -> "Share":
        """`by_group[g]` sums w r r over the pairs that start in group g and end in another."""
        estimate = float(by_group.sum())
        grain = float(by_group @ by_group) / (estimate + noise) if estimate + noise > 1e-20 else 0
        return cls(estimate, float(noise), grain)

    @property
    def null_std(self) -> float:
        """The standard deviation of the estimate when nothing is removable."""
        return sqrt(2 * self.grain * self.noise)

    def interval(self, z: float) -> Interval:
        """All shares from which the estimate lies within z standard deviations."""
        estimate = min(max(self.estimate, 0.0), 1.0)
        return Interval(estimate, min(self._bound(-z), estimate), self._bound(z))

    def rescaled(self, factor: float) -> "Share":
        return Share(factor * self.estimate, factor * self.noise, factor * self.grain)

    def _bound(self, z: float) -> float:
        share = max(self.estimate, 0.0)
        root = sqrt(share + self.noise)
        if root == 0:
            return 0.0
        for _ in range(3):  # the variance of the root depends a little on the share
            variance = self.grain * (1 - self.noise / (self.noise + share + 1e-300) / 2)
            mean = root + z * sqrt(variance)
            share = max(mean**2 + variance - self.noise, 0.0) if mean > 0 else 0.0
        return min(share, 1.0)
