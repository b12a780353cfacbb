"""Chapters 1 and 2: what is left open once the input is known."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.coarse_graining import block_means, compatible_signals, mean_signal, random_signals
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import BLURRED, INPUT, cloud, nested_samples, output_axis
from course_lib.laws import Law, Sample


def coarsening(blocks: Sequence[int] = (1, 2, 4, 8, 16, 32, 64, 128), seed: int = 0) -> Explorer:
    """Block size against the spread of the signals that share the same block means."""
    signals = random_signals(4, seed)
    position = np.arange(signals.shape[1])

    @cache
    def compatible(block: int, signal: int) -> Array:
        return compatible_signals(block_means(signals[signal - 1], block), block, 300, seed + 1)

    def spread(block: int, signal: int) -> float:
        return float(np.sqrt(compatible(block, signal).var(axis=0).mean()))

    def candidates(block: int, signal: int) -> list[Mark]:
        coarse = block_means(signals[signal - 1], block)
        return [
            *(
                marks.thin_line(position, s, "model", "candidates")
                for s in compatible(block, signal)[:5]
            ),
            marks.line(position, coarse.repeat(block), "data", "block means (the input)"),
            marks.line(position, mean_signal(coarse, block), "truth", "conditional mean"),
        ]

    def spreads(block: int, signal: int) -> list[Mark]:
        return [
            marks.line(blocks, [spread(size, signal) for size in blocks], "floor"),
            marks.markers(block, spread(block, signal), "floor"),
        ]

    def readout(block: int, signal: int) -> tuple[str, str]:
        known = f"The input keeps {len(position) // block} of {len(position)} numbers."
        return f"Spread {spread(block, signal):.2f}.", known

    return Explorer(
        "The coarser the input, the more outputs fit it",
        [Slider("block", "block size", blocks, 16), Slider("signal", "signal", [1, 2, 3, 4])],
        [
            Panel(
                "Signals with the same block means",
                Axis("position", 0, 127),
                Axis("value", -3.5, 3.5),
                [candidates],
            ),
            Panel(
                "How far they differ",
                Axis("block size", 0.8, 160, log=True),
                Axis("spread (std)", -0.03, 1),
                [spreads],
            ),
        ],
        [readout],
    )


def slicing(
    law: Law = BLURRED,
    sizes: Sequence[int] = (100, 300, 1000, 3000, 10_000, 100_000),
    widths: Sequence[float] = (0.02, 0.1, 0.3, 0.8),
    seed: int = 0,
) -> Explorer:
    """A thin strip of the joint sample against the conditional density at its centre."""
    data, output = nested_samples(law, sizes, seed), output_axis(law)
    y = np.linspace(output.low, output.high, 241)
    edges = y[::5]
    places = np.linspace(-0.9, 0.9, 19).round(1)
    peak = max(law.density(y, x).max() for x in places)

    def inside(x: float, n: int, width: float) -> Array:
        sample: Sample = data(n)
        return sample.y[np.abs(sample.x - x) <= width / 2]

    def strip(x: float, width: float) -> Mark:
        return marks.band(
            [x - width / 2, x + width / 2], [output.low] * 2, [output.high] * 2, "model", "strip"
        )

    def histogram(x: float, n: int, width: float) -> Mark:
        values, step = inside(x, n, width), edges[1] - edges[0]
        heights = np.histogram(values, edges)[0] / (max(len(values), 1) * step)
        return marks.bars(edges[1:] - step / 2, heights, "model", "outputs in the strip", step)

    def density(x: float) -> Mark:
        return marks.line(y, law.density(y, x), "truth", "conditional density")

    def readout(x: float, n: int, width: float) -> tuple[str, str]:
        values = inside(x, n, width)
        seen = f"Mean {values.mean():.2f}, std {values.std():.2f}. " if len(values) > 1 else ""
        truth = f"Truth at x: mean {law.mean(x)[0].round(2) + 0:.2f}, std {law.std(x)[0]:.2f}."
        return f"Points in the strip: {len(values):,}.", seen + truth

    return Explorer(
        "Slice the joint law at x",
        [
            Slider("x", "centre x", places, 0.1),
            Slider("n", "sample size n", sizes, 1000),
            Slider("width", "strip width", widths, 0.1),
        ],
        [
            Panel("The joint sample", INPUT, output, [strip, lambda n: cloud(data(n))]),
            Panel("The slice", output, Axis("density", 0, 1.5 * peak), [histogram, density]),
        ],
        [readout],
    )
