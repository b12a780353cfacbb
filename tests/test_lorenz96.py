import numpy as np
import pytest
from scipy.integrate import solve_ivp

import course_lib as cl
from course_lib import lorenz96 as l96


def rates(_, state, m):
    """The equations as students read them. The compiled kernel is held to these."""
    X, Y = state[: m.K], state[m.K :].reshape(m.K, m.J)
    dX, dY = l96.two_scale_rates(X, Y, m.F, m.h, m.b, m.c, m.fast_ring)
    return np.r_[dX, dY.ravel()]


def start(m, *members):
    rng = np.random.default_rng(0)
    return rng.normal(2, 2, (*members, m.K)), rng.normal(0, 0.2, (*members, m.K, m.J))


def exact(m, x, y, times):
    options = {"args": (m,), "t_eval": times, "rtol": 1e-12, "atol": 1e-12, "method": "DOP853"}
    return solve_ivp(rates, (0, times[-1]), np.r_[x, y.ravel()], **options).y.T


@pytest.mark.parametrize("ring", ["sector", "global"])
def test_the_plain_equations_are_those_of_the_chapter(ring):
    """(11.1) and (11.2), one index at a time."""
    K, J, F, h, b, c = 5, 4, 7, 1.3, 8, 6
    X, Y = start(l96.Lorenz96(K, J))
    dX, dY = l96.two_scale_rates(X, Y, F, h, b, c, ring)

    def y(j, k):
        return Y[k, j % J] if ring == "sector" else Y.flat[(k * J + j) % (K * J)]

    for k, j in np.ndindex(K, J):
        forcing = -h * c / b * sum(Y[k])
        assert dX[k] == pytest.approx((X[(k + 1) % K] - X[k - 2]) * X[k - 1] - X[k] + F + forcing)
        advection = -c * b * y(j + 1, k) * (y(j + 2, k) - y(j - 1, k))
        assert dY[k, j] == pytest.approx(advection - c * y(j, k) + h * c / b * X[k])


@pytest.mark.parametrize("ring", ["sector", "global"])
@pytest.mark.parametrize("size", [(8, 8), (5, 3), (4, 1)])
def test_short_runs_agree_with_scipy(ring, size):
    m = l96.Lorenz96(*size, F=7, h=1.3, b=8, c=6, fast_ring=ring)
    x, y = start(m)
    run = m.integrate(x, y, dt=0.0005, steps=450, every=100)
    states = exact(m, x, y, [0.05, 0.1, 0.15, 0.2, 0.225])
    assert run.x == pytest.approx(states[:4, : m.K], abs=1e-6)
    forcing = -1.3 * 6 / 8 * states[:4, m.K :].reshape(4, *size).sum(axis=2)
    assert run.forcing == pytest.approx(forcing, abs=1e-5)
    assert np.r_[run.final_x, run.final_y.ravel()] == pytest.approx(states[4], abs=1e-5)


def test_convergence_is_of_fourth_order():
    m = l96.Lorenz96()
    x, y = start(m)
    truth = exact(m, x, y, [0.1])[0, 8:]
    ends = [m.integrate(x, y, dt=0.1 / n, steps=n).final_y.ravel() for n in (100, 200)]
    coarse, fine = (np.linalg.norm(end - truth) for end in ends)
    assert coarse / fine == pytest.approx(16, rel=0.15)


@pytest.mark.parametrize("ring", ["sector", "global"])
def test_advection_and_coupling_conserve_energy(ring):
    m = l96.Lorenz96(fast_ring=ring)
    x, y = start(m)
    end = m.integrate(x, y, dt=1e-8, steps=1)
    change = (x @ (end.final_x - x) + np.sum(y * (end.final_y - y))) / 1e-8
    assert change == pytest.approx(m.F * x.sum() - x @ x - m.c * np.sum(y**2), rel=1e-5)


def test_members_are_the_same_as_single_runs():
    m = l96.Lorenz96()
    x, y = start(m, 5)
    ensemble = m.integrate(x, y, dt=0.005, steps=205, every=10)
    assert ensemble.x.shape == ensemble.forcing.shape == (5, 20, 8)
    assert np.array_equal(ensemble.x[3], m.integrate(x[3], y[3], dt=0.005, steps=205, every=10).x)
    assert np.array_equal(x, start(m, 5)[0])


@pytest.mark.parametrize(
    ("ring", "climate"),
    [
        ("sector", [2.636, 7.248, 7.12, 7.097, 0.0630]),
        ("global", [2.603, 7.338, 7.18, 7.056, 0.0858]),
    ],
)
def test_the_climate_is_the_replicated_one(ring, climate):
    run = l96.Lorenz96(fast_ring=ring).simulate(10_000, seed=5)
    E = l96.energy(run.x)
    assert [run.x.mean(), run.x.var(), run.forcing.var(), E.mean()] == pytest.approx(
        climate[:4], rel=0.01
    )
    assert E.var() == pytest.approx(climate[4], rel=0.07)


