"""What a rollout returns."""

from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.lorenz96._machinery.running import SNAPSHOT


@dataclass(frozen=True)
class Rollout:
    """Snapshots `x` of a closed model, (count, K), 0.05 apart. Members lie end to end in it."""

    x: Array
    each: int | None = None  # snapshots in a member's run, if there are several

    @classmethod
    def of_members(cls, runs: Array, total: int) -> "Rollout":
        """The first `total` snapshots of runs (members, snapshots, K)."""
        return cls(np.concatenate(runs)[:total], min(runs.shape[1], total))

    @property
    def members(self) -> Array:
        """The whole runs, (members, snapshots, K). Use these for statistics across time."""
        each = self.each or len(self.x)
        return self.x[: len(self.x) // each * each].reshape(-1, each, self.x.shape[1])

    def __repr__(self) -> str:
        return f"Rollout({len(self.x):,} snapshots, {SNAPSHOT} apart)"
