"""Roll out a closure of your own, or one made from a fitted model (chapter 15)."""

from typing import Any

import numpy as np

from course_lib._internal.arrays import Array, Seed
from course_lib.lorenz96._machinery.called_runs import OwnClosure, free_run, own_copy
from course_lib.lorenz96._machinery.running import STEP, steps_in
from course_lib.lorenz96._machinery.sites import SiteClosure
from course_lib.lorenz96._machinery.true_runs import UNSTATED, true_spells
from course_lib.lorenz96.closures import APART, stencil
from course_lib.lorenz96.reduced_model import Closure, Rollout
from course_lib.lorenz96.system import Lorenz96, Trajectory


def rollout(
    closure: OwnClosure | Closure,
    duration: float,
    *,
    system: Lorenz96 = UNSTATED,
    seed: Seed = 0,
    members: int | None = None,
) -> Rollout:
    r"""Run the slow variables with any closure in place of the fast ones (chapter 15).

    .. math:: \frac{dX_k}{dt} = (X_{k+1} - X_{k-2})\,X_{k-1} - X_k + F + \text{closure}(X)_k

    The closure is first shown half a time unit of a true run, to fill any memory that it has. The
    members go on from there, and each drops a burn-in of 20 time units. A run that blows up raises
    `UnstableRun`, whose `time` says when.

    Parameters
    ----------
    closure : function or object
        ``closure(x, rng)`` returns the forcing, and both are (members, K). It is called once for
        each step, and the forcing is held through the step. So it may keep state and draw noise.
        A step is 0.005, or the closure's attribute `dt`. An object is copied first, so that each
        run finds it as you made it. A `Closure` will do too, and brings its own system.
    duration : float
        Of all the members together.
    system : Lorenz96
    seed : int or numpy.random.Generator
    members : int, optional
        How many run side by side. By default there is one for each 100 time units.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.rollout(lambda x, rng: -0.85 * x + rng.normal(0, 2, x.shape), 10).x.shape
    (200, 8)
    """
    if isinstance(closure, Closure):
        moved = closure if system is UNSTATED else closure.moved_to(system)
        return moved.rollout(duration, seed=seed, members=members)
    rng = np.random.default_rng(seed)
    runs, total = free_run(own_copy(closure), true_spells(system), system.F, duration, members, rng)
    return Rollout.of_members(runs, total)


def training_pairs(run: Trajectory, reach: int = 1, delay: float = 0) -> tuple[Array, Array]:
    r"""Inputs and forcing, from snapshots 0.5 apart, for the two adapters below (chapter 15).

    .. math:: X_{k - \text{reach}}(t), \dots, X_{k + \text{reach}}(t),\ X_k(t - \text{delay})

    Parameters
    ----------
    run : Trajectory
    reach : int
        How many neighbours on each side.
    delay : float
        A whole multiple of the run's interval. With 0, the last input is left out.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> inputs, C = lorenz96.training_pairs(lorenz96.Lorenz96().simulate(5, seed=0), delay=0.05)
    >>> inputs.shape, C.shape
    ((80, 4), (80,))
    """
    back = steps_in(delay, run.interval, "delay")
    now = np.arange(back, run.x.shape[-2], max(round(APART / run.interval), 1))
    S = stencil(run.x[..., now, :], reach)
    inputs = np.c_[S, run.x[..., now - back, :].ravel()] if back else S
    return inputs, run.forcing[..., now, :].ravel()


def from_regressor(model: Any, reach: int = 1, delay: float = 0, dt: float = STEP) -> SiteClosure:
    """A closure that gives a regressor's prediction (chapter 15).

    Parameters
    ----------
    model : anything with `predict`
        Such as a scikit-learn regressor or a `Fit`, fitted to `training_pairs`.
    reach, delay
        As they were for `training_pairs`.
    dt : float
        The length of a step.

    Examples
    --------
    >>> import course_lib as cl
    >>> from course_lib import lorenz96
    >>> pairs = lorenz96.training_pairs(lorenz96.Lorenz96().simulate(50, seed=0))
    >>> fit = cl.fit_polynomial(*pairs, degree=1)
    >>> lorenz96.rollout(lorenz96.from_regressor(fit, dt=0.05), 5)
    Rollout(100 snapshots, 0.05 apart)
    """
    return SiteClosure(model, False, reach, delay, dt)


def from_conditional(model: Any, reach: int = 1, delay: float = 0, dt: float = STEP) -> SiteClosure:
    """A closure that draws from a learned law, anew at each step and site (chapter 15).

    Parameters
    ----------
    model : LearnedLaw
        From `fit_conditional`, fitted to `training_pairs`.
    reach, delay
        As they were for `training_pairs`.
    dt : float
        The length of a step. Each draw is held for this long, so it sets the effect of the noise.

    Examples
    --------
    >>> import course_lib as cl
    >>> from course_lib import lorenz96
    >>> pairs = lorenz96.training_pairs(lorenz96.Lorenz96().simulate(20, seed=0))
    >>> lorenz96.from_conditional(cl.fit_conditional("gaussian", *pairs, seed=0), dt=0.025).dt
    0.025
    """
    return SiteClosure(model, True, reach, delay, dt)
