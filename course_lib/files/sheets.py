"""The cells under the header of a text file or a workbook, by line number and by position."""

import csv
import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from course_lib.files.cells import GAPS, decimal_mark, is_word, plain
from course_lib.files.header import HEADER_WITHIN, Header, find_header, require_columns
from course_lib.files.rows import COMMENT

MAX_BYTES = 200_000_000
TOP_ROWS = 2 * HEADER_WITHIN  # these show the header, the separator and the decimal mark
SPARE_ROWS = 1000  # past the limit on rows, for blank lines and totals
SPELLED_GAPS = [*GAPS, *map(str.upper, GAPS), "NaN", "None"]
# From 3.1 pandas always rounds correctly, and the option is deprecated.
EXACT_FLOATS = {"float_precision": "round_trip"} if pd.__version__[:4] < "3.1." else {}
# A table has too few words to judge an encoding by how they look, so that judgment is turned off.
FIRST_THAT_DECODES: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252"],
    "steps": 1,
    "chunk_size": 1,
    "threshold": np.inf,
    "preemptive_behaviour": False,
}


@dataclass(frozen=True)
class Request:
    """The arguments of `read_table`."""

    path: Path
    names: Sequence[str]
    numbers: Sequence[str]
    labels: Sequence[str]
    decimal: str | None
    sheet: str | None
    max_rows: int

    def require_few_rows(self, count: int, spare: int = 0) -> None:
        if count > self.max_rows + spare:
            raise ValueError(f"the file has more than {self.max_rows:,} rows, which is the limit")


