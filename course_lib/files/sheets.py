"""Find the table in a file: the sheet, the separator and the header row that hold some columns."""

import csv
import io
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

MAX_BYTES = 200_000_000
HEADER_WITHIN = 100  # rows


@dataclass(frozen=True)
class Sheet:
    """What follows a header row. `rows` yields each row with its line number."""

    header: list[str]
    rows: Iterator[tuple[int, Sequence[Any]]]
    separator: str  # empty for a workbook
    name: str = ""

    def index(self, column: str) -> int:
        """An exact match wins. Otherwise letter case and spacing are ignored."""
        exact = [i for i, name in enumerate(self.header) if name == column]
        found = exact or [i for i, name in enumerate(self.header) if plain(name) == plain(column)]
        if len(found) > 1:
            raise ValueError(f"{len(found)} columns are called {column!r}; rename all but one")
        return found[0]


def plain(cell: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(cell)).split()).casefold()


def find_table(path: Path, columns: Sequence[str], sheet: str | None = None) -> Sheet:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    wanted = {plain(column) for column in columns}
    content = path.read_bytes()
    is_workbook = content.startswith(b"PK\x03\x04")
    found, nearest = [], (0, 0, [""])
    for name, separator, rows in _workbook(content, sheet) if is_workbook else _text(content):
        numbered = enumerate(rows, start=1)
        for _, row in islice(numbered, HEADER_WITHIN):
            header = ["" if cell is None else str(cell).strip() for cell in row]
            matches = len(wanted & {plain(cell) for cell in header})
            if matches == len(wanted):
                found.append(Sheet(header, numbered, separator, name))
                break
            words = sum(any(letter.isalpha() for letter in cell) for cell in header)
            if (matches, words) > nearest[:2]:
                nearest = (matches, words, header)
    if not found:
        known = [name for name in nearest[2] if name]
        missing = [repr(c) for c in columns if plain(c) not in map(plain, known)]
        raise ValueError(
            f"{path.name} has no column {' or '.join(missing)}; "
            + (f"its columns are {', '.join(map(repr, known))}" if known else "it has no header")
        )
    if is_workbook and len(found) > 1:
        names = ", ".join(repr(table.name) for table in found)
        raise ValueError(f"the sheets {names} all have these columns; choose one with --sheet")
    return found[0]


def _text(content: bytes) -> Iterator[tuple[str, str, Iterator[Sequence[Any]]]]:
    decoded = from_bytes(content).best()
    if decoded is None:
        raise ValueError("the file is neither text nor an xlsx workbook; save it as CSV or xlsx")
    text = str(decoded)
    for separator in ",;\t|":
        lines = io.StringIO(text, newline="")
        yield "", separator, _checked(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _checked(reader: Any) -> Iterator[Sequence[str]]:
    try:
        yield from reader
    except csv.Error as error:
        raise ValueError(
            f"line {reader.line_num}: {error}; is a quotation mark unclosed?"
        ) from None


def _workbook(content: bytes, sheet: str | None) -> Iterator[tuple[str, str, Iterator[Any]]]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except Exception as error:  # a damaged archive can raise almost anything
        raise ValueError(f"the file cannot be read as an xlsx workbook: {error}") from None
    chosen = [
        page for page in book.worksheets if sheet is None or plain(page.title) == plain(sheet)
    ]
    if not chosen:
        raise ValueError(f"there is no sheet {sheet!r}; the sheets are {book.sheetnames}")
    for page in chosen:
        page.reset_dimensions()  # some programs record the wrong size
        yield page.title, "", page.iter_rows(values_only=True)
