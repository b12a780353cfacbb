"""Chapter 15: a closure that remembers, before and after it is rolled out."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from course_lib import lorenz96 as l96
from course_lib._internal.arrays import Array
from course_lib.cache import cached
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.fitting.least_squares import fit_polynomial
from course_lib.lorenz96._machinery.running import SNAPSHOT
from course_lib.lorenz96.closures import STANDARD

EDGES = np.linspace(-1, 1.5, 51)
SHOWN = 200  # snapshots
NUDGE = 0.01  # of the delayed input, to find a slope


def closure_delay(
    delays: Sequence[float] = (0.05, 0.1, 0.2),
    jitters: Sequence[float] = (0, 0.1, 0.3, 1),
    degree: int = 4,
) -> Explorer:
    """A polynomial with a delayed input, which is blurred by some jitter in training."""
    training, fresh = STANDARD.simulate(2000, seed=2), STANDARD.simulate(1000, seed=1)
    time = SNAPSHOT * np.arange(SHOWN)

    def experiment(delay: float, jitter: float) -> dict[str, Any]:
        inputs, C = l96.training_pairs(training, delay=delay)
        inputs[:, -1] += np.random.default_rng(0).normal(0, jitter, len(C))
        fit = fit_polynomial(inputs, C, degree)
        inputs, C = l96.training_pairs(fresh, delay=delay)
        predicted = fit.predict(inputs)
        gain = delay * (predicted - fit.predict(inputs + NUDGE * np.eye(4)[-1])) / NUDGE
        offline = {"error": np.mean((C - predicted) ** 2), "gain": np.median(gain)}
        offline["density"] = np.histogram(gain, EDGES, density=True)[0]
        try:
            x = l96.rollout(l96.from_regressor(fit, delay=delay, dt=0.01), 200, members=20).members
        except l96.UnstableRun as failure:
            return offline | {"time": failure.time}
        E = l96.energy(x)
        return offline | {"E": E[0, :SHOWN], "ratio": E.var() / l96.energy(training.x).var()}

    @cache
    def result(delay: float, jitter: float) -> dict[str, Array]:
        key = ("delay explorer", delay, jitter, degree)
        return cached(key, partial(experiment, delay, jitter))

    def gains(delay: float, jitter: float) -> list[Mark]:
        centres, density = (EDGES[1:] + EDGES[:-1]) / 2, result(delay, jitter)["density"]
        return [
            marks.bars(centres, density / density.max(), "fit", "states", width=0.04),
            marks.upright(1, "tolerance", "runs away beyond"),
        ]

    def truth() -> Mark:
        return marks.thin_line(time, l96.energy(fresh.x[:SHOWN]), "truth", "a true run")

    def closed(delay: float, jitter: float) -> list[Mark]:
        found = result(delay, jitter)
        return [marks.line(time, found["E"], "model", "closed model")] if "E" in found else []

    def readout(delay: float, jitter: float) -> tuple[str, str]:
        found = result(delay, jitter)
        offline = f"Offline error {found['error']:.2f}, median gain {found['gain']:.2f}."
        if "time" in found:
            return offline, f"Online, it blew up at time {found['time']:.2g}."
        return offline, f"Online, Var(E) is {found['ratio']:.2f} of the truth."

    return Explorer(
        "A closure that hears its own echo",
        [Slider("delay", "delay", delays), Slider("jitter", "jitter", jitters)],
        [
            Panel(
                "Offline: the gain", Axis("gain", -1, 1.5), Axis("share of peak", 0, 1.1), [gains]
            ),
            Panel("Online: the energy", Axis("time", 0, 10), Axis("E", 6, 8.5), [truth, closed]),
        ],
        [readout],
    )
