"""Ensemble forecasts by a closure that may have a memory."""

import numpy as np
from threadpoolctl import threadpool_limits

from course_lib._internal.arrays import Array
from course_lib.lorenz96._machinery.called_runs import OwnClosure, own_copy, run_after
from course_lib.lorenz96._machinery.running import SNAPSHOT, STEP
from course_lib.lorenz96._machinery.true_runs import SPELL, true_run
from course_lib.lorenz96.reduced_model import Closure
from course_lib.lorenz96.system import Lorenz96

STARTS, MEMBERS = 80, 8
TOGETHER = 40  # rows in every call, so that a closure's state may keep one shape
LEADS = 40  # snapshots in a forecast


def ensembles(
    closure: Closure | OwnClosure, system: Lorenz96, seed: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Forecasts, (starts, members, leads, K), and what came true, (starts, leads, K)."""
    every = round(SNAPSHOT / STEP)
    span = SPELL + LEADS * every
    truth = true_run(system, STARTS * span * STEP, seed, STEP).x.reshape(STARTS, span, system.K)
    spells, outcomes = truth[:, :SPELL], truth[:, SPELL - 1 + every :: every]
    if isinstance(closure, Closure):
        runs = [closure.forecast(x, LEADS * SNAPSHOT, MEMBERS, seed=rng) for x in spells[:, -1]]
        return np.array(runs), outcomes

    closure = own_copy(closure)
    batches = np.split(np.repeat(spells, MEMBERS, axis=0), STARTS * MEMBERS // TOGETHER)
    with threadpool_limits(1):
        runs = [run_after(closure, batch, system.F, LEADS, rng) for batch in batches]
    return np.reshape(runs, (STARTS, MEMBERS, LEADS, system.K)), outcomes
