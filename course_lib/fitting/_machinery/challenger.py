"""The best correction that our learners can make to someone's predictions, on held-out rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib.cache import cached, fingerprint
from course_lib.fitting._machinery.cross_fitting import FEW_FEATURES, cross_fit
from course_lib.fitting._machinery.shared_learners import cross_fit_together
from course_lib.fitting._machinery.smoother import cross_fit_curves
from course_lib.fitting._machinery.units import Units
from course_lib.fitting.stack import blend

MOST_WEIGHT = 2  # or a faint trace of each output in its prediction could be magnified to a leak
REMEMBERED = 32  # tables of up to REMEMBERED_VALUES, so that the next model is judged at once
REMEMBERED_VALUES = 300_000  # of y

_recent: dict[str, Array] = {}


class Rows(NamedTuple):
    """A table, encoded. `coded` are the columns of X that number a category's levels."""

    X: Array
    y: Array  # (n,), or (n, k) with no constant column
    units: Units
    coded: Sequence[int]


def unaided_prediction(rows: Rows, on_disk: bool) -> Array:
    """The stack's, from the inputs alone. It is the same whichever model is being judged."""
    X, y, units, coded = rows

    def compute() -> dict[str, Array]:
        centre, spread = y.mean(axis=0), y.std(axis=0)
        target = (y - centre) / spread
        if y.ndim == 1:
            best = _best_of(cross_fit(X, target, units, coded, keep=False)[1], target, units.fold)
        else:
            pairs = zip(cross_fit_together(X, target, units, coded), target.T, strict=True)
            best = np.column_stack([_best_of(*pair, units.fold) for pair in pairs])
        return {"prediction": centre + spread * best}

    key = fingerprint(X, y, units.code, units.fold, units.shuffled, np.array(coded))
    found = _recent.get(key)
    if found is None:
        found = (cached(("unaided", key), compute) if on_disk else compute())["prediction"]
    if y.size <= REMEMBERED_VALUES:
        _recent[key] = found
        for oldest in list(_recent)[:-REMEMBERED]:
            del _recent[oldest]
    return found


def correction_to(prediction: Array, unaided: Array, rows: Rows) -> Array:
    """Move toward the stack, and along learners of the residual, as far as the other folds advise.

    The second kind matters for a model that is better than the stack in all but one respect. They
    see neither the prediction nor the mean of a level: if the predictions were cross-validated,
    those would give away each held-out row's own output.
    """
    X, y, units, _ = rows
    size = np.sqrt(np.mean((y - prediction) ** 2, axis=0))
    if not size.all():
        return np.zeros(y.shape)
    r, toward = (y - prediction) / size, (unaided - prediction) / size
    if y.ndim == 2:
        each = zip(r.T, toward.T, cross_fit_together(X, r, units, is_residual=True), strict=True)
        return size * np.column_stack([_best_step(a, np.c_[b, c], units.fold) for a, b, c in each])
    if X.shape[1] <= FEW_FEATURES:
        learned = [cross_fit_curves(column, r, units.fold)[1] for column in X.T]
    else:
        learned = list(cross_fit(X, r, units, is_residual=True, keep=False)[1].T)
    return size * _best_step(r, np.column_stack([toward, *learned]), units.fold)


def _best_step(r: Array, corrections: Array, fold: Indices) -> Array:
    weights = blend(corrections, r, fold)[0].clip(0, MOST_WEIGHT)
    blended = np.sum(corrections * weights[fold], axis=1)
    return min(blended, corrections[:, 0], key=lambda psi: np.sum((r - psi) ** 2))


def _best_of(predictions: Array, y: Array, fold: Indices) -> Array:
    """On few rows the weights of a blend are noisy, and a plain average or one learner may win."""
    ranked = predictions[:, np.argsort(np.square(predictions - y[:, None]).sum(axis=0))]
    candidates = [blend(predictions, y, fold)[1], ranked[:, 0], ranked[:, :3].mean(axis=1)]
    return min(candidates, key=lambda candidate: np.sum((y - candidate) ** 2))


def importances(rows: Rows, correction: Array, source: Sequence[int]) -> Array:
    """Each input's part in a correction, as a few trees see it. `source` is each column's input."""
    if max(source) == 0:
        return np.ones(1)
    from sklearn.ensemble import ExtraTreesRegressor

    some = rows.units.shuffled[:2000]
    X = rows.X[some] - rows.X[some[0]]
    X /= np.abs(X).max(axis=0) + 1e-300
    trees = ExtraTreesRegressor(12, min_samples_leaf=5, random_state=0)
    trees.fit(X, correction[some] / np.abs(correction).max())
    return np.bincount(source, trees.feature_importances_)
