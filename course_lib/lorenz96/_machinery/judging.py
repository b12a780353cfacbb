"""One closure's row of a scorecard, whether or not it blows up."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.lorenz96._machinery.called_runs import OwnClosure
from course_lib.lorenz96._machinery.running import UnstableRun
from course_lib.lorenz96._machinery.scorecard import Result, time_of
from course_lib.lorenz96._machinery.weather import TOGETHER, ensembles
from course_lib.lorenz96.climate import compare_climates
from course_lib.lorenz96.forecasts import skill_of
from course_lib.lorenz96.own_closures import rollout
from course_lib.lorenz96.reduced_model import Closure
from course_lib.lorenz96.system import Lorenz96

WEATHER_SEEDS = 4_000_000  # never trained on


def system_of(closures: Iterable[OwnClosure | Closure]) -> Lorenz96:
    systems = {each.system for each in closures if isinstance(each, Closure)}
    if len(systems) > 1:
        raise ValueError("these closures belong to different systems; choose one with system=")
    return systems.pop() if systems else Lorenz96()


def judge(
    closure: OwnClosure | Closure, system: Lorenz96, reference: Array, duration: float, seed: int
) -> Result:
    closure = closure.moved_to(system) if isinstance(closure, Closure) else closure
    try:
        x = rollout(closure, duration, system=system, seed=seed, members=TOGETHER).members
        result = Result(x, compare_climates(x, reference))
    except UnstableRun as failure:
        result = Result(blew_up_at=time_of(failure))
    try:
        forecasts = ensembles(closure, system, WEATHER_SEEDS + seed, np.random.default_rng(seed))
        return replace(result, weather=skill_of(*forecasts))
    except UnstableRun as failure:
        return replace(result, forecast_blew_up_at=time_of(failure))
