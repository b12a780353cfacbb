"""Chapter 14: a field, what a model makes of its averages, and their spectra."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.field_scores import energy_score, spectrum, variogram_score
from course_lib.fields import Field, GaussianField
from course_lib.scores import draw_many

RING = GaussianField()
CASES = 200
DRAWS = range(1, 6)


def _axes(y: Array) -> tuple[tuple[Axis, Axis], tuple[Axis, Axis]]:
    """For a field, and for its spectrum."""
    size, reach = y.shape[1], 3.5 * float(y.std())
    power = _spectrum(y).y[0]
    return (
        (Axis("point j", -0.5, size - 0.5), Axis("field y", -reach, reach)),
        (
            Axis("wavenumber κ", 0, size / 2),
            Axis("power", float(power.min()) / 100, float(power.max()) * 2, log=True),
        ),
    )


def _spectrum(y: Array) -> Mark:
    kappa = np.arange(1, (y.shape[-1] + 1) // 2)
    return marks.line(kappa, spectrum(y)[kappa], "truth", "truth", dashed=True)


def _truth(y: Array) -> Mark:
    return marks.thin_line(np.arange(len(y)), y, "truth", "truth")


def _averages(field: Field, y: Array) -> Mark:
    edges = np.linspace(0, field.size, field.coarse + 1) - 0.5
    return marks.thin_line(edges.repeat(2)[1:-1], field.coarsen(y).repeat(2), "data", "averages")


def _output(y: Array) -> Mark:
    return marks.line(np.arange(len(y)), y, "rival", "model")


def _output_spectrum(draws: Array) -> Mark:
    return _spectrum(draws)._replace(role="rival", label="model", dashed=False)


def _scores(y: Array, draws: Array) -> tuple[str, str]:
    error = np.mean((draws - y[:, None]) ** 2)
    variogram = variogram_score(y, draws, np.eye(y.shape[1], k=1))
    return (
        f"Squared error {error:.2f}.",
        f"Energy score {energy_score(y, draws):.2f}. Variogram score {variogram:.2f}.",
    )


def _require_ring(field: Field) -> None:
    if field.dimensions != 1:
        raise ValueError("this explorer needs a field with dimensions=1")


def enlarging(field: GaussianField = RING, blocks: Sequence[int] = (2, 4, 8, 16, 32)) -> Explorer:
    """The exact mean, independent noise around it, and exact draws, at each coarsening."""
    _require_ring(field)
    y = field.fine(CASES, seed=1)
    seen = {count: replace(field, coarse=count) for count in blocks}
    along, by_wavenumber = _axes(y)

    @cache
    def outputs(blocks: int) -> dict[str, Array]:
        law, rng = seen[blocks], np.random.default_rng(0)
        x = law.coarsen(y)
        mean = law.mean(x)[:, None].repeat(len(DRAWS), axis=1)
        spread = np.sqrt(np.diag(law.covariance).clip(0))
        independent = mean + spread * rng.normal(size=mean.shape)
        exact = draw_many(law.draw, x, len(DRAWS), rng)
        return {"mean": mean, "independent": independent, "exact": exact}

    return Explorer(
        "Three ways to enlarge a field",
        [
            Slider("blocks", "blocks", blocks, field.coarse),
            Slider("model", "model", outputs(blocks[0]), "exact"),
            Slider("draw", "draw", DRAWS),
        ],
        [
            Panel(
                "One case",
                *along,
                [
                    lambda blocks: _averages(seen[blocks], y[0]),
                    lambda: _truth(y[0]),
                    lambda blocks, model, draw: _output(outputs(blocks)[model][0, draw - 1]),
                ],
            ),
            Panel(
                f"The spectrum of {CASES} cases",
                *by_wavenumber,
                [
                    lambda blocks, model: _output_spectrum(outputs(blocks)[model]),
                    lambda: _spectrum(y),
                ],
            ),
        ],
        [lambda blocks, model: _scores(y, outputs(blocks)[model])],
    )


def field_samplers(
    field: Field, samplers: Mapping[str, Callable[..., Array]], cases: Sequence[int] = range(1, 7)
) -> Explorer:
    """Any samplers, each a function of (x, seed), on new fields."""
    _require_ring(field)
    x, y = field.sample(CASES, seed=1)
    along, by_wavenumber = _axes(y)

    @cache
    def outputs(model: str) -> Array:
        return draw_many(samplers[model], x, len(DRAWS), seed=0)

    return Explorer(
        "What each loss draws",
        [
            Slider("model", "model", samplers, list(samplers)[-1]),
            Slider("case", "case", cases),
            Slider("draw", "draw", DRAWS),
        ],
        [
            Panel(
                "One case",
                *along,
                [
                    lambda case: [_averages(field, y[case - 1]), _truth(y[case - 1])],
                    lambda model, case, draw: _output(outputs(model)[case - 1, draw - 1]),
                ],
            ),
            Panel(
                f"The spectrum of {CASES} cases",
                *by_wavenumber,
                [lambda model: _output_spectrum(outputs(model)), lambda: _spectrum(y)],
            ),
        ],
        [lambda model: _scores(y, outputs(model))],
    )
