"""What every part of the library promises: limits, frozen results, short reprs, one thread."""

import dataclasses
from functools import partial

import numpy as np
import pytest
from scipy import stats
from threadpoolctl import threadpool_info, threadpool_limits

import course_lib as cl
from course_lib import bases, laws
from course_lib import coarse_graining as coarse
from course_lib import lorenz96 as l96
from course_lib.lorenz96._machinery import running
from course_lib.lorenz96.bumps import fit_bumps

X, Y = cl.TwoBranch(blur=0.1).sample(60, seed=0)
STATES = np.random.default_rng(0).normal(2, 3, (40, 8))
S = l96.stencil(STATES)
CLOSURE = l96.Closure(lambda S: -S[:, 1], STATES, system=l96.Lorenz96())
TINY = 1e-9


def closure(**changes):
    return dataclasses.replace(CLOSURE, **changes)


def integrate(**changes):
    options = {"dt": 0.001, "steps": 2} | changes
    return l96.Lorenz96().integrate(np.ones(8), np.zeros((8, 8)), **options)


def skill(rows=9, **changes):
    options = {"seed": 0, "duration": 0.1, "starts": 4, "members": 2} | changes
    return l96.forecast_skill(CLOSURE, STATES[:rows], **options)


def rule(**changes):
    return cl.paper_rule(X, Y, X, **{"degree": 1, "tolerance": 1} | changes)


