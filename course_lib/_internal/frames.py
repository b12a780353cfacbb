"""Inputs as people have them: named columns of numbers, text, dates and flags, with gaps.

An `Encoding` is learned from the training inputs. It then turns any table with those columns into
numbers in the same way, and finds the columns by name.
"""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from course_lib._internal.arrays import (
    Array,
    as_columns,
    as_outputs,
    as_pairs,
    as_vector,
    require_same_rows,
)
from course_lib._internal.columns import Column, as_floats, learn_column

Style = Literal["linear", "rich"]
MAX_CELLS = 100_000_000  # rows × features


def is_frame(x: Any) -> bool:
    """A data frame, or one column of one."""
    return hasattr(x, "columns") or hasattr(x, "iloc")


def as_frame(x: Any, names: Sequence[str] | None = None) -> Any:
    """Any table as a pandas frame. Columns with no names are called x, or x[0], x[1], ..."""
    import pandas as pd

    if isinstance(x, pd.Series):
        x = x.to_frame("x" if x.name is None else x.name)
    elif hasattr(x, "columns") and not isinstance(x, pd.DataFrame):  # from another library
        x = pd.DataFrame({name: np.asarray(x[name]) for name in x.columns})
    elif not isinstance(x, pd.DataFrame):
        values = _as_grid(x)
        x = pd.DataFrame(values, columns=default_names(values.shape[1]), copy=False)
    if x.size == 0:
        raise ValueError("x is empty")
    if names is not None and (isinstance(names, str) or len(names) != x.shape[1]):
        raise ValueError(f"names must be a list with one name for each of {x.shape[1]} input(s)")
    return x.set_axis([str(name) for name in (x.columns if names is None else names)], axis=1)


def default_names(inputs: int) -> list[str]:
    return ["x"] if inputs == 1 else [f"x[{axis}]" for axis in range(inputs)]


