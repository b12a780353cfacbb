"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, −3, 12% or $5."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array

MISSING = {"", "na", "n/a", "nan", "null", "none", "-", "–", "—", ".", "?", "#n/a", "#div/0!"}
TIDY = str.maketrans("−'’", "-  ", "$€£¥")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} ]\d{{3}})+|\d*"
    return re.compile(
        rf"([+-]?(?=[{decimal}]?\d)(?:{whole})(?:[{decimal}]\d*)?(?:e[+-]?\d+)?) ?(%?)"
    )


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def to_numbers(
    columns: Mapping[str, Sequence[Any]], lines: Sequence[int], separator: str, decimal: str | None
) -> dict[str, Array]:
    """Missing values become NaN. One decimal mark must fit all the columns."""
    readings, failures = {}, []
    for mark in decimal or ".,":
        try:
            readings[mark] = {
                name: _column(name, cells, lines, mark) for name, cells in columns.items()
            }
        except _NotANumber as failure:
            failures.append(failure)
    if not readings:
        raise ValueError(max(failures, key=lambda failure: failure.line).message)
    if len(readings) == 2:
        for name, cells in columns.items():
            point, comma = readings["."][name], readings[","][name]
            for row in np.flatnonzero((point != comma) & ~np.isnan(point)).tolist():
                # A bare 1.234 is a decimal, except where semicolons hint at a decimal comma.
                if separator == ";" or "," in cells[row]:
                    raise ValueError(
                        f"line {lines[row]}, column {name!r}: {cells[row]!r} could be "
                        f"{point[row]:g} or {comma[row]:g}; say which mark is the --decimal"
                    )
    return next(iter(readings.values()))


class _NotANumber(Exception):
    def __init__(self, name: str, line: int, cell: Any) -> None:
        self.line = line
        self.message = f"line {line}, column {name!r}: {str(cell)[:60]!r} is not a finite number"


def _column(name: str, cells: Sequence[Any], lines: Sequence[int], mark: str) -> Array:
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            values[row] = _number(cell, mark)
        except (TypeError, ValueError):
            raise _NotANumber(name, lines[row], cell) from None
    if np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise _NotANumber(name, lines[row], cells[row])
    return values


def _number(cell: Any, mark: str) -> float:
    if not isinstance(cell, str):
        return np.nan if cell is None else float(cell)
    if mark == "." and "_" not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    text = unicodedata.normalize("NFKC", cell).translate(TIDY).strip().lower()
    if text in MISSING:
        return np.nan
    if text in ("true", "false"):
        return float(text == "true")
    match = PATTERNS[mark].fullmatch(text)
    if match is None:
        raise ValueError
    digits = match[1].replace(" ", "").replace("," if mark == "." else ".", "").replace(",", ".")
    return float(digits) / (100 if match[2] else 1)
