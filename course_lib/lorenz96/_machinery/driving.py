"""Choose how a `Closure` runs: from its tables, or by calling its functions."""

from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_vector, require_whole
from course_lib.cache import fingerprint
from course_lib.lorenz96._machinery.called_runs import NUDGE, free_run, own_copy, run_called
from course_lib.lorenz96._machinery.closed_runs import (
    Called,
    Noise,
    Trim,
    require_near_the_data,
    run_closed,
)
from course_lib.lorenz96._machinery.running import BURN_IN, SNAPSHOT, whole_multiple
from course_lib.lorenz96._machinery.snapshots import Rollout
from course_lib.lorenz96._machinery.tables import Tables


def run_freely(
    closure: Any, duration: float, members: int | None, rng: np.random.Generator
) -> Rollout:
    if closure._tables is None:
        starts = closure.states[:, None]  # each is a spell with no past
        runs, kept = free_run(_called(closure), starts, closure.system.F, duration, members, rng)
        for run in runs:
            require_near_the_data(run, closure.states, BURN_IN)
        return Rollout.of_members(runs, kept)
    kept = whole_multiple(duration, SNAPSHOT, "duration")
    dropped = round(BURN_IN / SNAPSHOT)
    start = rng.choice(closure.states) + rng.normal(0, NUDGE, closure.system.K)
    x = run_closed(start, *_model(closure), dropped + kept, rng, BURN_IN)
    require_near_the_data(x, closure.states)
    return Rollout(x[dropped:])


def run_from(
    closure: Any, start: ArrayLike, duration: float, members: int, rng: np.random.Generator
) -> Array:
    start = as_vector(start, "start")
    if len(start) != closure.system.K:
        raise ValueError(f"start must hold {closure.system.K} values, not {len(start)}")
    require_whole(members, "members", minimum=1)
    count = whole_multiple(duration, SNAPSHOT, "duration")
    starts = np.tile(start, (members, 1))
    if closure._tables is None:
        return run_called(_called(closure), starts, closure.system.F, count, rng)
    model = _model(closure)
    return np.array([run_closed(x, *model, count, rng, 0) for x in starts])


def fingerprint_of(closure: Any) -> str:
    if closure._tables is None:
        return uuid4().hex
    arrays = map(np.asarray, (*closure._tables, closure.states, closure.scale is None))
    return f"{closure!r} {fingerprint(*arrays)}"


def _model(closure: Any) -> tuple[float, Tables, Trim, Noise, float]:
    return closure.system.F, closure._tables, _trim(closure), _noise(closure), closure.dt


def _called(closure: Any) -> Called:
    mean, scale = own_copy(closure.mean), own_copy(closure.scale)
    return Called(mean, scale, _trim(closure), _noise(closure), closure.dt)


def _trim(closure: Any) -> Trim:
    centre = closure.states.mean() if closure.drag else 0.0
    return Trim(closure.shift + closure.drag * centre, closure.drag)


def _noise(closure: Any) -> Noise:
    amplitude = 0.0 if closure.scale is None else closure.amplitude
    fade = np.exp(-closure.dt / closure.memory) if closure.memory else 0.0
    turn = np.exp(2j * np.pi * closure.frequency * closure.dt)
    return Noise(float(amplitude), carry=complex(fade * turn))
