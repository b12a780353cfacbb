"""`course diagnose FILE`: a verdict on a table of the user's own."""

import json
import re
from argparse import Namespace
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd

from course_lib import diagnose, read_table
from course_lib._internal.cases import (
    MIN_ROWS,
    require_thresholds,
    require_within_limits,
)
from course_lib._internal.intervals import AtMost
from course_lib.diagnostics.report import Report
from course_tools.cli import predictions
from course_tools.pages import is_ours, write_page

NAMES_A_ROW = re.compile(r"(?i)(.*[\W_])?(id|index|row|rownames|no|nr|number|unnamed.*)\.?|#")


def run(arguments: Namespace) -> int:
    _check(arguments)
    whole, notes = _read(arguments)
    table = _complete_rows(whole, arguments, notes)
    dropped = len(whole) - len(table)
    inputs, left_out = _choose_inputs(table, arguments)
    notes += [f"Left out the column {name!r}: {why}." for name, why in left_out.items()]
    x, y = table[inputs], table[arguments.y]
    groups = table[arguments.group].to_numpy(str) if arguments.group else None
    new = predictions.read_new_rows(arguments, x) if arguments.predict else None

    report = diagnose(
        x,
        y,
        table[arguments.prediction] if arguments.prediction else None,
        tolerance=arguments.tolerance,
        epsilon=arguments.epsilon,
        groups=groups,
        time_series=arguments.time_series,
    )
    question = f"Predicting {arguments.y} from {', '.join(inputs)}"
    if arguments.html:
        arguments.html.parent.mkdir(parents=True, exist_ok=True)
        write_page(arguments.html, "diagnosis.html", question=question, notes=notes, report=report)
    notes += report.notes
    if arguments.json:
        about = {"inputs": inputs, "left_out": left_out, "rows_dropped": dropped, "notes": notes}
        # Digits past the eighth are rounding error, and depend on the order of the rows.
        text = json.dumps(_as_json(report) | about)
        rounded = json.loads(text, parse_float=lambda number: float(f"{float(number):.8g}"))
        print(json.dumps(rounded, indent=2))
    else:
        for text in [question, *notes, "", report.headline, report.action, ""]:
            print(fill(text, 100, break_on_hyphens=False))
        print(report.summary())
    if new is not None:
        predictions.write(arguments.out, x, y, groups, *new)
    return 0


def _check(arguments: Namespace) -> None:
    """Refuse what can be refused before reading anything."""
    require_thresholds(arguments.tolerance, arguments.epsilon)
    require_within_limits(MIN_ROWS, len(arguments.x or ()))
    used = [name.casefold().split() for name in (*(arguments.x or ()), arguments.prediction or "")]
    if arguments.y.casefold().split() in used:
        raise ValueError(f"{arguments.y!r} is the output, so it cannot also be used to predict it")
    if arguments.group and arguments.time_series:
        raise ValueError("give --group or --time-series, not both")
    if bool(arguments.predict) != bool(arguments.out):
        raise ValueError("--predict and --out go together")
    if arguments.out and arguments.out == arguments.html:
        raise ValueError("--out and --html need different names")
    _require_room(arguments.html, is_ours, "report")
    _require_room(arguments.out, predictions.are_ours, "table of predictions")


def _require_room(path: Path | None, is_earlier: Any, kind: str) -> None:
    if path is None:
        return
    if path.exists() and not (path.is_file() and is_earlier(path)):
        raise ValueError(f"{path} exists and is not an earlier {kind}; use another name")
    if not (
        nearest := next(folder for folder in path.absolute().parents if folder.exists())
    ).is_dir():
        raise ValueError(f"{nearest} is a file, so {path.name} cannot be put inside it")


def _read(arguments: Namespace) -> tuple[pd.DataFrame, list[str]]:
    table = read_table(
        arguments.file,
        arguments.x or (),
        numbers=[name for name in (arguments.y, arguments.prediction) if name],
        labels=[arguments.group] if arguments.group else [],
        decimal=arguments.decimal,
        sheet=arguments.sheet,
    )
    return table, list(table.attrs["notes"])


def _complete_rows(table: pd.DataFrame, arguments: Namespace, notes: list[str]) -> pd.DataFrame:
    """A gap in an input is no reason to drop a row."""
    needed = [name for name in (arguments.y, arguments.prediction, arguments.group) if name]
    gaps, rows = table[needed].isna().sum(), len(table)
    table = table.dropna(subset=needed)
    if dropped := rows - len(table):
        counts = ", ".join(f"{count:,} in {name!r}" for name, count in gaps.items() if count)
        notes.append(f"Dropped {dropped:,} of {rows:,} rows with missing values ({counts}).")
    if len(table) < MIN_ROWS:
        raise ValueError(f"{MIN_ROWS} complete rows are needed, but there are only {len(table)}")
    return table


def _choose_inputs(table: pd.DataFrame, arguments: Namespace) -> tuple[list[str], dict[str, str]]:
    """The inputs, and the reason for leaving out each other column."""
    if arguments.x:
        return list(dict.fromkeys(arguments.x)), {}
    taken = (arguments.y, arguments.prediction, arguments.group)
    reasons = {n: _why_not(table[n], table[arguments.y]) for n in table.columns if n not in taken}
    left_out = table.attrs["left_out"] | {name: why for name, why in reasons.items() if why}
    if not (inputs := [name for name, why in reasons.items() if not why]):
        causes = "".join(f"; {name!r}: {why}" for name, why in left_out.items())
        raise ValueError(f"no column can serve as an input{causes}")
    return inputs, left_out


def _why_not(column: pd.Series, output: pd.Series) -> str:
    distinct = column.nunique(dropna=False)
    if distinct == 1:
        return "it is empty" if column.isna().all() else "it is the same in every row"
    if column.equals(output):
        return "it is a copy of the output"
    is_text = column.dtype.kind == "O"
    if distinct == len(column) and (is_text or NAMES_A_ROW.fullmatch(str(column.name))):
        return "it only names each row"
    return ""


def _as_json(report: Report) -> dict[str, Any]:
    result: dict[str, Any] = {"regime": report.regime, "action": report.action}
    for name in ("floor", "r2_ceiling", "removable_share"):
        result[name], *result[f"{name}_interval"] = getattr(report, name)
    return result | {
        "floor_is_a_bound": isinstance(report.floor, AtMost),
        "mean_squared_error": report.mean_square,
        "r2": report.r2,
        "directions": [{"name": name, "share": share} for name, share, _ in report.directions],
        "inputs_that_matter": report.inputs_that_matter,
        "rows": report.rows,
        "rows_judged": report.rows,
        "rows_needed": report.rows_needed,
    }
