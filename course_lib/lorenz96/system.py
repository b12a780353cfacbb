"""The full system: K slow variables X, each driving J fast variables Y.

dX_k/dt = (X_{k+1} − X_{k−2}) X_{k−1} − X_k + F + C_k,      C_k = −(h c / b) Σ_j Y_{j,k}
dY_{j,k}/dt = −c b Y_{j+1,k} (Y_{j+2,k} − Y_{j−1,k}) − c Y_{j,k} + (h c / b) X_k
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_numbers, require_between, require_whole
from course_lib.cache import cached
from course_lib.lorenz96._machinery.running import (
    BURN_IN,
    SNAPSHOT,
    UnstableRun,
    in_threads,
    pieces,
    require_room,
    whole_multiple,
)


@dataclass(frozen=True, repr=False)
class Trajectory:
    """Snapshots, (count, K), after a member axis if there is one. The start is not among them."""

    x: Array
    forcing: Array
    interval: float
    final_x: Array = field(repr=False)
    final_y: Array = field(repr=False)

    def __repr__(self) -> str:
        return f"Trajectory(x and forcing of shape {self.x.shape}, {self.interval:g} apart)"


@dataclass(frozen=True)
class Lorenz96:
    """With `fast_ring="sector"` each k has its own ring of J. With "global" there is one of K J."""

    K: int = 8
    J: int = 8
    F: float = 10
    h: float = 2
    b: float = 10
    c: float = 10
    fast_ring: Literal["sector", "global"] = "sector"

    def __post_init__(self) -> None:
        require_whole(self.K, "K", minimum=1)
        require_whole(self.J, "J", minimum=1)
        for name in "Fh":
            require_between(getattr(self, name), name, -np.inf, strict=True)
        for name in "bc":
            require_between(getattr(self, name), name, 0, strict=True)
        if self.fast_ring not in ("sector", "global"):
            raise ValueError(f"fast_ring must be 'sector' or 'global', not {self.fast_ring!r}")

    def integrate(
        self, x: ArrayLike, y: ArrayLike, *, dt: float, steps: int, every: int = 1
    ) -> Trajectory:
        """RK4 from x, (K,), and y, (K, J), or from an ensemble with a leading member axis."""
        from course_lib.lorenz96._machinery.kernels import two_scale

        x, y, K, J = as_numbers(x, "x"), as_numbers(y, "y"), int(self.K), int(self.J)
        if x.ndim not in (1, 2) or x.shape[-1] != K or y.shape != (*x.shape, J):
            raise ValueError(
                f"x and y must have the shapes ({K},) and ({K}, {J}), or those after a member "
                f"axis, not {x.shape} and {y.shape}"
            )
        require_between(dt, "dt", 0, strict=True)
        require_whole(steps, "steps")
        require_whole(every, "every", minimum=1)
        require_room(2 * x.size * (steps // every))
        state = np.hstack([x.reshape(-1, K), y.swapaxes(-1, -2).reshape(-1, J * K)])
        x_out, forcing = np.empty((2, len(state), steps // every, K))
        advance = two_scale(K, J, self.fast_ring == "global")
        numbers = [float(value) for value in (self.F, self.h, self.b, self.c, dt)]

        def run(members: Array, done: int, count: int) -> None:
            for i in members:
                advance(state[i], *numbers, done, count, int(every), x_out[i], forcing[i])

        teams = np.array_split(np.arange(len(state)), min(len(state), os.cpu_count() or 1))
        # Σ X² + Σ Y² obeys a bound on the true solution, so passing it is a fault of the step.
        limit = (
            4 * np.maximum(np.square(state).sum(axis=1), K * self.F**2 / min(self.c, 1) ** 2) + 1
        )
        for done, count in pieces(int(steps), max(10**8 // state.size, 1), "step"):
            before = state.copy()
            in_threads(partial(run, done=done, count=count), teams)
            if (failed := _outside(state, limit)).any():
                i = int(failed.argmax())
                step = done + _first_bad_step(advance, before[i], numbers, count, limit[i], K)
                who = "the run" if x.ndim == 1 else f"member {i}"
                raise UnstableRun(
                    f"{who} blew up at time {step * dt:.4g} "
                    f"(step {step:,}); try a smaller step, such as dt={dt / 2:g}"
                )
        shape = (*x.shape[:-1], steps // every, K)
        final_y = state[:, K:].reshape(*x.shape[:-1], J, K).swapaxes(-1, -2)
        return Trajectory(
            x_out.reshape(shape),
            forcing.reshape(shape),
            dt * every,
            state[:, :K].reshape(x.shape),
            final_y,
        )

    def simulate(
        self, duration: float, *, seed: int, interval: float = SNAPSHOT, dt: float = 0.005
    ) -> Trajectory:
        """A run from a random start, after burn-in. It is kept in the cache on disk."""
        require_whole(seed, "seed")
        every = whole_multiple(interval, dt, "interval")
        snapshots = whole_multiple(duration, interval, "duration")

        def compute() -> dict[str, Array]:
            rng = np.random.default_rng(seed)
            x, y = rng.normal(size=self.K), rng.normal(size=(self.K, self.J)) / self.b
            settle = round(BURN_IN / dt)
            start = self.integrate(x, y, dt=dt, steps=settle, every=settle + 1)
            steps = snapshots * every
            return vars(
                self.integrate(start.final_x, start.final_y, dt=dt, steps=steps, every=every)
            )

        arrays = cached(("simulate", self, snapshots, every, dt, seed), compute)
        return Trajectory(
            arrays["x"], arrays["forcing"], interval, arrays["final_x"], arrays["final_y"]
        )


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
