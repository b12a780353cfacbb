"""`course diagnose FILE`: a verdict on a table of the user's own."""

import json
from argparse import Namespace
from textwrap import fill
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.diagnostics._machinery.evidence import (
    MAX_ROWS,
    MAX_VALUES,
    MIN_ROWS,
    require_within_limits,
)
from course_lib.diagnostics._machinery.memory import looks_like_a_time_series, time_blocks
from course_lib.diagnostics._machinery.thresholds import require_thresholds
from course_lib.diagnostics.report import Report, diagnose
from course_lib.files import read_columns
from course_lib.files.sheets import plain
from course_lib.fitting.holdout import fit_and_hold_out
from course_tools.pages import is_ours, write_page


def run(arguments: Namespace) -> int:
    _check(arguments)
    given = [arguments.prediction] if arguments.prediction else []
    table = read_columns(
        arguments.file,
        [*arguments.x, arguments.y, *given],
        [arguments.group] if arguments.group else [],
        decimal=arguments.decimal,
        sheet=arguments.sheet,
        max_rows=min(MAX_ROWS, MAX_VALUES // len(arguments.x)),
    )
    x, y = np.column_stack([table[name] for name in arguments.x]), table[arguments.y]
    if len(y) < (least := MIN_ROWS if given else 2 * MIN_ROWS):
        raise ValueError(f"{least} complete rows are needed, but there are only {len(y)}")
    notes = list(table.notes)
    prediction = table[arguments.prediction] if given else None
    groups = table[arguments.group] if arguments.group else None
    if groups is None and arguments.time_series is not False:
        groups = _blocks(x, y, prediction, arguments.time_series, notes)

    judged: Any = slice(None)
    if prediction is None:
        holdout = fit_and_hold_out(x, y, groups=groups)
        judged, prediction = holdout.held_out, holdout.prediction
        notes.append(
            f"Fitted {holdout.model} to {holdout.training_rows:,} of the {len(y):,} rows, "
            f"and judged it on {len(prediction):,} others."
        )
    report = diagnose(
        x[judged],
        y[judged],
        prediction,
        tolerance=arguments.tolerance,
        epsilon=arguments.epsilon,
        groups=None if groups is None else groups[judged],
        names=arguments.x,
    )
    if report.rows_needed and not given:
        notes.append(
            f"Half is held out, so the file would need about {2 * report.rows_needed:,} rows."
        )

    question = f"Predicting {arguments.y} from {', '.join(arguments.x)}"
    if arguments.html:
        write_page(arguments.html, "diagnosis.html", question=question, notes=notes, report=report)
    if arguments.json:
        text = json.dumps(_as_json(report, len(y), table.dropped, notes))
        # Digits past the eighth are rounding error, and depend on the order of the rows.
        rounded = json.loads(text, parse_float=lambda number: float(f"{float(number):.8g}"))
        print(json.dumps(rounded, indent=2))
    else:
        paragraphs = [question, *notes, "", report.regime.headline, report.action, ""]
        print(
            *(fill(text, 100, break_on_hyphens=False) for text in paragraphs),
            report.summary(),
            sep="\n",
        )
    return 0


def _check(arguments: Namespace) -> None:
    """Refuse what can be refused before reading anything."""
    require_thresholds(arguments.tolerance, arguments.epsilon)
    require_within_limits(MIN_ROWS, len(arguments.x))
    if plain(arguments.y) in map(plain, [*arguments.x, arguments.prediction or ""]):
        raise ValueError(f"{arguments.y!r} is the output, so it cannot also be used to predict it")
    if arguments.group and arguments.time_series:
        raise ValueError("give --group or --time-series, not both")
    if arguments.html and arguments.html.exists() and not is_ours(arguments.html):
        raise ValueError(f"{arguments.html} exists and is not an earlier report; use another name")


def _blocks(x: Array, y: Array, prediction: Array | None, asked: bool, notes: list[str]) -> Any:
    """Blocks of consecutive rows, if the rows are a time series."""
    if prediction is None:  # a first fit, only to see how long the residual's memory is
        head = slice(20_000)
        trial = fit_and_hold_out(x[head], y[head])
        seen = x[head], y[head], y[head] - trial.predict(x[head])
    else:
        seen = x, y, y - prediction
    if not (asked or looks_like_a_time_series(*seen)):
        return None
    blocks = time_blocks(seen[2], len(y))
    reason = (
        "" if asked else ", since each residual resembles the last (--no-time-series overrides)"
    )
    notes.append(f"Treated the rows as a time series in {blocks[-1] + 1:,} blocks{reason}.")
    return blocks


def _as_json(report: Report, rows: int, dropped: int, notes: list[str]) -> dict[str, Any]:
    result: dict[str, Any] = {"regime": report.regime, "action": report.action}
    for name in ("floor", "r2_ceiling", "removable_share"):
        result[name], *result[f"{name}_interval"] = getattr(report, name)
    return result | {
        "mean_squared_error": report.mean_square,
        "r2": report.r2,
        "directions": [{"name": name, "share": share} for name, share, _ in report.directions],
        "rows": rows,
        "rows_dropped": dropped,
        "rows_judged": report.rows,
        "rows_needed": report.rows_needed,
        "notes": notes,
    }
