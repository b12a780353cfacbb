"""Check what `diagnose` was given, and put it in the form that the measurements need."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_group_codes, require_between, require_same_rows
from course_lib._internal.columns import Column
from course_lib._internal.frames import encode, outputs_with_gaps

MIN_ROWS = 20
MAX_ROWS = 2_000_000
MAX_INPUTS = 200
MAX_VALUES = 20_000_000  # rows × inputs


class Case(NamedTuple):
    """The rows that have an output."""

    names: tuple[str, ...]
    kinds: tuple[type[Column], ...]
    x: Array  # one column for each input
    features: Array  # the same inputs, for the learners
    source: list[int]  # the input that each feature comes from
    coded: list[int]
    y: Array
    prediction: Array | None
    groups: Array | None
    kept: np.ndarray  # marks these rows among those that were given
    labels: Any  # what the user calls each of the given rows


def read_case(
    x: Any,
    y: Any,
    prediction: ArrayLike | None,
    groups: ArrayLike | None,
    names: Sequence[str] | None,
) -> Case:
    labels = y.index if hasattr(y, "iloc") else getattr(x, "index", None)
    y = outputs_with_gaps(y)
    kept = ~np.isnan(y)
    if prediction is not None:
        prediction = outputs_with_gaps(prediction, "prediction")
        require_same_rows(y=y, prediction=prediction)
        kept &= ~np.isnan(prediction)
    require_within_limits(int(kept.sum()), np.shape(x)[1] if np.ndim(x) == 2 else 1)
    names, kinds, x, features, source, coded = encode(x, names)
    require_same_rows(x=x, y=y)
    rows = slice(None) if kept.all() else kept
    if np.ptp(y[rows]) == 0:
        raise ValueError("y is constant, so there is nothing to predict")
    if not 1e-140 < np.abs(y[rows]).max() < 1e140:
        raise ValueError(f"y is of size {np.nanmax(np.abs(y)):.0e}, and its square is out of range")
    for name, column in zip(names, x.T, strict=True):
        if np.array_equal(column[rows], y[rows]):
            raise ValueError(f"the input {name!r} is the output itself; leave it out")
    return Case(
        *(names, kinds, x[rows], features[rows], source, coded, y[rows]),
        prediction=None if prediction is None else prediction[rows],
        groups=None if groups is None else as_group_codes(groups, len(y))[rows],
        kept=kept,
        labels=labels if hasattr(labels, "name") else range(len(y)),
    )


def require_within_limits(rows: int, inputs: int) -> None:
    if not MIN_ROWS <= rows <= MAX_ROWS:
        raise ValueError(f"a diagnosis takes {MIN_ROWS} to {MAX_ROWS:,} rows, not {rows:,}")
    if inputs > MAX_INPUTS:
        raise ValueError(f"a diagnosis takes at most {MAX_INPUTS} inputs, not {inputs:,}")
    if rows * inputs > MAX_VALUES:
        raise ValueError(f"with {inputs} inputs, pass at most {MAX_VALUES // inputs:,} rows")


def require_thresholds(tolerance: float | None, epsilon: float) -> None:
    if tolerance is not None:
        require_between(tolerance, "tolerance (a mean squared error)", 0)
    require_between(epsilon, "epsilon (a share of the residual)", 0, 1, strict=True)
