"""What is rolled out is the student's model, and its scores are results even when it fails."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from course_lib import figures
from course_lib import lorenz96 as l96
from course_lib.lorenz96._machinery.true_runs import true_run
from course_lib.lorenz96._machinery.weather import ensembles

RUN = l96.Lorenz96().simulate(200, seed=0)
ONE_SITE = l96.Lorenz96(K=1, F=0)


def drag(S):
    return -0.85 * S[:, 1]


def noisy_drag(x, rng):
    return -0.85 * x + rng.normal(0, 2, x.shape)


def spread(closure):
    return closure.forecast(RUN.x[0], 0.5, 8, seed=0)[:, -1].std(axis=0).mean()


def held_steps(closure, x, steps, dt=0.005, F=10):
    for _ in range(steps):
        C = closure(x)
        x = solve_ivp(
            lambda _, X, C=C: (np.roll(X, -1) - np.roll(X, 2)) * np.roll(X, 1) - X + F + C,
            (0, dt),
            x,
            rtol=1e-10,
        ).y[:, -1]
    return x


@pytest.mark.parametrize("size", [2, 1e-4])
def test_a_mean_that_draws_its_own_noise_keeps_it(size):
    rng = np.random.default_rng(0)
    closure = l96.Closure(lambda S: drag(S) + rng.normal(0, size, len(S)), RUN.x)
    assert not closure.is_tabulated and spread(closure) > size / 50


def test_a_rough_mean_is_called_and_a_smooth_one_is_tabulated():
    tree = DecisionTreeRegressor(max_depth=6).fit(*l96.training_pairs(RUN))
    closure = l96.Closure(tree.predict, RUN.x)
    expected = held_steps(lambda x: tree.predict(l96.stencil(x)), RUN.x[0], 20)
    assert closure.forecast(RUN.x[0], 0.1, 1, seed=0)[0, -1] == pytest.approx(expected, abs=1e-5)
    assert l96.Closure(drag, RUN.x).is_tabulated
    assert not l96.Closure(drag, RUN.x, scale=lambda S: S[:, 0] % 1).is_tabulated
    assert not l96.Closure(lambda S: drag(S) - drag(S).mean(), RUN.x).is_tabulated
    assert closure.fingerprint() != closure.fingerprint()


def test_a_called_closure_has_the_dials_of_a_tabulated_one():
    states = np.linspace(-6, 8, 7)[:, None]
    tabled = l96.Closure(lambda S: 0, states, 2, 0.5, 0.5, 0.4, 1, 0.05, ONE_SITE, drag=1)
    called = replace(tabled, mean=lambda S: 1e-6 * np.sin(99 * S[:, 0]))
    assert tabled.is_tabulated and not called.is_tabulated
    variance = (1 / (2 + 1 / 0.5 + 2j * np.pi * 0.4)).real / 2
    for closure in (tabled, called):
        x = closure.rollout(4000, seed=0).x
        assert (x.mean(), x.var()) == pytest.approx((1, variance), rel=0.08)


def test_every_way_to_ask_for_noise_gives_noise():
    quiet = l96.Closure(drag, RUN.x)
    unit = spread(replace(quiet, scale=lambda S: np.ones(len(S))))
    assert spread(quiet) < 1e-12 < unit
    same = [quiet.with_noise(1), replace(quiet, amplitude=1.0), replace(quiet, scale=1)]
    same.append(replace(quiet, scale=lambda S: 1))
    assert [spread(each) for each in same] == pytest.approx([unit] * 4)
    assert spread(replace(quiet, memory=0.1)) > 2 * unit
    assert spread(pickle.loads(pickle.dumps(quiet)).with_dials(shift=0.1)) < 1e-12
    with pytest.raises(ValueError, match="scale"):
        replace(quiet, scale="large")


@pytest.mark.parametrize("F", [9, 11, 12])
def test_states_from_another_drive_need_their_system(F):
    system = l96.Lorenz96(F=F)
    states = system.simulate(50, seed=1).x
    with pytest.raises(ValueError, match="system="):
        l96.Closure(drag, states)
    closure = l96.Closure(drag, states, system=system)
    assert l96.rollout(closure, 20).x == pytest.approx(closure.rollout(20, seed=0).x)
    moved = l96.rollout(closure, 20, system=l96.Lorenz96(F=F + 2)).x
    assert l96.energy(moved).mean() > 1.1 * l96.energy(states).mean()


def test_a_move_to_another_system_keeps_the_forcing():
    closure = l96.Closure(drag, RUN.x, drag=0.5)
    system = l96.Lorenz96(F=12)
    runs = (
        each.forecast(RUN.x[0], 0.2, 1, seed=0)
        for each in (closure.moved_to(system), replace(closure, system=system))
    )
    assert next(runs) == pytest.approx(next(runs))


@pytest.mark.parametrize("name", ["paper-stochastic", "stochastic", "calibrated"])
def test_a_stochastic_closure_survives_pickle(name):
    closure = l96.fit_closure(name, seed=0)
    assert spread(pickle.loads(pickle.dumps(closure))) == spread(closure) > 0


def test_a_strong_drive_gets_a_step_that_holds():
    system = l96.Lorenz96(F=20)
    assert l96.fit_closure("paper-mean", seed=0, system=system).states.std() > RUN.x.std()
    with pytest.raises(l96.UnstableRun, match="weaker drive"):
        true_run(l96.Lorenz96(F=1e5), 1, 0)


def test_a_rollout_calls_once_a_step_after_the_true_past_and_holds_the_forcing():
    seen = []

    def whole_ring(x, rng):
        seen.append(x.copy())
        x *= -0.85  # in place, which must not reach the run
        return x + 0.1 * x.mean(axis=1, keepdims=True)

    x = l96.rollout(whole_ring, 1, system=l96.Lorenz96(F=12), members=2).x
    assert np.shape(seen) == (100 + 4000 + 100, 2, 8) and x.shape == (20, 8)
    assert np.abs(np.diff(seen, axis=0)).max() < 0.6  # no jump where the true past ends
    expected = held_steps(lambda x: -0.85 * (x + 0.1 * x.mean()), seen[4100][1], 10, F=12)
    assert x[10] == pytest.approx(expected, abs=1e-5)


class Remembering:
    dt = 0.05
    xi = 0

    def __call__(self, x, rng):
        self.xi = 0.5 * self.xi + rng.normal(size=x.shape)
        return -0.85 * x + self.xi


def test_a_seed_fixes_a_run_and_an_object_keeps_no_state_from_it():
    closure = Remembering()
    first, longer, again, other = (
        l96.rollout(closure, duration, seed=seed)
        for duration, seed in [(5, 0), (250, 0), (5, 0), (5, 1)]
    )
    assert (first.x == again.x).all() and (first.x != other.x).all()
    assert longer.x.shape == (5000, 8) and longer.members.shape == (2, 1667, 8)


def test_members_have_no_seams_in_their_autocorrelation():
    wave = np.sin(np.arange(4000) * np.pi / 5)[:, None] + 2
    members = np.array([wave[i : i + 100] for i in range(0, 140, 7)])
    assert l96.compare_climates(members, wave).x_autocorrelation_error < 0.005
    assert l96.compare_climates(np.concatenate(members), wave).x_autocorrelation_error > 0.05


@pytest.mark.parametrize(
    ("closure", "cause"),
    [
        (lambda x, rng: x.ravel(), "shape of x"),
        (lambda x, rng: None, "real numbers"),
        (lambda x, rng: x * np.nan, "NaN"),
        (lambda x, rng: 3 * x, "blew up"),
        (l96.from_regressor(None, dt=0.03), "whole multiple"),
    ],
)
def test_a_bad_closure_is_told_why(closure, cause):
    with pytest.raises(ValueError, match=cause):
        l96.rollout(closure, 1)


@pytest.mark.parametrize(("reach", "delay"), [(0, 0), (2, 0.1)])
def test_an_adapter_gives_a_model_the_inputs_that_it_was_trained_on(reach, delay):
    inputs, C = l96.training_pairs(RUN, reach, delay)
    model = LinearRegression().fit(inputs, C)
    closure = l96.from_regressor(model, reach, delay, dt=0.05)
    first = round(delay / 0.05)
    forcing = [closure(x[None], None) for x in RUN.x[: first + 11]][-1]
    assert forcing[0] == pytest.approx(model.predict(inputs[8:16]))
    assert (C[8:16] == RUN.forcing[first + 10]).all()
    assert (inputs[8:16, -1] == RUN.x[10]).all()


def test_a_learned_law_is_sampled_with_the_runs_generator():
    class Law:
        def sample(self, x, rng):
            return drag(x) + rng.normal(0, 2, len(x))

    by_adapter = l96.rollout(l96.from_conditional(Law()), 1).x
    assert by_adapter == pytest.approx(l96.rollout(noisy_drag, 1).x)


def test_forecasts_line_up_with_what_came_true():
    rng = np.random.default_rng(0)
    closure = l96.fit_closure("paper-mean", seed=0)
    tabled, truth = ensembles(closure, l96.Lorenz96(), 0, rng)
    called, _ = ensembles(Remembering(), l96.Lorenz96(), 0, rng)
    moved = np.abs(truth[:, 1] - truth[:, 0]).mean()
    for runs in (tabled, called):
        assert np.abs(runs[:, :, 0] - truth[:, None, 0]).mean() < moved / 4


def test_a_report_scores_the_closures_and_a_blow_up_is_a_result():
    closures = {"<b>mine": Remembering(), "wrong sign": lambda x, rng: 3 * x}
    report = figures.closure_report(closures, duration=200, beside=["paper-mean"])
    card = pickle.loads(pickle.dumps(report.card))
    assert list(card.results) == [*closures, "built-in paper-mean", "truth, another run"]
    x = l96.rollout(Remembering(), 200, members=40).members
    assert card["<b>mine"].climate == l96.compare_climates(x, l96.reference_run())
    assert card["<b>mine"].weather.spread[-1] > 0.1
    assert card["truth, another run"].climate.energy_variance.estimate == pytest.approx(1, abs=0.3)
    with pytest.raises(l96.UnstableRun) as failure:
        l96.rollout(closures["wrong sign"], 200, members=40)
    assert card["wrong sign"].blew_up_at == failure.value.time
    html = report._repr_html_()
    assert "blew up at time" in html and "<img" in html and "<b>" not in html
