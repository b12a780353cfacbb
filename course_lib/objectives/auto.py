"""The objective "auto": the best law that we can find for a table, with no tuning (chapter 13).

A stack of learners gives the mean. Similar training rows give the shape around it, in several
ways, which are blended by their CRPS on held-out rows. The ranks of those rows then calibrate it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib.fitting.stack import Stack, fit_stack
from course_lib.objectives._machinery import blending
from course_lib.objectives._machinery.candidates import (
    CANDIDATES,
    FINAL_TREES,
    Neighbourhoods,
    try_candidates,
)
from course_lib.objectives._machinery.quantiles import kernel_log_density, read_quantiles
from course_lib.objectives._machinery.rows import Rows, blocks
from course_lib.objectives._machinery.twins import Twins
from course_lib.objectives.model import LearnedLaw
from course_lib.objectives.network import LEAST_WIDTH
from course_lib.scores import pit

OUTCOMES = 1000  # equally likely outputs, that stand for a row's law
TRIAL_OUTCOMES = 240  # the same, while the blend is chosen


@dataclass(frozen=True, repr=False, eq=False)
class AutoModel(LearnedLaw):
    r"""What ``fit_conditional("auto", x, y)`` returns.

    .. math:: q(y \mid x) = \sum_c w_c\ q_c(y \mid x)

    Each candidate :math:`q_c` is made from the rows that a forest finds near x: from their
    outputs, from their residuals added to the mean, or from the size of those residuals.
    """

    stack: Stack
    near: Neighbourhoods
    counts: Indices  # of the outcomes that each candidate supplies
    levels: Array  # at which the blend is read, to be calibrated
    depths: Array  # of held-out outputs within their laws
    twins: Twins | None
    name = "auto"

    @classmethod
    def _fit(cls, rows: Rows, seed: int) -> "AutoModel":
        rng = np.random.default_rng(seed)
        stack = fit_stack(rows.table, rows.y, groups=rows.groups, seed=seed)
        x, y, mean = stack.encoding(rows.table), rows.y, stack.out_of_fold
        rows.name_the_wild(y - mean)
        near = Neighbourhoods.of(x, y, mean)
        places = near.places(x, mean)

        held, laws, shape = try_candidates(near, places, stack.fold, TRIAL_OUTCOMES, rng)
        weights = blending.best_weights(laws, y[held])
        blend = blending.mix(laws, weights)
        levels = blending.calibrated_levels(pit(y[held], blend, rng), OUTCOMES)
        calibrated = blending.read_at(blend, levels)
        twins = Twins.of(x, y, rows.groups, held, calibrated)

        kinds = {c.alike_in for c, weight in zip(CANDIDATES, weights, strict=True) if weight}
        near = replace(near.grown(places, np.arange(len(y)), kinds, FINAL_TREES, rng), shape=shape)
        counts = blending.shares(weights, OUTCOMES)
        depths = blending.depths(calibrated, y[held], rng)
        return cls(stack, near, counts, levels, depths, twins)

    def __repr__(self) -> str:
        return f"AutoModel(fitted to {len(self.near.y):,} rows)"

    @property
    def inputs(self) -> list[str]:
        """The names of the inputs."""
        return self.stack.encoding.inputs

    def _outcomes(self, x: Any) -> Iterator[Array]:
        encoded, mean = self.stack.encoding(x), self.stack.predict(x)
        places = self.near.places(encoded, mean)
        for block in blocks(len(mean)):
            parts = [
                self.near.outcomes(candidate, places[block], mean[block], count)
                for candidate, count in zip(CANDIDATES, self.counts, strict=True)
                if count
            ]
            outcomes = blending.read_at(np.sort(np.hstack(parts), axis=1), self.levels)
            yield self.twins.mixed_into(outcomes, encoded[block]) if self.twins else outcomes

    def _read(self, outcomes: Array, levels: Array) -> Array:
        return self.near.support.nearest(read_quantiles(outcomes, levels))

    def _tail(self, level: float) -> float:
        """An interval that ends on a point mass holds all of it, so it may leave wider tails."""
        tail = super()._tail(level)
        if not len(self.near.support.masses):
            return tail
        with_whole_masses, with_parts = np.quantile(self.depths, 1 - level, axis=1)
        return float(min(tail + with_whole_masses - with_parts, 0.5))

    def _draws(self, x: Any, count: int, rng: np.random.Generator) -> Array:
        draws = [self._read(each, rng.random((len(each), count))) for each in self._outcomes(x)]
        return np.concatenate(draws)

    def _log_density(self, y: Array, x: Any) -> Array:
        least = LEAST_WIDTH * (self.near.residual.std() or self.near.y.std())
        pairs = zip(self._outcomes(x), blocks(len(y)), strict=True)
        return np.concatenate([kernel_log_density(each, y[block], least) for each, block in pairs])
