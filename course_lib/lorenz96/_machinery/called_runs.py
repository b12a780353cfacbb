"""Runs that call a closure once for each step, with many members side by side."""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from math import ceil
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from course_lib._internal.arrays import Array, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.lorenz96._machinery.running import (
    BURN_IN,
    SNAPSHOT,
    STEP,
    UnstableRun,
    pieces,
    require_room,
    whole_multiple,
)

MEMBER_RUN = 100  # time units for each member, unless the caller gives their number
NUDGE = 0.01  # so that two members which start on one snapshot still part
FAR = 20  # a run has blown up when a value is this many times the drive, or its largest start
PIECE = 100  # snapshots between two updates of the progress bar

OwnClosure = Callable[[Array, np.random.Generator], ArrayLike]
Thing = TypeVar("Thing")


def own_copy(closure: Thing) -> Thing:
    """So that one run leaves no state for the next. What cannot be copied is used as it is."""
    try:
        return deepcopy(closure)
    except (TypeError, RuntimeError):
        return closure


def step_of(closure: Any) -> float:
    dt = getattr(closure, "dt", STEP)
    whole_multiple(SNAPSHOT, dt, "the time between snapshots")
    return float(dt)


def ring_stencils(x: Array, reach: int = 1) -> Array:
    return x[..., _neighbours(x.shape[-1], reach)].reshape(-1, 2 * reach + 1)


@cache
def _neighbours(K: int, reach: int) -> Array:
    return (np.arange(K)[:, None] + np.arange(-reach, reach + 1)) % K


def free_run(
    closure: OwnClosure,
    spells: Array,
    F: float,
    duration: float,
    members: int | None,
    rng: np.random.Generator,
) -> tuple[Array, int]:
    """Members that start beside the ends of true `spells`, and share the duration.

    Each has a burn-in. It returns their snapshots, (members, snapshots, K), and how many the
    duration asks for.
    """
    total = whole_multiple(duration, SNAPSHOT, "duration")
    members = ceil(duration / MEMBER_RUN) if members is None else members
    require_whole(members, "members", minimum=1)
    dropped = round(BURN_IN / SNAPSHOT)
    snapshots = dropped + ceil(total / members)
    require_room(members * snapshots * spells.shape[-1])
    chosen = rng.choice(spells, members)
    chosen += rng.normal(0, NUDGE, chosen[:, :1].shape)
    with threadpool_limits(1):  # each call is small, and a model's threads would wait on each other
        return run_after(closure, chosen, F, snapshots, rng)[:, dropped:], total


def run_after(
    closure: OwnClosure, spells: Array, F: float, snapshots: int, rng: np.random.Generator
) -> Array:
    """Show a closure the true spells, (members, instants, K), and run on from their ends."""
    stride = step_of(closure) / STEP
    for instant in stride * np.arange(round((spells.shape[1] - 1) / stride)):
        before, share = int(instant), instant % 1
        _forcing(closure, (1 - share) * spells[:, before] + share * spells[:, before + 1], rng)
    return run_called(closure, spells[:, -1], F, snapshots, rng)


@single_threaded
def run_called(
    closure: OwnClosure, starts: Array, F: float, snapshots: int, rng: np.random.Generator
) -> Array:
    """Snapshots, (members, snapshots, K), of runs from `starts`."""
    from course_lib.lorenz96._machinery.kernels import held_step

    dt = step_of(closure)
    every = round(SNAPSHOT / dt)
    x = np.array(starts, dtype=float, order="C")
    require_room(snapshots * x.size)
    limit = FAR * max(abs(F), np.abs(x).max(), 1.0)
    out = np.empty((len(x), snapshots, x.shape[1]))
    for done, count in pieces(snapshots, PIECE, "snapshot"):
        for step in range(done * every, (done + count) * every):
            forcing = _forcing(closure, x, rng)
            if not held_step(x, forcing, float(F), dt, float(limit)):
                raise _blew_up((step + 1) * dt, forcing)
            if (step + 1) % every == 0:
                out[:, step // every] = x
    return out


def _forcing(closure: OwnClosure, x: Array, rng: np.random.Generator) -> Array:
    forcing = np.asarray(closure(x.copy(), rng))
    if forcing.shape != x.shape or forcing.dtype.kind not in "iuf":
        raise ValueError(
            f"closure(x, rng) must return real numbers in the shape of x, (members, K) = "
            f"{x.shape}, not {forcing.dtype} in the shape {forcing.shape}"
        )
    return np.array(forcing, dtype=float, order="C")


def _blew_up(time: float, forcing: Array) -> UnstableRun:
    cause = "blew up" if np.isfinite(forcing).all() else "got a NaN or infinite forcing"
    return UnstableRun(
        f"the closed model {cause} {time:.4g} time units after its start; check the sign of the "
        "forcing, and try less noise, or a model that stays tame away from its training data",
        time,
    )
