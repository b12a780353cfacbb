"""The paper's experiment of §6.2 and §6.3, on any seed (chapter 11)."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.cache import cached
from course_lib.diagnostics.paper_rule import paper_rule
from course_lib.fitting.least_squares import fit_degree_path
from course_lib.lorenz96._machinery.running import UnstableRun
from course_lib.lorenz96.climate import energy
from course_lib.lorenz96.closures import (
    APART,
    LONG_RUN,
    PAPERS_DIAGNOSIS,
    PAPERS_RUN,
    PAPERS_TRAINING,
    STANDARD,
    fit_closure,
    stencil_pairs,
)
from course_lib.scores import r_squared

PAPER = {
    "max e, degree 1": 0.193,
    "max e, degree 2": 0.047,
    "max e, degree 3": 0.0034,
    "clustered t, degree 1": 7.96,
    "clustered t, degree 2": 4.84,
    "clustered t, degree 3": 1.43,
    "diagnostic R²": 0.743,
    "residual mean square": 1.82,
    "Var(E), mean closure": 0.046,
    "Var(E), stochastic": 0.531,
}


def reference_run() -> Array:
    """The slow variables of a long true run, on a seed that the book never trains on (chapter 11).

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.reference_run().shape
    (200000, 8)
    """
    return STANDARD.simulate(LONG_RUN, seed=1_000_000).x


def replicate(seeds: Iterable[int]) -> dict[str, Array]:
    """Repeat the paper's experiment: each quantity in `PAPER`, for each seed (chapter 11).

    A rollout that left the attractor has no Var(E), so those two arrays may be shorter.

    Parameters
    ----------
    seeds : iterable of int

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.replicate([0, 1])["diagnostic R²"].shape
    (2,)
    """
    runs = [cached(("replicate", int(seed)), partial(_one_draw, int(seed))) for seed in seeds]
    return {name: np.array([run[name] for run in runs if name in run]) for name in PAPER}


def _one_draw(seed: int) -> dict[str, float]:
    run = STANDARD.simulate(PAPERS_RUN, seed=seed, interval=APART)
    training = stencil_pairs(run.x[PAPERS_TRAINING], run.forcing[PAPERS_TRAINING])
    path = fit_degree_path(*training, max_degree=3)
    S, C = stencil_pairs(run.x[PAPERS_DIAGNOSIS], run.forcing[PAPERS_DIAGNOSIS])
    found = {"diagnostic R²": r_squared(C, path[3].predict(S))}
    snapshot = np.arange(len(C)) // STANDARD.K
    for p in (1, 2, 3):
        result = paper_rule(
            S, C, path[p].predict(S), degree=p, tolerance=0, schedule=[6], probes="monomials",
            groups=snapshot,
        )  # fmt: skip
        found[f"max e, degree {p}"] = result.max_e
        found[f"clustered t, degree {p}"] = result.max_abs_t
    found["residual mean square"] = result.mean_square
    true_variance = energy(reference_run()).var()
    for label, name in [("mean closure", "paper-mean"), ("stochastic", "paper-stochastic")]:
        try:
            x = fit_closure(name, seed=seed).rollout(500, seed=seed).x
        except UnstableRun:
            continue
        found[f"Var(E), {label}"] = energy(x).var() / true_variance
    return found
