"""Rows that are not data: units, comments, repeated headers, closing totals and footnotes."""

import re

import numpy as np
import pandas as pd

from course_lib.files.cells import is_word, number, plain

TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?[:.]?")
AVERAGE_OR_SUM = re.compile(r"(sum|mean|average|avg)[:.]?")
SUMMARY = re.compile(rf"{TOTAL.pattern}|{AVERAGE_OR_SUM.pattern}|(median|min|max|sd|std|count):?")
COMMENT = re.compile(r"# \D")
FOOTNOTE = re.compile(r"\*|```|(sources?|notes?) ?:")
END_ROWS = 10  # so many at each end are looked at closely


def data_rows(
    cells: pd.DataFrame, names: list[str], labels: set[int], mark: str
) -> tuple[pd.DataFrame, list[str]]:
    """Returns the data, and notes on the rest. `labels` are positions of columns."""
    notes = []
    if _starts_with_units(cells, labels, mark):
        notes.append(f"Left out line {cells.index[0]}, which gives units.")
        cells = cells.iloc[1:]
    filled = cells.notna()
    lead = filled.any().idxmax()
    if cells[lead].dtype != object:
        return cells, notes
    first = cells[lead].map(lambda cell: str(cell).strip().casefold()).where(filled[lead], "")
    alone = filled[lead] & (filled.sum(axis=1) == 1) & (len(names) > 1)
    hashed = first[first.str.startswith("#")]
    comments = hashed.index[hashed.str.match(COMMENT.pattern) | alone[hashed.index]]
    repeats = [
        line
        for line, row in cells[first == names[lead].casefold()].iterrows()
        if list(map(plain, row.dropna())) == [plain(name) for name in names if name]
    ]
    cells, first = cells.drop([*comments, *repeats]), first.drop([*comments, *repeats])

    end, doubts = len(cells), {}
    for row in range(end - 1, max(end - END_ROWS, 0), -1):
        line, word = cells.index[row], first.iloc[row]
        if not (alone[line] or SUMMARY.fullmatch(word)):
            break
        if word in first.to_numpy()[:row]:  # a level of a category
            continue
        set_apart = line > cells.index[row - 1] + 1
        is_remark = alone[line] and is_word(word) and (set_apart or FOOTNOTE.match(word))
        if is_remark or (SUMMARY.fullmatch(word) and _sums_up(cells, first, row, mark)):
            end = row
        elif AVERAGE_OR_SUM.fullmatch(word):
            doubts[row] = f"Kept line {line}, whose numbers are not the {word} of those above."
    notes += [doubt for row, doubt in doubts.items() if row < end]
    for line in cells.index[end:]:
        what = "a remark under the table" if alone[line] else "a total or an average"
        notes.append(f"Left out line {line}, which is {what}.")
    totals = list(filter(TOTAL.fullmatch, first.iloc[:end].unique()))
    if totals and lead not in labels:
        raise ValueError(
            f"line {first.isin(totals).idxmax()} looks like a total among the data; "
            "delete such rows, or change their first cell"
        )
    return cells.iloc[:end], notes


def _starts_with_units(cells: pd.DataFrame, labels: set[int], mark: str) -> bool:
    """The first row has only gaps and words, and its words are over columns of numbers."""
    top, below = cells.iloc[0], cells.iloc[1:END_ROWS]
    units = [i for i, cell in top.dropna().items() if not np.isnan(number(cell, mark))]
    return bool(units and len(top) > 1) and all(
        is_word(top[i]) and i not in labels and below[i].count() and not any(map(is_word, below[i]))
        for i in units
    )


def _sums_up(cells: pd.DataFrame, first: pd.Series, row: int, mark: str) -> bool:
    """An "Average" may be a rating, so among other words its numbers must bear it out."""
    word = first.iloc[row]
    if TOTAL.fullmatch(word):
        return True
    data = ~first.iloc[:row].map(SUMMARY.fullmatch).astype(bool)
    if data.any() and not any(map(is_word, first.iloc[:row][data].head(END_ROWS))):
        return True
    agree = []
    for _, column in cells.items():
        if np.isfinite(stated := number(column.iloc[row], mark)):
            above = column.iloc[:row][data].map(lambda cell: number(cell, mark)).astype(float)
            exact = above.sum() if word.startswith("sum") else above.mean()
            agree.append(any(np.isclose(round(exact, digits), stated) for digits in range(9)))
    return bool(AVERAGE_OR_SUM.fullmatch(word)) and 2 * sum(agree) > len(agree)
