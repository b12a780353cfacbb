"""Train each learner without each fold, on all the cores."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib._internal.threads import one_thread_here
from course_lib.fitting._machinery.cycles import Cycle, strongest_cycle
from course_lib.fitting._machinery.preparation import Standardiser, preparation
from course_lib.fitting._machinery.smoother import cross_fit_curves, less_trends
from course_lib.fitting._machinery.surface import cross_fit_surface, is_enough
from course_lib.fitting._machinery.units import Units

CHUNK = 50_000  # rows at a time, when predicting
FEW_FEATURES = 3  # up to here, a quick learner may be enough
SURFACE_ROWS = range(800, 100_000)
MOST_CYCLES = 3
CYCLE_ROWS = 100_000


@dataclass(frozen=True)
class FoldModel:
    """The learners that were trained without one fold. It predicts one column for each."""

    cycles: tuple[tuple[Cycle, Array], ...]
    models: tuple[Any, ...]

    def predict(self, X: Array) -> Array:
        cyclic = _cyclic(self.cycles, X)
        return np.column_stack([model.predict(X) + cyclic for model in self.models])


@dataclass(frozen=True)
class Trained:
    """One learner, with what prepares its inputs. It never strays far from the outputs it saw."""

    model: Any
    prepare: Callable[[Array], Array]
    low: float
    high: float

    def predict(self, X: Array) -> Array:
        parts = np.split(X, range(CHUNK, len(X), CHUNK))
        values = np.concatenate([self.model.predict(self.prepare(part)) for part in parts])
        margin = self.high - self.low
        return values.clip(self.low - margin, self.high + margin)


def cross_fit(
    X: Array,
    y: Array,
    units: Units,
    coded: Sequence[int] = (),
    *,
    is_residual: bool = False,
    keep: bool = True,
) -> tuple[list[FoldModel], Array]:
    """A model for each fold, and each learner's predictions for held-out rows, (n, learners).

    y is standardised. `coded` are the columns of X that number a category's levels. A residual gets
    smaller learners. Unless the models are to be kept, each is dropped as soon as it is used.
    """
    is_curve = X.shape[1] == 1 and not coded
    if is_curve:
        curves, values = cross_fit_curves(X[:, 0], y, units.fold)
    # Cycles are looked for first, and cheaply, so that the slow learners are trained only once.
    cycles = []
    if not is_residual:
        cycles = _find_cycles(X, y - values if is_curve else less_trends(X, y), units, coded)
    folds = range(units.fold.max() + 1)
    fitted = [_fit_cycles(cycles, X, y, units.fold, k) for k in folds]
    cyclic = np.choose(units.fold, [_cyclic(each, X) for each in fitted]) if cycles else 0
    if is_curve:
        if cycles:
            curves, values = cross_fit_curves(X[:, 0], y - cyclic, units.fold)
        if is_enough(X, y - cyclic - values, units):
            models = [FoldModel(each, (curve,)) for each, curve in zip(fitted, curves, strict=True)]
            return models, (values + cyclic)[:, None]
    elif X.shape[1] <= FEW_FEATURES and len(y) in SURFACE_ROWS and not (coded or keep):
        values = cyclic + cross_fit_surface(X, y - cyclic, units.fold)
        if is_enough(X, y - values, units):
            return [], values[:, None]
    return _fit_learners(X, y, units, fitted, coded=coded, is_residual=is_residual, keep=keep)


def _fit_learners(
    X: Array,
    y: Array,
    units: Units,
    cycles: list[tuple[tuple[Cycle, Array], ...]],
    *,
    coded: Sequence[int],
    is_residual: bool,
    keep: bool,
) -> tuple[list[FoldModel], Array]:
    from tqdm import tqdm

    from course_lib.fitting._machinery.learners import (
        Learner,
        learners_for,
        learners_for_a_residual,
    )

    learners = (learners_for_a_residual if is_residual else learners_for)(*X.shape)
    standardiser = Standardiser.of(X[units.shuffled[:CHUNK]])
    predictions = np.empty((len(y), len(learners)))

    def train(job: tuple[int, Learner, int]) -> Trained | None:
        column, learner, fold = job
        held = units.fold == fold
        rows = units.shuffled[~held[units.shuffled]][: learner.most_rows]
        target = y[rows] - _cyclic(cycles[fold], X[rows])
        unit = units.code[rows]
        prepare, inputs = preparation(standardiser, learner.tame, coded, X[rows], target, unit)
        with one_thread_here():
            model = learner.fit(inputs, target, fold)
            trained = Trained(model, prepare, target.min(), target.max())
            predictions[held, column] = FoldModel(cycles[fold], (trained,)).predict(X[held])[:, 0]
        return trained if keep else None

    folds = len(cycles)
    jobs = [(j, learner, fold) for j, learner in enumerate(learners) for fold in range(folds)]
    # A learner that has not converged is still of use. scikit-learn resets the filters from its
    # own threads, so its warnings are also recorded, and dropped.
    with (
        warnings.catch_warnings(record=True, action="ignore"),
        ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool,
    ):
        bar = {"desc": "Fitting", "unit": "model", "delay": 3, "leave": False, "file": sys.stderr}
        trained = list(tqdm(pool.map(train, jobs), total=len(jobs), **bar))
    return [FoldModel(cycles[k], tuple(trained[k::folds])) for k in range(folds)], predictions


def _find_cycles(X: Array, r: Array, units: Units, coded: Sequence[int]) -> list[Cycle]:
    rows = units.shuffled[:CYCLE_ROWS]
    X, r, code = X[rows], r[rows], units.code[rows]
    axes = [j for j in range(X.shape[1]) if j not in coded and len(np.unique(X[:500, j])) > 10]
    found: list[Cycle] = []
    while len(found) < MOST_CYCLES and (cycle := strongest_cycle(X, r, code, axes)):
        found.append(cycle)
        r = r - cycle.values(X, cycle.fit(X, r))
    return found


def _fit_cycles(
    cycles: list[Cycle], X: Array, y: Array, fold: Indices, held: int
) -> tuple[tuple[Cycle, Array], ...]:
    if not cycles:
        return ()
    X, y = X[fold != held], y[fold != held]
    fitted = []
    r = less_trends(X, y)
    for cycle in cycles:
        fitted.append((cycle, cycle.fit(X, r)))
        r = r - cycle.values(X, fitted[-1][1])
    return tuple(fitted)


def _cyclic(cycles: Sequence[tuple[Cycle, Array]], X: Array) -> Array:
    return sum((cycle.values(X, fitted) for cycle, fitted in cycles), np.zeros(len(X)))
