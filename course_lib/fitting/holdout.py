"""From one table to predictions for rows that the model has not seen (chapter 13)."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Indices,
    Seed,
    as_group_codes,
    as_pairs,
    require_same_rows,
)
from course_lib._internal.frames import Encoding, as_frame, has_output, is_frame, outputs_with_gaps
from course_lib.fitting._machinery.selection import choose_polynomial
from course_lib.fitting.least_squares import fit_polynomial

MAX_TRAINING_ROWS = 100_000  # more would cost time, and not improve so small a model


def out_of_fold(x: ArrayLike, y: ArrayLike, degree: int, folds: ArrayLike) -> Array:
    r"""Predict the rows of each fold with a polynomial fitted to the other folds (chapter 13).

    .. math:: \hat y_i = \hat f_{-k}(x_i) \quad \text{for each row } i \text{ in fold } k

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,) or (n, k)
    degree : int
    folds : array, (n,)
        The label of each row's fold.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.out_of_fold([0, 1, 2, 3], [1, 3, 10, 20], degree=0, folds=["a", "a", "b", "b"])
    array([15., 15.,  2.,  2.])
    """
    x, y, known = _table(x, y)
    codes = as_group_codes(folds, len(y))
    prediction = np.empty(y.shape)
    for fold in np.unique(codes):
        held = codes == fold
        train = known & ~held
        fit = fit_polynomial(x[train], y[train], degree)
        prediction[held] = fit.predict(x[held])
    return prediction


@dataclass(frozen=True)
class Holdout:
    """A model, and its predictions for the rows that took no part in fitting or choosing it.

    Parameters
    ----------
    held_out : array of bool, (n,)
        Marks those rows.
    prediction : array
        One for each of them.
    predict : function of x
    model : str
        What the model is, in words.
    training_rows : int
    """

    held_out: np.ndarray
    prediction: Array
    predict: Callable[[ArrayLike], Array]
    model: str
    training_rows: int

    def __repr__(self) -> str:
        return f"Holdout({self.model}, fitted to {self.training_rows:,} rows)"


def fit_and_hold_out(
    x: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None, seed: Seed = 0
) -> Holdout:
    """Hold out half of the rows, and fit the best polynomial to the rest (chapter 13).

    The degree is chosen by cross-validation within the training half. So is the choice between
    the inputs and their ranks, which suit skewed inputs better. The order of the rows is ignored.

    Parameters
    ----------
    x : array, (n,) or (n, d)
    y : array, (n,) or (n, k)
    groups : array, (n,), optional
        Rows with one label stay on one side of the split.
    seed : int or numpy.random.Generator
        Draws the split.

    Examples
    --------
    >>> import course_lib as cl
    >>> x = list(range(100))
    >>> cl.fit_and_hold_out(x, [3 * value for value in x]).held_out.sum().item()
    50
    """
    table, y, known = _table(x, y)
    encoding = Encoding.of(table) if is_frame(table) else None
    x = encoding(table) if encoding else table
    unit = _units(x, y, groups)
    units = unit.max() + 1
    if units < 4:
        raise ValueError("splitting needs at least 4 groups, or 4 different rows")
    place = np.random.default_rng(seed).permutation(units)[unit]
    held_out = known & (place % 2 == 1)
    train = _training_rows(x, y, place, known & ~held_out)
    predict = choose_polynomial(x[train], y[train], place[train], encoding)
    return Holdout(held_out, predict(table[held_out]), predict, str(predict), len(train))


def _table(x: Any, y: ArrayLike) -> tuple[Any, Array, np.ndarray]:
    """All the rows, and which of them have an output."""
    if not is_frame(x):
        x, y = as_pairs(x, y, several=True)
        return x, y, np.full(len(y), True)
    x, y = as_frame(x), outputs_with_gaps(y, several=True)
    require_same_rows(x=x, y=y)
    return x, y, has_output(y)


def _units(x: Array, y: Array, groups: ArrayLike | None) -> Indices:
    """Number the groups or, with none, the rows in sorted order."""
    if groups is not None:
        return as_group_codes(groups, len(y))
    return np.argsort(np.lexsort(np.c_[y, x].T))


def _training_rows(x: Array, y: Array, place: Indices, allowed: np.ndarray) -> Indices:
    """In an order that is not the table's own. Too many are thinned evenly across the groups."""
    rows = np.flatnonzero(allowed)
    rows = rows[np.lexsort(np.c_[y, x, place][rows].T)]
    thinned = rows[:: ceil(len(rows) / MAX_TRAINING_ROWS)]
    if np.ptp(place[thinned]) == 0:  # cross-validation needs a second group
        return np.append(thinned, rows[-1])
    return thinned
