"""Each loss and each sampler against its formula, with weights for which that is known."""

import numpy as np
import pytest
from autograd import grad
from scipy import special, stats

from course_lib.objectives.base import Batch
from course_lib.objectives.diffusion import LEAST_NOISE, MOST_NOISE, SPREAD, Diffusion
from course_lib.objectives.flow import Flow
from course_lib.objectives.gan import GAN
from course_lib.objectives.gaussian_network import Gaussian
from course_lib.objectives.mixture import Mixture
from course_lib.objectives.moments import Moments
from course_lib.objectives.network import network, new_network
from course_lib.objectives.squared import Squared
from course_lib.objectives.vae import VAE

N = 20_000
X = np.zeros((N, 1))
Y = np.random.default_rng(0).normal(0.3, 0.7, (N, 1))
BATCH = Batch(X, Y, np.full((N, 1), 5.0), 2.0)


def rng(seed=1):
    return np.random.default_rng(seed)


def linear(W, b):
    """A network with no hidden layer. W has a row for x, and then for each other input."""
    return [(np.array(W, dtype=float), np.array(b, dtype=float))]


def raw(width):
    return np.log(width - 0.002)


def test_the_network_is_two_rectified_layers():
    weights = [(W, rng().normal(size=b.shape)) for W, b in new_network(40, 30, rng())]
    (W1, b1), (W2, b2), (W3, b3) = weights
    x = rng().normal(size=(5, 40))
    expected = np.maximum(np.maximum(x @ W1 + b1, 0) @ W2 + b2, 0) @ W3 + b3
    assert network(weights, x[:, :9], x[:, 9:]) == pytest.approx(expected)
    assert [W.var() * len(W) for W in (W1, W2, W3)] == pytest.approx([2, 2, 0.08], rel=0.15)
    assert abs(W2.mean()) < 0.02


def test_squared_loss_is_the_floor_plus_the_gap_plus_the_models_variance():
    theta = linear([[0], [0.6], [0.8]], [1])
    assert Squared().loss(theta, BATCH, rng()) == pytest.approx(0.7**2 + 0.7**2 + 1, rel=0.03)
    assert stats.kstest(Squared().draw(theta, X, rng())[:, 0], "norm", (1, 1)).pvalue > 0.001


def test_the_gaussian_loss_is_the_mean_negative_log_density():
    theta = linear([[0, 0]], [1, raw(2)])
    expected = -stats.norm.logpdf(Y, 1, 2).mean()
    assert Gaussian().loss(theta, BATCH, rng()) == pytest.approx(expected)


def test_a_mixture_weighs_components_that_start_apart():
    logits, shifts, widths = np.log([1, 3, 6]), [-1, 0, 1], raw(np.array([0.2, 0.3, 0.4])) + 0.5
    model, theta = Mixture(3), linear(np.zeros((1, 9)), np.r_[logits, shifts, widths])
    parts = stats.norm([-1.5, 0, 1.5], [0.2, 0.3, 0.4])
    assert np.exp(model.log_density(theta, Y, X)[:, 0]) == pytest.approx(
        parts.pdf(Y) @ [0.1, 0.3, 0.6]
    )
    draws = model.draw(theta, X, rng())[:, 0]
    assert stats.kstest(draws, lambda y: parts.cdf(y[:, None]) @ [0.1, 0.3, 0.6]).pvalue > 0.001


def test_a_flow_inverts_its_map_and_has_its_slope():
    out = rng().normal(size=8)
    model, theta = Flow(2), linear(np.zeros((1, 8)), out)
    s = 0.002 + 6 * special.expit(out[1] - 2)
    centre, width = out[0] + out[4:6] + [-1, 1], 0.002 + np.exp(out[6:] - 1)

    def T(y):
        return (y[:, 0] - out[0]) / s + np.tanh((y - centre) / width) @ np.exp(out[2:4] - 2)

    y = Y[:200]
    slope = (T(y + 1e-6) - T(y - 1e-6)) / 2e-6
    expected = stats.norm.logpdf(T(y)) + np.log(slope)
    assert model.log_density(theta, y, X[:200])[:, 0] == pytest.approx(expected, abs=1e-6)
    assert T(model.draw(theta, X[:200], rng())) == pytest.approx(rng().normal(size=200), abs=1e-6)


@pytest.mark.parametrize("width", [0, 1])
def test_the_moment_loss_has_no_term_for_the_models_variance(width):
    theta = linear([[0], [width], [0]], [1])
    model = Moments([lambda y: y])
    model.start(BATCH, rng())
    assert model.observe(Y, BATCH)[0] == pytest.approx(5 + 2 * Y)
    assert model.loss(theta, BATCH, rng()) == pytest.approx(2, rel=0.04)  # (0.7² + 0.7²) / 0.7²
    both = Moments()
    both.start(BATCH, rng())
    second = 1 + (1 + width**2 - np.mean(Y**2)) ** 2 / np.var(Y**2)
    assert both.loss(theta, BATCH, rng()) == pytest.approx(2 + second, rel=0.06)


