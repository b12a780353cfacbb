"""How well does a closed model forecast, and does it know how well? (Chapter 12.)"""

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
    r"""Start ensembles on snapshots of a true run, and score them at each lead time (chapter 12).

    It returns the lead times, the CRPS, and for :math:`M` members

    .. math:: \text{spread}^2 = \left(1 + \tfrac1M\right) \mathbb{E}[\operatorname{Var}(G)],
        \qquad \text{error}^2 = \mathbb{E}\big[(\bar G - X)^2\big].

    Parameters
    ----------
    closure : Closure
    truth : array, (snapshots, K)
        A true run, 0.05 apart.
    seed : int or numpy.random.Generator
    duration : float
        Of each forecast.
    starts : int
        How many forecasts.
    members : int
        In each.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> closure = lorenz96.fit_closure("paper-mean", seed=0)
    >>> truth = lorenz96.Lorenz96().simulate(20, seed=1).x
    >>> skill = lorenz96.forecast_skill(closure, truth, seed=0, duration=0.1, starts=10)
    >>> skill.lead, skill.spread.round(9)  # with no noise, all the members are the same
    (array([0.05, 0.1 ]), array([0., 0.]))
    """
    truth = as_columns(truth, "truth")
    leads = whole_multiple(duration, SNAPSHOT, "duration")
    require_whole(starts, "starts", minimum=1)
    require_whole(members, "members", minimum=2)
    if len(truth) <= starts * leads:
        raise ValueError(f"{starts} separate forecasts need over {starts * leads:,} true snapshots")
    rng = np.random.default_rng(seed)
    apart = (len(truth) - 1) // starts
    first = apart * np.arange(starts)
    runs = np.array([closure.forecast(truth[i], duration, members, seed=rng) for i in first])
    return skill_of(runs, truth[first[:, None] + np.arange(1, leads + 1)])


def skill_of(runs: Array, truth: Array) -> ForecastSkill:
    """The scores of `forecast_skill`, for forecasts that are already made (chapter 12).

    Parameters
    ----------
    runs : array, (starts, members, leads, K)
    truth : array, (starts, leads, K)

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.lorenz96.forecasts import skill_of
    >>> skill_of(np.ones((5, 4, 2, 8)), np.zeros((5, 2, 8))).error
    array([1., 1.])
    """
    _, members, leads, _ = runs.shape
    # At each lead, every site of every start is one case.
    ahead = np.arange(1, leads + 1)
    draws = runs.transpose(2, 0, 3, 1).reshape(leads, -1, members)  # lead, case, member
    outcomes = truth.swapaxes(0, 1).reshape(leads, -1)  # lead, case
    score = np.array([crps(y, G) for y, G in zip(outcomes, draws, strict=True)])
    # The mean of a finite ensemble has an error of its own, which the factor allows for.
    variance = (1 + 1 / members) * draws.var(axis=2, ddof=1).mean(axis=1)
    squared_error = np.mean((draws.mean(axis=2) - outcomes) ** 2, axis=1)
    return ForecastSkill(SNAPSHOT * ahead, score, np.sqrt(variance), np.sqrt(squared_error))
