"""The simulator against other code for the same equations, in one run, in processor time.

    python benchmarks/lorenz96_speed.py [BASELINE.py]

DAPPER is timed if it is installed (the extra `dapper`). BASELINE.py is an optional yardstick with
a function `seconds_per_step(K, J)`.
"""

import runpy
import sys
import time
import timeit
import tracemalloc
from functools import cache

import numpy as np

from course_lib import Table, lorenz96

SIZES = {(8, 8): (10, 2, 0.005), (8, 32): (20, 1, 0.001), (36, 10): (10, 1, 0.001)}
RUNS = [(1, 200), (1, 2000), (1, 20_000), (64, 200), (64, 2000)]  # members and steps


def best(call):
    return min(timeit.repeat(call, number=1, repeat=6, timer=time.process_time))


def dapper_seconds(K, J, F, h, dt, state):
    try:
        from dapper.mods import with_rk4
        from dapper.mods.LorenzUV import model_instance
    except ImportError:
        return np.nan
    step = with_rk4(model_instance(nU=K, J=J, F=F, h=h).dxdt, autonom=True)
    return best(lambda: [step(state, 0, dt) for _ in range(50)]) / 50


def row(K, J, members, steps, baseline):
    F, h, dt = SIZES[K, J]
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(members, K)), 0.1 * rng.normal(size=(members, K, J))
    system = lorenz96.Lorenz96(K, J, F, h, fast_ring="global")
    ours = best(lambda: system.integrate(x, y, dt=dt, steps=steps, every=10)) / steps / members
    state = np.hstack([x, y.reshape(members, -1)]).squeeze()
    dapper = dapper_seconds(K, J, F, h, dt, state) / members
    return [f"{K}, {J}", members, steps, 1e6 * ours, baseline(K, J) / ours, dapper / ours]


def peak_kilobytes(steps):
    tracemalloc.start()
    lorenz96.Lorenz96().integrate(
        np.arange(8), np.eye(8), dt=0.005, steps=steps, every=steps // 100
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak // 1000


if __name__ == "__main__":
    baseline = (
        runpy.run_path(sys.argv[1])["seconds_per_step"] if sys.argv[1:] else lambda *_: np.nan
    )
    baseline = cache(baseline)
    rows = [row(K, J, *run, baseline) for run in RUNS for K, J in SIZES]
    print(Table(["K, J", "members", "steps", "µs per step", "× baseline", "× DAPPER"], rows))

    start = lorenz96.Lorenz96().simulate(1, seed=0)
    full = best(
        lambda: lorenz96.Lorenz96().integrate(
            start.final_x, start.final_y, dt=0.005, steps=400_000, every=10
        )
    )
    rows = [["the full system", 1000 * full, 1.0]]
    for name in ("mean", "stochastic", "calibrated"):
        closure = lorenz96.fit_closure(name, seed=0)
        seconds = best(lambda closure=closure: closure.rollout(2000, seed=0))
        rows.append([name, 1000 * seconds, seconds / full])
    seconds = best(lambda: lorenz96.rollout(lambda x, rng: rng.normal(-0.85 * x, 2), 2000))
    rows.append(["friction and noise, in Python", 1000 * seconds, seconds / full])
    print(Table(["2,000 time units", "ms", "over the full system"], rows))
    print("Peak kB for 100 snapshots of 10³ and 10⁶ steps:", *map(peak_kilobytes, (10**3, 10**6)))
