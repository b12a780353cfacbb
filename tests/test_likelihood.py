import numpy as np
import pytest
from scipy import stats

import course_lib as cl
from course_lib import laws

GRID = np.linspace(-0.95, 0.95, 50)
Y = np.linspace(-12, 12, 4801)


def test_the_gaussian_loss_agrees_with_scipy():
    y, mean, std = np.random.default_rng(0).uniform(0.1, 2, (3, 50))
    expected = -stats.norm.logpdf(y, mean, std).mean()
    assert cl.gaussian_nll(y[:, None], mean, std) == pytest.approx(expected)
    assert cl.gaussian_nll(y, 0, 1) == pytest.approx(-stats.norm.logpdf(y).mean())
    with pytest.raises(ValueError, match="positive"):
        cl.gaussian_nll(y, mean, 0)


def test_divergence_and_entropy_have_their_closed_forms():
    truth, model = stats.norm(0.3, 0.8), stats.norm(-1, 0.05)
    expected = np.log(0.05 / 0.8) + (0.8**2 + 1.3**2) / (2 * 0.05**2) - 0.5
    assert cl.kl_divergence(truth.logpdf(Y), model.logpdf(Y), Y) == pytest.approx(expected)
    assert cl.entropy(truth.logpdf(Y), Y) == pytest.approx(truth.entropy())
    assert cl.kl_divergence(truth.logpdf(Y), stats.expon.logpdf(Y), Y) == np.inf
    with pytest.raises(ValueError, match="pass its logarithm"):
        cl.entropy(truth.pdf(Y), Y)


@pytest.mark.parametrize("law", [laws.heteroscedastic(), laws.skewed(), cl.TwoBranch(blur=0.1)])
@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_likelihood_recovers_two_moments_in_any_units(law, unit):
    x, y = law.sample(30_000, seed=1)
    model = cl.fit_gaussian(1e4 * x, unit * (y + 50), mean_degree=11, scale_degree=12)
    assert model.mean(1e4 * GRID) / unit - 50 == pytest.approx(law.mean(GRID), abs=0.06)
    assert model.std(1e4 * GRID) / unit == pytest.approx(law.std(GRID), rel=0.12)


@pytest.mark.parametrize("n", [11, 300])
def test_an_unbounded_likelihood_is_refused(n):
    x, y = cl.TwoBranch().sample(n, seed=0)
    with pytest.raises(ValueError, match="no maximum"):
        cl.fit_gaussian(x, y if n < 20 else x**2, mean_degree=8, scale_degree=8)


def test_a_scale_that_shrinks_onto_repeated_outputs_is_refused():
    x, y = np.repeat([0, 1], 4), np.array([5, 5, 5, 5, 1, 2, 3, 4.0])
    with pytest.raises(ValueError, match="no maximum"):
        cl.fit_gaussian(x, y, 1, 1)
    y[0] += 0.01
    assert cl.fit_gaussian(x, y, 1, 1).std([0]) == pytest.approx(y[:4].std(), rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_squared_loss_trains_the_noise_away(seed):
    law = cl.TwoBranch()
    x, y = law.sample(800, seed)
    run = cl.train_latent_noise(x, y, 9, seed=seed + 100)
    terms = run.terms(law)
    assert terms.model_variance[0] == pytest.approx(0.64)
    assert terms.model_variance[-1] < 2e-4
    assert run.mean(GRID) == pytest.approx(cl.fit_polynomial(x, y, 9).predict(GRID), abs=0.01)
    new_x, new_y = law.sample(300_000, seed + 200)
    for step in (0, 5, 400):
        loss = cl.mean_squared_error(new_y, run.sample(new_x, seed + 300, step))
        assert loss == pytest.approx(terms.total[step], rel=0.015)
