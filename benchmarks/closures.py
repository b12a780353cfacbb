"""The calibrated closure against an independent reference, on ten training seeds, cache off."""

import os
import sys
import tempfile
import time

from course_lib import Table, lorenz96

if __name__ == "__main__":
    first, rows = int(sys.argv[1]) if sys.argv[1:] else 0, []
    with tempfile.TemporaryDirectory() as os.environ["COURSE_CACHE"]:
        reference = lorenz96.reference_run()
        for seed in range(first, first + 10):
            start = time.process_time()
            closure = lorenz96.fit_closure("calibrated", seed=seed)
            seconds = time.process_time() - start
            climate = lorenz96.compare_climates(
                closure.rollout(2000, seed=seed).x, reference
            ).rows()
            noise = closure.amplitude, closure.memory, closure.frequency, closure.drag
            rows.append([seed, seconds, *noise, *(text.split()[0] for text in climate.values())])
    print(
        Table(
            ["seed", "fit (processor s)", "amplitude", "memory", "frequency", "drag", *climate],
            rows,
        )
    )
