"""Chapters 8 and 9: trained models of the conditional law, against the truth."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import INPUT, cloud, output_axis
from course_lib.laws import Law
from course_lib.objectives._machinery.training import STAGES
from course_lib.objectives.conditional import ConditionalModel
from course_lib.scores import crps, draw_many

PLACES = tuple(tenths / 10 for tenths in range(-9, 10))
ALONG = np.linspace(-1, 1, 500)


def _histogram(draws: Array, output: Axis) -> Mark:
    counts, edges = np.histogram(draws, 70, (output.low, output.high))
    step = edges[1] - edges[0]
    return marks.bars(edges[1:] - step / 2, counts / len(draws) / step, "model", "model", step)


def _truth(law: Law, x: float, output: Axis) -> Mark:
    y = np.linspace(output.low, output.high, 351)
    return marks.line(y, law.density(y, x), "truth", "truth")


def _density_axis(law: Law, output: Axis) -> Axis:
    return Axis("density", 0, 1.15 * max(_truth(law, x, output).y[0].max() for x in PLACES))


def objectives(law: Law, models: Mapping[str, ConditionalModel]) -> Explorer:
    """One model at a time: its draws at every input, and its law at one."""
    output, data = output_axis(law), law.sample(1000, seed=1)

    @cache
    def readout(objective: str) -> tuple[str, str]:
        ours, best = (
            crps(data.y, draw_many(s, data.x, 20, 0)) for s in (models[objective].sample, law.draw)
        )
        return f"CRPS {ours:.3f}.", f"The true law scores {best:.3f}."

    def draws(objective: str) -> Mark:
        return marks.points(ALONG, models[objective].sample(ALONG, 0), "model", "model")

    def slice_at(objective: str, x: float) -> Mark:
        return _histogram(models[objective].sample(np.full(2000, x), 0), output)

    return Explorer(
        "What each objective learns",
        [Slider("objective", "objective", models), Slider("x", "input x", PLACES, 0)],
        [
            Panel(
                "One draw at each input",
                INPUT,
                output,
                [lambda: cloud(data), draws, lambda x: marks.upright(x, "truth")],
            ),
            Panel(
                "Many draws at x",
                output,
                _density_axis(law, output),
                [slice_at, lambda x: _truth(law, x, output)],
            ),
        ],
        [readout],
    )


def side_by_side(
    law: Law, models: Mapping[str, ConditionalModel], places: Sequence[float] = PLACES[1::2]
) -> Explorer:
    """Every model's law at one input, in a panel of its own."""
    output = output_axis(law)
    density = Axis("", 0, _density_axis(law, output).high / 2)

    def panel(name: str) -> Panel:
        def model(x: float) -> Mark:
            return _histogram(models[name].sample(np.full(1000, x), 0), output)._replace(label="")

        return Panel(
            name,
            output,
            density,
            [model, lambda x: _truth(law, x, output)._replace(label="", kind="thin")],
        )

    return Explorer(
        "All the objectives, side by side",
        [Slider("x", "input x", places, 0)],
        [*map(panel, models)],
        [lambda x: ("Bars: each model's draws.", f"Line: the true density at x = {x:g}.")],
    )


def training(
    law: Law, models: Mapping[str, ConditionalModel], stages: Sequence[int] = range(STAGES + 1)
) -> Explorer:
    """The same draws of noise, through each model as it was at each stage of training."""
    data = law.sample(600, seed=1)

    def draws(stage: int, objective: str) -> Mark:
        return marks.points(
            ALONG, models[objective].at_stage(stage).sample(ALONG, 0), "model", "model"
        )

    return Explorer(
        "Watch them learn",
        [Slider("stage", "stage", stages, 2), Slider("objective", "objective", models)],
        [Panel("One draw at each input", INPUT, output_axis(law), [lambda: cloud(data), draws])],
        [lambda stage, objective: (f"After {models[objective].steps[stage]:,} steps.", "")],
    )


def denoising(law: Law, model: ConditionalModel, x: float = 0.0) -> Explorer:
    """A diffusion model's sampler, one level of noise at a time."""
    output = output_axis(law)
    sigmas, along = model.denoising_path(ALONG, 0)
    _, at_x = model.denoising_path(np.full(3000, x), 0)
    first = int(np.argmax(sigmas < (output.high - output.low) / 2))

    return Explorer(
        "From noise to samples",
        [Slider("step", "sampler's step", range(first, len(sigmas)))],
        [
            Panel(
                "One draw at each input",
                INPUT,
                output,
                [lambda step: marks.points(ALONG, along[step], "model", "model")],
            ),
            Panel(
                f"Many draws at x = {x:g}",
                output,
                Axis("density", 0, _density_axis(law, output).high / 3),
                [lambda step: _histogram(at_x[step], output), lambda: _truth(law, x, output)],
            ),
        ],
        [lambda step: (f"Noise still to remove: σ = {sigmas[step]:.2f}.", "")],
    )
