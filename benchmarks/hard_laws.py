"""One battery of awkward laws, over every objective and several seeds.

Arguments choose objectives, laws or a number of seeds: `gan coin 2`.
"""

import sys
import warnings
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

import course_lib as cl
from course_lib.objectives.conditional import OBJECTIVES

NEW_ROWS, DRAWS = 1000, 19


class HardLaw(NamedTuple):
    rows: int
    inputs: int
    draw: Callable

    def sample(self, rows, seed):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1, 1, (rows, self.inputs))
        return x, self.draw(x, rng)


def wave(x, rng):
    return np.sin(3 * x[:, 0]) + 0.3 * rng.normal(size=len(x))


def lognormal(x, rng):
    return np.exp(x[:, 0] / 2 + rng.normal(size=len(x)))


def two_modes(x, rng):
    side = rng.choice([-1, 1], len(x))
    return x[:, 0] + side * (1 + x[:, 1] / 2) + 0.15 * rng.normal(size=len(x))


def coin(x, rng):
    return 1.0 * (rng.random(len(x)) < 0.3 + 0.2 * x[:, 0])


def counts(x, rng):
    return 1.0 * rng.poisson(np.exp(1 + x[:, 0]))


def rain(x, rng):
    return (rng.random(len(x)) < 0.4 + 0.3 * x[:, 0]) * rng.gamma(2, size=len(x))


LAWS = {
    "idle-inputs": HardLaw(1000, 10, wave),
    "few-rows": HardLaw(200, 10, wave),
    "few-rows-one-input": HardLaw(200, 1, wave),
    "lognormal": HardLaw(1000, 1, lognormal),
    "two-modes": HardLaw(1000, 3, two_modes),
    "coin": HardLaw(1000, 1, coin),
    "counts": HardLaw(1000, 3, counts),
    "rain": HardLaw(1000, 2, rain),
}


class Result(NamedTuple):
    crps: float  # over the truth's
    covered: float  # the share of outputs that rank within the central 90% of the draws
    bias: float  # of the mean of all the draws, in standard deviations of y


def measure(objective, name, seed):
    law = LAWS[name]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Rows? .* of the squared error")
        model = cl.fit_conditional(objective, *law.sample(law.rows, seed), seed=seed)
    x, y = law.sample(NEW_ROWS, 1000 + seed)
    draws, truth = (cl.draw_many(sample, x, DRAWS, seed) for sample in (model.sample, law.draw))
    # A network's draws are never exactly a repeated value, so those that are near it count as it.
    ranks = cl.pit(y.round(1), draws.round(1)) if name == "rain" else cl.pit(y, draws)
    if name in ("coin", "counts"):
        ranks = cl.pit(y, draws.round())
    covered = np.mean((ranks > 0.05) & (ranks < 0.95))
    return Result(
        cl.crps(y, draws) / cl.crps(y, truth), covered, (draws.mean() - y.mean()) / y.std()
    )


def summary(objective, name, seeds):
    results = []
    for seed in range(seeds):
        try:
            results.append(measure(objective, name, seed))
        except ValueError as refusal:
            print(f"{objective}, {name}, seed {seed}: {refusal}", file=sys.stderr)
    crps, covered, bias = np.array(results or [[np.nan] * 3]).T
    coverage = f"{covered.min():.0%} to {covered.max():.0%}"
    return [objective, name, crps.max(), coverage, np.abs(bias).max(), seeds - len(results)]


if __name__ == "__main__":
    with_spread = ["auto", *(name for name in OBJECTIVES if name != "squared")]
    objectives, laws = (
        [n for n in names if n in sys.argv] or list(names) for names in (with_spread, LAWS)
    )
    seeds = next((int(word) for word in sys.argv if word.isdigit()), 3)
    rows = [summary(*case, seeds) for case in product(objectives, laws)]
    print(cl.Table(["objective", "law", "CRPS ratio", "90% covers", "bias", "refused"], rows))
