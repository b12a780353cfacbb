"""Random fields, and the scores for vectors, against closed forms and other methods."""

import pickle

import numpy as np
import pytest
import scoringrules
from scipy import integrate, stats

import course_lib as cl
from course_lib.fields import BurgersField, GaussianField

FIELDS = [GaussianField(), GaussianField(15, 3, slope=5), GaussianField(8, 2, dimensions=2)]


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_a_regression_on_samples_finds_the_exact_mean_covariance_and_floor(field):
    x, y = field.sample(20_000, seed=0)
    slopes = np.linalg.lstsq(x, y)[0]
    assert y.var() == pytest.approx(1, rel=0.03)
    assert np.abs(x @ slopes - field.mean(x)).mean() < 0.02
    assert np.cov((y - x @ slopes).T) == pytest.approx(field.covariance, abs=0.05)
    assert np.mean((y - x @ slopes) ** 2) == pytest.approx(field.floor, rel=0.02)


@pytest.mark.parametrize("field", FIELDS, ids=repr)
def test_draws_keep_the_averages_and_have_the_conditional_law(field):
    x, _ = field.sample(1, seed=0)
    [G] = cl.draw_many(field.draw, x, 20_000, seed=1)
    assert np.abs(field.coarsen(G) - x).max() < 1e-10
    assert G.mean(axis=0) == pytest.approx(field.mean(x[0]), abs=0.03)
    assert np.cov(G.T) == pytest.approx(field.covariance, abs=0.05)
    assert pickle.loads(pickle.dumps(field)).draw(x[0], 0).shape == (field.points,)


def test_a_square_is_averaged_over_square_blocks():
    averages = GaussianField(4, 2, dimensions=2).coarsen(np.arange(16))
    assert averages == pytest.approx([2.5, 4.5, 10.5, 12.5])


@pytest.mark.parametrize(
    "options", [{}, {"time": 0.05, "viscosity": 0.02, "waves": 16}, {"time": 2, "viscosity": 1}]
)
def test_the_cole_hopf_formula_agrees_with_time_steps(options):
    field = BurgersField(size=1024, **options)
    noise = np.random.default_rng(3).standard_normal((2, field.waves))
    kappa = np.arange(513)
    start = np.zeros(513, complex)
    start[1 : field.waves + 1] = 512 * (noise[0] - 1j * noise[1]) / np.sqrt(field.waves)
    kept = 513 if field.viscosity < 1 else 24

    def rates(_, waves):
        flux = np.fft.rfft(np.fft.irfft(waves, 1024) ** 2 / 2)[:kept]
        return -1j * kappa[:kept] * flux - field.viscosity * kappa[:kept] ** 2 * waves

    end = integrate.solve_ivp(rates, (0, field.time), start[:kept], rtol=1e-6).y[:, -1]
    assert field.fine(1, seed=3)[0] == pytest.approx(np.fft.irfft(end, 1024), abs=1e-4)


def test_burgers_is_far_from_gaussian_even_given_its_averages():
    x, y = BurgersField().sample(2000, seed=0)
    residual = y - x @ np.linalg.lstsq(x, y)[0]
    assert stats.skew(np.diff(residual), axis=None) < -2


def test_the_scores_agree_with_scoringrules():
    rng = np.random.default_rng(0)
    y, G, w = rng.normal(size=(9, 5)), rng.gamma(2, size=(9, 7, 5)), rng.random((5, 5))
    options = {"estimator": "fair", "backend": "numpy"}
    assert cl.energy_score(y, G) == pytest.approx(scoringrules.es_ensemble(y, G, **options).mean())
    for weights, order in (None, 0.5), (w, 1.5):
        each = None if weights is None else np.broadcast_to(weights, (9, 5, 5))
        expected = scoringrules.vs_ensemble(y, G, w=each, p=order, **options).mean()
        assert cl.variogram_score(y, G, weights, order) == pytest.approx(expected)
    assert cl.energy_score(y[:, :1], G[..., :1]) == pytest.approx(cl.crps(y[:, 0], G[..., 0]))


@pytest.mark.parametrize("count", [2, 10])
def test_the_true_law_has_its_closed_form_scores_with_any_number_of_draws(count):
    rng = np.random.default_rng(0)
    y, G = rng.normal(size=(40_000, 2)), rng.normal(size=(40_000, count, 2))
    assert cl.energy_score(y, G) == pytest.approx(np.sqrt(np.pi) / 2, rel=0.02)
    assert cl.variogram_score(y, G, order=1) == pytest.approx(4 * (1 - 2 / np.pi), rel=0.04)
    assert cl.rank_histogram(y, G) == pytest.approx(1 / (count + 1), abs=0.01)


@pytest.mark.parametrize("seed", [11, 12, 13])
def test_only_the_variogram_score_clearly_notices_independent_noise(seed):
    field, rng = GaussianField(), np.random.default_rng(seed)
    x, y = field.sample(1000, rng)
    exact = cl.draw_many(field.draw, x, 9, rng)
    noise = np.sqrt(np.diag(field.covariance)) * rng.normal(size=exact.shape)
    independent = field.mean(x)[:, None] + noise
    assert np.mean((exact - y[:, None]) ** 2) == pytest.approx(2 * field.floor, rel=0.03)
    assert cl.energy_score(y, independent) == pytest.approx(cl.energy_score(y, exact), rel=0.02)
    worse, best = (cl.variogram_score(y, G, np.eye(64, k=1)) for G in (independent, exact))
    assert 1.2 < worse / best < 1.3


def test_ranks_keep_components_apart_and_share_ties():
    y = np.tile([0.0, 10, 20], (3000, 1))
    G = y[:, None] + np.array([-1, 0, 1])[:, None]
    assert cl.rank_histogram(y, G) == pytest.approx([0, 0.5, 0.5, 0], abs=0.02)


def test_a_wave_has_half_its_squared_height_at_its_wavenumber():
    s = 2 * np.pi * np.arange(16) / 16
    assert cl.spectrum(2 * np.sin(3 * s)) == pytest.approx(2 * np.eye(9)[3])
    slanted = np.cos(3 * s[:, None] - 4 * s).ravel()
    assert cl.spectrum(slanted, dimensions=2) == pytest.approx(np.eye(12)[5] / 2)
    y = np.random.default_rng(0).normal(size=(3, 4, 15))
    assert cl.spectrum(y).sum() == pytest.approx(np.mean(y**2))
    assert cl.octaves(np.arange(11)).tolist() == [1, 2, 7, 26, 19]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GaussianField(coarse=7), "equal blocks"),
        (lambda: GaussianField(128, dimensions=2), "number of points"),
        (lambda: GaussianField().mean(np.ones((8, 64))), "8 values"),
        (lambda: BurgersField(viscosity=0), "viscosity"),
        (lambda: BurgersField(dimensions=2), "dimensions"),
        (lambda: cl.energy_score(np.ones((4, 3)), np.ones((4, 3))), "draws must"),
        (lambda: cl.energy_score(np.ones((4, 3)), np.ones((4, 3, 5))), "draws must"),
        (lambda: cl.variogram_score([[1, 2]], [[[1, 2]]], -np.ones((2, 2))), "negative"),
        (lambda: cl.figures.super_resolution(GaussianField()), "dimensions=2"),
        (lambda: cl.explorers.enlarging(FIELDS[2]), "dimensions=1"),
        (lambda: cl.spectrum(np.ones(8), dimensions=2), "equal sides"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
