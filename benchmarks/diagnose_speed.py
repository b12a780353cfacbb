"""Time and memory of `diagnose`, each case in a new process. Arguments choose one: ROWS INPUTS."""

import resource
import subprocess
import sys
import time

import numpy as np

import course_lib as cl
from course_lib.fitting._machinery import learners  # noqa: F401

CASES = [(2000, 1), (2000, 3), (2000, 10), (10_000, 10), (5000, 200), (10**6, 3), (10**6, 10)]


def measure(n, inputs):
    """The first call, and then a second model of the same rows. Importing is not timed."""

    rng = np.random.default_rng(n)
    x = rng.uniform(-1, 1, (n, inputs))
    y = np.sin(3 * x[:, 0]) + np.tanh(x[:, 1:10].sum(axis=1)) + 0.3 * rng.normal(size=n)
    seconds = []
    for prediction in (x[:, 0], 0 * y):
        start = time.perf_counter()
        repr(cl.diagnose(x, y, prediction, tolerance=0.05))
        seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"| {n:,} | {inputs} | {seconds[0]:.2g} | {seconds[1]:.2g} | {peak:,.0f} |")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*map(int, sys.argv[1:]))
    else:
        print("| Rows | Inputs | Seconds | For a second model | Peak MB |", flush=True)
        for case in CASES:
            subprocess.run([sys.executable, __file__, *map(str, case)], check=True)
