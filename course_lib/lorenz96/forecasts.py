"""How well does a closed model forecast the true slow variables, and does it know how well?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_columns, require_whole
from course_lib.lorenz96._machinery.running import SNAPSHOT, whole_multiple
from course_lib.lorenz96.reduced_model import Closure
from course_lib.scores import crps


class ForecastSkill(NamedTuple):
    """By lead time. In a reliable ensemble, the spread equals the error of the ensemble's mean."""

    lead: Array
    crps: Array
    spread: Array
    error: Array


def forecast_skill(
    closure: Closure,
    truth: ArrayLike,
    *,
    seed: Seed,
    duration: float = 4,
    starts: int = 200,
    members: int = 16,
) -> ForecastSkill:
    """Start ensembles exactly on snapshots of a true run (0.05 apart), and follow it."""
    truth, leads = as_columns(truth, "truth"), whole_multiple(duration, SNAPSHOT, "duration")
    require_whole(starts, "starts", minimum=1)
    require_whole(members, "members", minimum=2)
    if len(truth) <= starts * leads:
        raise ValueError(f"{starts} separate forecasts need over {starts * leads:,} true snapshots")
    rng, first = np.random.default_rng(seed), np.arange(starts) * ((len(truth) - 1) // starts)
    runs = np.array([closure.forecast(truth[i], duration, members, seed=rng) for i in first])
    draws = runs.transpose(2, 0, 3, 1).reshape(leads, -1, members)
    outcomes = truth[first + np.arange(1, leads + 1)[:, None]].reshape(leads, -1)
    # The mean of a finite ensemble has an error of its own, which the factor allows for.
    variance = (1 + 1 / members) * draws.var(axis=2, ddof=1).mean(axis=1)
    return ForecastSkill(
        SNAPSHOT * np.arange(1, leads + 1),
        np.array([*map(crps, outcomes, draws)]),
        np.sqrt(variance),
        np.sqrt(np.mean((draws.mean(axis=2) - outcomes) ** 2, axis=1)),
    )
