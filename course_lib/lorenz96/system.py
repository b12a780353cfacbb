"""Runs of the full system: K slow variables X, each driving J fast variables Y (chapter 11)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_numbers, require_between, require_whole
from course_lib.cache import cached
from course_lib.lorenz96._machinery.full_runs import run_full_system
from course_lib.lorenz96._machinery.running import (
    BURN_IN,
    SNAPSHOT,
    require_room,
    whole_multiple,
)


@dataclass(frozen=True)
class Trajectory:
    """Snapshots of a run. The start is not among them.

    Parameters
    ----------
    x, forcing : array, (snapshots, K)
        The slow variables, and the forcing C. An ensemble has a member axis first.
    interval : float
        The time between snapshots.
    final_x, final_y : array
        The state at the end, from which `Lorenz96.integrate` can go on.
    """

    x: Array
    forcing: Array
    interval: float
    final_x: Array
    final_y: Array

    def __repr__(self) -> str:
        return f"Trajectory(x and forcing of shape {self.x.shape}, {self.interval:g} apart)"


@dataclass(frozen=True)
class Lorenz96:
    """The system whose equations are `two_scale_rates` (chapter 11). The defaults are the paper's.

    Parameters
    ----------
    K, J : int
        The number of slow variables, and of fast variables for each.
    F : float
        The drive.
    h : float
        The strength of the coupling.
    b, c : float
        How much smaller the fast variables are, and how much faster.
    fast_ring : {"sector", "global"}
        Each k has its own ring of J fast variables, or there is one ring of K J.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.Lorenz96(F=10).simulate(5, seed=0)
    Trajectory(x and forcing of shape (100, 8), 0.05 apart)
    """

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
        """Take classical Runge–Kutta (RK4) steps from a state of your own.

        Parameters
        ----------
        x : array, (K,)
        y : array, (K, J)
            For an ensemble, give both a member axis first.
        dt : float
            The length of a step.
        steps : int
        every : int
            Keep a snapshot after each this many steps.
        """
        x, y = as_numbers(x, "x"), as_numbers(y, "y")
        K, J = self.K, self.J
        if x.ndim not in (1, 2) or x.shape[-1] != K or y.shape != (*x.shape, J):
            raise ValueError(
                f"x and y must have the shapes ({K},) and ({K}, {J}), or those after a member "
                f"axis, not {x.shape} and {y.shape}"
            )
        require_between(dt, "dt", 0, strict=True)
        require_whole(steps, "steps")
        require_whole(every, "every", minimum=1)
        require_room(2 * x.size * (steps // every))
        constants = (self.F, self.h, self.b, self.c)
        slow, forcing, final_x, final_y = run_full_system(
            x, y, constants, self.fast_ring == "global", dt, int(steps), int(every)
        )
        return Trajectory(slow, forcing, dt * every, final_x, final_y)

    def simulate(
        self, duration: float, *, seed: int, interval: float = SNAPSHOT, dt: float = 0.005
    ) -> Trajectory:
        """A run from a random start, after burn-in. It is kept in the cache on disk.

        Parameters
        ----------
        duration : float
        seed : int
        interval : float
            The time between snapshots.
        dt : float
            The length of a step.
        """
        require_whole(seed, "seed")
        every = whole_multiple(interval, dt, "interval")
        snapshots = whole_multiple(duration, interval, "duration")

        def compute() -> dict[str, Array]:
            rng = np.random.default_rng(seed)
            x = rng.normal(size=self.K)
            y = rng.normal(size=(self.K, self.J)) / self.b
            settle = round(BURN_IN / dt)
            start = self.integrate(x, y, dt=dt, steps=settle, every=settle + 1)
            steps = snapshots * every
            run = self.integrate(start.final_x, start.final_y, dt=dt, steps=steps, every=every)
            return vars(run)

        arrays = cached(("simulate", self, snapshots, every, dt, seed), compute)
        return Trajectory(
            arrays["x"], arrays["forcing"], interval, arrays["final_x"], arrays["final_y"]
        )
