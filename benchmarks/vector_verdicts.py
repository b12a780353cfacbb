"""Measure `diagnose` on outputs with several components. docs/diagnose.md gives the results.

python benchmarks/vector_verdicts.py [field | alarms]
"""

import sys
import time

import numpy as np

import course_lib as cl

SEEDS = range(101, 106)
DRAWS = 20


def covers(interval: tuple[float, float, float], truth: float) -> bool:
    return interval[1] <= truth <= interval[2]


def on_the_gaussian_field() -> cl.Table:
    field, rows = cl.fields.GaussianField(size=64, coarse=8), []
    for seed in SEEDS:
        x, y = field.sample(4000, seed)
        start = time.process_time()
        exact = cl.diagnose(x, y, field.mean(x), tolerance=0.1)
        seconds = time.process_time() - start
        floors = [part.floor for part in exact.components.values()]
        covered = sum(map(covers, floors, np.diag(field.covariance)))
        steps = x.repeat(8, axis=1)
        blocks = cl.diagnose(x, y, steps, tolerance=0.1)
        share = 1 - field.floor / (field.floor + cl.mean_squared_error(field.mean(x), steps))
        edges = sum(j % 8 in (0, 7) for j in blocks.where["components"][:16])
        found = f"{blocks.removable_share.estimate:.1%} of {share:.1%}"
        right = [exact.regime, f"{exact.floor:.4f}", covers(exact.floor, field.floor), covered]
        rows.append([seed, *right, seconds, blocks.regime, found, edges])
    header = ["seed", "exact mean", "floor", "covers", "points covered", "seconds"]
    return cl.Table([*header, "blocks", "share", "edges among the worst 16"], rows)


def as_components_are_added() -> cl.Table:
    """Two inputs, and correlated t(5) noise in units that span six decades."""
    rows = []
    for n, k in [(n, k) for n in (100, 800) for k in (4, 16, 64)]:
        counts = np.zeros(3)
        for draw in range(DRAWS):
            rng = np.random.default_rng([n, k, draw])
            x, units = rng.uniform(-1, 1, (n, 2)), np.logspace(-3, 3, k)
            mean = units * np.sin(x @ rng.normal(size=(2, k)))
            y = mean + units * (rng.standard_t(5, (n, k)) + rng.standard_t(5, (n, 1)))
            right = cl.diagnose(x, y, mean)
            mean[:, 0] += units[0] * np.sqrt(2.5) * x[:, 0]  # a fifth of that component's error
            wrong = cl.diagnose(x, y, mean)
            counts += [right.structure is True, wrong.structure is False, wrong.structure is True]
        rows.append([n, k, DRAWS, *counts.astype(int)])
    return cl.Table(["rows", "k", "draws", "false alarms", "wrong stops", "found"], rows)


if __name__ == "__main__":
    studies = {"field": on_the_gaussian_field, "alarms": as_components_are_added}
    for name in sys.argv[1:] or studies:
        print(studies[name](), end="\n\n")
