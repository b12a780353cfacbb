"""Does a learned law say how sure it is? The check, on rows that it has not seen."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binom

from course_lib._internal.arrays import Seed, require_same_rows
from course_lib._internal.frames import as_frame, has_output, outputs_with_gaps
from course_lib.figures.canvas import TRUTH, Picture, legend_above, panels, styled
from course_lib.palette import COLOURS
from course_lib.scores import draw_many, pit

DRAWS = 99
BINS = 10
MOST_ROWS = 5000
CHANCE = 0.95  # a calibrated model stays in the grey band this often, at each level
BAND: dict[str, Any] = {"color": "#888888", "alpha": 0.3, "linewidth": 0}


@styled
def calibration(model: Any, x: Any, y: ArrayLike, *, seed: Seed = 0) -> Picture:
    """The ranks of held-out outputs among a model's draws, and how often its intervals hold them.

    An output that equals some of the draws takes a random rank among them.
    """
    rng, y = np.random.default_rng(seed), outputs_with_gaps(y)
    require_same_rows(x=as_frame(x), y=y)
    rows = rng.permutation(np.flatnonzero(has_output(y)))[:MOST_ROWS]
    x = as_frame(x).iloc[rows] if hasattr(x, "columns") else as_frame(x).to_numpy()[rows]
    ranks, n = pit(y[rows], draw_many(model.sample, x, DRAWS, rng), rng), len(rows)

    picture, [left, right] = panels(2)
    left.hist(ranks, BINS, range=(0, 1), density=True, color=COLOURS["model"], label="the model")
    left.axhline(1, label="calibrated", **TRUTH)
    low, high = np.array(binom.interval(CHANCE, n, 1 / BINS)) * BINS / n
    left.axhspan(low, high, label="within chance", **BAND)
    left.set(xlabel="rank among the draws", ylabel="density", xlim=(0, 1), xticks=[0, 0.5, 1])

    levels = np.linspace(0, 1, 101)
    held = np.mean(np.abs(2 * ranks[:, None] - 1) <= levels, axis=0)
    right.fill_between(levels, *np.array(binom.interval(CHANCE, n, levels)) / n, **BAND)
    right.plot(levels, held, color=COLOURS["model"])
    right.plot([0, 1], [0, 1], **TRUTH)
    right.set(xlabel="level of the interval", ylabel="share of outputs inside")
    right.set(title=f"90% intervals hold {held[90]:.0%}", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    legend_above(picture)
    return picture
