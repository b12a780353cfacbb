"""Check what `diagnose` was given, and put it in the form that the measurements need."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    as_group_codes,
    require_between,
    require_same_rows,
    require_same_shape,
)
from course_lib._internal.columns import Column
from course_lib._internal.frames import encode, is_known, outputs_with_gaps

MIN_ROWS = 20
MAX_ROWS = 2_000_000
MAX_INPUTS = 200
MAX_VALUES = 20_000_000  # rows × inputs
MAX_COMPONENTS = 4096
MAX_OUTPUT_VALUES = 5_000_000  # rows × components


class Case(NamedTuple):
    """The rows that have an output."""

    names: tuple[str, ...]
    kinds: tuple[type[Column], ...]
    x: Array  # one column for each input
    features: Array  # the same inputs, for the learners
    source: list[int]  # the input that each feature comes from
    coded: list[int]
    y: Array  # (n,) or (n, k)
    prediction: Array | None
    groups: Array | None
    kept: np.ndarray  # marks these rows among those that were given
    labels: Any  # what the user calls each of the given rows
    outputs: tuple[str, ...] | None  # and the components of y, if they have names


def read_case(
    x: Any,
    y: Any,
    prediction: ArrayLike | None,
    groups: ArrayLike | None,
    names: Sequence[str] | None,
) -> Case:
    labels = y.index if hasattr(y, "iloc") else getattr(x, "index", None)
    outputs = _column_names(y)
    y = outputs_with_gaps(y, several=True)
    kept = is_known(y)
    if prediction is not None:
        predicted = _column_names(prediction)
        prediction = outputs_with_gaps(prediction, "prediction", several=True)
        require_same_shape(y, prediction)
        if y.ndim == 2 and outputs and predicted and set(outputs) == set(predicted):
            prediction = prediction[:, [predicted.index(name) for name in outputs]]
        kept &= is_known(prediction)
    require_within_limits(int(kept.sum()), np.shape(x)[1] if np.ndim(x) == 2 else 1)
    if y.ndim == 2:
        _require_few_enough_outputs(y, outputs)
    names, kinds, x, features, source, coded = encode(x, names)
    require_same_rows(x=x, y=y)
    rows = slice(None) if kept.all() else kept
    if not np.ptp(y[rows], axis=0).any():
        raise ValueError("y is constant, so there is nothing to predict")
    if not 1e-140 < np.abs(y[rows]).max() < 1e140:
        raise ValueError(f"y is of size {np.nanmax(np.abs(y)):.0e}, and its square is out of range")
    for name, column in zip(names, x.T, strict=True):
        # One component may well be an input: a field that is seen at some of its points.
        if np.array_equal(column[rows], y[rows]):
            raise ValueError(f"the input {name!r} is the output itself; leave it out")
    return Case(
        *(names, kinds, x[rows], features[rows], source, coded, y[rows]),
        prediction=None if prediction is None else prediction[rows],
        groups=None if groups is None else as_group_codes(groups, len(y))[rows],
        kept=kept,
        labels=labels if hasattr(labels, "name") else range(len(y)),
        outputs=outputs,
    )


def _column_names(table: Any) -> tuple[str, ...] | None:
    columns = list(getattr(table, "columns", []))
    return None if columns == list(range(len(columns))) else tuple(map(str, columns))


def _require_few_enough_outputs(y: Array, names: tuple[str, ...] | None) -> None:
    k = y.shape[1]
    if k > MAX_COMPONENTS:
        raise ValueError(f"a diagnosis takes at most {MAX_COMPONENTS:,} components of y, not {k:,}")
    if y.size > MAX_OUTPUT_VALUES:
        raise ValueError(f"with {k:,} components, pass at most {MAX_OUTPUT_VALUES // k:,} rows")
    if names and len(set(names)) < k:
        raise ValueError("two columns of y have the same name; rename one")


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
