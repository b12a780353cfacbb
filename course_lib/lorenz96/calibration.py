"""Observable matching: choose a closure's noise by the climate that it produces (chapter 12).

Fitted: Var(E), and the autocorrelations of E and of X. Nothing else is looked at.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.cache import cached, fingerprint
from course_lib.lorenz96._machinery.running import UnstableRun
from course_lib.lorenz96._machinery.searching import search
from course_lib.lorenz96.climate import autocorrelation_error, energy
from course_lib.lorenz96.reduced_model import Closure

HARM = 0.01  # noise may add this much to the autocorrelation error of X, and no more
X_WEIGHT = 4  # X's autocorrelation varies far less between runs than E's, so an error counts more
POWER = 1.5  # Var(E) grows about as the amplitude to this power
MOST_GROWTH = 2  # of the amplitude, in one correction
QUIET_RUN = 2000


def calibrate(closure: Closure, training: Array, seed: int) -> Closure:
    r"""Choose a closure's noise so that its climate matches a true run's (chapter 12).

    For each memory and frequency, it finds the amplitude that matches Var(E). It keeps the least

    .. math:: \text{error}_E^2 + (4\ \text{error}_X)^2

    of the two autocorrelations. Then it does the same for a small shift of the mean and a small
    drag, and goes round again. Under a weak drive, noise can knock the run into another kind of
    wave. If every noise spoils the timing of X, the closure is left with none.

    Parameters
    ----------
    closure : Closure
        With a scale.
    training : array, (snapshots, K)
        A long true run, 0.05 apart.
    seed : int
        For the trial runs.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> closure = lorenz96.fit_closure("calibrated", seed=0)  # this calls calibrate
    >>> closure.memory > 0
    True
    """
    target = energy(training).var()

    quiet = closure.with_noise(0, 0, 0)

    @cache
    def quiet_error() -> float:
        try:
            return autocorrelation_error(quiet.rollout(QUIET_RUN, seed=seed).x, training)
        except UnstableRun:
            return np.inf

    def match_variance(trial: Closure, durations: Sequence[float]) -> tuple[Closure, Array]:
        for turn, duration in enumerate(durations):
            rng = np.random.default_rng([seed, turn, int(duration)])
            x = trial.rollout(duration, seed=rng).x
            shortfall = target / max(energy(x).var(), np.finfo(float).eps)
            growth = min(shortfall ** (1 / POWER), MOST_GROWTH)
            trial = trial.with_dials(amplitude=trial.amplitude * growth)
        return trial, x

    def attempt(candidate: Closure, durations: Sequence[float]) -> tuple[float, Closure]:
        try:
            trial, x = match_variance(candidate, durations)
        except UnstableRun:
            return np.inf, candidate
        of_energy = autocorrelation_error(energy(x), energy(training))
        of_x = autocorrelation_error(x, training)
        if of_x > quiet_error() + HARM:
            return np.inf, candidate
        return of_energy**2 + (X_WEIGHT * of_x) ** 2, trial

    key = ("calibrate", closure.fingerprint(), fingerprint(training), seed)
    found = cached(key, partial(search, quiet, attempt))
    return closure.with_dials(**{dial: float(value) for dial, value in found.items()})
