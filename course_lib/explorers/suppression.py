"""Chapter 7: squared loss trains the noise out of a noisy predictor."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import GRID, INPUT, TWO_BRANCH, cloud, output_axis
from course_lib.laws import Law
from course_lib.objectives.latent_noise import LatentNoiseRun, LossTerms, train_latent_noise


def suppression(
    law: Law = TWO_BRANCH,
    steps: Sequence[int] = (0, 1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 25, 30, 40, 50, 70, 100),
    initial_scales: Sequence[float] = (0.2, 0.5, 0.8, 1.2),
    degrees: Sequence[int] = (2, 5, 9),
    seed: int = 0,
) -> Explorer:
    """Step through training, with the three terms of the loss alongside."""
    data = law.sample(800, seed)
    x = np.linspace(-1, 1, 400)

    @cache
    def run(scale: float, degree: int) -> LatentNoiseRun:
        length = max(400, *steps)
        return train_latent_noise(*data, degree, seed=seed + 1, initial_scale=scale, steps=length)

    @cache
    def terms(scale: float, degree: int) -> LossTerms:
        return run(scale, degree).terms(law)

    def model(step: int, scale: float, degree: int) -> list[Mark]:
        return [
            marks.line(GRID, run(scale, degree).mean(GRID, step), "fit", "μ"),
            marks.points(x, run(scale, degree).sample(x, seed + 2, step), "model", "draws of g"),
        ]

    def history(scale: float, degree: int) -> list[Mark]:
        shown = np.arange(max(steps) + 1)
        _, gap, variance = terms(scale, degree)
        return [
            marks.level(law.floor, "floor", "floor"),
            marks.line(shown, gap[shown], "fit", "gap"),
            marks.line(shown, variance[shown], "model", "model variance"),
        ]

    def readout(step: int, scale: float, degree: int) -> tuple[str, str]:
        floor, gap, variance = (term[step] for term in terms(scale, degree))
        parts = f"= floor {floor:.3f} + gap {gap:.3f} + model variance {variance:.3f}."
        return f"Loss {floor + gap + variance:.3f}", parts

    return Explorer(
        "Watch the noise being trained away",
        [
            Slider("step", "training step", steps),
            Slider("scale", "starting scale", initial_scales, 0.8),
            Slider("degree", "degree p", degrees, 9),
        ],
        [
            Panel(
                "Data and the model's draws", INPUT, output_axis(law), [lambda: cloud(data), model]
            ),
            Panel(
                "The three terms of the loss",
                Axis("training step", -1, max(steps) + 1),
                Axis("size of the term", 1e-5, 3, log=True),
                [history, lambda step: marks.upright(step, "data")],
            ),
        ],
        [readout],
    )
