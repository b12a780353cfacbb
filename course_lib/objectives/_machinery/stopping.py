"""Which stage of training to keep: one that does well on held-out rows, and has not collapsed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib._internal.arrays import Array, Indices
from course_lib.objectives.base import Batch, Objective

MOST_HELD_OUT = 2000  # rows
FEW_HELD_OUT = 300  # up to here they are a fifth of the rows, and later an eighth
SCORED_ROWS = 4000  # fewer rows are repeated up to this many, to average a loss's own noise
BY_HEART = 0.5  # the charge for doing better on the training rows than on held-out ones
CLEARLY_BETTER = 0.02  # in the loss on held-out rows
CHECKED_ROWS, LEAST_CHECKED_ROWS = 500, 100  # with more outputs, fewer rows say as much
DRAWS = 19  # a new output falls within the range of so many with chance 90%
LEAST_COVERED = 0.85
SLACK = 0.05  # of an interval's length; for a repeated output, of a standardised unit as well
MOST_BIAS = 0.15  # of the mean of the draws, in standardised units


def hold_out(units: Indices, rng: Generator) -> tuple[Indices, Indices]:
    """Held-out rows and training rows, in random order. No unit is in both."""
    turn = np.argsort(rng.permutation(units.max() + 1))[units]
    order, n = np.argsort(turn, kind="stable"), len(units)
    wanted = min(max(n // 8, min(n // 5, FEW_HELD_OUT)), MOST_HELD_OUT)
    held = turn[order] < max(turn[order[wanted]], 1)
    return order[held], order[~held]


def choose_stage(
    objective: Objective,
    history: list[Any],
    data: Batch,
    units: Indices,
    held: Indices,
    trained: Indices,
) -> tuple[int, bool]:
    """The stage to keep, and whether it is sound."""
    on_new, on_seen = (_losses(objective, history[1:], data, rows) for rows in (held, trained))
    scores = on_new + BY_HEART * (on_new - on_seen)
    stages = 1 + _by_preference(np.nan_to_num(scores, nan=np.inf))
    if not objective.learns_spread:
        return int(stages[0]), True
    new, seen = (Check.of(data, units, rows) for rows in (held, trained))
    for stage in stages:
        G_new, G_seen = (check.draws(objective, history[stage]) for check in (new, seen))
        if new.is_covered(G_new) and seen.is_covered(G_seen) and seen.is_centred(G_seen):
            return int(stage), True
    return int(stages[0]), False


@dataclass(frozen=True)
class Check:
    """Some rows to hold draws against. Each test allows two standard errors for chance."""

    x: Array
    y: Array
    on_point_mass: Array
    chance: float  # two standard errors of a mean over these rows, for a std of 1

    @classmethod
    def of(cls, data: Batch, units: Indices, rows: Indices) -> "Check":
        rows = _thinned(rows, max(CHECKED_ROWS // data.y.shape[1], LEAST_CHECKED_ROWS))
        chance = 2 / np.sqrt(len(np.unique(units[rows])))
        return cls(data.x[rows], data.y[rows], data.on_point_mass[rows, None], chance)

    def draws(self, objective: Objective, theta: Any) -> Array:
        G = objective.draw(theta, self.x.repeat(DRAWS, axis=0), _same_noise())
        return G.reshape(len(self.x), DRAWS, -1)

    def is_covered(self, G: Array) -> bool:
        low, high = G.min(axis=1), G.max(axis=1)
        slack = SLACK * (high - low + self.on_point_mass)
        covered = np.mean((low - slack <= self.y) & (self.y <= high + slack))
        return covered >= LEAST_COVERED - self.chance * np.sqrt(LEAST_COVERED * (1 - LEAST_COVERED))

    def is_centred(self, G: Array) -> bool:
        bias = np.abs(self.y.mean(axis=0) - G.mean(axis=(0, 1)))
        return bias.mean() <= MOST_BIAS + self.chance * self.y.std()


def _losses(objective: Objective, stages: list[Any], data: Batch, rows: Indices) -> Array:
    rows = _thinned(rows, SCORED_ROWS)
    batch = data.rows(np.tile(rows, SCORED_ROWS // len(rows)))
    return np.array([objective.held_out_loss(theta, batch, _same_noise()) for theta in stages])


def _thinned(rows: Indices, most: int) -> Indices:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]


def _by_preference(scores: Array) -> Indices:
    """The latest first, among those that no other clearly beats. Then the rest, by their scores."""
    tied = np.maximum(scores, scores.min() + CLEARLY_BETTER)
    return np.lexsort((-np.arange(len(scores)), tied))


def _same_noise() -> Generator:
    """Every stage is judged with the same random numbers."""
    return np.random.default_rng(0)
