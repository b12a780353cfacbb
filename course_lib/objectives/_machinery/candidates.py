"""The simple laws that "auto" blends. Each makes a row's outcomes from its neighbours' outputs."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from course_lib._internal.arrays import Array, Indices
from course_lib.objectives._machinery.forest import MOST_ROWS, Forest
from course_lib.objectives._machinery.quantiles import midpoints
from course_lib.objectives._machinery.ranks import Ranks
from course_lib.objectives._machinery.support import Support

KNOTS = 200
WAVES = np.arange(1, 5)
LEAST_SPREAD = 0.05  # of the mean size of a residual
TRIAL_TREES, FINAL_TREES = 24, 100  # in a fold's forests, and in those that are kept
TRIAL_ROWS = 4000  # folds are held out until this many rows have been


class Candidate(NamedTuple):
    alike_in: str  # what makes rows neighbours: "residual", "inputs" or "mean"
    takes: str  # "outputs" as they are, "residuals" added to the mean, or only their "spread"


CANDIDATES = (
    Candidate("residual", "residuals"),
    Candidate("residual", "spread"),
    Candidate("residual", "outputs"),
    Candidate("inputs", "outputs"),
    Candidate("mean", "residuals"),
    Candidate("mean", "outputs"),
)


@dataclass(frozen=True)
class Neighbourhoods:
    """The training outputs, and the forests that choose among them."""

    y: Array
    residual: Array  # cross-fitted
    support: Support
    ranks: Ranks  # of the inputs, and of the mean as a last column
    forests: dict[str, Forest]
    shape: Array  # the residuals, each divided by its neighbours' spread

    @classmethod
    def of(cls, x: Array, y: Array, mean: Array) -> "Neighbourhoods":
        """With no forests yet."""
        ranks = Ranks.of(np.column_stack([x, mean]), KNOTS)
        return cls(y, y - mean, Support.of(y), ranks, {}, np.zeros(1))

    def places(self, x: Array, mean: Array) -> Array:
        return self.ranks(np.column_stack([x, mean]))

    def grown(
        self, places: Array, rows: Indices, kinds: set[str], trees: int, rng: np.random.Generator
    ) -> "Neighbourhoods":
        """With forests of these kinds, on these training rows."""
        root = np.sqrt(min(len(self.y), MOST_ROWS))
        plans = {  # what the splits part the rows by, the least leaf, and the number of trees
            "residual": (_waves(self.residual), max(4, int(root / 15)), trees),
            "inputs": (self.y[:, None] / self.y.std(), 1, trees),
            "mean": (_waves(self.y), 6 + int(root / 1.5), trees // 4),
        }
        forests = {
            kind: Forest.grow(
                _seen_by(kind, places), target, self.residual, rows, trees=count, leaf=leaf, rng=rng
            )
            for kind, (target, leaf, count) in plans.items()
            if kind in kinds
        }
        return replace(self, forests=forests)

    def spread(self, places: Array) -> Array:
        least = LEAST_SPREAD * np.abs(self.residual).mean() + np.finfo(float).tiny
        return np.maximum(self.forests["residual"].spread(places), least)

    def outcomes(self, candidate: Candidate, places: Array, mean: Array, count: int) -> Array:
        """So many equally likely outputs for each row, in no order."""
        kind, takes = candidate
        # A point mass in a continuous law, such as no rain, must neither move nor be stretched.
        is_mixed = len(self.support.masses) > 0 and not self.support.is_discrete
        if takes == "spread" and not is_mixed:
            z = np.quantile(self.shape, midpoints(count), method="weibull")
            return self.support.nearest(mean[:, None] + self.spread(places)[:, None] * z)
        rows = self.forests[kind].neighbours(_seen_by(kind, places), count)
        if takes == "outputs":  # they move only with a mean that lies beyond all those in training
            seen = self.y - self.residual
            beyond = mean - mean.clip(seen.min(), seen.max())
            moved = self.support.nearest(self.y[rows] + beyond[:, None])
        else:
            moved = self.support.nearest(mean[:, None] + self.residual[rows])
        if not is_mixed:
            return moved
        return np.where(np.isin(self.y[rows], self.support.masses), self.y[rows], moved)


class Trial(NamedTuple):
    """What each candidate says of rows whose fold its forest has not seen."""

    rows: Indices
    outcomes: list[Array]  # for each candidate: (rows, count), sorted
    shape: Array


def try_candidates(
    near: Neighbourhoods, places: Array, fold: Indices, count: int, rng: np.random.Generator
) -> Trial:
    kinds = {candidate.alike_in for candidate in CANDIDATES}
    folds: list[tuple[Indices, Neighbourhoods]] = []
    for k in np.unique(fold):
        held = rng.permutation(np.flatnonzero(fold == k))[: 2 * TRIAL_ROWS]
        folds.append((held, near.grown(places, np.flatnonzero(fold != k), kinds, TRIAL_TREES, rng)))
        if sum(len(rows) for rows, _ in folds) >= TRIAL_ROWS:
            break
    shape = np.concatenate(
        [near.residual[rows] / each.spread(places[rows]) for rows, each in folds]
    )
    mean = near.y - near.residual

    def outcomes(candidate: Candidate) -> Array:
        parts = [
            replace(each, shape=shape).outcomes(candidate, places[rows], mean[rows], count)
            for rows, each in folds
        ]
        return np.sort(np.concatenate(parts), axis=1)

    held = np.concatenate([rows for rows, _ in folds])
    return Trial(held, [outcomes(candidate) for candidate in CANDIDATES], shape)


def _seen_by(kind: str, places: Array) -> Array:
    return {"residual": places, "inputs": places[:, :-1], "mean": places[:, -1:]}[kind]


def _waves(values: Array) -> Array:
    """Cosines of the ranks. Splits on these see changes of place, spread, skew and modes."""
    rank = (rankdata(values) - 0.5) / len(values)
    return np.cos(np.pi * rank[:, None] * WAVES) / np.sqrt(WAVES)
