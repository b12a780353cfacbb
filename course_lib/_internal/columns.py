"""One input column, as numbers: a number, a date or a category. The values are pandas series."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array

MOST_LEVELS = 30  # of a category, that get a 0/1 column each
NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"}
DATES = {"datetime", "datetime64", "date", "period"}
SPANS = {"timedelta", "timedelta64"}
ISO_DATE = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?"
# Each maps days since 1970, which began on a Thursday, to a place in its cycle.
CALENDAR = {
    "time of day": lambda days: np.round(days % 1, 6),
    "weekday": lambda days: np.floor(days + 3) % 7,
    "day of month": lambda days: _day_of_month(np.floor(days).astype("datetime64[D]")),
    "day of year": lambda days: np.floor(days % 365.2425),
}


@dataclass(frozen=True)
class Column:
    """A number. A gap gets the training median, and a 0/1 column marks it if training had gaps."""

    name: str
    median: float = 0.0
    had_gaps: bool = False
    has_many_levels = False

    def read(self, values: Any) -> Array:
        return as_floats(values, f"the column {self.name!r}")

    def feature_names(self, rich: bool) -> list[str]:
        return [self.name, f"{self.name} is missing"] if self.had_gaps else [self.name]

    def features(self, values: Array, rich: bool) -> list[Array]:
        gap = np.isnan(values)
        filled = np.where(gap, self.median, values)
        return [filled, 1.0 * gap] if self.had_gaps else [filled]


@dataclass(frozen=True)
class Date(Column):
    """Days since 1970."""

    cycles: tuple[str, ...] = ()  # those of the calendar that the training dates went round

    def read(self, values: Any) -> Array:
        return _as_days(values, self.name)

    def feature_names(self, rich: bool) -> list[str]:
        calendar = [f"{cycle} of {self.name}" for cycle in self.cycles] if rich else []
        return [*super().feature_names(rich), *calendar]

    def features(self, values: Array, rich: bool) -> list[Array]:
        plain = super().features(values, rich)
        calendar = [CALENDAR[cycle](plain[0]) for cycle in self.cycles] if rich else []
        return [*plain, *calendar]


@dataclass(frozen=True)
class Category(Column):
    """Levels, commonest first. A gap is a level. An unseen level is the average of the others."""

    levels: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()

    @property
    def has_many_levels(self) -> bool:  # type: ignore[override]
        return len(self.levels) > MOST_LEVELS

    def read(self, values: Any) -> Array:
        code_of = {level: code for code, level in enumerate(self.levels)}
        return _as_labels(values).map(code_of).to_numpy(float)

    def feature_names(self, rich: bool) -> list[str]:
        flags = [f"{self.name} is {self.levels[i] or 'missing'}" for i in self._flagged(rich)]
        return [self.name, *flags] if rich and self.has_many_levels else flags

    def features(self, values: Array, rich: bool) -> list[Array]:
        unseen = np.isnan(values)
        flags = [np.where(unseen, self.shares[i], values == i) for i in self._flagged(rich)]
        return [np.where(unseen, -1, values), *flags] if rich and self.has_many_levels else flags

    def _flagged(self, rich: bool) -> range:
        count = min(len(self.levels), MOST_LEVELS)
        skip_commonest = count == 2 or (count > 2 and not rich)
        return range(int(skip_commonest), count)


def learn_column(name: str, values: Any) -> Column:
    kind = _kind(values)
    if kind in NUMBERS | SPANS:
        numbers = as_floats(values, f"the column {name!r}")
        return Column(name, *_median_and_gaps(numbers))
    if kind in DATES or (kind == "string" and values.dropna().str.fullmatch(ISO_DATE).all()):
        days = _as_days(values, name)
        known = days[~np.isnan(days)]
        cycles = tuple(c for c, place in CALENDAR.items() if len(known) and np.ptp(place(known)))
        return Date(name, *_median_and_gaps(days), cycles)
    if kind == "complex":
        raise ValueError(f"the column {name!r} must hold real numbers")
    levels, counts = np.unique(_as_labels(values).to_numpy(object), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return Category(name, levels=tuple(levels[order]), shares=tuple(counts[order] / len(values)))


def as_floats(values: Any, what: str) -> Array:
    """With NaN for a gap. A span of time is in days."""
    import pandas as pd

    kind = _kind(values)
    if kind in SPANS:
        values = pd.to_timedelta(values) / pd.Timedelta(days=1)
    try:
        if kind in DATES | {"complex"}:
            raise TypeError(f"its type is {values.dtype}")
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must hold real numbers: {error}") from None
    if (infinite := np.isinf(numbers)).any():
        raise ValueError(f"{what} is infinite in row {infinite.argmax()}; drop it or fill it in")
    return numbers


def _kind(values: Any) -> str:
    from pandas.api.types import infer_dtype

    return infer_dtype(values.dropna() if values.dtype == object else values)


def _as_days(values: Any, name: str) -> Array:
    import pandas as pd

    if _kind(values) == "period":
        values = values.dt.to_timestamp()
    try:
        if _kind(values) in NUMBERS and values.notna().any():
            raise ValueError("it holds numbers")
        dates = pd.to_datetime(values, utc=True, format="ISO8601")
    except (TypeError, ValueError) as error:
        cause = str(error).partition("You might")[0]
        raise ValueError(f"the column {name!r} must hold dates: {cause}") from None
    return ((dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)).to_numpy(float)


def _as_labels(values: Any) -> Any:
    """Text, empty for a gap. 3 and 3.0 are one label, since a gap turns whole numbers to floats."""
    import pandas as pd

    codes, distinct = pd.factorize(values)
    whole = [int(v) if isinstance(v, float) and v.is_integer() else v for v in distinct]
    labels = np.array([*(str(value).strip() for value in whole), ""], dtype=object)
    return pd.Series(labels[codes], dtype=object)


def _day_of_month(dates: Array) -> Array:
    return (dates - dates.astype("datetime64[M]")).astype(float) + 1


def _median_and_gaps(numbers: Array) -> tuple[float, bool]:
    gap = np.isnan(numbers)
    return (0.0 if gap.all() else float(np.median(numbers[~gap]))), bool(gap.any())