# A call, the values that it takes, the values just past them, and a word of the refusal.
LIMITS = [
    (lambda n: coarse.pond_growth(n, 0), [1], [0, 1.5], "n must"),
    (lambda n: coarse.pond_growth(3, 0, n), [1], [0], "patches"),
    (lambda n: coarse.block_means([1, 2], n), [1, 2], [0, 3], "block"),
    (lambda n: coarse.block_means(np.ones((3, 4)), n), [4], [3], "length, 4"),
    (lambda s: coarse.effective_conductivity(np.ones(s)), [(2, 2)], [4, (1, 3), (2,) * 3], "tile"),
    (
        lambda k: coarse.effective_conductivity([[k, 1], [1, 1]]),
        [0.01],
        [0, -0.5, -1],
        "of positive",
    ),
    (lambda n: cl.TwoBranch().sample(n, 0), [1], [0], "n must"),
    (lambda v: cl.TwoBranch(separation=v), [0, 1e100], [-TINY, 1e101], "separation"),
    (lambda v: cl.TwoBranch(blur=v), [0, 1e100], [-TINY, 1e101], "blur"),
    (lambda v: cl.TwoBranch(upper_weight=v), [TINY, 1 - TINY], [0, 1], "upper_weight"),
    (lambda v: laws.LocationScale(np.sin, np.cos, stats.bernoulli(v)), [0.01], [0], "std"),
    *((partial(b, [0.0]), [0], [-1], "degree") for b in (bases.fourier, bases.radial)),
    (lambda v: cl.fit_quantile(X, Y, 0, v), [0.01, 0.99], [0, 1], "level"),
    (lambda v: cl.fit_mode(X, Y, 0, v), [0.1], [0, -0.5], "window"),
    (lambda n: cl.fit_and_hold_out(X, Y, groups=np.arange(60) % n), [4], [2, 3], "4 groups"),
    (lambda v: cl.r_squared_ceiling(Y, v), [0], [-TINY], "floor"),
    (lambda n: cl.draw_many(cl.TwoBranch().draw, X, n, 0), [1], [0], "count"),
    (lambda v: cl.coverage([0], [range(999)], v), [0.01, 0.99], [0, 1], "level"),
    (lambda n: cl.coverage([0], [range(n)], 0.9), [19], [18], "too few"),
    (lambda n: cl.critical_t(n), [1], [0], "probes"),
    (lambda v: cl.critical_t(1, v), [TINY, 0.99], [0, 1], "alpha"),
    (lambda v: rule(tolerance=v), [0], [-TINY], "tolerance"),
    (lambda v: rule(epsilon=v), [TINY, 0.99], [0, 1], "epsilon"),
    (lambda v: cl.gaussian_nll([0], 0, v), [TINY], [0, -1], "positive"),
    (lambda n: cl.train_latent_noise(X, Y, 0, seed=0, steps=n), [1], [0], "steps"),
    (
        lambda v: cl.train_latent_noise(X, Y, 0, seed=0, steps=1, initial_scale=v),
        *([0, 1e100], [-TINY, 1e101], "initial_scale"),
    ),
    (lambda n: l96.Lorenz96(K=n), [1], [0], "K must"),
    (lambda n: l96.Lorenz96(J=n), [1], [0], "J must"),
    (lambda v: l96.Lorenz96(F=v), [-9, 0], [np.inf, -np.inf], "F must"),
    (lambda v: l96.Lorenz96(c=v), [TINY], [0, np.inf], "c must"),
    (lambda v: l96.Lorenz96(fast_ring=v), ["global"], ["torus"], "fast_ring"),
    (
        lambda shapes: l96.Lorenz96(K=2, J=3).integrate(*map(np.ones, shapes), dt=0.01, steps=1),
        [(2, (2, 3)), ((4, 2), (4, 2, 3))],
        [(3, (3, 3)), (1, (1, 3)), (2, (2, 4)), (2, (2, 2)), ((1, 1, 2), (1, 1, 2, 3))],
        "must have the shapes",
    ),
    (lambda v: integrate(dt=v), [TINY], [0], "dt"),
    (lambda n: integrate(steps=n), [0], [-1], "steps"),
    (lambda n: integrate(every=n), [1], [0], "every"),
    (lambda v: closure(amplitude=v), [0, 1e6], [-TINY, 1e6 + 0.5], "amplitude"),
    (lambda v: closure(memory=v), [0, 1e6], [-TINY, 1e6 + 0.5], "memory"),
    (lambda v: closure(frequency=v), [0, 1e6], [-TINY, 1e6 + 0.5], "frequency"),
    (lambda v: closure(shift=v), [-1e6, 1e6], [-1e6 - 0.5, 1e6 + 0.5], "shift"),
    (lambda v: closure(dt=v), [0.05], [0.03], "whole multiple"),
    (lambda v: closure(states=v), [STATES / 99], [0 * STATES, S, np.c_[S, S, S]], "states"),
    (lambda v: CLOSURE.with_dials(**{v: 0.05}), ["shift"], ["dt"], "no dial"),
    (lambda n: CLOSURE.forecast(np.ones(n), 0.05, 1, seed=0), [8], [7, 9], "start must"),
    (lambda n: CLOSURE.forecast(STATES[0], 0.05, n, seed=0), [1], [0], "members"),
    (lambda n: skill(rows=n), [9], [7, 8], "over 8 true"),
    (lambda n: skill(starts=n), [1], [0], "starts"),
    (lambda n: skill(members=n), [2], [1], "members"),
    (lambda n: l96.autocorrelation(Y[:n], 3), [7], [5, 6], "too few"),
    (lambda n: l96.stencil(STATES, n), [0], [-1], "reach"),
    (lambda v: l96.fit_scale(S, np.full(320, v), 0), [TINY], [0], "no scale"),
    (lambda n: fit_bumps(S[:n], S[:n, 0], 0, 3), [30], [29], "need 30"),
    (lambda n: fit_bumps(np.c_[S, S][:, :n], S[:, 0], 0, 3), [3], [2, 4], "3 values"),
    (lambda v: l96.fit_closure(v, seed=0), ["paper-mean"], ["best"], "one of"),
]


@pytest.mark.parametrize(("call", "taken", "refused", "cause"), LIMITS, ids=range(len(LIMITS)))
def test_a_limit_is_where_it_is_said_to_be(call, taken, refused, cause):
    for value in taken:
        call(value)
    for value in refused:
        with pytest.raises(ValueError, match=cause):
            call(value)


