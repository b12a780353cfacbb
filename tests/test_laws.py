import numpy as np
import pytest
from scipy import integrate, stats

import course_lib as cl
from course_lib import coarse_graining as coarse
from course_lib import laws

WITH_DENSITY = [
    cl.TwoBranch(blur=0.1),
    cl.TwoBranch(separation=2, blur=0.05, upper_weight=0.8),
    laws.heteroscedastic(),
    laws.skewed(),
]


def test_the_two_branch_law_has_the_published_constants():
    law = cl.TwoBranch()
    assert (law.floor, law.total_variance) == pytest.approx((0.295, 0.795))
    assert law.ceiling == pytest.approx(0.62893, abs=1e-5)
    risks = [law.risk(law.projection(degree)) for degree in range(1, 11)]
    expected = np.repeat([0.71901, 0.65084, 0.34169, 0.29646, 0.29502], 2)
    assert risks == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("law", [*WITH_DENSITY, cl.TwoBranch(), laws.noise_free()])
def test_samples_have_the_stated_floor_and_ceiling(law):
    x, y = law.sample(400_000, seed=0)
    assert cl.mean_squared_error(y, law.mean(x)) == pytest.approx(law.floor, rel=0.02)
    assert cl.r_squared(y, law.mean(x)) == pytest.approx(law.ceiling, abs=0.01)
    assert integrate.quad(lambda x: law.variance(x)[0] / 2, -1, 1)[0] == pytest.approx(law.floor)


@pytest.mark.parametrize("law", WITH_DENSITY)
@pytest.mark.parametrize("x", [-0.7, 0.1])
def test_density_moments_and_draws_agree(law, x):
    y = np.linspace(-15, 15, 60_001)
    density = law.density(y, x)
    moments = [np.trapezoid((y - law.mean(x)) ** k * density, y) for k in range(3)]
    assert moments == pytest.approx([1, 0, law.variance(x)[0]], abs=1e-5)
    cdf = integrate.cumulative_trapezoid(density, y, initial=0)
    draws = law.draw(np.full(5000, x), seed=1)
    assert stats.kstest(draws, lambda value: np.interp(value, y, cdf)).pvalue > 0.001


def test_a_column_of_predictions_does_not_broadcast_in_the_risk():
    law = cl.TwoBranch()
    assert law.risk(lambda x: law.mean(x)[:, None]) == pytest.approx(law.floor)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cl.TwoBranch().density([0.0], 0), "no density"),
        (lambda: laws.noise_free().density([0.0], 0.1), "no density"),
        (lambda: cl.TwoBranch(blur=-1), "blur"),
        (lambda: cl.TwoBranch(separation=np.nan), "separation"),
        (lambda: cl.TwoBranch(upper_weight=1), "upper_weight"),
        (lambda: cl.TwoBranch().sample(0, seed=0), "n must"),
        (lambda: laws.LocationScale(np.sin, np.cos, stats.cauchy()), "std"),
        (lambda: coarse.block_means(np.ones(10), 3), "does not divide"),
    ],
)
def test_bad_requests_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_striped_tiles_conduct_in_parallel_and_in_series():
    k = np.random.default_rng(0).uniform(1, 9, 7)
    assert coarse.effective_conductivity(np.tile(k[:, None], 4)) == pytest.approx(k.mean())
    assert coarse.effective_conductivity(np.tile(k, (4, 1))) == pytest.approx(stats.hmean(k))


def test_compatible_signals_are_draws_from_the_conditional_law():
    signals = coarse.random_signals(300, seed=0)
    means = coarse.block_means(signals, 16)
    redrawn = np.array([coarse.compatible_signals(m, 16, 1, 1 + i)[0] for i, m in enumerate(means)])
    best = np.array([coarse.mean_signal(m, 16) for m in means])
    assert coarse.block_means(redrawn, 16) == pytest.approx(means)
    # A second draw from the right law is twice as far from the first as their mean is.
    assert np.mean((signals - redrawn) ** 2) == pytest.approx(
        2 * np.mean((signals - best) ** 2), 0.05
    )


def test_a_laws_noise_has_the_methods_of_scipys_distributions():
    assert cl.laws.skewed().noise.cdf(1) == pytest.approx(1 - 2 / np.e)
    assert cl.laws.skewed().noise.rvs(3).shape == (3,)
