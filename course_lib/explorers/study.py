"""Chapter 10: the paper's two-branch study, at other sizes and on other draws."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from course_lib._internal.arrays import Array
from course_lib.diagnostics._machinery.evidence import Evidence, gather_evidence
from course_lib.diagnostics.paper_rule import PaperRuleResult, paper_rule
from course_lib.diagnostics.verdict import Diagnosis
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers.common import (
    DEGREES,
    EFFECT,
    INPUT,
    TWO_BRANCH,
    affordable_path,
    cloud,
    degree_axis,
    diagnosis_readout,
    effect_bars,
    fit_line,
    fit_of_degree,
    output_axis,
    paper_readout,
    true_mean,
    truth_readout,
)
from course_lib.fitting.least_squares import DegreePath, Fit
from course_lib.laws import Law, Split


def two_branch_study(
    law: Law = TWO_BRANCH,
    degrees: Sequence[int] = DEGREES,
    sizes: Sequence[int] = (100, 300, 800, 2000),
    epsilons: Sequence[float] = (0.002, 0.005, 0.01, 0.015),
    seeds: Sequence[int] = range(5),
    tolerance: float = 0.1,
) -> Explorer:
    """n training rows and 2.5 n diagnostic rows, as in the paper."""

    @cache
    def data(n: int, seed: int) -> Split:
        return law.split(seed, train=n, diagnostic=round(2.5 * n), test=1)

    @cache
    def path(n: int, seed: int) -> DegreePath:
        return affordable_path(data(n, seed).train, degrees)

    def fit(degree: int, n: int, seed: int) -> Fit:
        return fit_of_degree(path(n, seed), data(n, seed).train, degree)

    @cache
    def judged(degree: int, n: int, seed: int) -> tuple[PaperRuleResult, Evidence, float]:
        (x, y), predict = data(n, seed).diagnostic, fit(degree, n, seed).predict
        prediction: Array = predict(x)
        probed = paper_rule(x, y, prediction, degree=degree, tolerance=tolerance)
        return probed, gather_evidence(x, y, prediction), law.removable_share(predict)

    def ours(degree: int, n: int, epsilon: float, seed: int) -> tuple[str, str]:
        return diagnosis_readout(Diagnosis(judged(degree, n, seed)[1], tolerance, epsilon))

    def theirs(degree: int, n: int, epsilon: float, seed: int) -> tuple[str, str]:
        probed, _, share = judged(degree, n, seed)
        return paper_readout(replace(probed, epsilon=epsilon), share)

    return Explorer(
        "Run the study again",
        [
            Slider("degree", "degree p", degrees, 9),
            Slider("n", "training n", sizes, 800),
            Slider("epsilon", "ε", epsilons, 0.01),
            Slider("seed", "seed", seeds),
        ],
        [
            Panel(
                "Data and fit",
                INPUT,
                output_axis(law),
                [
                    lambda n, seed: cloud(data(n, seed).train),
                    lambda degree, n, seed: fit_line(fit(degree, n, seed)),
                    lambda: true_mean(law),
                ],
            ),
            Panel(
                "Out-of-basis probes",
                degree_axis([0, max(15, max(degrees) + 6)], "degree of the probe"),
                EFFECT,
                [
                    lambda degree, n, seed: effect_bars(judged(degree, n, seed)[0]),
                    lambda epsilon: marks.level(epsilon, "tolerance", "ε"),
                ],
            ),
        ],
        [ours, theirs, lambda degree, n, seed: truth_readout(judged(degree, n, seed)[2])],
    )
