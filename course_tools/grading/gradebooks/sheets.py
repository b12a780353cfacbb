"""A table's cells exactly as they were written, since most of them must go back unchanged."""

import csv
import io
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from charset_normalizer import from_bytes

MAX_BYTES = 20_000_000
HEADER_WITHIN = 20  # rows
NUMBER = re.compile(r"(\d+(?:[.,]\d{3})*?)(?:[.,](\d+))?")

Found = TypeVar("Found")
Rows = list[tuple[int, list[str]]]  # each with its line in the file


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: list[list[str]]  # each at least as long as the header
    separator: str

    def positions(self, names: Collection[str]) -> list[int]:
        return [place for place, cell in enumerate(self.header) if letters(cell) in names]


def letters(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def number(cell: str) -> float | None:
    """The last point or comma is the decimal mark."""
    found = NUMBER.fullmatch(cell.strip())
    return float(f"{letters(found[1])}.{found[2] or 0}") if found else None


def read_sheet(path: Path, recognise: Callable[[Sheet], Found | None], expected: str) -> Found:
    """Offer each separator, and each of the first rows as the header, until one is recognised."""
    tables, faults = _tables(path)
    for top in range(HEADER_WITHIN):
        headed = [(separator, rows[top:]) for separator, rows in tables if top < len(rows)]
        for separator, rows in sorted(headed, key=lambda table: -len(table[1][0][1])):
            (_, header), *body = rows
            body = [(line, row) for line, row in body if row != header]
            while body and _is_footer(body[-1][1]):
                body.pop()
            padded = [row + [""] * (len(header) - len(row)) for _, row in body]
            if (found := recognise(Sheet(header, padded, separator))) is None:
                continue
            for line, row in body:
                if len(row) > len(header):
                    raise ValueError(
                        f"{path}, line {line} has more fields than the header; "
                        f"a value that contains {separator!r} needs quotation marks"
                    )
            if separator in faults:
                raise ValueError(f"{path}, {faults[separator]}")
            return found
    raise ValueError(f"{path} is not {expected}")


def _is_footer(row: list[str]) -> bool:
    return letters(row[0]) in ("total", "average") or not letters("".join(row))


def _tables(path: Path) -> tuple[list[tuple[str, Rows]], dict[str, str]]:
    """The rows that are not blank, by separator, and what stopped any separator short."""
    if not path.is_file():
        raise ValueError(f"{path} is not a file")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        return [("", _trimmed(rows)) for rows in _worksheets(path, content)], {}
    decoded = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,  # names are no language, so take the first encoding that decodes
        preemptive_behaviour=False,
    ).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise ValueError(f"{path} is neither text nor an xlsx workbook; export it as CSV")

    csv.field_size_limit(MAX_BYTES)  # Moodle puts a student's whole online text in one cell
    tables, faults = [], {}
    for separator in ",\t;|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        rows: Rows = []
        try:
            rows.extend((reader.line_num, row) for row in reader)
        except csv.Error:
            line = rows[-1][0] + 1 if rows else 1
            faults[separator] = f"line {line}: a quotation mark is unclosed or out of place"
        tables.append((separator, _trimmed(rows)))
    return tables, faults


def _worksheets(path: Path, content: bytes) -> list[Rows]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            pages = [list(page.values) for page in book.worksheets]
    except Exception:  # a damaged archive can raise almost anything
        raise ValueError(f"{path} is not a readable xlsx workbook; export it as CSV") from None
    return [
        [(line, ["" if cell is None else str(cell) for cell in row]) for line, row in numbered]
        for numbered in (enumerate(page, 1) for page in pages)
    ]


def _trimmed(rows: Rows) -> Rows:
    for _, row in rows:
        while row and not row[-1].strip():
            row.pop()
    return [(line, row) for line, row in rows if row]
