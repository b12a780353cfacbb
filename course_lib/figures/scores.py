"""Figures that judge a fit."""

from collections.abc import Mapping
from itertools import cycle
from textwrap import shorten
from typing import Any

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from course_lib._internal.arrays import Array
from course_lib._internal.columns import Category, Date
from course_lib._internal.intervals import AtMost
from course_lib.diagnostics._machinery.trend import Trend
from course_lib.diagnostics.paper_rule import PaperRuleResult
from course_lib.diagnostics.probes import critical_t
from course_lib.diagnostics.verdict import Diagnosis
from course_lib.figures.canvas import (
    FLOOR,
    SERIES,
    TOLERANCE,
    Picture,
    legend_above,
    panels,
    styled,
)
from course_lib.palette import COLOURS

TRAINING: dict[str, Any] = {"color": COLOURS["data"]}


@styled
def errors_by_degree(errors: Mapping[str, Array], floor: float | None = None) -> Picture:
    top = 1.25 * max(values[0] for values in errors.values())
    return _by_degree(errors, "mean squared error", (0, top), {"floor": floor})


@styled
def r_squared_by_degree(scores: Mapping[str, Array], ceiling: float | None = None) -> Picture:
    return _by_degree(scores, "R²", (-0.05, 1), {"ceiling": ceiling})


def _by_degree(
    curves: Mapping[str, Array],
    label: str,
    limits: tuple[float, float],
    levels: dict[str, float | None],
) -> Picture:
    picture, [ax] = panels()
    styles = cycle(SERIES)
    for name, values in curves.items():
        style = TRAINING if name.startswith("train") else next(styles)
        ax.plot(values, marker="o", markersize=4, label=name, **style)
    for name, level in levels.items():
        if level is not None:
            ax.axhline(level, label=name, **FLOOR)
    ax.set(xlabel="degree p", ylabel=label, ylim=limits)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_above(picture)
    return picture


@styled
def probes(results: Mapping[str, PaperRuleResult]) -> Picture:
    """The paper's Figure 3: t above and e below, one column for each fit."""
    picture, axes = panels(len(results), 2, height=5.4, sharex=True, sharey="row")
    columns = zip(axes, axes[len(results) :], results.items(), cycle(SERIES[1::-1]), strict=False)
    for top, bottom, (title, result), style in columns:
        top.bar(result.degrees, np.abs(result.t), color=style["color"])
        top.axhline(critical_t(1), color="black", linestyle=":", linewidth=1.3, label="1.96")
        top.axhline(
            result.families[-1].critical_t, color="black", linewidth=1.3, label="Bonferroni"
        )
        top.set(title=title, yscale="log", ylim=(0.1, 60))
        bottom.bar(result.degrees, result.e, color=style["color"])
        bottom.axhline(result.epsilon, label=f"ε = {result.epsilon:g}", **TOLERANCE)
        bottom.set(xlabel="degree of the probe", yscale="log", ylim=(1e-5, 1))
        bottom.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=7))
    axes[0].set(ylabel="significance |t|")
    axes[len(results)].set(ylabel="effect size e")
    legend_above(picture)
    return picture


@styled
def diagnosis(result: Diagnosis, trend: Trend) -> Picture:
    """The residual along its most telling input, and the two comparisons behind the verdict."""
    picture, [left, middle, right] = panels(3, height=3.3, width_ratios=[3.4, 1, 1])
    x = (86_400 * trend.x).astype("datetime64[s]") if trend.kind is Date else trend.x
    left.fill_between(
        x,
        trend.low,
        trend.high,
        color=COLOURS["data"],
        alpha=0.25,
        linewidth=0,
        label="middle 80% of residuals",
    )
    left.axhline(0, color="black", linewidth=0.8)
    left.plot(x, trend.mean, "o-", markersize=3, linewidth=1.5, label="mean residual", **SERIES[0])
    name = shorten(trend.name, 30, placeholder="…")
    hint = " (commonest first)" if trend.kind is Category else ""
    left.set_xlabel(name + hint, parse_math=False)
    left.set(ylabel="residual")
    if trend.kind is Date:
        left.xaxis.set_major_locator(dates := AutoDateLocator(minticks=2, maxticks=5))
        left.xaxis.set_major_formatter(ConciseDateFormatter(dates, show_offset=False))
    else:
        left.xaxis.set_major_locator(MaxNLocator(5, integer=trend.kind is Category))

    share, floor = result.removable_share, result.floor
    is_bound = isinstance(floor, AtMost)
    for ax, (estimate, low, high), colour, marker in [
        (middle, share, COLOURS["fit"], "^" if is_bound else "o"),
        (right, floor, COLOURS["floor"], "v" if is_bound else "o"),
    ]:
        if is_bound:  # the truth may lie anywhere along the dots
            ax.plot([0, 0], [estimate, low if marker == "v" else high], ":", color=colour)
        else:
            ax.plot([0, 0], [low, high], color=colour, linewidth=4, solid_capstyle="butt")
        ax.plot(0, estimate, marker, color=colour, markersize=11, clip_on=False)
        ax.set(xticks=[], xlim=(-1, 1))
    middle.axhline(result.limit, label="limit; tolerance", **TOLERANCE)
    most = min(max(1.5 * share.estimate if is_bound else share.high, result.limit), 1)
    middle.set(xlabel="share\nat least" if is_bound else "removable\nshare", ylim=(0, 1.15 * most))
    middle.yaxis.set_major_formatter(lambda value, _: f"{100 * value:g}%")
    top = 1.15 * max(floor.estimate if is_bound else floor.high, result.mean_square) or 1
    if result.tolerance is not None and result.tolerance <= 5 * top:
        right.axhline(result.tolerance, **TOLERANCE)
        top = max(top, 1.15 * result.tolerance)
    right.plot(0.55, result.mean_square, "D", color="black", clip_on=False)
    right.set(xlabel="floor ≤ ▼\nerror ◆" if is_bound else "floor ●\nerror ◆", ylim=(0, top))
    legend_above(picture)
    return picture
