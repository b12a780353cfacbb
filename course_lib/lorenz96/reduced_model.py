"""The slow variables alone, with a closure in place of the fast ones (chapters 11 and 12)."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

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
from course_lib.cache import fingerprint
from course_lib.lorenz96._machinery.closed_runs import (
    Noise,
    Tables,
    require_near_the_data,
    run_closed,
    tabulate,
)
from course_lib.lorenz96._machinery.running import (
    BURN_IN,
    SNAPSHOT,
    whole_multiple,
)
from course_lib.lorenz96.system import Lorenz96


@dataclass(frozen=True)
class Rollout:
    """Snapshots of a closed model, (count, K), 0.05 apart."""

    x: Array

    def __repr__(self) -> str:
        return f"Rollout({len(self.x):,} snapshots, {SNAPSHOT} apart)"


@dataclass(frozen=True)
class Closure:
    r"""A model of the forcing, from the stencil :math:`S_k` of each site (chapters 11 and 12).

    .. math:: C_k = \text{mean}(S_k) + \text{shift}
        + \text{amplitude} \times \text{scale}(S_k)\ \xi_k

    The noise :math:`\xi` is Gaussian with variance 1, and its correlation over a time :math:`t` is

    .. math:: \exp(-t / \text{memory})\ \cos(2\pi\,\text{frequency}\ t).

    Parameters
    ----------
    mean : function from stencils, (n, 3), to (n,)
        A rollout reads it from a table, so it is equally fast for every function.
    states : array, (snapshots, K)
        Of the training run. Rollouts start from them, and must stay near them.
    scale : function like `mean`, optional
        Without one, there is no noise.
    amplitude, memory, frequency, shift : float
        With no memory, the noise is new at every step.
    dt : float
        The length of a step.
    system : Lorenz96
        It gives K and F.

    Examples
    --------
    >>> import course_lib as cl
    >>> from course_lib import lorenz96
    >>> run = lorenz96.Lorenz96().simulate(50, seed=0)
    >>> fit = cl.fit_polynomial(*lorenz96.stencil_pairs(run.x, run.forcing), degree=1)
    >>> lorenz96.Closure(fit.predict, run.x).forecast(run.x[-1], 1, members=2, seed=0).shape
    (2, 20, 8)
    """

    mean: Callable[[Array], ArrayLike] = field(repr=False)
    states: Array = field(repr=False)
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
        """The same mean and scale, with other noise."""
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
        """Run freely from a training snapshot, and drop the burn-in.

        Parameters
        ----------
        duration : float
        seed : int or numpy.random.Generator
        """
        kept = whole_multiple(duration, SNAPSHOT, "duration")
        dropped = round(BURN_IN / SNAPSHOT)
        rng = np.random.default_rng(seed)
        nudge = 0.01  # so that two seeds which choose one snapshot still part
        start = rng.choice(self.states) + rng.normal(0, nudge, self.system.K)
        x = self._run(start, dropped + kept, rng, -BURN_IN)
        require_near_the_data(x, self.states)
        return Rollout(x[dropped:])

    def forecast(self, start: ArrayLike, duration: float, members: int, *, seed: Seed) -> Array:
        """Runs from one state that differ only in their noise: (members, snapshots, K).

        Parameters
        ----------
        start : array, (K,)
        duration : float
        members : int
        seed : int or numpy.random.Generator
        """
        start = as_vector(start, "start")
        rng = np.random.default_rng(seed)
        if len(start) != self.system.K:
            raise ValueError(f"start must hold {self.system.K} values, not {len(start)}")
        require_whole(members, "members", minimum=1)
        count = whole_multiple(duration, SNAPSHOT, "duration")
        return np.array([self._run(start.copy(), count, rng, 0) for _ in range(members)])

    def _run(self, x: Array, snapshots: int, rng: np.random.Generator, time: float) -> Array:
        amplitude = 0.0 if self.scale is None else self.amplitude
        fade = np.exp(-self.dt / self.memory) if self.memory else 0.0
        turn = np.exp(2j * np.pi * self.frequency * self.dt)
        noise = Noise(float(amplitude), carry=complex(fade * turn))
        drive = self.system.F + self.shift
        return run_closed(x, drive, self._tables, noise, self.dt, snapshots, rng, time)

    @cached_property
    def _tables(self) -> Tables:
        return tabulate(self.mean, self.scale, as_numbers(self.states, "states"))
