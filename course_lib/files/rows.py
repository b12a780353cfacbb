"""Rows that are not data: comments, repeated headers, closing totals and footnotes."""

import re

import numpy as np
import pandas as pd

from course_lib.files.cells import is_word, number, plain

TOTAL = re.compile(r"((grand|sub)[ -]?)?totals?[:.]?")
SUMMARY = re.compile(rf"{TOTAL.pattern}|(sum|mean|average)[:.]?")
FOOTNOTE = re.compile(r"\*|(sources?|notes?) ?:")
CLOSING_ROWS = 10


def data_rows(
    cells: pd.DataFrame, names: list[str], labels: set[int], mark: str
) -> tuple[pd.DataFrame, list[str]]:
    """Returns the data, and a note on each row left out. `labels` are positions of columns."""
    filled = cells.notna()
    lead = filled.any().idxmax()
    if cells[lead].dtype != object:
        return cells, []
    first = cells[lead].dropna()
    first = first.map({cell: plain(cell) for cell in first.unique()}).astype(object)
    first = first.reindex(cells.index, fill_value="")
    alone = filled[lead] & (filled.sum(axis=1) == 1) & (len(names) > 1)
    skipped = first.str.startswith("#") & alone & ~first.str.match(r"#\S*$")
    if lead not in labels and not first[~first.str.startswith("#")].head(20).map(is_word).any():
        skipped |= first.str.startswith("# ")
    repeats = cells[first == plain(names[lead])].fillna("").map(plain)
    skipped[repeats.index[(repeats == list(map(plain, names))).all(axis=1)]] = True
    cells, first = cells[~skipped], first[~skipped]

    end, notes = len(cells), list[str]()
    for row in range(len(cells) - 1, max(len(cells) - CLOSING_ROWS, 0), -1):
        line, word = cells.index[row], first.iloc[row]
        set_apart = line > cells.index[row - 1] + 1
        if not (alone[line] or SUMMARY.fullmatch(word)):
            break
        if alone[line]:
            ends = is_word(word) and bool(set_apart or FOOTNOTE.match(word))
        else:
            ends = word not in first.values[:row] and _is_summary(cells, first, row, mark)
        end = row if ends else end
    for line in cells.index[end:]:
        what = "a remark under the table" if alone[line] else "a total or an average"
        notes.append(f"Left out line {line}, which is {what}.")
    totals = [word for word in first.iloc[:end].unique() if TOTAL.fullmatch(word)]
    if totals and lead not in labels:
        raise ValueError(
            f"line {first.isin(totals).idxmax()} looks like a total among the data; "
            "delete such rows, or change their first cell"
        )
    return cells.iloc[:end], notes


def _is_summary(cells: pd.DataFrame, first: pd.Series, row: int, mark: str) -> bool:
    """An "Average" may be a rating, so among other words its numbers must bear it out."""
    word, data = first.iloc[row], ~first.iloc[:row].str.fullmatch(SUMMARY.pattern)
    if TOTAL.fullmatch(word) or not first.iloc[:row][data].head(20).map(is_word).any():
        return True
    agree = []
    for _, column in cells.items():
        if np.isfinite(stated := number(column.astype(object).iloc[row], mark)):
            above = column.iloc[:row][data].map(lambda cell: number(cell, mark))
            exact = above.sum() if word.startswith("sum") else above.mean()
            agree.append(any(np.isclose(round(exact, digits), stated) for digits in range(9)))
    return 2 * sum(agree) > len(agree)
