"""Error rates of `diagnose` on laws with known truth. It prints the tables of docs/diagnose.md.

A number among the arguments scales the draws. Any words choose the laws whose names hold them.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from known_laws import LAWS
from tabulate import tabulate

import course_lib as cl

# With one input the challenger takes milliseconds, and with more it takes seconds.
DRAWS_FOR_ONE_INPUT = {50: 200, 200: 200, 1000: 200, 5000: 100, 20_000: 20}
DRAWS_FOR_MORE = {50: 8, 200: 8, 1000: 4, 5000: 3, 20_000: 0}
COLUMNS = ["Wrong stop", "Found", "False alarm", "Stops", "Covered"]


def outcomes(name, n, draws):
    """One row of COLUMNS for each draw. The first two are for the wrong predictor."""
    law, rows = LAWS[name], []
    for seed in range(draws):
        rng = np.random.default_rng([seed, n, list(LAWS).index(name)])
        x, y, groups = law.draw(rng, n)
        wrong, right = (
            cl.diagnose(law.as_given(x), y, prediction, tolerance=0, groups=groups)
            for prediction in (law.wrong(rng, x), law.mean(x))
        )
        covered = right.floor.low <= law.floor <= right.floor.high
        for_wrong = wrong.regime == "III", wrong.regime == "I"
        rows.append([*for_wrong, right.regime == "I", right.regime == "III", covered])
    return np.reshape(rows, (draws, len(COLUMNS)))


def papers_study(draws):
    """How often degree 2 gets Regime I, and degree 9 Regime III."""
    law, rows = cl.TwoBranch(), []
    for seed in range(draws):
        train, (x, y), _ = law.split(seed, test=1)
        path = cl.fit_degree_path(*train, 9)
        low, high = (cl.diagnose(x, y, path[p].predict(x), tolerance=0.1) for p in (2, 9))
        rows.append([low.regime == "I", high.regime == "III"])
    return np.mean(rows, axis=0)


def row(label, results):
    pooled = np.concatenate(results)
    return [label, len(pooled), *(f"{rate:.1%}" for rate in pooled.mean(axis=0))]


def main(scale, names):
    cases = []
    for name, n in product(names, DRAWS_FOR_MORE):
        draws = DRAWS_FOR_ONE_INPUT if LAWS[name].dimension == 1 else DRAWS_FOR_MORE
        if count := round(scale * draws[n]):
            cases.append((name, n, count))
    os.environ["TQDM_DISABLE"] = "1"
    with ProcessPoolExecutor(int(os.environ.get("WORKERS", 0)) or None) as pool:
        results = dict(zip(cases, pool.map(outcomes, *zip(*cases, strict=True)), strict=True))
    table = [row(name, [r for case, r in results.items() if case[0] == name]) for name in names]
    print(tabulate(table, ["Law; what is missed", "Draws", *COLUMNS], "github"), end="\n\n")
    table = []
    for one_input, n in product((True, False), DRAWS_FOR_MORE):
        chosen = [
            r
            for (name, size, _), r in results.items()
            if size == n and (LAWS[name].dimension == 1) == one_input
        ]
        if chosen:
            label = f"{'One' if one_input else '2 to 50'}; {n:,}"
            worst = np.max([r.mean(axis=0)[[0, 2]] for r in chosen], axis=0)
            table.append([*row(label, chosen), "{:.1%}; {:.1%}".format(*worst)])
    print(tabulate(table, ["Inputs; rows", "Draws", *COLUMNS, "Worst law"], "github"))
    study = papers_study(round(1000 * scale))
    print("Degree 2 gives I: {:.1%}. Degree 9 gives III: {:.1%}.".format(*study))


if __name__ == "__main__":
    numbers = [word for word in sys.argv[1:] if word.replace(".", "").isdigit()]
    words = [word for word in sys.argv[1:] if word not in numbers] or [""]
    main(float(numbers[0]) if numbers else 1, [n for n in LAWS if any(w in n for w in words)])