def test_the_elbo_is_the_log_density_when_the_encoder_is_exact():
    """With y = 0.6 z + 0.8 × noise, z given y is N(0.6 y, 0.8²)."""
    exact = linear([[0, 0], [0.6 / 3, 0]], [0, raw(0.8)])
    nll = -stats.norm.logpdf(Y).mean()
    assert VAE().loss([exact, exact], BATCH, rng()) == pytest.approx(nll, rel=0.01)
    shifted = linear([[0, 0], [0.6 / 3, 0]], [2, raw(0.8)])  # which costs 2² / (2 × 0.8²)
    assert VAE().loss([shifted, exact], BATCH, rng()) == pytest.approx(nll + 4 / 1.28, rel=0.01)
    blind = linear([[0, 0], [0, 0]], [0, raw(1)])
    kl = np.log(0.8) + (1 + 0.36 * np.mean(Y**2)) / (2 * 0.64) - 0.5
    assert VAE().loss([blind, exact], BATCH, rng()) == pytest.approx(nll + kl, rel=0.015)
    assert stats.kstest(VAE().draw([blind, exact], X, rng())[:, 0], "norm").pvalue > 0.001
    assert [VAE().kl_weight(p) for p in (0, 0.1, 0.4, 0.9)] == pytest.approx([0.2, 0.4, 1, 1])
    assert VAE(warm_up=0).kl_weight(0) == 1


@pytest.mark.parametrize(("progress", "blur"), [(0, 0.5), (0.5, 0.10625), (1, 0.05)])
def test_each_player_of_the_gan_follows_its_own_loss(progress, blur):
    theta = linear([[0], [0], [0]], [-0.4]), linear([[0], [0.5]], [0.1])
    batch = BATCH._replace(progress=progress)
    real = special.expit(0.1 + 2 * (Y + blur * rng(2).normal(size=Y.shape)))
    made = special.expit(0.1 + 2 * (-0.4 + blur * rng(3).normal(size=Y.shape)))
    expected = -np.mean(np.log(real) + np.log(1 - made) + np.log(made))
    assert GAN().loss(theta, batch, rng()) == pytest.approx(expected, rel=0.01)
    [(_, generator)], [(_, discriminator)] = grad(GAN().loss)(theta, batch, rng())
    assert generator == pytest.approx(-2 * np.mean(1 - made), abs=0.01)
    assert discriminator == pytest.approx(np.mean(made - (1 - real)), abs=0.01)
    assert GAN().draw(theta, X[:2], rng()).tolist() == [[-0.4]] * 2


def test_the_denoiser_is_its_guess_plus_a_scaled_correction():
    sigma, noisy = np.array([[0.1], [SPREAD], [9]]), np.array([[1.0], [2], [-3]])
    total = np.hypot(SPREAD, sigma)
    correction = 0.2 + 3 * noisy / total - np.log(sigma)
    expected = (SPREAD / total) ** 3 * noisy + SPREAD * sigma / total * correction
    theta = linear([[0], [1], [-2]], [0.2])
    assert Diffusion().denoise(theta, noisy, sigma, X[:3]) == pytest.approx(expected)


class Exact(Diffusion):
    """It knows that y is N(theta, SPREAD²), for which the best denoiser is linear."""

    def denoise(self, theta, noisy, sigma, x):
        return theta + SPREAD**2 / (SPREAD**2 + sigma**2) * (noisy - theta)


def test_with_an_exact_denoiser_every_level_costs_one_and_the_sampler_draws_the_law():
    batch = BATCH._replace(y=rng(2).normal(1, SPREAD, (N, 1)))
    assert Exact().loss(1, batch, rng()) == pytest.approx(1, rel=0.03)
    sigmas, draws = zip(*Exact().path(1, X, rng()), strict=True)
    assert (len(sigmas), sigmas[-1]) == (49, 0)
    assert [sigmas[0], sigmas[-2], draws[0].std()] == pytest.approx(
        [MOST_NOISE, LEAST_NOISE, 20], rel=0.02
    )
    assert np.diff(np.array(sigmas[:-1]) ** (1 / 7), 2) == pytest.approx(0, abs=1e-9)
    assert [draws[-1].mean(), draws[-1].std()] == pytest.approx([1, SPREAD], rel=0.03)
    assert np.array_equal(Exact().draw(1, X, rng()), draws[-1])
