"""Every objective on held-out data, on four laws: the worst result over several seeds.

Arguments choose objectives, laws or a number of seeds: `gan skewed 2`.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np

import course_lib as cl
from course_lib.objectives.conditional import OBJECTIVES


class TwoInputs:
    """Inputs on very different scales. The second shifts the branches and parts them."""

    branches = cl.TwoBranch(blur=0.05)

    def sample(self, n, seed):
        rng = np.random.default_rng(seed)
        x = np.column_stack([rng.uniform(-1, 1, n), rng.normal(5000, 1000, n)])
        return x, self.draw(x, rng)

    def _other(self, x):
        return np.tanh((x[:, 1] - 5000) / 1000)

    def mean(self, x):
        return self.branches.mean(x[:, 0]) + self._other(x) ** 2

    def std(self, x):
        return self.branches.std(x[:, 0]) * (1 + self._other(x) / 3)

    def draw(self, x, seed):
        noise = self.branches.draw(x[:, 0], seed) - self.branches.mean(x[:, 0])
        return self.mean(x) + noise * (1 + self._other(x) / 3)


LAWS = {
    "branches": cl.TwoBranch(blur=0.05),
    "unequal": cl.TwoBranch(blur=0.05, upper_weight=0.75),
    "skewed": cl.laws.skewed(),
    "two-inputs": TwoInputs(),
}
COLUMNS = ["CRPS ratio", "in the gap", "mean error", "std error", "spread", "seconds"]


def measure(objective, name, seed, cache=False):
    law = LAWS[name]
    start = time.process_time()
    model = cl.fit_conditional(objective, *law.sample(4000, seed), seed=seed, cache=cache)
    seconds = time.process_time() - start
    x, y = law.sample(4000, 1000 + seed)
    draws, truth = (cl.draw_many(sample, x, 10, seed) for sample in (model.sample, law.draw))
    many, few = cl.draw_many(model.sample, x[:60], 1000, seed), x[:60]
    plain = name == "branches"
    return [
        cl.crps(y, draws) / cl.crps(y, truth),
        np.mean(np.abs(draws.T - law.mean(x)) < law.amplitude(x) / 2) if plain else 0,
        np.sqrt(np.mean((many.mean(axis=1) - law.mean(few)) ** 2)),
        np.sqrt(np.mean((many.std(axis=1) - law.std(few)) ** 2)),
        np.sqrt(many.var(axis=1).mean() / np.mean(law.std(few) ** 2)),
        seconds,
    ]


if __name__ == "__main__":
    objectives, laws = (
        [n for n in names if n in sys.argv] or list(names) for names in (OBJECTIVES, LAWS)
    )
    seeds = next((int(word) for word in sys.argv if word.isdigit()), 5)
    with ProcessPoolExecutor() as pool:
        results = list(
            pool.map(measure, *zip(*product(objectives, laws, range(seeds)), strict=True))
        )
    worst = np.reshape(results, (-1, seeds, len(COLUMNS))).max(axis=1)
    rows = [[*case, *row] for case, row in zip(product(objectives, laws), worst, strict=True)]
    print(cl.Table(["objective", "law", *COLUMNS], rows))
