"""Observable matching: choose a closure's noise by the climate that it produces.

Fitted: Var(E), and the autocorrelations of E and of X. Nothing else is looked at.
"""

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


def calibrate(closure: Closure, training: Array, seed: int) -> Closure:
    """For each memory and frequency, find the amplitude that matches Var(E). Keep the best.

    Then do the same for a small constant shift of the mean.
    """
    target = energy(training).var()

    def match_variance(trial: Closure, durations: list[float]) -> tuple[Closure, Array]:
        for turn, duration in enumerate(durations):
            x = trial.rollout(duration, seed=np.random.default_rng([seed, turn, int(duration)])).x
            # Var(E) grows about as the amplitude to the power 1.5, so this nearly solves for it.
            amplitude = trial.amplitude * min((target / energy(x).var()) ** (1 / 1.5), 2)
            trial = trial.with_noise(amplitude, trial.memory, trial.frequency)
        return trial, x

    def attempt(candidate: Closure, durations: list[float]) -> tuple[float, Closure]:
        try:
            trial, x = match_variance(candidate, durations)
        except UnstableRun:
            return np.inf, candidate
        errors = (
            autocorrelation_error(energy(x), energy(training)),
            autocorrelation_error(x, training),
        )
        return errors[0] ** 2 + (X_WEIGHT * errors[1]) ** 2, trial

    def best_of(candidates: list[Closure], durations: list[float]) -> Closure:
        results = in_threads(partial(attempt, durations=durations), candidates)
        return min(results, key=itemgetter(0))[1]

    def search() -> dict[str, float]:
        noises = [closure.with_noise(0.5, *noise) for noise in product(MEMORIES, FREQUENCIES)]
        best = best_of(noises, [500, 1000, 5000])
        best = best_of([best.with_dials(shift=shift) for shift in SHIFTS], [8000])
        best, _ = match_variance(best, [20_000])
        return {dial: getattr(best, dial) for dial in ("amplitude", "memory", "frequency", "shift")}

    found = cached(("calibrate", closure.fingerprint(), fingerprint(training), seed), search)
    return closure.with_dials(**{dial: float(value) for dial, value in found.items()})
