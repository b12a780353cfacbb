"""From the caller's table to the rows that a law is learned from."""

import sys
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Indices,
    as_group_codes,
    as_numbers,
    as_vector,
    require_same_rows,
)
from course_lib._internal.columns import as_floats
from course_lib._internal.frames import (
    Encoding,
    as_frame,
    has_output,
    is_frame,
    outputs_with_gaps,
    repeat_rows,
)
from course_lib._internal.wild_rows import describe_wild_rows, wild_rows

MIN_ROWS = 30
MIN_GROUPS = 5
MOST_OUTPUTS = 4096  # their covariance takes time as the cube of this
LEAST_VALUES = 4  # distinct outputs, for one of them to stand apart from the rest
MOST_ROWS = 0.9  # the share that sets what is usual
BLOCK = 2000  # rows at a time, which bounds the memory
DETACHED = 5  # a stray output is this many times as far from the median as any ordinary one


@dataclass(frozen=True)
class Rows:
    table: Any  # the inputs as they were given: a frame, or an array (n, d)
    y: Array  # (n,), or (n, k) with k > 1
    groups: Indices | None
    labels: np.ndarray  # what the caller knows each row by
    outputs: list[str] | None = None  # the names of y's columns, if it is a frame of several
    where: str = ""  # starts a warning about one of several outputs

    @classmethod
    def of(cls, x: Any, y: ArrayLike, groups: ArrayLike | None) -> "Rows":
        """Rows with no output, and stray outputs, are left out with a warning."""
        frame, (y, names) = as_frame(x), _read_outputs(y)
        require_same_rows(x=frame, y=y)
        codes = None if groups is None else as_group_codes(groups, len(y))
        whole = has_output(y.reshape(len(y), -1).max(axis=1))  # one gap makes the maximum NaN
        rows = cls(as_table(x), y, codes, frame.index.to_numpy(), names)[whole]
        rows._require_enough()
        for column in rows._far_columns():
            strays = rows._column(column)._strays()
            rows = rows[~np.isin(np.arange(len(rows.y)), strays)]
        if not np.ptp(rows.y, axis=0).any():
            raise ValueError("y is constant, so it has no spread to learn")
        for column in range(rows.y[0].size):
            if rows._column(column)._name_a_code():
                break
        return rows

    def __getitem__(self, keep: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[keep]
        return Rows(self.table[keep], self.y[keep], groups, self.labels[keep], self.outputs)

    def _column(self, j: int) -> "Rows":
        """The same rows with one of their outputs, which its warnings will name."""
        if self.y.ndim == 1:
            return self
        return replace(self, y=self.y[:, j], where=f"In {_column_name(self.outputs, j)}: ")

    def _far_columns(self) -> Indices:
        """Those that may hold a stray, which must stand apart from the extremes of them all."""
        if self.y.ndim == 1:
            return np.arange(1)
        deviation = np.abs(self.y - np.median(self.y, axis=0))
        usual = np.quantile(deviation, MOST_ROWS, axis=0)
        deviation /= np.where(usual > 0, usual, np.inf)
        worst = np.sort(deviation.max(axis=1))[int(MOST_ROWS * len(deviation)) - 1 :]
        past_a_gap = worst[1:][worst[1:] > DETACHED * worst[:-1]]
        return np.flatnonzero(deviation.max(axis=0) >= past_a_gap.min(initial=np.inf))

    def name_the_wild(self, residual: Array) -> None:
        """Warn if a few of the rows that were kept hold most of the error."""
        if residual.ndim > 1:  # the column with the farthest residual speaks for them all
            size = self.y.std(axis=0)
            worst = np.argmax(np.abs(residual).max(axis=0) / np.where(size > 0, size, 1))
            self._column(int(worst)).name_the_wild(residual[:, worst])
        elif len(wild := wild_rows(residual)):
            warn(
                f"{self._describe(wild, residual)}. The model counts this as part of the law; "
                "if it is a mistake, correct it and fit again."
            )

    def _name_a_code(self) -> bool:
        """Warn of a far value that is too common to be a stray. It may be a point mass."""
        values, counts = np.unique(self.y, return_counts=True)
        if len(values) < LEAST_VALUES:
            return False
        found = False
        for end, others in [(0, values[1:]), (-1, values[:-1])]:
            if counts[end] > 1 and np.abs(others - values[end]).min() > DETACHED * np.ptp(others):
                found = True
                warn(
                    f"{self.where}{counts[end]:,} rows have y = {values[end]:g}, far from every "
                    "other row. The model counts this as part of the law; "
                    'if it means "unknown", make it NaN.'
                )
        return found

    def _require_enough(self) -> None:
        if (count := len(self.y)) < MIN_ROWS:
            raise ValueError(f"too few points: learning a law needs {MIN_ROWS} rows, not {count}")
        if self.groups is not None and (count := len(np.unique(self.groups))) < MIN_GROUPS:
            raise ValueError(f"too few groups: learning a law needs {MIN_GROUPS}, not {count}")

    def _strays(self) -> Indices:
        """A long tail has no wide gap in it, so it stays. So do rare events among equal outputs."""
        deviation = self.y - np.median(self.y)
        if not len(wild := wild_rows(deviation)):
            return wild
        size = np.sort(np.abs(deviation))[::-1]
        ordinary = size[1 : len(wild) + 1]
        gaps = np.flatnonzero((size[: len(wild)] > DETACHED * ordinary) & (ordinary > 0))
        if not len(gaps):
            return gaps
        strays = self._unexplained(wild[: gaps[-1] + 1], deviation)
        if not len(strays):
            return strays
        warn(
            f"{self._describe(strays, deviation)}, far from every other row. "
            f"Left out {len(strays):,} of {len(self.y):,} rows as likely mistakes; "
            "if such outputs are real, fit the logarithm of y."
        )
        return strays

    def _unexplained(self, far: Indices, deviation: Array) -> Indices:
        """Those that a linear fit to the other rows does not get even halfway to."""
        x = Encoding.of(self.table)(self.table)
        x = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
        x = np.column_stack([np.ones(len(x)), x])
        slopes = np.linalg.lstsq(np.delete(x, far, axis=0), np.delete(deviation, far))[0]
        return far[x[far] @ slopes / deviation[far] < 0.5]

    def _describe(self, wild: Indices, residual: Array) -> str:
        squares = np.square(residual / np.abs(residual).max())
        share = squares[wild].sum() / squares.sum()
        return self.where + describe_wild_rows(self.labels[wild].tolist(), self.y[wild], share)


def _read_outputs(y: Any) -> tuple[Array, list[str] | None]:
    """(n,) for one column and (n, k) for more, with NaN for a gap; and the names of several."""
    shape = np.shape(y)
    if len(shape) > 2:
        raise ValueError(f"y must be (n,) or (n, k), not {shape}; use y.reshape(len(y), -1)")
    if len(shape) < 2 or shape[1] == 1 or 0 in shape:
        return outputs_with_gaps(y), None
    if shape[1] > MOST_OUTPUTS:
        raise ValueError(f"y has {shape[1]:,} columns, and the most is {MOST_OUTPUTS:,}")
    names = list(as_frame(y).columns) if is_frame(y) else None
    columns = enumerate(as_frame(y).items())
    values = np.column_stack([as_floats(c, _column_name(names, j)) for j, (_, c) in columns])
    if len(empty := np.flatnonzero(np.isnan(values).all(axis=0))):
        raise ValueError(f"{_column_name(names, empty[0])} is missing in every row")
    return values, names


def _column_name(names: list[str] | None, j: int) -> str:
    return f"y's column {names[j]!r}" if names else f"y's column {j}"


def as_table(x: Any) -> Any:
    """A pandas frame if the columns have names, and otherwise an array (n, d)."""
    return as_frame(x) if is_frame(x) else repeat_rows(x, 1)


def warn(message: str) -> None:
    """The warning points at the caller's line, however deep in the library it is raised."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("course_lib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def row_keys(x: Array) -> np.ndarray:
    """One sortable value for each row, equal for equal rows."""
    x = np.ascontiguousarray(x + 0.0)  # adding zero makes −0 and 0 the same bytes
    return x.view(np.dtype((np.void, x.itemsize * x.shape[1])))[:, 0]


def blocks(rows: int, size: int = BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]


def outputs_at(y: ArrayLike, x: Any, inputs: list[str]) -> tuple[Array, Any]:
    """Outputs, and a row of inputs for each. A single row of inputs stands for them all."""
    return _paired(as_vector(y, "y"), x, inputs)


def vectors_at(y: Any, x: Any, inputs: list[str], outputs: list[str] | None) -> tuple[Array, Any]:
    """The same for several outputs. If they had names in training, a frame's are found by name."""
    if outputs and hasattr(y, "columns") and list((y := as_frame(y)).columns) != outputs:
        if missing := [name for name in outputs if name not in y.columns]:
            raise ValueError(f"y has no column {' or '.join(map(repr, missing))}")
        y = y[outputs]
    return _paired(np.atleast_2d(as_numbers(y, "y")), x, inputs)


def _paired(y: Array, x: Any, inputs: list[str]) -> tuple[Array, Any]:
    if len(inputs) > 1 and np.ndim(x) == 1:  # the values of one row
        x = x.to_frame().T.infer_objects() if hasattr(x, "iloc") else [list(x)]
    if len(as_frame(x)) == 1:
        x = repeat_rows(x, len(y))
    require_same_rows(x=as_frame(x), y=y)
    return y, x