def read_sheet(request: Request) -> tuple[Header, pd.DataFrame, str | None, str]:
    """The header, the rows that are not blank, the decimal mark if known, and the separator."""
    if request.path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{request.path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    content = request.path.read_bytes()
    # The warnings are about styles, which are not read, and mixed types, which are read again.
    with warnings.catch_warnings(action="ignore"):
        return (_workbook if content.startswith(b"PK\x03\x04") else _text)(content, request)


def _mark(header: Header, top: Sequence[Sequence[Any]], request: Request) -> str | None:
    """The columns that are wanted as numbers have the first say, then others with no words."""
    columns = dict(enumerate(zip_longest(*top[header.row + 1 :], fillvalue="")))
    wanted = [columns.get(header.position(name), ()) for name in request.numbers]
    others = (column for column in columns.values() if not any(map(is_word, column)))
    return request.decimal or decimal_mark(chain(*wanted)) or decimal_mark(chain(*others))


def _workbook(content: bytes, request: Request) -> tuple[Header, pd.DataFrame, str | None, str]:
    as_saved = {"header": None, "dtype": object, "na_filter": False}
    try:
        book = pd.ExcelFile(io.BytesIO(content), engine="openpyxl")
        pages = book.parse(None, nrows=TOP_ROWS, **as_saved)
    except Exception as error:  # a damaged archive can raise almost anything
        raise ValueError(f"the file cannot be read as an xlsx workbook: {error}") from None
    chosen = [name for name in pages if plain(name) == plain(request.sheet or name)]
    if not chosen:
        raise ValueError(f"there is no sheet {request.sheet!r}; the sheets are {list(pages)}")
    tops = {name: pages[name].to_numpy().tolist() for name in chosen}
    headers = {name: find_header(tops[name], set(map(plain, request.names))) for name in chosen}
    # With no names to go by, a sheet of one column or one row is taken for a cover.
    merit = {
        name: h.matches if request.names else min(h.evidence, 2) for name, h in headers.items()
    }
    best, *rivals = [name for name in chosen if merit[name] == max(merit.values())]
    header = headers[best]
    require_columns(header, request.names, request.path.name)
    if rivals:
        names = ", ".join(map(repr, [best, *rivals]))
        what = "these columns" if request.names else "a table"
        raise ValueError(f"the sheets {names} all have {what}; choose one with --sheet")
    cells = book.parse(best, nrows=request.max_rows + 2 * SPARE_ROWS, **as_saved)
    cells = cells.set_axis(cells.index + 1).iloc[header.row + 1 :]
    request.require_few_rows(len(cells), SPARE_ROWS)
    empty = cells.map(lambda cell: not str(cell).strip()).astype(bool)
    return header, cells.mask(empty)[~empty.all(axis=1)], _mark(header, tops[best], request), ""


def _text(content: bytes, request: Request) -> tuple[Header, pd.DataFrame, str | None, str]:
    decoded = from_bytes(content, **FIRST_THAT_DECODES).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise ValueError("the file is neither text nor an xlsx workbook; save it as CSV or xlsx")
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").split("\n")
    tops = {separator: _top_rows(lines, separator) for separator in "\t;|,"}
    headers = {s: find_header(top, set(map(plain, request.names))) for s, top in tops.items()}
    separator = max(headers, key=lambda s: (headers[s].matches, headers[s].evidence))
    header, top = headers[separator], tops[separator]
    require_columns(header, request.names, request.path.name)
    filled = np.array([bool(line.strip(f'{separator} \t\xa0"')) for line in lines])
    request.require_few_rows(filled.sum() if '"' not in text else 0, SPARE_ROWS)
    mark = _mark(header, top, request)
    above = sum(1 + "".join(row).count("\n") for row in top[: header.row + 1])
    width = max(map(len, top[header.row :])) + 1
    numeric = set(range(width)) - {header.position(name) for name in request.labels}
    if separator == ";" and mark is None:  # only the text can show whether 1.250 is ambiguous
        numeric = set()
    body = "\n".join([*lines[above:], ""]).encode()
    del decoded, text, lines
    cells = _parse(body, above, separator, mark or ".", width, numeric)
    cells = cells[filled[cells.index - 1]]
    beyond = cells.iloc[:, len(header.names) :].notna()
    for line, extra in beyond[beyond.any(axis=1)].iterrows():
        if not COMMENT.match(str(cells.at[line, 0])):
            raise _too_long(line, extra[extra].index[-1] + 1, separator)
    return header, cells.iloc[:, : len(header.names)], mark, separator


def _top_rows(lines: list[str], separator: str) -> list[list[str]]:
    rows = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        return list(islice(rows, TOP_ROWS))
    except csv.Error as error:
        raise ValueError(f"line {rows.line_num}: {error}; is a quotation mark unclosed?") from None


def _parse(
    body: bytes, above: int, separator: str, mark: str, width: int, numeric: set[int]
) -> pd.DataFrame:
    """The `numeric` columns come as numbers if pandas can read them, and the rest as text."""
    for rows in (TOP_ROWS, None, None):  # a trial, the whole, and again if a column surprised us
        try:
            cells = pd.read_csv(
                io.BytesIO(body),
                sep=separator,
                decimal=mark,
                names=range(width),
                nrows=rows,
                dtype={i: object for i in range(width) if i not in numeric},
                na_values={i: SPELLED_GAPS if i in numeric else [""] for i in range(width)},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **EXACT_FLOATS,
            )
        except pd.errors.ParserError as error:
            if long := re.search(r"line (\d+), saw (\d+)", str(error)):
                raise _too_long(above + int(long[1]), int(long[2]), separator) from None
            row = re.search(r"starting at row (\d+)", str(error))
            cause = (
                f"line {above + int(row[1]) + 1}: a quotation mark is unclosed" if row else error
            )
            raise ValueError(cause) from None
        surprises = {i for i in numeric if not _holds_numbers(cells[i])}
        numeric = numeric - surprises
        if rows is None and not surprises:
            break
    heights = np.ones(len(cells), int)
    if body.count(b"\n") > len(cells):  # a quoted cell has several lines
        for i in set(range(width)) - numeric:
            heights += [str(cell).count("\n") for cell in cells[i]]
    return cells.set_axis(above + 1 + heights.cumsum() - heights)


def _holds_numbers(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iuf" and cells.notna().any() and not np.isinf(cells).any()


def _too_long(line: int, fields: int, separator: str) -> ValueError:
    return ValueError(
        f"line {line} has {fields} fields, which is more than the header; "
        f"a value that contains {separator!r} needs quotation marks"
    )
