"""Observable matching: choose a closure's noise by the climate that it produces (chapter 12).

Fitted: Var(E), and the autocorrelations of E and of X. Nothing else is looked at.
"""

from collections.abc import Sequence
from functools import partial
from itertools import product
from operator import itemgetter

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.cache import cached, fingerprint
from course_lib.lorenz96._machinery.running import UnstableRun, in_threads
from course_lib.lorenz96.climate import autocorrelation_error, energy
from course_lib.lorenz96.reduced_model import Closure

MEMORIES = (0.1, 0.2, 0.4)
FREQUENCIES = (0.0, 1.5, 2.0, 2.5, 3.0)
SHIFTS = (-0.03, -0.015, 0.0, 0.01, 0.025, 0.04)  # these trim the speed of the waves
X_WEIGHT = 4  # X's autocorrelation varies far less between runs than E's, so an error counts more
FIRST_AMPLITUDE = 0.5
POWER = 1.5  # Var(E) grows about as the amplitude to this power
MOST_GROWTH = 2  # of the amplitude, in one correction
# The lengths of the trial runs, which grow as the candidates become fewer and closer.
NOISE_RUNS, SHIFT_RUNS, LAST_RUNS = (500, 1000, 5000), (8000,), (20_000,)


def calibrate(closure: Closure, training: Array, seed: int) -> Closure:
    r"""Choose a closure's noise so that its climate matches a true run's (chapter 12).

    For each memory and frequency, it finds the amplitude that matches Var(E). It keeps the least

    .. math:: \text{error}_E^2 + (4\ \text{error}_X)^2

    of the two autocorrelations. Then it does the same for a small constant shift of the mean.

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

    def match_variance(trial: Closure, durations: Sequence[float]) -> tuple[Closure, Array]:
        for turn, duration in enumerate(durations):
            rng = np.random.default_rng([seed, turn, int(duration)])
            x = trial.rollout(duration, seed=rng).x
            shortfall = target / energy(x).var()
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
        return of_energy**2 + (X_WEIGHT * of_x) ** 2, trial

    def best_of(candidates: list[Closure], durations: Sequence[float]) -> Closure:
        results = in_threads(partial(attempt, durations=durations), candidates)
        _, best = min(results, key=itemgetter(0))
        return best

    def search() -> dict[str, float]:
        kinds = product(MEMORIES, FREQUENCIES)
        best = best_of([closure.with_noise(FIRST_AMPLITUDE, *kind) for kind in kinds], NOISE_RUNS)
        best = best_of([best.with_dials(shift=shift) for shift in SHIFTS], SHIFT_RUNS)
        best, _ = match_variance(best, LAST_RUNS)
        return {dial: getattr(best, dial) for dial in ("amplitude", "memory", "frequency", "shift")}

    found = cached(("calibrate", closure.fingerprint(), fingerprint(training), seed), search)
    return closure.with_dials(**{dial: float(value) for dial, value in found.items()})
