"""Chapter 4: the paper's rule at work, and the ways to mislead it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.cache import cached
from course_lib.diagnostics import paper_rule as procedure
from course_lib.diagnostics._machinery.evidence import gather_evidence
from course_lib.diagnostics.verdict import Diagnosis
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import (
    DEGREES,
    EFFECT,
    EPSILONS,
    GRID,
    INPUT,
    TWO_BRANCH,
    degree_axis,
    diagnosis_readout,
    effect_bars,
    error_axis,
    nested_samples,
    paper_readout,
    truth_readout,
)
from course_lib.fitting.least_squares import fit_degree_path
from course_lib.laws import Law, Sample
from course_lib.traps import TRAPS, Trap


def paper_rule(
    law: Law = TWO_BRANCH,
    degrees: Sequence[int] = DEGREES,
    sizes: Sequence[int] = (50, 100, 480, 1000, 2000, 5000),
    epsilons: Sequence[float] = EPSILONS,
    tolerances: Sequence[float] = (0.1, 0.25, 0.4, 0.9),
    training_size: int = 800,
    seed: int = 0,
) -> Explorer:
    """Degree, diagnostic size, ε and tolerance → the regime that the paper's rule gives."""
    path = fit_degree_path(*law.sample(training_size, seed), max(degrees))
    data = nested_samples(law, sizes, seed + 1)

    @cache
    def predictions(n: int) -> Array:
        return path.predict(data(n).x)

    @cache
    def probed(degree: int, n: int) -> procedure.PaperRuleResult:
        return procedure.paper_rule(*data(n), predictions(n)[degree], degree=degree, tolerance=0)

    @cache
    def share(degree: int) -> float:
        return law.removable_share(path[degree].predict)

    def errors(n: int) -> Mark:
        mean_squares = np.mean((data(n).y - predictions(n)) ** 2, axis=1)
        return marks.line(range(len(path)), mean_squares, "fit", "on the diagnostic set")

    def verdict(degree: int, n: int, epsilon: float, tolerance: float) -> tuple[str, str]:
        result = replace(probed(degree, n), epsilon=epsilon, tolerance=tolerance)
        return paper_readout(result, share(degree))

    return Explorer(
        "The paper's rule, marked against the truth",
        [
            Slider("degree", "degree p", degrees, 2),
            Slider("n", "diagnostic n", sizes, 2000),
            Slider("epsilon", "ε", epsilons, 0.01),
            Slider("tolerance", "tolerance τ", tolerances),
        ],
        [
            Panel(
                "Is there structure?",
                degree_axis([0, max(15, max(degrees) + 6)], "degree of the probe"),
                EFFECT,
                [
                    lambda degree, n: effect_bars(probed(degree, n)),
                    lambda epsilon: marks.level(epsilon, "tolerance", "ε"),
                ],
            ),
            Panel(
                "Is the error acceptable?",
                degree_axis(degrees),
                error_axis(law),
                [
                    lambda: marks.level(law.floor, "floor", "floor"),
                    lambda tolerance: marks.level(tolerance, "tolerance", "τ"),
                    errors,
                    lambda degree, n: marks.markers(degree, probed(degree, n).mean_square, "fit"),
                ],
            ),
        ],
        [verdict, lambda degree: truth_readout(share(degree))],
    )


def traps(
    sizes: Sequence[int] = (100, 480, 1000, 2000, 5000, 20_000),
    draws: Sequence[int] = range(1, 7),
    *,
    repaired: bool = False,
) -> Explorer:
    """Predictors that mislead the paper's rule. `repaired` adds the verdict of `diagnose`."""
    tolerance = 0.1

    @cache
    def case(trap: str, draw: int) -> tuple[Trap, Sample, Array]:
        rng = np.random.default_rng(draw)
        made = TRAPS[trap](rng)
        data = made.law.sample(max(sizes), rng)
        return made, data, made.predict(data.x)

    @cache
    def probed(trap: str, n: int, draw: int) -> procedure.PaperRuleResult:
        made, data, prediction = case(trap, draw)
        return procedure.paper_rule(
            *data.first(n),
            prediction[:n],
            degree=made.degree,
            schedule=made.schedule,
            tolerance=tolerance,
        )

    @cache
    def diagnosed(trap: str, n: int, draw: int) -> Diagnosis:
        _, data, prediction = case(trap, draw)
        return Diagnosis(gather_evidence(*data.first(n), prediction[:n]), tolerance, 0.01)

    @cache
    def share(trap: str, draw: int) -> float:
        made = case(trap, draw)[0]
        return made.law.removable_share(made.predict)

    def missed(trap: str, draw: int) -> Mark:
        made, x = case(trap, draw)[0], np.linspace(-1, 1, 3 * len(GRID))
        return marks.line(x, made.law.mean(x) - made.predict(x), "truth", "m − f")

    def intervals(trap: str, draw: int) -> list[Mark]:
        def at_each_size() -> dict[str, Array]:
            return {"shares": np.array([diagnosed(trap, n, draw).removable_share for n in sizes])}

        estimate, low, high = 100 * cached(("traps", trap, draw, *sizes), at_each_size)["shares"].T
        return [
            marks.band(sizes, low, high, "fit", "95% interval"),
            marks.line(sizes, estimate, "fit"),
            marks.level(100 * share(trap, draw), "truth", "truth"),
            marks.level(100 * diagnosed(trap, sizes[0], draw).limit, "tolerance", "limit"),
        ]

    effects = Panel(
        "What the probes see",
        degree_axis([1, 49], "degree of the probe"),
        EFFECT,
        [
            lambda trap, n, draw: effect_bars(probed(trap, n, draw)),
            lambda: marks.level(0.01, "tolerance", "ε"),
        ],
    )
    readouts: list[Callable[..., tuple[str, str]]] = [
        lambda trap, n, draw: paper_readout(probed(trap, n, draw), share(trap, draw)),
        lambda trap, draw: truth_readout(share(trap, draw)),
    ]
    if repaired:
        readouts.insert(0, lambda trap, n, draw: diagnosis_readout(diagnosed(trap, n, draw)))
        other = Panel(
            "What diagnose sees",
            Axis("diagnostic n", 0.8 * min(sizes), 1.2 * max(sizes), log=True),
            Axis("removable share (%)", -2, 102),
            [intervals, lambda n: marks.upright(n, "data")],
        )
    else:
        other = Panel("What the predictor misses", INPUT, Axis("m(x) − f(x)", -3.2, 3.2), [missed])
    return Explorer(
        "The same traps, with an interval" if repaired else "A lesson in wrong verdicts",
        [
            Slider("trap", "case", TRAPS),
            Slider("n", "diagnostic n", sizes, 100),
            Slider("draw", "draw", draws),
        ],
        [other, effects],
        readouts,
    )
