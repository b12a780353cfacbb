"""`fit_conditional` with several outputs."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import course_lib as cl
from course_lib.objectives._machinery import joint_scaling
from course_lib.objectives._machinery.rows import Rows
from course_lib.objectives.base import Batch
from course_lib.objectives.conditional import JOINT, OBJECTIVES
from course_lib.objectives.joint import JointDiffusion, JointGaussian

RNG = np.random.default_rng
FIELD = cl.fields.GaussianField(size=16, coarse=4)
X, Y = FIELD.sample(1500, seed=0)


@pytest.fixture(scope="module", params=JOINT)
def model(request):
    return cl.fit_conditional(request.param, X, Y, steps=40)


@pytest.fixture
def no_stacks(monkeypatch):
    """The stack of learners is most of the time that a few outputs take."""
    monkeypatch.setattr(joint_scaling, "FEW_OUTPUTS", 0)


def test_outputs_are_the_last_axis(model):
    x = X[:3]
    assert (
        model.mean(x).shape == model.sample(x, 0).shape == model.quantile(x, 0.5).shape == (3, 16)
    )
    assert model.sample(x, 0, count=5).shape == (3, 5, 16)
    quantiles = model.quantile(x, [0.05, 0.5, 0.95])
    assert (np.diff(quantiles, axis=1) >= 0).all()
    assert model.interval(x) == pytest.approx(quantiles[:, [0, 2]])
    assert model.mean(x[1:2]) == pytest.approx(model.mean(x)[1:2], abs=1e-5)


def test_draws_keep_the_coarse_averages_and_have_the_exact_law(model):
    x = X[:1]
    draws = model.sample(x, 0, count=4000)[0]
    assert np.abs(FIELD.coarsen(draws) - x).max() < 1e-9
    assert np.mean((model.mean(x) - FIELD.mean(x)) ** 2) < 0.03 * FIELD.floor
    if model.name == "squared":
        assert draws.var(axis=0).mean() < 0.01 * FIELD.floor
        return
    assert np.abs(np.cov(draws.T) - FIELD.covariance).max() < 0.2 * FIELD.floor
    low, high = model.interval(x)[0]
    assert np.mean((low < draws) & (draws < high), axis=0) == pytest.approx(0.9, abs=0.035)


def test_a_model_survives_pickle_and_a_file(model, tmp_path):
    model.save(tmp_path / "field.model")
    for again in pickle.loads(pickle.dumps(model)), cl.load_model(tmp_path / "field.model"):
        assert np.array_equal(again.sample(X[:3], 1), model.sample(X[:3], 1))


def test_the_cache_returns_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    first = cl.fit_conditional("gaussian", X, Y, steps=5, cache=True)
    monkeypatch.setattr("course_lib.objectives.conditional.train", None)
    second = cl.fit_conditional("gaussian", X, Y, steps=5, cache=True)
    assert np.array_equal(first.sample(X[:3], 0), second.sample(X[:3], 0))


@pytest.mark.parametrize("objective", sorted({"auto", *OBJECTIVES} - set(JOINT)))
def test_the_other_objectives_name_those_that_can(objective):
    with pytest.raises(ValueError, match=r"16 columns.*squared, gaussian"):
        cl.fit_conditional(objective, X, Y)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (Y.reshape(-1, 4, 4), "reshape"),
        (Y[:-1], "rows differ"),
        (np.c_[Y, np.full(len(Y), np.nan)], "column 16 is missing"),
        (np.ones_like(Y), "constant"),
        (np.c_[X, 2 * X], "exact function"),
        (np.zeros((2, 4097)), "the most is 4,096"),
        (pd.DataFrame({"a": Y[:, 0], "town": "Ely"}), "'town' must hold real numbers"),
    ],
)
def test_bad_outputs_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        cl.fit_conditional("gaussian", X, y, steps=1)


def test_a_gap_or_a_stray_in_any_column_costs_only_its_row():
    y = Y.copy()
    y[3, 5], y[7, 9] = np.nan, -9999
    with pytest.warns(UserWarning) as said:
        model = cl.fit_conditional("gaussian", X, y, steps=5)
    assert "no output" in str(said[0].message) and "column 9: Row 7 (y = -9999)" in str(
        said[1].message
    )
    clean = cl.fit_conditional("gaussian", *(np.delete(a, [3, 7], 0) for a in (X, Y)), steps=5)
    assert model.sample(X[:3], 0) == pytest.approx(clean.sample(X[:3], 0))


@pytest.mark.parametrize("rows", [1, 100])
def test_a_code_in_every_column_is_named_once(rows):
    y = Y.copy()
    y[:rows] = -9999
    with pytest.warns(UserWarning, match="y = -9999") as said:
        Rows.of(X, y, None)
    assert len(said) == 1


def test_the_long_tails_of_many_outputs_are_not_strays():
    assert len(Rows.of(X[:500], np.exp(1.5 * RNG(0).normal(size=(500, 200))), None).y) == 500


def test_diffusion_learns_modes_that_only_the_joint_law_shows(no_stacks):
    rng = RNG(0)
    y = rng.choice([-1, 1], (1000, 1)) + 0.2 * rng.normal(size=(1000, 2))
    model = cl.fit_conditional("diffusion", rng.random(1000), y, steps=400)
    draws = model.sample([0.5], 0, count=2000)[0]
    assert np.mean(np.abs(draws.mean(axis=1)) < 0.5) < 0.12  # a Gaussian puts 38% there
    assert np.corrcoef(draws.T)[0, 1] > 0.9


def test_the_gaussian_learns_a_correlation_that_changes_with_x(no_stacks):
    x, (a, b) = np.tile([-1, 1], 500), RNG(0).normal(size=(2, 1000))
    model = cl.fit_conditional("gaussian", x, np.c_[a, 0.8 * x * a + 0.6 * b], steps=150)
    found = [np.corrcoef(draws.T)[0, 1] for draws in model.sample([-1, 1], 0, count=2000)]
    assert found == pytest.approx([-0.8, 0.8], abs=0.08)


def test_a_sampler_keeps_the_spectrum_of_shocks_at_any_number_of_levels():
    x, y = cl.fields.BurgersField(size=32).sample(1000, seed=0)
    model = cl.fit_conditional("diffusion", x, y, steps=150)
    for sampler in model, model.with_options(levels=2):
        ratios = cl.octaves(cl.spectrum(sampler.sample(x, 1, count=2))) / cl.octaves(cl.spectrum(y))
        assert ratios == pytest.approx(1, abs=0.08)


def test_a_frame_with_mixed_units_a_constant_and_a_curved_mean():
    rng = RNG(0)
    x = pd.DataFrame({"u": rng.uniform(-1, 1, 300)})
    a, b = 0.1 * rng.normal(size=(2, 300))
    y = pd.DataFrame({"Pa": 1e6 * (x.u**2 + a), "fixed": 0.1, "m": 1e-6 * (0.8 * a + 0.6 * b)})
    model = cl.fit_conditional("gaussian", x, y, steps=20)
    pascals, fixed, metres = model.sample(pd.DataFrame({"u": [0.8]}), 0, count=2000)[0].T
    assert (fixed == 0.1).all()
    assert [pascals.mean(), pascals.std(), 1e12 * metres.std()] == pytest.approx(
        [6.4e5, 1e5, 1e5], rel=0.15
    )
    assert np.corrcoef(pascals, metres)[0, 1] == pytest.approx(0.8, abs=0.07)
    with pytest.raises(ValueError, match="only 2 direction"):
        model.log_density(y, x)


def test_the_density_is_that_of_the_draws_and_finds_columns_by_name(no_stacks, monkeypatch):
    monkeypatch.setattr(joint_scaling, "MOST_LEARNED", 2)  # so that the third is left to noise
    y = pd.DataFrame(Y[:, :3] * [1, 10, 100], columns=list("abc"))
    model = cl.fit_conditional("gaussian", X, y, steps=20)
    draws = model.sample(X[:1], 0, count=20_000)[0]
    expected = stats.multivariate_normal(draws.mean(axis=0), np.cov(draws.T)).logpdf(draws[:9])
    shuffled = pd.DataFrame(draws[:9], columns=list("abc"))[list("cab")]
    assert model.log_density(shuffled, X[:1]) == pytest.approx(expected, abs=0.1)


def test_the_gaussian_density_and_draws_have_the_stated_covariance():
    mu, s, Ft = np.arange(3.0), np.array([1, 2, 0.5]), RNG(0).normal(size=(2, 3))

    class Fixed(JointGaussian):
        def parts(self, theta, x):
            return tuple(np.repeat([part], len(x), axis=0) for part in (mu, s, Ft))

    covariance = np.outer(s, s) * (np.eye(3) + Ft.T @ Ft)
    y = Fixed().draw(None, np.zeros((50_000, 1)), RNG(1))
    assert np.cov(y.T) == pytest.approx(covariance, abs=0.06)
    expected = stats.multivariate_normal(mu, covariance).logpdf(y[:5])
    assert Fixed().log_density(None, y[:5], y[:5]) == pytest.approx(expected)


def test_with_the_exact_velocity_the_sampler_draws_the_law():
    mu, s = np.array([0.5, -1]), np.array([0.4, 1.5])

    class Exact(JointDiffusion):
        def velocity(self, theta, u, phi, x):
            cos, sin = np.cos(phi), np.sin(phi)
            gain = cos * sin * (1 - s**2) / (s**2 * cos**2 + sin**2)
            return gain * (u - mu * cos) - mu * sin

    x, diffusion = np.zeros((20_000, 1)), Exact()
    diffusion.start(Batch(x, np.zeros((1, 2)), x, 1), RNG(0))
    y = diffusion.draw(None, x, RNG(0))
    assert y.mean(axis=0) == pytest.approx(mu, abs=0.05)
    assert y.std(axis=0) == pytest.approx(s, rel=0.04)
