"""The parts of a closure and of its scores, each against a plainer calculation."""

from dataclasses import replace

import numpy as np
import pytest
import scoringrules
from scipy import optimize, stats
from scipy.signal import lfilter
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

import course_lib as cl
from course_lib import lorenz96 as l96
from course_lib.lorenz96 import calibration, replication
from course_lib.lorenz96.bumps import fit_bumps
from course_lib.lorenz96.climate import autocorrelation_error

RNG = np.random.default_rng(0)
STATES = RNG.normal(2, 3, (300, 8))
S = l96.stencil(STATES)
# With one site there is no advection, so dX/dt = −X + F + C is linear.
ONE_SITE = l96.Closure(
    lambda S: 0 * S[:, 0],
    np.linspace(-6, 6, 7)[:, None],
    lambda S: 0 * S[:, 0] + 2,
    system=l96.Lorenz96(K=1, F=0),
)


def test_a_stencil_reaches_round_the_ring():
    assert l96.stencil([[1, 2, 3, 4, 5]], reach=2)[0].tolist() == [4, 5, 1, 2, 3]


def test_the_scale_has_the_least_penalised_loss_and_is_capped_off_the_data():
    x = stats.zscore(S[:400, 0])
    r = 50 * np.exp(0.6 * x) * np.random.default_rng(1).normal(size=400)

    def loss(gamma):
        return -stats.norm.logpdf(r, 0, np.exp(gamma @ [x**0, x])).mean() + 0.01 * gamma[1] ** 2

    a, b = optimize.minimize(loss, [4, 0], tol=1e-9).x
    expected = np.exp(a + b * np.array([x.min(), 0, 1, x.max()]))
    assert l96.fit_scale(x, r, degree=1)([-99, 0, 1, 99]) == pytest.approx(expected, rel=1e-4)


def test_bumps_are_a_ridge_regression_on_what_a_line_leaves():
    C = np.sin(S[:, 0]) - S[:, 1]
    fit = fit_bumps(S, C, seed=1, count=200)
    assert len(np.unique(fit.centres, axis=0)) == 200
    line = stats.linregress(S[:, 1], C)
    trend = line.intercept + line.slope * S[:, 1]
    Phi = rbf_kernel(S, fit.centres, gamma=1 / (2 * (0.7 * S.std()) ** 2))
    ridge = Ridge(1e-6 * len(S), fit_intercept=False).fit(Phi, C - trend)
    assert fit.predict(S) == pytest.approx(trend + ridge.predict(Phi), abs=1e-7)


def test_the_papers_closures_are_a_cubic_on_its_first_180_snapshots():
    run = l96.Lorenz96().simulate(150, seed=2, interval=0.5)
    stencils, forcing = l96.stencil_pairs(run.x[:180], run.forcing[:180])
    cubic = cl.fit_polynomial(stencils, forcing, 3).predict
    mean, noisy = (l96.fit_closure(f"paper-{name}", seed=2) for name in ("mean", "stochastic"))
    assert mean.mean(S) == pytest.approx(cubic(S)) and mean.scale is None
    scale = l96.fit_scale(stencils, forcing - cubic(stencils), degree=2)
    assert noisy.scale(S) == pytest.approx(scale(S))

    found = l96.replicate([2])
    assert all(len(values) == 1 for name, values in found.items() if "Var(E)" not in name)
    stencils, forcing = l96.stencil_pairs(run.x[180:240], run.forcing[180:240])
    r = forcing - cubic(stencils)
    assert found["residual mean square"] == pytest.approx(np.mean(r**2))
    assert found["diagnostic R²"] == pytest.approx(1 - np.mean(r**2) / forcing.var())
    psi = cl.bases.monomials(stats.zscore(stencils), 6)[:, 20:]
    assert found["max e, degree 3"] == pytest.approx(cl.effect_size(r, psi).max())
    t = cl.clustered_t(r, psi, np.repeat(range(60), 8))
    assert found["clustered t, degree 3"] == pytest.approx(np.abs(t).max())


def test_a_replication_leaves_out_only_the_rollouts_that_blow_up(monkeypatch, tmp_path):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    reference = STATES[::-1]

    def rollout(closure, duration, seed):
        if closure.scale is None:
            raise l96.UnstableRun
        return l96.Rollout(reference * duration / 250)

    monkeypatch.setattr(l96.Closure, "rollout", rollout)
    monkeypatch.setattr(replication, "reference_run", lambda: reference)
    found = l96.replicate([0])
    assert len(found["Var(E), mean closure"]) == 0
    assert found["Var(E), stochastic"] == pytest.approx([2**4])


def test_the_papers_numbers_are_as_printed():
    printed = [0.193, 0.047, 0.0034, 7.96, 4.84, 1.43, 0.743, 1.82, 0.046, 0.531]
    assert list(l96.PAPER.values()) == printed


