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
)
from course_lib.lorenz96._machinery import driving, settings
from course_lib.lorenz96._machinery.snapshots import Rollout as Rollout
from course_lib.lorenz96._machinery.tables import Tables, tabulate
from course_lib.lorenz96._machinery.true_runs import UNSTATED, true_states
from course_lib.lorenz96.system import Lorenz96


@dataclass(frozen=True)
class Closure:
    r"""A model of the forcing, from the stencil :math:`S_k` of each site (chapters 11 and 12).

    .. math:: C_k = \text{mean}(S_k) + \text{shift} - \text{drag} \times (X_k - \bar X)
        + \text{amplitude} \times \text{scale}(S_k)\ \xi_k

    The noise :math:`\xi` is Gaussian with variance 1, and its correlation over a time :math:`t` is

    .. math:: \exp(-t / \text{memory})\ \cos(2\pi\,\text{frequency}\ t).

    Parameters
    ----------
    mean : function from stencils, (n, 3), to (n,)
        A rollout reads it from a table only if the table agrees with it: see `is_tabulated`.
        Otherwise it is called once for each step, as by `rollout`.
    states : array, (snapshots, K)
        Of the training run. Rollouts start from them, and must stay near them.
    scale : function like `mean`, or a number, optional
        Without one there is no noise, unless you set a dial of the noise. The scale is then 1.
    amplitude, memory, frequency, shift : float
        With no memory, the noise is new at every step.
    dt : float
        The length of a step.
    system : Lorenz96
        It gives K and F. It must be given if the states are not those of the standard system.
    drag : float
        Extra friction, about the mean of the states.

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
    amplitude: float = settings.UNSET
    memory: float = 0.0
    frequency: float = 0.0
    shift: float = 0.0
    dt: float = 0.005
    system: Lorenz96 = UNSTATED
    drag: float = 0.0

    def __post_init__(self) -> None:
        settings.settle(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(settings.unpickled(state))

    @property
    def is_tabulated(self) -> bool:
        """Do `mean` and `scale` repeat their answers, and do their tables agree within 1%?"""
        return self._tables is not None

    def moved_to(self, system: Lorenz96) -> "Closure":
        """The same model, not trained again, in another system and among that system's states."""
        if system == self.system:
            return self
        states = true_states(system)
        shift = self.shift + self.drag * float(self.states.mean() - states.mean())
        return replace(self, system=system, states=states, shift=shift)

    def with_noise(
        self, amplitude: float, memory: float = 0.0, frequency: float = 0.0
    ) -> "Closure":
        """The same mean and scale, with other noise."""
        return self.with_dials(amplitude=amplitude, memory=memory, frequency=frequency)

    def with_dials(self, **dials: Any) -> "Closure":
        """Change `amplitude`, `memory`, `frequency`, `shift` or `drag`, and keep the tables."""
        if unknown := dials.keys() - set(settings.DIALS):
            raise ValueError(f"a closure has no dial {min(unknown)!r}")
        changed = replace(self, **dials)
        vars(changed)["_tables"] = self._tables
        return changed

    def fingerprint(self) -> str:
        """Stands for this closure in a cache key. Nothing can without tables, so it then varies."""
        return driving.fingerprint_of(self)

    def rollout(self, duration: float, *, seed: Seed, members: int | None = None) -> Rollout:
        """Run freely from a training snapshot, and drop the burn-in.

        Parameters
        ----------
        duration : float
        seed : int or numpy.random.Generator
        members : int, optional
            As for `rollout`, if the closure is not tabulated. One that is makes a single run.
        """
        return driving.run_freely(self, duration, members, np.random.default_rng(seed))

    def forecast(self, start: ArrayLike, duration: float, members: int, *, seed: Seed) -> Array:
        """Runs from one state that differ only in their noise: (members, snapshots, K).

        Parameters
        ----------
        start : array, (K,)
        duration : float
        members : int
        seed : int or numpy.random.Generator
        """
        return driving.run_from(self, start, duration, members, np.random.default_rng(seed))

    @cached_property
    def _tables(self) -> Tables | None:
        return tabulate(self.mean, self.scale, self.states)
