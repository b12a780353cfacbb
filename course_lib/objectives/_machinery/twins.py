"""Training rows with exactly the inputs of a new row, which may say more than any neighbour."""

from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib.objectives._machinery.blending import best_weights, read_at
from course_lib.objectives._machinery.quantiles import midpoints
from course_lib.objectives._machinery.rows import row_keys

LEAST_CASES, MOST_CASES = 20, 1000  # rows with a twin, from which the twins' weight is learned
# Twins that deserve less than the least weight are left to the forests, as plain neighbours.
LEAST_WEIGHT, MOST_WEIGHT = 0.75, 0.98


@dataclass(frozen=True)
class Twins:
    keys: np.ndarray  # of the training inputs, sorted
    y: Array  # in that order, and rising among twins
    weight: float

    @classmethod
    def of(
        cls, x: Array, y: Array, groups: Indices | None, held: Indices, outcomes: Array
    ) -> "Twins | None":
        """The weight is the best for the held-out rows, each with its twins from other groups."""
        keys = row_keys(x)
        order = np.lexsort((y, np.unique(keys, return_inverse=True)[1]))
        unit = np.arange(len(y)) if groups is None else groups
        first, size = _find(keys[order], keys[held])
        cases, laws = [], []
        for case in np.flatnonzero(size > 1)[:MOST_CASES]:
            rows = order[first[case] : first[case] + size[case]]
            if len(rows := rows[unit[rows] != unit[held[case]]]):
                cases.append(case)
                laws.append(read_at(y[None, rows], midpoints(outcomes.shape[1])))
        if len(cases) < LEAST_CASES:
            return None
        weight, _ = best_weights([np.vstack(laws), outcomes[cases]], y[held[cases]])
        return (
            cls(keys[order], y[order], min(weight, MOST_WEIGHT)) if weight > LEAST_WEIGHT else None
        )

    def mixed_into(self, outcomes: Array, x: Array) -> Array:
        first, size = _find(self.keys, row_keys(x))
        found, count = size > 0, outcomes.shape[1]
        taken = round(self.weight * count)
        twins = self.y[first[found, None] + (midpoints(taken) * size[found, None]).astype(int)]
        rest = read_at(outcomes[found], midpoints(count - taken))
        mixed = outcomes.copy()
        mixed[found] = np.sort(np.hstack([twins, rest]), axis=1)
        return mixed


def _find(keys: np.ndarray, wanted: np.ndarray) -> tuple[Indices, Indices]:
    """Where each wanted key starts, and how many there are of it."""
    first = np.searchsorted(keys, wanted)
    return first, np.searchsorted(keys, wanted, side="right") - first
