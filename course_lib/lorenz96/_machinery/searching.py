"""The order in which the calibration tries its dials."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from operator import itemgetter

import numpy as np

from course_lib.lorenz96._machinery.running import in_threads
from course_lib.lorenz96._machinery.settings import DIALS
from course_lib.lorenz96.reduced_model import Closure

MEMORIES = (0.1, 0.2, 0.4)
FREQUENCIES = (0.0, 1.5, 2.0, 2.5, 3.0, 5.0)
SHIFTS = (-0.03, -0.015, 0.0, 0.01, 0.025, 0.04)  # these trim the speed of the waves
DRAGS = (0.0, 0.01, 0.02)
FIRST_AMPLITUDE = 0.5
# The lengths of the trial runs, which grow as the candidates become fewer and closer.
NOISE_RUNS, TRIM_RUNS = (500, 1000, 3000), (8000,)
SECOND_RUNS, LAST_RUNS = (500, 1000, 2000, 8000), (20_000,)


def search(quiet: Closure, attempt: Callable[..., tuple[float, Closure]]) -> dict[str, float]:
    """The best dials. `attempt` gives a candidate's error, and the candidate with its amplitude."""

    def best_of(candidates: list[Closure], durations: Sequence[float]) -> Closure:
        if not candidates[0].amplitude:  # no noise would do, so there is nothing left to tune
            return quiet
        results = in_threads(partial(attempt, durations=durations), candidates)
        error, best = min(results, key=itemgetter(0))
        return best if error < np.inf else quiet

    def trim(best: Closure) -> Closure:
        best = best_of([best.with_dials(drag=drag) for drag in DRAGS], TRIM_RUNS)
        return best_of([best.with_dials(shift=shift) for shift in SHIFTS], TRIM_RUNS)

    kinds = product(MEMORIES, FREQUENCIES)
    best = best_of([quiet.with_noise(FIRST_AMPLITUDE, *kind) for kind in kinds], NOISE_RUNS)
    best = trim(best)
    best = trim(best_of([best.with_dials(frequency=f) for f in FREQUENCIES], SECOND_RUNS))
    best = best_of([best], LAST_RUNS)
    return {dial: getattr(best, dial) for dial in DIALS}
