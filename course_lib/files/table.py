"""Read a whole table, with every column typed, and account for all that is left out."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from course_lib.files.cells import as_text, typed
from course_lib.files.rows import data_rows
from course_lib.files.sheets import Request, read_sheet


def read_table(
    path: str | Path,
    columns: Sequence[str] = (),
    *,
    numbers: Sequence[str] = (),
    labels: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
    max_rows: int = 2_000_000,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file, with numbers as floats, dates as datetimes, and text.

    No row is dropped for a gap. Columns that you name must exist, whatever their letter case and
    spacing, and come back as you spelled them. A column that is unclear, such as numbers with a
    stray word, is an error if you named it, and is left out if you did not.

    Parameters
    ----------
    path : str or Path
    columns : list of str
        Columns of any type.
    numbers : list of str
        Columns that must hold numbers.
    labels : list of str
        Columns that stay text. Only an empty cell is a gap.
    decimal : {".", ","}, optional
        The decimal mark, for a file that does not show it.
    sheet : str, optional
        The sheet of a workbook in which several would do.
    max_rows : int
        A longer file is refused.

    Returns
    -------
    pandas.DataFrame
        Its index is each row's line in the file. `attrs["notes"]` has a sentence on each row that
        is left out, and `attrs["left_out"]` maps each column that is left out to the reason.

    Examples
    --------
    >>> import course_lib as cl
    >>> table = cl.read_table(cl.datasets.path("penguins"))
    >>> table.head(2)  # doctest: +NORMALIZE_WHITESPACE
         species  bill_length_mm  bill_depth_mm
    line
    2     Adelie            39.1           18.7
    3     Adelie            39.5           17.4
    """
    if any(isinstance(names, str) for names in (columns, numbers, labels)):
        raise ValueError("give the names of columns in a list, even if there is only one")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    asked = list(dict.fromkeys([*columns, *numbers, *labels]))
    request = Request(Path(path), asked, numbers, labels, decimal, sheet, max_rows)
    header, cells, mark, separator = read_sheet(request)
    notes: list[str] = []
    if len(cells):
        cells, notes = data_rows(
            cells, header.names, set(map(header.position, labels)), mark or "."
        )
    request.require_few_rows(len(cells))
    if cells.empty:
        raise ValueError("there are no rows under the header")

    table, left_out = {}, {}
    for position, written in enumerate(header.names):
        spellings = [name for name in asked if header.position(name) == position]
        if not spellings and not written:
            if position in cells and cells[position].notna().any():
                left_out[f"column {position + 1}"] = "it has no name in the header"
            continue
        if not spellings and (count := header.names.count(written)) > 1:
            left_out[written] = f"{count} columns are called {written!r}; rename all but one"
            continue
        for name in spellings or [written]:
            column = cells[position].rename(name)
            try:
                is_label = name in labels and name not in numbers
                table[name] = (
                    as_text(column) if is_label else typed(column, mark, separator, name in numbers)
                )
            except ValueError as error:
                if spellings:
                    raise
                left_out[name] = str(error)
    frame = pd.DataFrame(table, index=cells.index).rename_axis("line")
    frame.attrs = {"notes": tuple(notes), "left_out": left_out}
    return frame
