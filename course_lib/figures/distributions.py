"""Figures that compare distributions."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_vector
from course_lib.figures.canvas import (
    FLOOR,
    GRID,
    SERIES,
    TRUTH,
    Picture,
    dots,
    legend_above,
    panels,
    styled,
)
from course_lib.laws import Law
from course_lib.objectives.latent_noise import LatentNoiseRun, LossTerms
from course_lib.palette import COLOURS


@styled
def densities(y: Array, truth: Array, models: Mapping[str, Array]) -> Picture:
    picture, [ax] = panels(height=3.4)
    ax.fill_between(y, truth, color=COLOURS["truth"], alpha=0.35, linewidth=0, label="truth")
    for (label, density), style in zip(models.items(), cycle(SERIES)):
        ax.plot(y, density, label=label, **style)
    ax.set(xlabel="output y", ylabel="density", ylim=(0, None))
    legend_above(picture)
    return picture


@styled
def histograms(
    named: Mapping[str, ArrayLike],
    label: str,
    *,
    marks: Mapping[str, float] | None = None,
    counted: str = "draws",
) -> Picture:
    """Several sets of values on one axis, with a line at each of `marks`."""
    picture, [ax] = panels(height=3.4)
    values = {name: as_vector(draws, name) for name, draws in named.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(values.values())), 50).tolist()
    for (name, draws), style in zip(values.items(), cycle(SERIES)):
        ax.hist(draws, edges, color=style["color"], alpha=0.65, label=name)
    for (name, value), dashes in zip((marks or {}).items(), cycle(["--", ":", "-."])):
        ax.axvline(value, color="black", linestyle=dashes, linewidth=1.8, label=name)
    ax.set(xlabel=label, ylabel=f"number of {counted}")
    legend_above(picture, columns=3)
    return picture


@styled
def model_draws(x: Array, y: Array, draws: Mapping[str, Array], columns: int = 2) -> Picture:
    """Each model's draws, one per input, over the data."""
    rows = -(-len(draws) // columns)
    picture, axes = panels(columns, rows, height=1.2 + 2.2 * rows, sharex=True, sharey=True)
    for ax, (title, values) in zip(axes, draws.items(), strict=False):
        dots(ax, x, y, label="data", alpha=0.35)
        dots(ax, x, values, "model", "the model's draws", alpha=0.9)
        ax.set(title=title, xlabel="input x", ylabel="output y")
        ax.label_outer()
    for ax in axes[len(draws) :]:
        ax.remove()
    legend_above(picture)
    return picture


@styled
def loss_terms(terms: LossTerms) -> Picture:
    picture, [ax] = panels()
    ax.plot(terms.total, color="#333333", label="loss")
    ax.plot(terms.floor, label="floor", **FLOOR)
    ax.plot(terms.gap, label="gap", **SERIES[0])
    ax.plot(terms.model_variance, color=COLOURS["model"], label="model variance")
    ax.set(xlabel="training step", ylabel="size of the term", yscale="log")
    legend_above(picture)
    return picture


@styled
def collapse(law: Law, run: LatentNoiseRun) -> Picture:
    """The model's scale before and after training, against the true conditional std."""
    picture, [ax] = panels(height=3.4)
    ax.plot(GRID, law.std(GRID), label="true conditional std", **TRUTH)
    ax.plot(GRID, run.std(GRID, 0), ":", color=COLOURS["model"], label="|s(x)| at the start")
    ax.plot(GRID, run.std(GRID), color=COLOURS["model"], label="|s(x)| at the end")
    ax.set(xlabel="input x", ylabel="standard deviation")
    legend_above(picture)
    return picture


@styled
def pit_histograms(named: Mapping[str, Array]) -> Picture:
    """A calibrated model's histogram is flat."""
    picture, axes = panels(len(named), height=2.9, sharey=True)
    for ax, (title, values) in zip(axes, named.items(), strict=True):
        ax.hist(values, 20, range=(0, 1), density=True, color=COLOURS["model"])
        ax.axhline(1, label="calibrated", **TRUTH)
        ax.set(title=title, xlabel="rank among the draws", xticks=[0, 0.5, 1])
    axes[0].set(ylabel="density", ylim=(0, 2.6))
    legend_above(picture)
    return picture
