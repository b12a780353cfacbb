"""Time and memory of `diagnose`, as the rows grow tenfold."""

import time
import tracemalloc

import numpy as np

import course_lib as cl


def measure(n, inputs, grouped):
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n, inputs))
    mean = np.sin(x).sum(axis=1)
    y, groups = mean + rng.normal(size=n), rng.integers(n // 10, size=n) if grouped else None

    def seconds():
        start = time.perf_counter()
        repr(cl.diagnose(x, y, mean, tolerance=0.5, groups=groups))
        return time.perf_counter() - start

    median = np.median([seconds() for _ in range(max(1, 40_000 // n))])
    tracemalloc.start()
    seconds()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{n:,}", inputs, grouped, 1000 * median, peak / 1e6]


if __name__ == "__main__":
    cases = [(2000, d, False) for d in (1, 3, 5)] + [(2000, 3, True)]
    cases += [(n, 3, False) for n in (10_000, 100_000, 1_000_000)] + [(1_000_000, 3, True)]
    print(cl.Table(["rows", "inputs", "groups", "ms", "peak MB"], [measure(*c) for c in cases]))