@dataclass(frozen=True)
class Encoding:
    """Call it on a table to get numbers, (n, features).

    The style "linear" suits a polynomial: a category becomes a 0/1 column for each level but the
    commonest. The style "rich" suits flexible learners: it keeps every level, adds the calendar
    to a date, and adds the codes of a category that has too many levels.
    """

    columns: tuple[Column, ...]
    by_name: bool  # did the training inputs have names of their own?
    style: Style = "linear"

    @classmethod
    def of(cls, x: Any, style: Style = "linear", names: Sequence[str] | None = None) -> "Encoding":
        frame = as_frame(x, names)
        _require_distinct(frame.columns, frame.columns)
        columns = tuple(learn_column(name, frame[name]) for name in frame.columns)
        return cls(columns, hasattr(x, "columns") and names is None, style)

    @property
    def inputs(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def features(self) -> list[tuple[int, str]]:
        """For each column of the result: which input it comes from, and its name."""
        rich = self.style == "rich"
        return [
            (source, name)
            for source, column in enumerate(self.columns)
            for name in column.feature_names(rich)
        ]

    @property
    def coded(self) -> list[int]:
        """The columns of the result that number a category's levels, in no meaningful order."""
        sources = [source for source, _ in self.features]
        many = [i for i, column in enumerate(self.columns) if column.has_many_levels]
        return [sources.index(source) for source in many] if self.style == "rich" else []

    def __call__(self, x: Any) -> Array:
        return self.widen(self.plain(x))

    def widen(self, plain: Array) -> Array:
        rich = self.style == "rich"
        pairs = zip(self.columns, plain.T, strict=True)
        return np.column_stack([f for column, v in pairs for f in column.features(v, rich)])

    def plain(self, x: Any) -> Array:
        """One number for each input: its value, its day, or its level's code. A gap is NaN."""
        frame = as_frame(x)
        if self.by_name and hasattr(x, "columns"):
            if missing := [name for name in self.inputs if name not in frame.columns]:
                raise ValueError(
                    f"x has no column {' or '.join(map(repr, missing))}; "
                    f"the inputs are {', '.join(map(repr, self.inputs))}"
                )
            _require_distinct(frame.columns, self.inputs)
            frame = frame[self.inputs]
        if frame.shape[1] != len(self.columns):
            raise ValueError(
                f"the fit has {len(self.columns)} input(s), but x has {frame.shape[1]}; "
                f"give x the shape (n, {len(self.columns)})"
            )
        values = [column.read(frame.iloc[:, i]) for i, column in enumerate(self.columns)]
        return np.array(values).T


class Encoded(NamedTuple):
    names: tuple[str, ...]
    kinds: tuple[type[Column], ...]
    plain: Array  # one column for each input
    features: Array  # the same inputs, for flexible learners
    source: list[int]  # the input that each feature comes from
    coded: list[int]


def encode(x: Any, names: Sequence[str] | None = None) -> Encoded:
    if names is None and _is_whole(x):  # pandas would only cost time
        x = as_columns(x).copy()
        d = x.shape[1]
        return Encoded(tuple(default_names(d)), (Column,) * d, x, x, list(range(d)), [])
    encoding = Encoding.of(x, "rich", names)
    source = [source for source, _ in encoding.features]
    if len(source) * len(x) > MAX_CELLS:
        raise ValueError(
            f"with its categories spelled out, x has {len(source):,} columns; "
            f"pass at most {MAX_CELLS // len(source):,} rows"
        )
    plain, kinds = encoding.plain(x), tuple(map(type, encoding.columns))
    features = encoding.widen(plain)
    return Encoded(tuple(encoding.inputs), kinds, plain, features, source, encoding.coded)


def _is_whole(x: Any) -> bool:
    return type(x) is np.ndarray and x.dtype.kind in "fiub" and bool(np.isfinite(x).all())


def outputs_with_gaps(y: Any, name: str = "y", *, several: bool = False) -> Array:
    """One number per row, or with `several` any number of them, with NaN for a missing one."""
    if _is_whole(y) or np.ndim(y) > 2:
        return (as_outputs if several else as_vector)(y, name).copy()
    frame = as_frame(y)
    if several and frame.shape[1] > 1:
        return np.column_stack([as_floats(c, f"{label!r} in {name}") for label, c in frame.items()])
    if frame.shape[1] != 1:
        raise ValueError(f"{name} must have one number per row, but its shape is {frame.shape}")
    return as_floats(frame.iloc[:, 0], name)


def complete_pairs(x: Any, y: Any, *, several: bool = False) -> tuple[Any, Array]:
    """Inputs and outputs for a fit. Arrays must be whole; a frame loses its rows with no output."""
    if not is_frame(x):
        return as_pairs(x, y, several=several)
    x, y = complete_rows(x, y, several=several)
    return x, as_outputs(y)


def complete_rows(x: Any, y: Any, *others: Any, several: bool = False) -> list[Any]:
    """A frame's rows that have an output, with those of y and of any other column that is given."""
    if not is_frame(x):
        return [x, y, *others]
    x, y = x if hasattr(x, "iloc") else as_frame(x), outputs_with_gaps(y, several=several)
    columns = [None if other is None else np.asarray(other) for other in others]
    require_same_rows(x=x, y=y)
    known = has_output(y)
    # One of the wrong length is passed on, for its own check to name it.
    rest = [c[known] if c is not None and c.shape[:1] == y.shape else c for c in columns]
    return [x[known], y[known], *rest]


def is_known(y: Array) -> np.ndarray:
    """Marks the rows whose output has no gap."""
    return np.isnan(y).reshape(len(y), -1).sum(axis=1) == 0


def has_output(y: Array) -> np.ndarray:
    """Marks the rows to keep, and says how many are not."""
    known = is_known(y)
    if not known.any():
        raise ValueError("y is missing in every row")
    if not known.all():
        message = f"Left out {np.sum(~known):,} of {len(y):,} rows, which have no output."
        warnings.warn(message, stacklevel=4)
    return known


def repeat_rows(x: Any, count: int) -> Any:
    if not is_frame(x):
        return _as_grid(x).repeat(count, axis=0)
    x = x if hasattr(x, "iloc") else as_frame(x)
    return x.iloc[np.arange(len(x)).repeat(count)]


def _as_grid(x: Any) -> np.ndarray:
    if np.ma.isMaskedArray(x):
        x = np.ma.filled(x.astype(float), np.nan)
    values = np.atleast_1d(x)
    if values.dtype.kind == "U" and not isinstance(x, np.ndarray):  # numbers among text stay so
        values = np.atleast_1d(np.array(x, dtype=object))
    if values.ndim > 2:
        raise ValueError(f"x must have shape (n,) or (n, d), not {values.shape}")
    return values[:, None] if values.ndim == 1 else values


def _require_distinct(names: Sequence[str], used: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1 and name in used:
            raise ValueError(f"{count} columns are called {name!r}; rename all but one")
