"""Chapters 11 and 12: the Lorenz–96 system and its closures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from course_lib import lorenz96 as l96
from course_lib._internal.arrays import Array
from course_lib.cache import cached
from course_lib.diagnostics._machinery.evidence import Evidence, gather_evidence
from course_lib.diagnostics.verdict import Diagnosis
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import degree_axis, diagnosis_readout, floor_mark
from course_lib.fitting.least_squares import fit_degree_path, fit_polynomial
from course_lib.lorenz96._machinery.running import SNAPSHOT
from course_lib.lorenz96.closures import APART, STANDARD
from course_lib.scores import r_squared


def forcing(
    drives: Sequence[float] = (8, 10, 12, 14), couplings: Sequence[float] = (0.5, 1, 1.5, 2, 3)
) -> Explorer:
    """How the drive F and the coupling h shape the closure problem."""

    @cache
    def run(F: float, h: float) -> l96.Trajectory:
        return l96.Lorenz96(F=F, h=h).simulate(250, seed=0, dt=0.0025)

    def pairs(F: float, h: float) -> tuple[Array, Array]:
        return l96.stencil_pairs(run(F, h).x[::10], run(F, h).forcing[::10])

    def series(F: float, h: float) -> list[Mark]:
        time = SNAPSHOT * np.arange(160)
        return [
            marks.line(time, run(F, h).x[:160, 0], "truth", "slow variable X"),
            marks.thin_line(time, run(F, h).forcing[:160, 0], "rival", "forcing C"),
        ]

    def cloud(F: float, h: float) -> Mark:
        S, C = pairs(F, h)
        return marks.points(S[:1000, 1], C[:1000])

    def readout(F: float, h: float) -> tuple[str, str]:
        S, C = pairs(F, h)
        score = r_squared(C[2000:], fit_polynomial(S[:2000], C[:2000], 3).predict(S[2000:]))
        return (
            f"Held-out R² of a cubic closure: {score:.2f}.",
            f"The forcing has std {C.std():.1f}.",
        )

    return Explorer(
        "One site of the ring",
        [Slider("F", "drive F", drives, 10), Slider("h", "coupling h", couplings, 2)],
        [
            Panel("Through time", Axis("time", 0, 8), Axis("value", -18, 16), [series]),
            Panel("Forcing against state", Axis("X", -11, 16), Axis("C", -20, 8), [cloud]),
        ],
        [readout],
    )


def closure_barrier(
    system: l96.Lorenz96 = STANDARD,
    degrees: Sequence[int] = range(1, 8),
    sizes: Sequence[int] = (180, 600, 1800, 5000),
    epsilons: Sequence[float] = (0.003, 0.01, 0.02),
    tolerance: float = 0.5,
    seed: int = 0,
) -> Explorer:
    """n snapshots to train on, and as many again to diagnose with."""
    run = system.simulate(2 * max(sizes) * APART, seed=seed, interval=APART)

    @cache
    def held_out(n: int) -> tuple[Array, Array, Array]:
        path = fit_degree_path(*l96.stencil_pairs(run.x[:n], run.forcing[:n]), max(degrees))
        S, C = l96.stencil_pairs(run.x[-n:], run.forcing[-n:])
        return S, C, path.predict(S)

    @cache
    def evidence(degree: int, n: int) -> Evidence:
        S, C, predictions = held_out(n)
        return gather_evidence(S, C, predictions[degree], np.arange(len(C)) // system.K, cache=True)

    for n in sizes:  # the challenger is fitted once for each size, and no slider should wait for it
        evidence(degrees[0], n)

    def errors(degree: int, n: int) -> list[Mark]:
        _, C, predictions = held_out(n)
        error = np.mean((C - predictions) ** 2, axis=1)
        floor = Diagnosis(evidence(degree, n), tolerance, 0.01).floor
        return [
            floor_mark(floor, 0, max(degrees) + 1),
            marks.line(degrees, error[list(degrees)], "fit", "held-out error"),
            marks.markers(degree, error[degree], "fit"),
        ]

    def share(degree: int, n: int, epsilon: float) -> list[Mark]:
        diagnosis = Diagnosis(evidence(degree, n), tolerance, epsilon)
        estimate, low, high = 100 * np.array(diagnosis.removable_share)
        return [
            marks.level(100 * diagnosis.limit, "tolerance", "limit"),
            marks.line([degree] * 2, [low, high], "fit", "95% interval"),
            marks.markers(degree, estimate, "fit"),
        ]

    def verdict(degree: int, n: int, epsilon: float) -> tuple[str, str]:
        return diagnosis_readout(Diagnosis(evidence(degree, n), tolerance, epsilon))

    return Explorer(
        "Where is the barrier?",
        [
            Slider("degree", "degree p", degrees, 3),
            Slider("n", "snapshots n", sizes),
            Slider("epsilon", "ε", epsilons, 0.01),
        ],
        [
            Panel(
                "Error and floor",
                degree_axis(degrees),
                Axis("mean squared error", 0, 0.6 * run.forcing.var()),
                [errors],
            ),
            Panel(
                "What is left", degree_axis(degrees), Axis("removable share (%)", 0, 60), [share]
            ),
        ],
        [verdict],
    )


def closure_noise(
    closure: l96.Closure,
    reference: Array,
    amplitudes: Sequence[float] = (0, 0.2, 0.4, 0.6, 0.8, 1, 1.2),
    memories: Sequence[float] = (0, 0.03, 0.1, 0.4),
    frequencies: Sequence[float] = (0, 1.5, 2.5, 4),
) -> Explorer:
    """The climate of a closure as its noise changes, against a true run."""
    closure = replace(closure, dt=min(closure.dt, 0.01))  # the shortest memory needs a short step
    truth, key = l96.energy(reference), closure.fingerprint()
    edges = truth.mean() + truth.std() * np.linspace(-5, 5, 51)
    levels, lags = (edges[1:] + edges[:-1]) / 2, SNAPSHOT * np.arange(41)

    def describe(E: Array) -> dict[str, Array]:
        density = np.histogram(E, edges)[0] / len(E) / (edges[1] - edges[0])
        return {"density": density, "memory": l96.autocorrelation(E), "variance": np.array(E.var())}

    @cache
    def climate(*noise: float) -> dict[str, Array]:
        def run() -> dict[str, Array]:
            try:
                return describe(l96.energy(closure.with_noise(*noise).rollout(1000, seed=0).x))
            except l96.UnstableRun:
                return {}

        return cached(("noise explorer", key, noise, edges.tolist()), run)

    true = describe(truth)

    def density(amplitude: float, memory: float, frequency: float) -> list[Mark]:
        found = climate(amplitude, memory, frequency)
        return [marks.line(levels, found["density"], "model", "closed model")] if found else []

    def correlation(amplitude: float, memory: float, frequency: float) -> list[Mark]:
        found = climate(amplitude, memory, frequency)
        return [marks.line(lags, found["memory"], "model", "closed model")] if found else []

    def readout(amplitude: float, memory: float, frequency: float) -> tuple[str, str]:
        if not (found := climate(amplitude, memory, frequency)):
            return "The run left the attractor.", "This much noise drives it off its training data."
        error = np.sqrt(np.mean((found["memory"] - true["memory"])[1:] ** 2))
        return (
            f"Var(E) is {found['variance'] / true['variance']:.2f} of the truth.",
            f"Autocorrelation error: {error:.2f}.",
        )

    return Explorer(
        "Tune the noise by its climate",
        [
            Slider("amplitude", "amplitude", amplitudes, 0.4),
            Slider("memory", "memory", memories, 0.03),
            Slider("frequency", "frequency", frequencies),
        ],
        [
            Panel(
                "How far the energy strays",
                Axis("slow energy E", edges[0], edges[-1]),
                Axis("density", 0, 3 * true["density"].max()),
                [
                    lambda: marks.band(levels, 0 * levels, true["density"], "truth", "truth"),
                    density,
                ],
            ),
            Panel(
                "How long it remembers",
                Axis("lag", 0, 2),
                Axis("autocorrelation of E", -1, 1),
                [
                    lambda: marks.line(lags, true["memory"], "truth", "truth", dashed=True),
                    correlation,
                ],
            ),
        ],
        [readout],
    )
