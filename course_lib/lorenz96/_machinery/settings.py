"""Check what a `Closure` is given, and fill in what that implies."""

from functools import partial
from typing import Any

import numpy as np

from course_lib._internal.arrays import as_numbers, require_between
from course_lib.lorenz96._machinery.running import SNAPSHOT, whole_multiple
from course_lib.lorenz96._machinery.tables import constant
from course_lib.lorenz96._machinery.true_runs import UNSTATED, require_standard_climate

DIALS = ("amplitude", "memory", "frequency", "shift", "drag")
UNSET = float("1")  # the default amplitude, which `is` tells from a 1.0 that somebody chose


def settle(closure: Any) -> None:
    require_between(closure.amplitude, "amplitude", 0, 1e6)
    require_between(closure.memory, "memory", 0, 1e6)
    require_between(closure.frequency, "frequency", 0, 1e6)
    require_between(closure.shift, "shift", -1e6, 1e6)
    require_between(closure.drag, "drag", -1e6, 1e6)
    whole_multiple(SNAPSHOT, closure.dt, "the time between snapshots")
    if np.shape(closure.states)[1:] != (closure.system.K,) or np.ptp(closure.states) == 0:
        raise ValueError(f"states must be snapshots that differ, of shape (n, {closure.system.K})")
    object.__setattr__(closure, "states", as_numbers(closure.states, "states"))
    if closure.system is UNSTATED:
        require_standard_climate(closure.states)
    asks_for_noise = closure.amplitude is not UNSET or closure.memory or closure.frequency
    scale: Any = 1.0 if closure.scale is None and asks_for_noise else closure.scale
    if scale is not None and not callable(scale):
        require_between(scale, "scale, if it is not a function,", 0, 1e6)
        object.__setattr__(closure, "scale", partial(constant, float(scale)))


def unpickled(state: dict[str, Any]) -> dict[str, Any]:
    """Only an unset amplitude leaves a closure with no scale, and pickle forgets which it was."""
    return state | {"amplitude": UNSET} if state["scale"] is None else state
