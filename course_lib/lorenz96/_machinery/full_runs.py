"""Drive the full system's kernel: members on all cores, in pieces, with a watch for blow-ups."""

import os
from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.lorenz96._machinery.running import UnstableRun, in_threads, pieces

PIECE = 10**8  # variables × steps between two chances to interrupt
WORTH_THREADS = 500_000  # variables × steps; less is done sooner than threads can start


def run_full_system(
    x: Array,
    y: Array,
    constants: tuple[float, float, float, float],
    one_ring: bool,
    dt: float,
    steps: int,
    every: int,
) -> tuple[Array, Array, Array, Array]:
    """Snapshots of X and of the forcing, and the final X and Y. `constants` are F, h, b and c."""
    from course_lib.lorenz96._machinery.kernels import two_scale

    *members, K, J = y.shape
    state = np.hstack([x.reshape(-1, K), y.swapaxes(-1, -2).reshape(-1, J * K)])
    x_out, forcing = np.empty((2, len(state), steps // every, K))
    advance = two_scale(K, J, one_ring)
    numbers = [float(value) for value in (*constants, dt)]

    def run(team: range, done: int, count: int) -> None:
        for i in team:
            advance(state[i], *numbers, done, count, every, x_out[i], forcing[i])

    cores = (os.cpu_count() or 1) if state.size * steps > WORTH_THREADS else 1
    teams = [range(first, len(state), cores) for first in range(min(len(state), cores))]
    # Σ X² + Σ Y² obeys a bound on the true solution, so passing it is a fault of the step.
    F, _, _, c = constants
    bound = np.maximum(np.square(state).sum(axis=1), K * F**2 / min(c, 1) ** 2)
    limit = 4 * bound + 1
    for done, count in pieces(steps, max(PIECE // state.size, 1), "step"):
        before = state.copy()
        in_threads(partial(run, done=done, count=count), teams)
        if (failed := _outside(state, limit)).any():
            i = int(failed.argmax())
            step = done + _first_bad_step(advance, before[i], numbers, count, limit[i], K)
            who = f"member {i}" if members else "the run"
            raise UnstableRun(
                f"{who} blew up at time {step * dt:.4g} "
                f"(step {step:,}); try a smaller step, such as dt={dt / 2:g}"
            )
    shape = (*members, steps // every, K)
    final_x = state[:, :K].reshape(x.shape)
    final_y = state[:, K:].reshape(*members, J, K).swapaxes(-1, -2)
    return x_out.reshape(shape), forcing.reshape(shape), final_x, final_y


def _outside(state: Array, limit: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        return ~(np.square(state).sum(axis=-1) <= limit)


def _first_bad_step(
    advance: Callable[..., None],
    state: Array,
    numbers: list[float],
    count: int,
    limit: Array,
    K: int,
) -> int:
    """Repeat a piece that failed, by halves, to find when it did."""
    good, unused = 0, np.empty((0, K))
    while count > 1:
        trial, half = state.copy(), count // 2
        advance(trial, *numbers, 0, half, half + 1, unused, unused)
        if _outside(trial, limit):
            count = half
        else:
            state, good, count = trial, good + half, count - half
    return good + 1
