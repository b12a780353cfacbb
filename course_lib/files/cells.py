"""What a column's cells mean: numbers such as 1.234,5, (65.13) or 12%, dates, or text."""

import re
import unicodedata
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

GAPS = {"", "na", "n/a", "nan", "null", "none", "-", "–", "—", ".", "?"}
GAPS |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!"}
TIDY = str.maketrans("−–'’", "--  ", "\u200b\u200e\u200f")
CURRENCY = re.compile(r"^([-+(]?) ?[$€£¥₹] ?| ?[$€£¥₹](?=\)?$)")
NEGATIVE = re.compile(r"\((.+)\)|(.+)-")  # as accountants write it
PLAIN_NUMBER = {mark: re.compile(rf"-?\d+(?:[{mark}]\d+)?") for mark in ".,"}
NUMBER = {
    mark: re.compile(
        rf"([+-]?(?=[{mark}]?\d)"
        rf"(?:[1-9]\d{{0,2}}{lakhs}(?:[{thousands} ]\d{{3}})+|\d*)"
        rf"(?:[{mark}]\d*)?(?:e[+-]?\d+)?) ?(%?)"
    )
    for mark, thousands, lakhs in [(".", ",", r"(?:,\d\d)*"), (",", ".", "")]
}
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
YEAR_LAST = r"^(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<=/)\d\d|(?<=\d\d\.\d\d\.)\d\d)\b"
DATE = re.compile(
    rf"(?:{YEAR_LAST}|\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[ -]{MONTH}[ -]\d\d(?:\d\d)?"
    rf"|{MONTH} \d\d?,? \d{{4}})(?:(?:,? +|T)\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
NEARLY_ALL = 0.8


def plain(cell: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(cell)).split()).casefold()


def number(cell: Any, mark: str) -> float:
    """NaN for a gap, and infinity for anything else that is not a finite number."""
    if not isinstance(cell, str):
        return float(cell) if isinstance(cell, Real) else np.inf
    if PLAIN_NUMBER[mark].fullmatch(cell):  # the usual case, quickly
        return float(cell.replace(",", "."))
    if re.search("[²³¹⁰-₉¼-¾]", cell):  # `plain` would turn 10² into 102
        return np.inf
    if (text := plain(cell)) in GAPS:
        return np.nan
    if text in ("true", "false"):
        return float(text == "true")
    text = CURRENCY.sub(r"\1", text.translate(TIDY)).strip()
    if negative := NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    if not (match := NUMBER[mark].fullmatch(text)):
        return np.inf
    digits = re.sub(rf"[^-+e\d{mark}]", "", match[1]).replace(",", ".")
    return float(digits) / (100 if match[2] else 1)


def is_word(cell: Any) -> bool:
    return all(np.isinf(number(cell, mark)) for mark in ".,") and not DATE.fullmatch(str(cell))


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The mark that more of the cells need, or None if no cell tells them apart."""
    fits = [(np.isfinite(number(cell, ".")), np.isfinite(number(cell, ","))) for cell in cells]
    point, comma = fits.count((True, False)), fits.count((False, True))
    return "," if comma > point else "." if point else None


def as_text(cells: pd.Series) -> pd.Series:
    text = cells.map(lambda cell: str(cell).strip(), na_action="ignore").astype(object)
    return text.mask(text == "")


def typed(cells: pd.Series, mark: str | None, separator: str, must_be_numbers: bool) -> pd.Series:
    """Numbers, dates or text. Raises a ValueError, with the line, where that is not clear."""
    if cells.dtype.kind in "iuf":
        return cells.astype(float)
    distinct = cells.dropna().drop_duplicates()  # each keeps the line where it first occurs
    known = distinct[np.array([plain(cell) not in GAPS for cell in distinct.to_numpy()], bool)]
    sample = known.iloc[:: len(known) // 1000 + 1]
    is_date = sample.map(lambda cell: bool(DATE.fullmatch(str(cell).strip()))).astype(bool)
    is_number = ~sample.map(is_word).astype(bool) & ~is_date
    if must_be_numbers or distinct.empty or _nearly_all(is_number, cells):
        meanings = _numbers(known, mark, separator)
    elif _nearly_all(is_date, cells):
        meanings = _dates(as_text(known))
    else:
        return as_text(cells)
    places = pd.Index(known, dtype=object).get_indexer(pd.Index(cells, dtype=object))
    return pd.Series(meanings.array.take(places, allow_fill=True), cells.index)


def _nearly_all(fits: pd.Series, cells: pd.Series) -> bool:
    """Of the distinct values or of the rows, or all but one cell."""
    if not fits.any() or fits.mean() >= NEARLY_ALL:
        return bool(fits.any())
    rows = cells.map(cells.value_counts())[fits.index]
    return rows[~fits].sum() <= max((1 - NEARLY_ALL) * rows.sum(), rows[fits].sum() > 1)


def _numbers(cells: pd.Series, mark: str | None, separator: str) -> pd.Series:
    mark = mark or decimal_mark(cells)
    values = cells.map(lambda cell: number(cell, mark or ".")).astype(float)
    strays = cells[np.isinf(values)]
    needs = decimal_mark(strays.head(1))
    fix = f"correct it, or give --decimal {needs!r}" if needs else "correct it or empty it"
    _refuse(strays, f"is not a finite number; {fix}")
    if mark is None:
        other = cells.map(lambda cell: number(cell, ","))
        for line in cells.index[values != other]:
            # A bare 1.234 is a decimal, except where semicolons hint at a decimal comma.
            if separator == ";" or "," in cells[line]:
                either = f"could be {values[line]:g} or {other[line]:g}"
                _refuse(cells[[line]], f"{either}; say which mark is the --decimal")
    return values


def _dates(cells: pd.Series) -> pd.Series:
    parts = cells.str.extract(YEAR_LAST).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first = (first > 12).sum() > (second > 12).sum() or (parts[1] == ".").all()
    if not day_first and not (second > 12).any():
        unclear = cells[parts.index[first != second]]
        _refuse(unclear, "could have the day or the month first; write dates as YYYY-MM-DD")

    def year_first(match: re.Match[str]) -> str:
        century = "" if len(match[4]) == 4 else "20" if match[4] < "69" else "19"
        return century + match.expand(r"\4-\3-\1" if day_first else r"\4-\1-\3")

    text = cells.where(cells.map(DATE.fullmatch).notna(), "")
    text = text.str.replace(YEAR_LAST, year_first, regex=True)
    dates = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
    # Rather than fail on a 13th month, pandas may take it for the day.
    swapped = (second if day_first else first).reindex(cells.index) > 12
    _refuse(cells[dates.isna() | swapped], "is not a date like the others; correct it or empty it")
    return dates.dt.tz_localize(None)


def _refuse(cells: pd.Series, reason: str) -> None:
    for line, cell in cells.items():
        raise ValueError(f"line {line}, column {cells.name!r}: {str(cell)[:60]!r} {reason}")
