"""Error rates of `diagnose`, and of the paper's rule max e ≤ ε, on laws with known truth.

It prints the tables of docs/diagnose.md. An optional argument scales the number of draws.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from known_laws import LAWS
from tabulate import tabulate

import course_lib as cl

DRAWS = {50: 200, 200: 200, 500: 200, 1000: 200, 2000: 200, 5000: 200, 20_000: 40, 100_000: 20}


def verdicts(x, y, prediction, groups, degree):
    """Does each method stop, and does it report structure? Then the floor's interval."""
    ours = cl.diagnose(x, y, prediction, tolerance=0, groups=groups)
    schedule = [4] if np.shape(x)[1:] > (3,) else None  # degree 6 in 5 inputs has 441 probes
    try:
        theirs = cl.paper_rule(
            x, y, prediction, degree=degree, tolerance=0, groups=groups, schedule=schedule
        )
        paper = theirs.effects_are_small, theirs.regime == "I"
    except ValueError:  # more probes than rows
        paper = False, False
    return (ours.regime == "III", paper[0]), (ours.regime == "I", paper[1]), ours.floor


def rates(name, n, draws):
    law, rows = LAWS[name], []
    degree = 2 if law.dimension > 1 else 9 if law.error else 20
    for seed in range(draws):
        rng = np.random.default_rng([seed, n, list(LAWS).index(name)])
        x, y, groups = law.draw(rng, n)
        false_stop, _, _ = verdicts(x, y, law.wrong(rng, x), groups, degree)
        stop, false_alarm, floor = verdicts(x, y, law.mean(x), groups, degree)
        covered = stop[0] and floor.low <= law.floor <= floor.high
        rows.append([*false_stop, *false_alarm, *stop, covered])
    return np.mean(rows, axis=0)


def papers_study(draws):
    law, rows = cl.TwoBranch(), []
    for seed in range(draws):
        train, (x, y), _ = law.split(seed, test=1)
        path = cl.fit_degree_path(*train, 9)
        low, high = (verdicts(x, y, path[p].predict(x), None, p) for p in (2, 9))
        rows.append([*low[1], *high[0]])
    return np.mean(rows, axis=0)


def main(scale):
    cases = list(product(LAWS, DRAWS))
    draws = np.array([max(round(scale * count), 1) for count in DRAWS.values()])
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(rates, *zip(*cases, strict=True), np.tile(draws, len(LAWS))))
    large, table = np.array(list(DRAWS)) >= 5000, []
    for name, r in zip(LAWS, np.reshape(results, (len(LAWS), len(DRAWS), -1)), strict=True):
        pairs = [r[:, 0:2].max(axis=0), r[:, 2:4].max(axis=0), r[large, 4:6].min(axis=0)]
        stops = r[:, 4] @ draws
        coverage = f"{r[:, 6] @ draws / stops:.1%}" if stops else "–"
        table.append([name, *(f"{ours:.1%} ({paper:.0%})" for ours, paper in pairs), coverage])
    header = ["Law; what is missed", "Wrong stop", "False alarm", "Stops, n ≥ 5,000", "Coverage"]
    print(tabulate(table, header, tablefmt="github"))
    study = papers_study(round(1000 * scale))
    print("Degree 2 gives I: {:.1%} ({:.1%}). Degree 9 gives III: {:.1%} ({:.1%}).".format(*study))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