def test_a_shift_adds_to_the_drive_and_no_scale_means_no_noise():
    system = l96.Lorenz96(K=1, F=1)
    closure = l96.Closure(ONE_SITE.mean, ONE_SITE.states, shift=0.5, system=system)
    runs = closure.forecast([3], 1, members=2, seed=0)[:, :, 0]
    assert runs == pytest.approx(np.tile(1.5 + 1.5 * np.exp(-np.linspace(0.05, 1, 20)), (2, 1)))
    rollout = closure.rollout(2, seed=0).x
    assert rollout.shape == (40, 1) and rollout == pytest.approx(1.5, abs=1e-7)


@pytest.mark.parametrize(("memory", "frequency"), [(0.5, 0), (0.5, 0.4), (0.2, 1)])
def test_noise_that_swings_has_the_stated_spectrum(memory, frequency):
    x = ONE_SITE.with_noise(0.5, memory, frequency).rollout(8000, seed=0).x
    expected = (1 / (1 + 1 / memory + 2j * np.pi * frequency)).real
    assert x.var() == pytest.approx(expected, rel=0.08)


def test_the_fingerprint_tells_closures_apart():
    others = [replace(ONE_SITE, mean=lambda S: S[:, 0] / 9), ONE_SITE.with_dials(shift=1)]
    assert len({each.fingerprint() for each in [ONE_SITE, replace(ONE_SITE), *others]}) == 3


def test_forecast_skill_is_its_three_definitions():
    truth = np.random.default_rng(1).normal(size=(22, 1))
    skill = l96.forecast_skill(ONE_SITE, truth, seed=4, duration=0.15, starts=3, members=5)
    rng = np.random.default_rng(4)
    runs = np.array([ONE_SITE.forecast(truth[i], 0.15, 5, seed=rng)[..., 0] for i in (0, 7, 14)])
    assert skill.lead == pytest.approx([0.05, 0.1, 0.15])
    for lead in range(3):
        G, y = runs[:, :, lead], truth[[1 + lead, 8 + lead, 15 + lead], 0]
        score = scoringrules.crps_ensemble(y, G, estimator="fair", backend="numpy").mean()
        assert skill.crps[lead] == pytest.approx(score)
        assert skill.spread[lead] ** 2 == pytest.approx(6 / 5 * stats.tvar(G, axis=1).mean())
        assert skill.error[lead] ** 2 == pytest.approx(np.mean((G.mean(axis=1) - y) ** 2))


def test_autocorrelations_are_those_of_an_ar_process():
    noise = np.random.default_rng(0).normal(size=(20_000, 8))
    series = 5 + lfilter([1], [1, -0.9], noise, axis=0)
    assert l96.autocorrelation(series) == pytest.approx(0.9 ** np.arange(41), abs=0.02)
    assert l96.autocorrelation([3] * 9, 2).tolist() == [1, 1, 1]
    difference = (l96.autocorrelation(series) - l96.autocorrelation(noise))[1:]
    assert autocorrelation_error(series, noise) ** 2 == pytest.approx(np.mean(difference**2))


def test_a_ratio_of_climates_has_the_interval_of_its_batches():
    rng = np.random.default_rng(0)
    x, reference = rng.normal(3, 2, (2000, 8)), rng.normal(1, 1, (4000, 8))
    found = l96.compare_climates(x, reference)
    for ratio, terms in [
        (found.mean_energy, l96.energy),
        (found.energy_variance, lambda run: (l96.energy(run) - l96.energy(run).mean()) ** 2),
        (found.x_variance, lambda run: (run - run.mean()) ** 2),
    ]:
        top, bottom = (terms(run).reshape(20, -1).mean(axis=1) for run in (x, reference))
        relative = np.hypot(stats.sem(top) / top.mean(), stats.sem(bottom) / bottom.mean())
        ends = stats.t.interval(0.95, 19, 1, relative)
        assert ratio == pytest.approx(top.mean() / bottom.mean() * np.array([1, *ends]))
    assert "Var(E) ratio" in repr(found) and "<table" in found._repr_html_()
    spike = np.r_[np.full((1, 8), 99), x[1:]]
    assert l96.compare_climates(spike, x).energy_variance.low == 0
    for runs, cause in [((x[1:], x), "100 time units"), ((x, 0 * x), "constant")]:
        with pytest.raises(ValueError, match=cause):
            l96.compare_climates(*runs)


@pytest.mark.parametrize(("memory", "frequency", "seed"), [(0.4, 0, 1), (0.2, 0, 2), (0.4, 1.5, 3)])
def test_calibration_recovers_the_noise_that_made_the_climate(memory, frequency, seed):
    closure = replace(ONE_SITE, states=ONE_SITE.states + 3, dt=0.025, system=l96.Lorenz96(K=1, F=3))
    climate = closure.with_noise(0.8, memory, frequency).rollout(20_000, seed=99).x
    found = calibration.calibrate(closure, climate, seed)
    assert (found.memory, found.frequency) == (memory, frequency)
    assert found.amplitude == pytest.approx(0.8, rel=0.15)
    assert abs(found.shift) <= 0.04


