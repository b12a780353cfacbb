"""`course diagnose --predict`: the mean and some quantiles for new rows."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

import course_lib
from course_tools.pages.spreadsheets import inert

LEVELS = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}
ADDED = ["mean", *LEVELS]  # version 1 of the format: the new rows' own columns, and then these


def are_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(10**6).rstrip().endswith(",".join(["", *ADDED]).encode())


def read_new_rows(arguments: Namespace, x: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Their inputs, typed as those of x are, and all their columns as they were written."""
    options: dict[str, Any] = {"decimal": arguments.decimal}
    numbers = [name for name in x.columns if x[name].dtype.kind in "fb"]
    labels = [name for name in x.columns if x[name].dtype.kind == "O"]
    try:
        new = course_lib.read_table(
            arguments.predict, list(x.columns), numbers=numbers, labels=labels, **options
        )
    except ValueError as error:
        raise ValueError(f"in the new rows: {error}") from None
    others = [name for name in new.columns if name not in x.columns]
    written = course_lib.read_table(arguments.predict, list(x.columns), labels=others, **options)
    return new[x.columns], new.assign(**written[others])


def write(
    out: Path, x: pd.DataFrame, y: pd.Series, groups: Any, new: pd.DataFrame, written: pd.DataFrame
) -> None:
    model = course_lib.fit_conditional("auto", x, y, groups=groups)
    table = written.rename(columns=lambda name: f"{name} (given)" if name in ADDED else inert(name))
    for name in table.select_dtypes(["object", "string"]):
        table[name] = table[name].map(inert)
    table["mean"] = model.mean(new)
    table[list(LEVELS)] = model.quantile(new, list(LEVELS.values()))
    out.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(out, index=False, float_format="%.15g")
    print(f"Wrote the mean and quantiles for {len(table):,} rows to {out}", file=sys.stderr)
