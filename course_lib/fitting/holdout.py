"""From one table to held-out predictions: split the rows, and choose a polynomial."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Indices, Seed, as_columns, as_group_codes, as_pairs
from course_lib.bases import affordable_degree
from course_lib.fitting.least_squares import DegreePath, fit_degree_path, fit_polynomial

MAX_DEGREE = 20
MAX_COEFFICIENTS = 130
MAX_TRAINING_ROWS = 100_000


@dataclass(frozen=True, repr=False)
class Holdout:
    """`held_out` marks the rows that took no part in fitting or choosing the model."""

    held_out: np.ndarray
    prediction: Array  # for those rows
    predict: Callable[[ArrayLike], Array]
    model: str
    training_rows: int

    def __repr__(self) -> str:
        return f"Holdout({self.model}, fitted to {self.training_rows:,} rows)"


def fit_and_hold_out(
    x: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None, seed: Seed = 0
) -> Holdout:
    """Hold out half of the rows, in whole groups, and fit the best polynomial to the rest.

    The degree is chosen by cross-validation within the training half. So is the choice between
    the inputs and their ranks, which suit skewed inputs better. The order of the rows is ignored.
    """
    x, y = as_pairs(x, y)
    unit = _units(x, y, groups)
    if unit.max() < 3:
        raise ValueError("splitting needs at least 4 groups, or 4 different rows")
    place = np.random.default_rng(seed).permutation(unit.max() + 1)[unit]
    held_out = place % 2 == 1
    train = np.flatnonzero(~held_out)
    train = train[np.lexsort((y[train], *x[train].T, place[train]))]
    if len(train) > MAX_TRAINING_ROWS:  # thin the rows, but keep some of every group that we can
        thinned = train[:: -(-len(train) // MAX_TRAINING_ROWS)]
        train = thinned if np.ptp(place[thinned]) else np.r_[thinned, train[-1]]
    fold = np.unique(place[train], return_inverse=True)[1] % 5
    folds = [fold == k for k in np.unique(fold)[: 5 if len(train) < 20_000 else 1]]
    budget = min(MAX_COEFFICIENTS, max(min(np.sum(~f) for f in folds) // 4, 1))
    top = affordable_degree(x.shape[1], budget, MAX_DEGREE)

    # Inputs are held to the training range, because a polynomial is wild outside its data.
    seen, target = x[train], y[train]
    versions: dict[str, Callable[[Array], Array]] = {
        "the inputs": lambda x: x.clip(seen.min(axis=0), seen.max(axis=0)),
        "the inputs' ranks": lambda x: np.column_stack([*map(_ranks, x.T, seen.T)]),
    }
    errors = {name: _cross_validate(u(seen), target, folds, top) for name, u in versions.items()}
    best = min(errors, key=lambda name: errors[name].min())
    # Of the degrees that are as good as the best, to within the noise, take the lowest.
    good = errors[best] <= errors[best].min() * (1 + 0.5 / np.sqrt(len(train)))
    fit = _longest_path(versions[best](seen), target, int(good.argmax()))[-1]

    def predict(x: ArrayLike) -> Array:
        return fit.predict(versions[best](as_columns(x)))

    model = f"a polynomial of degree {fit.degree} in {best}"
    return Holdout(held_out, predict(x[held_out]), predict, model, len(train))


def out_of_fold(x: ArrayLike, y: ArrayLike, degree: int, folds: ArrayLike) -> Array:
    """Predict the rows of each fold with a polynomial that was fitted to the other folds."""
    x, y = as_pairs(x, y)
    codes, prediction = as_group_codes(folds, len(y)), np.empty(len(y))
    for fold in range(codes.max() + 1):
        held = codes == fold
        prediction[held] = fit_polynomial(x[~held], y[~held], degree).predict(x[held])
    return prediction


def _units(x: Array, y: Array, groups: ArrayLike | None) -> Indices:
    """Number the groups or, with none, the rows in sorted order."""
    if groups is not None:
        return as_group_codes(groups, len(y))
    return np.argsort(np.lexsort((y, *x.T)))


def _ranks(values: Array, training: Array) -> Array:
    levels, counts = np.unique(training, return_counts=True)
    return np.interp(values, levels, np.cumsum(counts) - counts / 2)


def _cross_validate(x: Array, y: Array, folds: list[np.ndarray], top: int) -> Array:
    errors = []
    for fold in folds:
        path = _longest_path(x[~fold], y[~fold], top)
        inside = x[fold].clip(x[~fold].min(axis=0), x[~fold].max(axis=0))
        errors.append(path.mean_squared_errors(inside, y[fold]))
    length = min(map(len, errors))
    return np.average([e[:length] for e in errors], axis=0, weights=[f.sum() for f in folds])


def _longest_path(x: Array, y: Array, top: int) -> DegreePath:
    """Outliers or a constant input can rule out the higher degrees."""
    for degree in range(top, 0, -1):
        try:
            return fit_degree_path(x, y, degree)
        except ValueError:
            continue
    return fit_degree_path(x, y, 0)
