"""Named columns as arrays, over the rows that have no gap in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.files.cells import plain
from course_lib.files.table import read_table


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
    """Read some columns of a file as arrays, and drop the rows that have a gap in any of them.

    Parameters
    ----------
    path : str or Path
    numbers : list of str
        Columns to read as floats.
    labels : list of str
        Columns to read as text, in lower case and with single spaces.
    decimal, sheet, max_rows
        As for `read_table`.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.read_columns(cl.datasets.path("engel"), ["income"])["income"][:2]
    array([420.16, 541.41])
    """
    table = read_table(
        path, numbers=numbers, labels=labels, decimal=decimal, sheet=sheet, max_rows=max_rows
    )
    notes, table = table.attrs["notes"], table[list(dict.fromkeys([*numbers, *labels]))]
    complete = table.dropna()
    if dropped := len(table) - len(complete):
        counts = ", ".join(f"{n:,} in {name!r}" for name, n in table.isna().sum().items() if n)
        notes += (f"Dropped {dropped:,} of {len(table):,} rows with missing values ({counts}).",)
        if complete.empty:
            raise ValueError(f"no row is complete. {notes[-1]}")
    values = {
        name: np.array(column if name in numbers else [plain(cell) for cell in column])
        for name, column in complete.items()
    }
    return Columns(values, dropped, notes)