RESULTS = {
    "TwoBranch(separation=1.0, blur=0.0, upper_weight=0.5)": cl.TwoBranch,
    "LocationScale(location=<ufunc 'sin'>, scale=<ufunc 'cos'>)": lambda: laws.LocationScale(
        np.sin, np.cos
    ),
    "Box(centre=array([0.5]), half": lambda: bases.Box.around(np.array([[0.0], [1]])),
    "Fit(2)": lambda: cl.fit_polynomial([0], [2], 0),
    "2": lambda: cl.fit_polynomial([0], [2], 0).polynomial,
    "DegreePath(degrees 0 to 3)": lambda: cl.fit_degree_path(X, Y, 3),
    "Holdout(a polynomial of degree 1 in the inputs, fitted to 30 rows)": lambda: (
        cl.fit_and_hold_out(X, 3 * X)
    ),
    "Stack(1 learner(s), fitted to 60 rows)": lambda: cl.fit_stack(X, X),
    "The paper's rule ": rule,
    "ProbeFamily(max_degree=6, size=5,": lambda: rule().families[0],
    "GaussianFit(mu=Fit(": lambda: cl.fit_gaussian(X, Y, 1, 1),
    "LatentNoiseRun(7 steps, loss 4 to 2.": lambda: cl.train_latent_noise(
        X, 0 * Y + 2, 0, seed=0, steps=7, initial_scale=0
    ),
    "Lorenz96(K=8, J=8, F=10, h=2, b=10, c=10, fast_ring='sector')": l96.Lorenz96,
    "Trajectory(x and forcing of shape (2, 8), 0.001 apart)": integrate,
    "Closure(amplitude=1.0, memory=0.0, frequency=0.0, shift=0.0, dt=0.005, system=": closure,
    "Rollout(40 snapshots, 0.05 apart)": lambda: l96.Rollout(STATES),
    "Statistic ": lambda: l96.compare_climates(*[np.tile(STATES, (50, 1))] * 2),
    "Regime I (improve": lambda: cl.diagnose(X, Y, Y + 9, tolerance=0),
    "Challenge(reached=": lambda: cl.diagnose(X, Y).evidence.challenge,
    "BumpMean(line=array(": lambda: fit_bumps(S, S[:, 0], 0, 30),
}


@pytest.mark.parametrize("start", RESULTS)
def test_a_result_is_frozen_and_says_briefly_what_it_is(start):
    result = RESULTS[start]()
    assert repr(result).startswith(start)
    assert max(map(len, repr(result).splitlines())) < 220 and repr(result).count("array(") <= 2
    assert repr(result).count("\n") < 2 or hasattr(result, "summary")
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)


class Watched:
    """An array that notes how many threads the linear algebra may use when it is read."""

    def __init__(self, values):
        self.values, self.threads = values, set()

    def __len__(self):
        return len(self.values)

    def __array__(self, dtype=None, copy=None):
        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        self.threads |= {pool["num_threads"] for pool in pools}
        return self.values


@pytest.mark.parametrize(
    "call",
    [
        lambda x: cl.fit_polynomial(x, S[:, 0], 1),
        lambda x: cl.fit_basis(x, S[:, 0], bases.legendre, 1),
        lambda x: cl.fit_mode(x, STATES.ravel() ** 2, 0),
        lambda x: cl.fit_gaussian(x, S[:, 0], 0, 0),
        lambda x: cl.train_latent_noise(x, S[:, 0], 0, seed=0, steps=1),
        lambda x: cl.paper_rule(x, S[:, 0], S[:, 1], degree=0, schedule=[1], tolerance=1),
        lambda x: l96.fit_scale(x, S[:, 0], 0),
        lambda x: fit_bumps(x, S[:, 0], 0, 3).predict(x),
    ],
    ids=range(8),
)
def test_linear_algebra_keeps_to_one_thread(call):
    x = Watched(S)
    with threadpool_limits(2, "blas"):
        call(x)
    assert x.threads <= {1}


def test_the_limit_on_memory_counts_both_kinds_of_snapshot(monkeypatch):
    monkeypatch.setattr(running, "MAX_BYTES", 2 * 8 * 8 * 10)  # x and the forcing, for 10 snapshots
    assert integrate(steps=32, every=3).x.shape == (10, 8)
    with pytest.raises(ValueError, match="past the limit"):
        integrate(steps=33, every=3)


@pytest.mark.parametrize("missing", ["mean", "std", "draw", "log_density"])
def test_a_law_of_your_own_must_give_all_four_parts(missing):
    parts = {name: np.sin for name in ("mean", "std", "draw", "log_density") if name != missing}
    with pytest.raises(TypeError, match=missing):
        type("Mine", (laws.Law,), parts)()