class Dials:
    """Stands in for a closure. Its climate is the training run's, spoiled as its dials go wrong."""

    TRUTH = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=(400, 8)), axis=0)
    NOISE = np.random.default_rng(1).normal(size=(400, 8))

    def __init__(self, right, **dials):
        self.right, self.dials = right, {"amplitude": 1, "shift": 0, "drag": 0} | dials
        vars(self).update(self.dials)

    def with_dials(self, **dials):
        return type(self)(self.right, **self.dials | dials)

    def with_noise(self, amplitude, memory, frequency):
        return self.with_dials(amplitude=amplitude, memory=memory, frequency=frequency)

    def fingerprint(self):
        return repr(self.right)

    def rollout(self, duration, seed):
        misses = np.abs(np.subtract([self.memory, self.frequency, self.shift], self.right))
        if misses[1] > 2:
            raise l96.UnstableRun
        x = self.TRUTH + misses @ [1, 0.2, 1] * self.NOISE
        variance = l96.energy(self.TRUTH).var() * (self.amplitude / 0.7) ** 1.5
        return l96.Rollout(x * (variance / l96.energy(x).var()) ** 0.25)


@pytest.mark.parametrize(
    "right",
    [
        (0.1, 0, -0.03),
        (0.2, 1.5, -0.015),
        (0.4, 2, 0),
        (0.1, 2.5, 0.01),
        (0.2, 3, 0.025),
        (0.4, 0, 0.04),
    ],
)
def test_calibration_finds_each_setting_in_its_range(right):
    found = calibration.calibrate(Dials(right), Dials.TRUTH, seed=0)
    assert (found.memory, found.frequency, found.shift) == right
    assert found.amplitude == pytest.approx(0.7)


@pytest.mark.parametrize(("error", "chosen"), [(0.0749, 0.1), (0.0751, 0.2)])
def test_calibration_weighs_an_error_of_x_four_times_that_of_the_energy(monkeypatch, error, chosen):
    """One memory has errors (0.4, `error`), and another (0.5, 0). They tie when 4 error = 0.3."""

    class Marked(Dials):
        def rollout(self, duration, seed):
            return l96.Rollout(np.sqrt(self.memory) * np.array([[1.0], [0]]))

    def stated_error(series, _):
        memory = 2 * series[0] if series.ndim == 1 else series[0, 0] ** 2
        return {0.1: (0.4, error), 0.2: (0.5, 0), 0.4: (9, 9), 0: (9, 9)}[round(memory, 1)][
            series.ndim - 1
        ]

    monkeypatch.setattr(calibration, "autocorrelation_error", stated_error)
    assert calibration.calibrate(Marked(error), Dials.TRUTH, seed=0).memory == chosen


@pytest.mark.parametrize("survives", [0, 3000])
def test_calibration_leaves_a_closure_alone_if_noise_spoils_the_timing_of_x(survives):
    class Fragile(Dials):
        def rollout(self, duration, seed):
            is_spoiled = self.amplitude > 0 and duration > survives
            return l96.Rollout(self.TRUTH + 0.5 * self.NOISE * is_spoiled)

    found = calibration.calibrate(Fragile(survives), Dials.TRUTH, seed=0)
    assert (found.amplitude, found.shift, found.drag) == (0, 0, 0)


def test_noise_is_new_at_each_step_unless_a_memory_is_given():
    closure = ONE_SITE.with_dials(memory=1, frequency=1).with_noise(2)
    assert (closure.amplitude, closure.memory, closure.frequency) == (2, 0, 0)


def test_a_rollout_starts_beside_a_training_state():
    frozen = l96.Closure(lambda S: S[:, 1], np.array([[-4.0], [4]]), system=ONE_SITE.system)
    ends = np.abs([frozen.rollout(0.05, seed=seed).x[0, 0] for seed in range(30)])
    assert ends.mean() == pytest.approx(4, abs=0.01) and ends.std() == pytest.approx(0.01, rel=0.5)


def test_forecasts_start_evenly_through_the_truth_by_default():
    starts = []

    class Recording:
        def forecast(self, start, duration, members, seed):
            starts.append(start[0])
            return np.zeros((members, round(20 * duration), 1))

    skill = l96.forecast_skill(Recording(), np.arange(20_000.0), seed=0)
    assert starts == list(range(0, 200 * 99, 99)) and skill.lead[-1] == 4


def test_a_simulation_starts_on_the_attractor_and_goes_on_where_it_ended():
    system = l96.Lorenz96(K=5, J=3)
    short, long = (system.simulate(duration, seed=1, interval=0.1) for duration in (1, 1.5))
    rest = system.integrate(short.final_x, short.final_y, dt=0.005, steps=100, every=20)
    assert rest.x == pytest.approx(long.x[10:]) and rest.interval == pytest.approx(0.1)
    assert l96.energy(short.x[0]) > 3