def test_the_global_ring_gives_the_published_cubic():
    """The fit of Arnold, Moroz and Palmer (2013), as public codes quote it.

    It is matched by the forcing that is inferred from a forward difference of X over 0.005. The
    instantaneous forcing has a slope of 1.11, not 1.30.
    """
    system = l96.Lorenz96(8, 32, F=20, h=1, fast_ring="global")
    X = system.simulate(500, seed=0, dt=0.001, interval=0.005).x
    resolved = (np.roll(X, -1, 1) - np.roll(X, 2, 1)) * np.roll(X, 1, 1) - X + 20
    x, minus_c = X[:-1].ravel(), (resolved[:-1] - np.diff(X, axis=0) / 0.005).ravel()
    fit, grid = cl.fit_polynomial(x, minus_c, 3), np.linspace(-6, 13, 20)
    published = np.polyval([-0.00235, -0.0136, 1.30, 0.341], grid)
    assert fit.predict(grid) == pytest.approx(published, abs=0.15)
    residual = (minus_c - fit.predict(x)).reshape(-1, 8)
    assert residual.std() == pytest.approx(1.99, rel=0.03)
    assert l96.autocorrelation(residual)[1] == pytest.approx(0.986, abs=0.002)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dt": 0.1}, r"blew up at time 0\.\d+ .*dt=0.05"),
        ({"y": np.zeros((8, 7))}, "shapes"),
        ({"x": np.full(8, np.nan)}, "missing"),
        ({"dt": 0}, "dt"),
        ({"every": 0}, "every"),
        ({"steps": 10**12}, "past the limit"),
    ],
)
def test_bad_runs_say_why(change, cause):
    x, y = start(l96.Lorenz96())
    with pytest.raises(ValueError, match=cause):
        l96.Lorenz96().integrate(**{"x": x, "y": y, "dt": 0.005, "steps": 500} | change)


def test_the_closed_model_agrees_with_scipy():
    closure = l96.fit_closure("paper-mean", seed=0)
    x = closure.states[50]

    def closed(_, X):
        return (
            (np.roll(X, -1) - np.roll(X, 2)) * np.roll(X, 1) - X + 10 + closure.mean(l96.stencil(X))
        )

    expected = solve_ivp(closed, (0, 0.5), x, rtol=1e-8).y[:, -1]
    assert closure.forecast(x, 0.5, members=1, seed=0)[0, -1] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("memory", [0, 0.05])
def test_the_noise_has_the_stated_size_and_memory(memory):
    """With one site there is no advection, and dX/dt = −X + noise has a known variance."""
    states, system = np.linspace(-3, 3, 7)[:, None], l96.Lorenz96(K=1, F=0)
    closure = l96.Closure(lambda S: 0 * S[:, 0], states, lambda S: 0 * S[:, 0] + 2, system=system)
    x = closure.with_noise(0.5, memory, frequency=2).rollout(20_000, seed=0).x
    expected = (1 / (1 + 1 / memory + 4j * np.pi)).real if memory else 0.005 / 2
    assert x.var() == pytest.approx(expected, rel=0.05)


def test_a_closure_that_runs_away_says_when_and_what_to_try():
    with pytest.raises(l96.UnstableRun, match=r"into its burn-in.*try"):
        l96.Closure(lambda S: 3 * S[:, 1], l96.reference_run()[:500]).rollout(100, seed=0)
    with pytest.raises(l96.UnstableRun, match="left the attractor"):
        l96.Closure(lambda S: 0 * S[:, 1] - 10, l96.reference_run()[:500]).rollout(100, seed=0)


def test_the_papers_size_gives_the_replicated_medians():
    medians = [np.median(values) for values in l96.replicate(range(30)).values()][:8]
    lows, highs = (
        [0.097, 0.016, 0.006, 7, 3.1, 1.6, 0.67, 1.77],
        [0.183, 0.077, 0.042, 9.7, 6.1, 3.8, 0.75, 2.28],
    )
    assert (np.array(lows) < medians).all() and (medians < np.array(highs)).all()


@pytest.mark.parametrize("seed", [0, 31, 32])
def test_noise_restores_what_the_mean_suppresses(seed):
    mean, stochastic, calibrated = (
        l96.compare_climates(
            l96.fit_closure(name, seed=seed).rollout(2000, seed=seed).x, l96.reference_run()
        )
        for name in ("mean", "stochastic", "calibrated")
    )
    assert mean.energy_variance.high < 0.3 < stochastic.energy_variance.estimate < 0.85
    assert calibrated.energy_variance.estimate == pytest.approx(1, abs=0.1)
    assert calibrated.x_variance.estimate == pytest.approx(1, abs=0.02)
    assert calibrated.mean_energy.estimate == pytest.approx(1, abs=0.02)
    assert calibrated.energy_autocorrelation_error <= 0.09
    assert calibrated.x_autocorrelation_error <= 0.02


def test_only_the_calibrated_forecast_knows_its_error():
    truth = l96.reference_run()
    skills = [
        l96.forecast_skill(l96.fit_closure(n, seed=0), truth, seed=0, duration=2)
        for n in ("mean", "calibrated")
    ]
    assert skills[0].spread.max() < 1e-9
    assert skills[1].spread[10:] == pytest.approx(skills[1].error[10:], rel=0.3)
    assert skills[1].crps[-1] < 0.8 * skills[0].crps[-1]


def test_intervals_allow_for_autocorrelation():
    runs = l96.reference_run().reshape(40, -1, 8)
    ratios = [
        l96.compare_climates(a, b).energy_variance
        for a, b in zip(runs[::2], runs[1::2], strict=True)
    ]
    assert sum(low <= 1 <= high for _, low, high in ratios) >= 16
