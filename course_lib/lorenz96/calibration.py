"""Observable matching: choose a closure's noise by the climate that it produces.

Fitted: Var(E), and the autocorrelations of E and of X. Nothing else is looked at.
"""

from itertools import product

import numpy as np

from ..arrays import Array
from ..cache import cached, fingerprint
from .climate import autocorrelation_error, energy
from .closed import Closure
from .running import UnstableRun, in_threads

MEMORIES = (0.1, 0.2, 0.4)
FREQUENCIES = (0.0, 2.0, 2.5, 3.0, 4.0)
X_WEIGHT = 4  # runs of the true system differ about this much less in X's autocorrelation than E's


def calibrate(closure: Closure, training: Array, seed: int) -> Closure:
    """For each memory and frequency, find the amplitude that matches Var(E). Keep the best."""
    target = energy(training).var()

    def match_variance(trial: Closure, durations: list[float]) -> tuple[Closure, Array]:
        for attempt, duration in enumerate(durations):
            x = trial.rollout(
                duration, seed=np.random.default_rng([seed, attempt, int(duration)])
            ).x
            # Var(E) grows about as the amplitude to the power 1.5, so this nearly solves for it.
            amplitude = trial.amplitude * min((target / energy(x).var()) ** (1 / 1.5), 2)
            trial = trial.with_noise(amplitude, trial.memory, trial.frequency)
        return trial, x

    def attempt(candidate: Closure) -> tuple[float, Closure]:
        try:
            trial, x = match_variance(candidate, [500, 1000, 6000])
        except UnstableRun:
            return np.inf, candidate
        errors = (
            autocorrelation_error(energy(x), energy(training)),
            autocorrelation_error(x, training),
        )
        return errors[0] ** 2 + (X_WEIGHT * errors[1]) ** 2, trial

    def search() -> dict[str, float]:
        candidates = [closure.with_noise(0.5, *noise) for noise in product(MEMORIES, FREQUENCIES)]
        _, best = min(in_threads(attempt, candidates), key=lambda result: result[0])
        best, _ = match_variance(best, [20_000])
        return {"amplitude": best.amplitude, "memory": best.memory, "frequency": best.frequency}

    found = cached(("calibrate", closure.fingerprint(), fingerprint(training), seed), search)
    return closure.with_noise(**{name: float(value) for name, value in found.items()})
