"""Read named columns, and account for every row that is left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.files.numbers import MISSING, to_numbers
from course_lib.files.sheets import Sheet, find_table, plain

SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|mean|average)[:.]?")


@dataclass(frozen=True)
class Columns:
    """`columns[name]` is an array over the complete rows."""

    values: dict[str, Array]
    dropped: int  # rows with a missing value
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> Array:
        return self.values[name]


def read_columns(
    path: str | Path,
    numbers: Sequence[str],
    labels: Sequence[str] = (),
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    max_rows: int = 2_000_000,
) -> Columns:
    """Read the columns named in `numbers` as floats, and those in `labels` as text."""
    names = [*numbers, *labels]
    table = find_table(Path(path), names, sheet)
    lines, cells, notes = _body(table, [table.index(name) for name in names], max_rows)
    values = to_numbers(dict(zip(numbers, cells, strict=False)), lines, table.separator, decimal)
    gaps = {name: np.isnan(column) for name, column in values.items()}
    for name, column in zip(labels, cells[len(numbers) :], strict=True):
        text = np.array(["" if cell is None else plain(cell) for cell in column])
        values.setdefault(name, text)
        gaps[name] = np.isin(text, list(MISSING))
    incomplete = np.any(list(gaps.values()), axis=0)
    if incomplete.any():
        counts = ", ".join(f"{gap.sum():,} in {name!r}" for name, gap in gaps.items() if gap.any())
        notes.append(
            f"Dropped {incomplete.sum():,} of {len(lines):,} rows with missing values ({counts})."
        )
        if incomplete.all():
            raise ValueError(f"no row is complete. {notes[-1]}")
    complete = {name: column[~incomplete] for name, column in values.items()}
    return Columns(complete, int(incomplete.sum()), tuple(notes))


def _body(
    table: Sheet, indices: list[int], max_rows: int
) -> tuple[list[int], list[Sequence[Any]], list[str]]:
    width, header = len(table.header), [table.header[index] for index in indices]
    lines, summaries = [], []
    rows: list[list[Any]] = []
    for line, row in table.rows:
        if not any(cell is not None and str(cell).strip() for cell in row):
            continue
        if table.separator and any(cell.strip() for cell in row[width:]):
            raise ValueError(
                f"line {line} has {len(row)} fields, but the header has {width}; "
                f"a value that contains {table.separator!r} needs quotation marks"
            )
        cells = [row[index] if index < len(row) else None for index in indices]
        first = row[0] if isinstance(row[0], str) else ""
        if cells == header or (first.startswith("#") and not any(row[1:])):
            continue
        if first[:1].isalpha() and SUMMARY.fullmatch(plain(first)):
            summaries.append(len(rows))
        lines.append(line)
        rows.append(cells)
        if len(rows) > max_rows:
            raise ValueError(f"the file has more than {max_rows:,} rows, which is the limit")
    notes = []
    while summaries and summaries[-1] == len(rows) - 1 and len(summaries) <= 3:
        notes.append(f"Left out line {lines.pop()}, which is a total or an average.")
        del rows[-1], summaries[-1]
    if summaries:
        raise ValueError(
            f"line {lines[summaries[0]]} looks like a total or an average among the data; "
            "delete such rows, or change their first cell"
        )
    if not rows:
        raise ValueError("there are no rows under the header")
    return lines, list(zip(*rows, strict=True)), notes
