"""The slow variables alone, with a closure in place of the fast ones."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import (
    Array,
    Seed,
    as_numbers,
    as_vector,
    require_between,
    require_whole,
)
from course_lib._internal.threads import single_threaded
from course_lib.cache import fingerprint
from course_lib.lorenz96._machinery.running import (
    BURN_IN,
    SNAPSHOT,
    UnstableRun,
    pieces,
    require_room,
    whole_multiple,
)
from course_lib.lorenz96.system import Lorenz96

TABLE_POINTS = 57  # along each of the three stencil values
MARGIN = 0.3  # the tables reach this share of the training range beyond it, on each side


@dataclass(frozen=True, repr=False)
class Rollout:
    """Snapshots of a closed model, (count, K), 0.05 apart."""

    x: Array

    def __repr__(self) -> str:
        return f"Rollout({len(self.x):,} snapshots, {SNAPSHOT} apart)"


class Tables(NamedTuple):
    mean: Array
    scale: Array
    low: float
    spacing: float


@dataclass(frozen=True)
class Closure:
    """C_k = mean(S_k) + shift + amplitude × scale(S_k) × ξ_k, for the stencil S_k of site k.

    `mean` and `scale` are any functions from stencils, (n, 3), to (n,). A rollout reads them from
    tables, so it is equally fast for all. ξ is Gaussian with variance 1, and its correlation over
    a time t is exp(−t / `memory`) cos(2π `frequency` t). With no memory it is new at every step.
    """

    mean: Callable[[Array], ArrayLike] = field(repr=False)
    states: Array = field(repr=False)  # snapshots of the training run, to start from
    scale: Callable[[Array], ArrayLike] | None = field(default=None, repr=False)
    amplitude: float = 1.0
    memory: float = 0.0
    frequency: float = 0.0
    shift: float = 0.0
    dt: float = 0.005
    system: Lorenz96 = field(default_factory=Lorenz96)

    def __post_init__(self) -> None:
        require_between(self.amplitude, "amplitude", 0, 1e6)
        require_between(self.memory, "memory", 0, 1e6)
        require_between(self.frequency, "frequency", 0, 1e6)
        require_between(self.shift, "shift", -1e6, 1e6)
        whole_multiple(SNAPSHOT, self.dt, "the time between snapshots")
        if np.shape(self.states)[1:] != (self.system.K,) or np.ptp(self.states) == 0:
            raise ValueError(f"states must be snapshots that differ, of shape (n, {self.system.K})")

    def with_noise(
        self, amplitude: float, memory: float = 0.0, frequency: float = 0.0
    ) -> "Closure":
        return self.with_dials(amplitude=amplitude, memory=memory, frequency=frequency)

    def with_dials(self, **dials: Any) -> "Closure":
        """Change `amplitude`, `memory`, `frequency` or `shift`, and keep the tables."""
        if unknown := dials.keys() - {"amplitude", "memory", "frequency", "shift"}:
            raise ValueError(f"a closure has no dial {min(unknown)!r}")
        changed = replace(self, **dials)
        vars(changed)["_tables"] = self._tables
        return changed

    def fingerprint(self) -> str:
        """Stands for this closure in a cache key."""
        return f"{self!r} {fingerprint(*map(np.asarray, (*self._tables, self.states)))}"

    def rollout(self, duration: float, *, seed: Seed) -> Rollout:
        """Run freely from a training snapshot, and drop the burn-in."""
        kept, dropped = whole_multiple(duration, SNAPSHOT, "duration"), round(BURN_IN / SNAPSHOT)
        rng = np.random.default_rng(seed)
        start = rng.choice(self.states) + rng.normal(0, 0.01, self.system.K)
        x = self._run(start, dropped + kept, rng, -BURN_IN)
        self._require_near_the_data(x)
        return Rollout(x[dropped:])

    def forecast(self, start: ArrayLike, duration: float, members: int, *, seed: Seed) -> Array:
        """Runs from one state that differ only in their noise: (members, snapshots, K)."""
        start, rng = as_vector(start, "start"), np.random.default_rng(seed)
        if len(start) != self.system.K:
            raise ValueError(f"start must hold {self.system.K} values, not {len(start)}")
        require_whole(members, "members", minimum=1)
        count = whole_multiple(duration, SNAPSHOT, "duration")
        return np.array([self._run(start.copy(), count, rng, 0) for _ in range(members)])

    def _run(self, x: Array, snapshots: int, rng: np.random.Generator, time: float) -> Array:
        from course_lib.lorenz96._machinery.kernels import slow_only

        K, every = int(self.system.K), round(SNAPSHOT / self.dt)
        require_room(snapshots * K)
        amplitude = 0.0 if self.scale is None else float(self.amplitude)
        fade = np.exp(-self.dt / self.memory) if self.memory else 0.0
        carry = complex(fade * np.exp(2j * np.pi * self.frequency * self.dt))
        drive = float(self.system.F + self.shift)
        noise, out = rng.standard_normal(2 * K).view(complex), np.empty((snapshots, K))
        for done, count in pieces(snapshots, max(200_000 // (every * K), 1), "snapshot"):
            steps = count * every if amplitude else 0
            # Noise that does not swing needs no imaginary part, which halves the draws.
            shocks = rng.standard_normal((steps, 2 * K if carry.imag else K))
            shocks = shocks.view(complex) if carry.imag else shocks
            piece = out[done : done + count]
            slow_only(K)(
                x, noise, drive, *self._tables, amplitude, carry, shocks,
                float(self.dt), every, piece,
            )  # fmt: skip
            if np.isnan(piece[-1, 0]):
                raise _left_the_data(time + SNAPSHOT * (done + np.isnan(piece[:, 0]).argmax()))
        return out

    def _require_near_the_data(self, x: Array) -> None:
        """A model can also settle, without blowing up, in a state that the system never visits."""
        size, seen = np.square(x).mean(axis=1), np.square(self.states).mean(axis=1)
        strange = np.abs(size - seen.mean()) > max(np.ptp(seen), seen.mean() / 2)
        window = round(5 / SNAPSHOT)
        stuck = np.convolve(strange, np.ones(window), "valid") == window
        if stuck.any():
            raise _left_the_data(SNAPSHOT * stuck.argmax() - BURN_IN)

    @cached_property
    @single_threaded
    def _tables(self) -> Tables:
        states = as_numbers(self.states, "states")
        margin = MARGIN * np.ptp(states)
        axis = np.linspace(states.min() - margin, states.max() + margin, TABLE_POINTS)
        grid = np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1)

        def table(function: Callable[[Array], ArrayLike], name: str) -> Array:
            planes = [as_vector(function(plane.reshape(-1, 3)), name) for plane in grid]
            return np.reshape(planes, grid.shape[:3])

        mean = table(self.mean, "mean(stencil)")
        scale = mean if self.scale is None else table(self.scale, "scale(stencil)")
        return Tables(mean, scale, float(axis[0]), float(axis[1] - axis[0]))


def _left_the_data(time: float) -> UnstableRun:
    when = (
        f"at time {time:.4g}" if time >= 0 else f"{time + BURN_IN:.3g} time units into its burn-in"
    )
    return UnstableRun(
        f"the closed model left the attractor {when}, for states unlike its training data; try "
        "more data, a lower degree, less noise, or a mean that fades off the data, such as "
        "fit_closure('mean')"
    )
