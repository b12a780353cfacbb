"""Figures for the Lorenz–96 chapters."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter

from course_lib._internal.arrays import Array
from course_lib.figures.canvas import SERIES, TOLERANCE, Picture, legend_above, panels, styled
from course_lib.lorenz96._machinery.running import SNAPSHOT
from course_lib.lorenz96.climate import autocorrelation, energy
from course_lib.lorenz96.forecasts import ForecastSkill
from course_lib.palette import COLOURS

# The true run comes first, then the mean closure, then the others.
RUNS: list[dict[str, Any]] = [
    {"color": COLOURS[role]} for role in ("truth", "fit", "rival", "model")
]


@styled
def space_time(runs: Mapping[str, Array], duration: float = 15) -> Picture:
    """The slow variables through time, on one colour scale (the paper's Figure 6)."""
    count = round(duration / SNAPSHOT)
    picture, axes = panels(rows=len(runs), height=0.8 + 1.55 * len(runs), sharex=True)
    shown = np.array([x[:count] for x in runs.values()])
    extent = (0, duration, 0.5, shown.shape[2] + 0.5)
    for ax, title, x in zip(axes, runs, shown, strict=True):
        image = ax.imshow(
            x.T,
            aspect="auto",
            origin="lower",
            extent=extent,
            vmin=shown.min(),
            vmax=shown.max(),
            interpolation="nearest",
        )
        ax.set(title=title, ylabel="site k", yticks=[1, shown.shape[2]])
    axes[-1].set(xlabel="time")
    picture.colorbar(image, ax=axes, label="$X_k$", aspect=10 * len(runs))
    return picture


@styled
def closure_diagnostics(
    scores: Mapping[str, Array], max_e: Array, x: Array, forcing: Array, residual: Array
) -> Picture:
    """The paper's Figure 4: R² and max e by degree from 1 up, and the spread in ten bins of X_k."""
    picture, _ = panels(height=6.2)
    picture.clear()
    axes = picture.subplot_mosaic("ab;cc")
    degrees = np.arange(1, len(max_e) + 1)
    for (name, values), style in zip(
        scores.items(), [{"color": COLOURS["data"]}, *SERIES], strict=False
    ):
        axes["a"].plot(degrees, values, marker="o", label=name, **style)
    axes["a"].set(title="(a) Accuracy", xlabel="degree p", ylabel="R²", xticks=degrees)
    axes["b"].plot(degrees, max_e, marker="o", **SERIES[0])
    axes["b"].axhline(0.01, label="ε = 0.01", **TOLERANCE)
    axes["b"].set(
        title="(b) The worst probe", xlabel="degree p", ylabel="max e", yscale="log", xticks=degrees
    )
    bins = np.array_split(np.argsort(x), 10)
    centres = [x[rows].mean() for rows in bins]
    axes["c"].plot(
        centres,
        [forcing[rows].std() for rows in bins],
        "o-",
        color=COLOURS["data"],
        label="forcing",
    )
    axes["c"].plot(
        centres,
        [residual[rows].std() for rows in bins],
        marker="o",
        label="residual of the cubic",
        **SERIES[0],
    )
    axes["c"].set(
        title="(c) The spread that remains", xlabel="$X_k$", ylabel="std in the bin", ylim=(0, None)
    )
    for ax in axes.values():
        ax.legend()
    return picture


@styled
def seeds_against_paper(values: Mapping[str, Array], paper: Mapping[str, float]) -> Picture:
    """One row for each quantity and one dot for each seed, with the paper's value marked."""
    picture, axes = panels(rows=len(values), height=0.7 + 0.72 * len(values))
    for ax, (name, seeds) in zip(axes, values.items(), strict=True):
        height = np.linspace(-0.6, 0.6, len(seeds))
        ax.plot(
            seeds, height, "o", color=COLOURS["fit"], markersize=4, alpha=0.7, label="our seeds"
        )
        ax.axvline(paper[name], color="black", label="the paper")
        ax.set(yticks=[], ylim=(-1, 1))
        ax.set_ylabel(name, rotation=0, ha="right", va="center")
        ax.spines["left"].set_visible(False)
        ax.tick_params(labelsize=11)
        if seeds.max() > 10 * seeds.min():
            ax.set(xscale="log")
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            ax.xaxis.set_major_formatter("{x:g}")
            ax.xaxis.set_minor_formatter(NullFormatter())
    legend_above(picture)
    return picture


@styled
def energies(runs: Mapping[str, Array], duration: float = 25) -> Picture:
    """The density of the slow energy, and a stretch of it through time (the paper's Figure 5)."""
    picture, [top, bottom] = panels(rows=2, height=5.6)
    series = {name: energy(x) for name, x in runs.items()}
    low, high = np.quantile(np.concatenate([E[:10_000] for E in series.values()]), [0.001, 0.999])
    count = round(duration / SNAPSHOT)
    for (name, E), style in zip(series.items(), cycle(RUNS)):
        counts, edges = np.histogram(E, 50, (low, high))
        top.plot(
            (edges[1:] + edges[:-1]) / 2,
            counts / len(E) / (edges[1] - edges[0]),
            label=name,
            **style,
        )
        bottom.plot(SNAPSHOT * np.arange(count), E[:count], linewidth=1.4, **style)
    top.set(xlabel="slow energy E", ylabel="density", ylim=(0, None))
    bottom.set(xlabel="time", ylabel="slow energy E")
    legend_above(picture)
    return picture


@styled
def autocorrelations(runs: Mapping[str, Array]) -> Picture:
    picture, [left, right] = panels(2, sharey=True)
    for (name, x), style in zip(runs.items(), cycle(RUNS)):
        for ax, series in [(left, energy(x)), (right, x)]:
            values = autocorrelation(series)
            ax.plot(SNAPSHOT * np.arange(len(values)), values, label=name, linewidth=1.8, **style)
    left.set(title="Of the energy E", xlabel="lag", ylabel="autocorrelation")
    right.set(title="Of one variable $X_k$", xlabel="lag")
    legend_above(picture)
    return picture


@styled
def forecasts(skills: Mapping[str, ForecastSkill]) -> Picture:
    picture, [left, right] = panels(2, sharey=True)
    for (name, skill), style in zip(skills.items(), cycle(RUNS[1:])):
        left.plot(skill.lead, skill.crps, label=name, **style)
        right.plot(skill.lead, skill.error, **style)
        right.plot(skill.lead, skill.spread, linestyle=":", **style)
    left.set(title="CRPS (less is better)", xlabel="lead time", ylabel="units of X")
    right.set(title="Error (solid), spread (dotted)", xlabel="lead time")
    legend_above(picture)
    return picture
