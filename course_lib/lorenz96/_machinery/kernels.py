"""The inner loops, compiled by numba: the full system, the closed one, and one step of it.

All take classical Runge–Kutta (RK4) steps. The first two are compiled once for a size and kept on
disk, so their loops have fixed lengths and the compiler can work on several variables at a time.
None allocates inside its loop, and all let other threads run.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit

from course_lib._internal.arrays import Array

# RK4 evaluates four rates. Each adds WEIGHT × dt × rate to the step, and the next is evaluated at
# the start of the step + REACH × dt × rate.
WEIGHT = (1 / 6, 1 / 3, 1 / 3, 1 / 6)
REACH = (1 / 2, 1 / 2, 1.0, 0.0)

compiled = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")


@cache
def two_scale(K: int, J: int, one_ring: bool) -> Callable[..., None]:
    """The state is flat: K slow variables, then J rows of K fast ones, row j holding Y[j, :]."""
    N = J * K

    @compiled
    def advance(
        state: Array, F: float, h: float, b: float, c: float, dt: float,
        done: int, steps: int, every: int, x_out: Array, forcing_out: Array,
    ) -> None:  # fmt: skip
        coupling = h * c / b
        start, end, rate = state.copy(), state.copy(), np.empty(K + N)
        # The point at which the rates are evaluated, with ghost cells at both ends so that no
        # index wraps around a ring: X[k + 2] is slow variable k, and Y[(j + 1) K + k] is Y[j, k].
        X, Y = np.empty(K + 3), np.empty(N + 3 * K)
        X[2 : K + 2], Y[K : K + N] = state[:K], state[K:]
        driver, row_sums = np.empty(N), np.zeros(K + N)
        for step in range(done + 1, done + steps + 1):
            for stage in range(4):
                for k in (-2, -1, K):
                    X[k + 2] = X[k % K + 2]
                for k in range(K):  # one ring runs on into the next sector
                    Y[k] = Y[N + (k - one_ring) % K]
                    Y[N + K + k] = Y[K + (k + one_ring) % K]
                for k in range(K):
                    Y[N + 2 * K + k] = Y[2 * K + (k + one_ring) % K]
                    driver[k] = coupling * X[k + 2]
                for i in range(N - K):
                    driver[K + i] = driver[i]
                for i in range(N):
                    row_sums[K + i] = row_sums[i] + Y[K + i]

                for k in range(K):
                    advection = (X[k + 3] - X[k]) * X[k + 1]
                    rate[k] = advection - X[k + 2] + F - coupling * row_sums[N + k]
                for i in range(N):
                    advection = -c * b * Y[i + 2 * K] * (Y[i + 3 * K] - Y[i])
                    rate[K + i] = advection - c * Y[i + K] + driver[i]

                weight, reach = WEIGHT[stage] * dt, REACH[stage] * dt
                for i in range(K + N):
                    end[i] += weight * rate[i]
                if stage == 3:
                    for i in range(K + N):
                        start[i] = end[i]
                for k in range(K):
                    X[k + 2] = start[k] + reach * rate[k]
                for i in range(K, K + N):
                    Y[i] = start[i] + reach * rate[i]
            if step % every == 0:
                for i in range(N):
                    row_sums[K + i] = row_sums[i] + Y[K + i]
                for k in range(K):
                    x_out[step // every - 1, k] = end[k]
                    forcing_out[step // every - 1, k] = -coupling * row_sums[N + k]
        state[:] = end

    return advance


@njit(inline="always")
def look_up(table: Array, below: Array, past: Array, left: int, k: int, right: int) -> float:
    """Interpolate linearly in a cube of values, at the stencil (left, k, right)."""
    total = 0.0
    for a in range(2):
        for b in range(2):
            low = table[below[left] + a, below[k] + b, below[right]]
            high = table[below[left] + a, below[k] + b, below[right] + np.uint32(1)]
            weight = (past[left] if a else 1 - past[left]) * (past[k] if b else 1 - past[k])
            total += weight * (low + past[right] * (high - low))
    return total


@cache
def slow_only(K: int) -> Callable[..., None]:
    """The forcing is mean(stencil) + scale(stencil) × noise, read from tables.

    The noise is the real part of a complex AR(1) process, which fades and turns by `carry` at each
    step. The random part of the forcing is held fixed through a step.
    A state that leaves the tables is marked NaN.
    """

    @compiled
    def advance(
        x: Array, noise: Array, F: float, damping: float,
        mean: Array, scale: Array, low: float, spacing: float,
        amplitude: float, carry: complex, shocks: Array, dt: float, every: int, x_out: Array,
    ) -> None:  # fmt: skip
        start, end, trial = x.copy(), x.copy(), x.copy()
        fresh = np.sqrt(1 - abs(carry) ** 2)
        rate, kick, past, below = np.empty(K), np.zeros(K), np.empty(K), np.empty(K, np.uint32)
        for step in range(len(x_out) * every):
            for stage in range(4):
                for k in range(K):
                    place = (trial[k] - low) * (1 / spacing)
                    if not 0 <= place < len(mean) - 1:
                        x_out[step // every :] = np.nan
                        return
                    below[k] = np.uint32(place)
                    past[k] = place - below[k]
                for k in range(K):
                    left, right = (k - 1) % K, (k + 1) % K
                    if stage == 0 and amplitude > 0:
                        noise[k] = carry * noise[k] + fresh * shocks[step, k]
                        size = amplitude * look_up(scale, below, past, left, k, right)
                        kick[k] = size * noise[k].real
                    forcing = look_up(mean, below, past, left, k, right) + kick[k]
                    advection = (trial[right] - trial[(k - 2) % K]) * trial[left]
                    rate[k] = advection - damping * trial[k] + F + forcing
                for k in range(K):
                    end[k] += WEIGHT[stage] * dt * rate[k]
                    trial[k] = start[k] + REACH[stage] * dt * rate[k]
            for k in range(K):
                x[k] = start[k] = trial[k] = x_out[step // every, k] = end[k]

    return advance


@compiled
def held_step(x: Array, forcing: Array, F: float, dt: float, limit: float) -> bool:
    """One step of each member, in place, with the forcing held. Is every value within the limit?"""
    K = x.shape[1]
    X, rate, end = np.empty(K + 3), np.empty(K), np.empty(K)  # X has ghost cells, as above
    is_within = True
    for member in range(len(x)):
        for k in range(K):
            X[k + 2] = end[k] = x[member, k]
        for stage in range(4):
            X[1], X[K + 2] = X[K + 1], X[2]
            X[0] = X[K]
            for k in range(K):
                rate[k] = (X[k + 3] - X[k]) * X[k + 1] - X[k + 2] + F + forcing[member, k]
            for k in range(K):
                end[k] += WEIGHT[stage] * dt * rate[k]
                X[k + 2] = x[member, k] + REACH[stage] * dt * rate[k]
        for k in range(K):
            x[member, k] = end[k]
            is_within &= abs(end[k]) <= limit
    return is_within
