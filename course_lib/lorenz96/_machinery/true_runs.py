"""Runs of the full system at any drive, and a check that snapshots belong to a system."""

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.lorenz96._machinery.running import SNAPSHOT, STEP, UnstableRun
from course_lib.lorenz96.system import Lorenz96, Trajectory

HALVINGS = 4
STATES_RUN, STATES_SEED = 200, 2_000_000
SPELL = 101  # states, a step apart: half a time unit of the past, and the present
ENERGY_TOLERANCE = 0.015  # as a share of the mean, beside the sampling noise
CORRELATED = 40  # snapshots that count as one

# The default of an argument. It equals the standard system, and `is` tells that nobody chose it.
UNSTATED = Lorenz96()


def true_run(
    system: Lorenz96, duration: float, seed: int, interval: float = SNAPSHOT
) -> Trajectory:
    """A stronger drive needs a shorter step, so the step is halved until the run holds."""
    for halvings in range(HALVINGS + 1):
        dt = min(STEP, interval) / 2**halvings
        try:
            return system.simulate(duration, seed=seed, interval=interval, dt=dt)
        except UnstableRun:
            continue
    raise UnstableRun(f"{system} blows up even in steps of {dt:g}; try a weaker drive F")


def true_states(system: Lorenz96) -> Array:
    return true_run(system, STATES_RUN, STATES_SEED).x


def true_spells(system: Lorenz96) -> Array:
    """Stretches of a true run, (spells, instants, K), with a state for every step."""
    x = true_run(system, STATES_RUN, STATES_SEED, STEP).x
    return x[: len(x) // SPELL * SPELL].reshape(-1, SPELL, system.K)


def require_standard_climate(states: Array) -> None:
    """Snapshots do not say which system made them, but their energy shows if it is another."""
    standard = np.square(true_states(UNSTATED)).mean(axis=1)
    ratio = np.square(states).mean() / standard.mean()
    noise = standard.std() / standard.mean() / np.sqrt(1 + len(states) / CORRELATED)
    if abs(ratio - 1) > ENERGY_TOLERANCE + 3 * noise:
        raise ValueError(
            f"the states have {ratio:.2f} times the energy of the standard system, at F = 10, so "
            "they come from another; say which to roll out, as in system=Lorenz96(F=12)"
        )
