"""Find the header among a sheet's first rows, under any titles and remarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import Any

from course_lib.files.cells import is_word, plain

HEADER_WITHIN = 100  # rows


@dataclass(frozen=True)
class Header:
    names: list[str]
    row: int  # counted from 0
    matches: int  # how many of the wanted columns it has
    evidence: int  # how many rows bear it out, by having several cells as it does

    def position(self, column: str) -> int:
        """An exact match wins. Otherwise letter case and spacing are ignored."""
        exact = [i for i, name in enumerate(self.names) if name == column]
        found = exact or [i for i, name in enumerate(self.names) if plain(name) == plain(column)]
        if len(found) > 1:
            raise ValueError(f"{len(found)} columns are called {column!r}; rename all but one")
        return found[0]


def find_header(rows: Sequence[Sequence[Any]], wanted: set[str]) -> Header:
    """The row with the wanted names, or else the widest and wordiest before the data begin."""
    cells = {i: [c for c in row if str(c).strip()] for i, row in enumerate(rows)}
    cells = {i: row for i, row in cells.items() if row}
    words = {i: sum(map(is_word, row)) for i, row in cells.items()}
    usual = median_high([len(row) for row in cells.values()] or [0])
    full = [i for i in cells if len(cells[i]) >= usual]
    numeric = [i for i in full if words[i] < len(cells[i])]
    # Two rows with numbers, since a lone one may be a remark such as "Year, 2024".
    start = next((i for i in numeric if i + 1 in numeric), (numeric or full or [0])[0])
    # R and pandas leave the corner empty, over the names of the rows.
    corner = start - 1 if len(cells.get(start - 1, ())) == usual - 1 > 0 else None
    if corner is not None and rows[corner][0] == "" and rows[start][0] != "":
        words[corner] += 1

    def merit(i: int) -> tuple[int, ...]:
        matches = len(wanted & set(map(plain, cells[i])))
        is_wide = 2 * len(cells[i]) >= usual
        reach = max(j for j, cell in enumerate(rows[i]) if str(cell).strip())
        only_words = words[i] >= len(cells[i])
        adjoins_data = all(j in cells for j in range(i, start))
        likeness = words[i] + reach + only_words + adjoins_data
        return matches, i <= start, is_wide, likeness, adjoins_data

    best = max((i for i in cells if i < HEADER_WITHIN), key=merit, default=None)
    if best is None:
        return Header([], 0, 0, 0)
    matches, names = merit(best)[0], [str(cell).strip() for cell in rows[best]]
    evidence = sum(len(row) > 1 for row in rows[best:]) if len(names) > 1 else 0
    return Header(names if words[best] or matches else [], best, matches, evidence)


def require_columns(header: Header, columns: Sequence[str], file: str) -> None:
    known = [name for name in header.names if name]
    has = f"its columns are {', '.join(map(repr, known))}" if known else "it has no header"
    if missing := [repr(name) for name in columns if plain(name) not in map(plain, known)]:
        raise ValueError(f"{file} has no column {' or '.join(missing)}; {has}")
    if not known:
        raise ValueError(f"{file} has no header; add a first row that names the columns")
