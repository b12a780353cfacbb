import hard_laws
import numpy as np
import pytest
import scoringrules
from objectives import measure
from scipy import stats

import course_lib as cl
from course_lib.objectives.conditional import OBJECTIVES

pytestmark = pytest.mark.filterwarnings("ignore:With steps=")
X, Y = cl.TwoBranch(blur=0.05).sample(400, seed=0)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_each_objective_reaches_its_target(objective):
    """One seed of benchmarks/objectives.py. Chapters 8 and 9 fit, and cache, the same models."""
    measured = measure(objective, "branches", seed=0, cache=True)
    crps, between, mean_error, std_error, spread, _ = measured
    if objective == "squared":
        assert spread < 0.05 and mean_error < 0.1
    elif objective in ("gaussian", "moments"):
        assert mean_error <= 0.06 and std_error <= 0.06 and between > 0.25
    else:
        assert crps <= (1.03 if objective == "mixture" else 1.08)
        assert between <= (0.03 if objective == "mixture" else 0.12)


@pytest.mark.parametrize("objective", ["gaussian", "mixture", "flow"])
def test_a_density_integrates_to_one_and_describes_the_samples(objective):
    model = cl.fit_conditional(objective, 1e6 * X, 1e-3 * Y + 5, steps=300)
    y = np.linspace(4.95, 5.05, 40_001)
    cdf = np.cumsum(model.density(y, 2e5)) * (y[1] - y[0])
    assert cdf[-1] == pytest.approx(1, abs=0.002)
    draws = model.sample(np.full(4000, 2e5), 0)
    assert stats.kstest(draws, lambda value: np.interp(value, y, cdf)).pvalue > 0.001


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_units_do_not_matter_and_seeds_repeat(objective):
    u, y = cl.TwoBranch(blur=0.05).sample(2000, seed=0)
    x = np.column_stack([u, u > 0, np.ones(2000)])
    plain = cl.fit_conditional(objective, x, y, steps=24).sample(x[:50], 1)
    scaled = cl.fit_conditional(objective, 1e5 * x + 1e6, 1e-4 * y[:, None], steps=24)
    assert 1e4 * scaled.sample(1e5 * x[:50] + 1e6, np.random.default_rng(1)) == pytest.approx(
        plain, abs=1e-3
    )


def test_the_control_and_the_gan_start_from_one_generator():
    first, second = (cl.fit_conditional(n, X, Y, steps=1).at_stage(0) for n in ("squared", "gan"))
    assert np.array_equal(first.sample(X, 0), second.sample(X, 0))
    with pytest.raises(ValueError, match="no density"):
        second.log_density(Y, X)


def test_repeated_outputs_do_not_break_a_mixture():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    rain = rng.exponential(size=3000) * (rng.random(3000) < 0.4)
    model = cl.fit_conditional("mixture", x, rain, steps=1500)
    assert np.isfinite(model.log_density(rain, x)).all()
    assert np.mean(np.abs(model.sample(x, 0)) < 0.03) == pytest.approx(0.6, abs=0.05)


def test_a_chosen_observable_is_matched():
    x, y = cl.laws.skewed().sample(3000, seed=0)
    model = cl.fit_conditional("moments", x, y + 10, observables=[lambda y: (y - 10) ** 2])
    assert np.mean((cl.draw_many(model.sample, x, 9, 0) - 10) ** 2) == pytest.approx(
        np.mean(y**2), rel=0.1
    )


def test_the_cache_returns_the_same_model_only_for_the_same_call(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    calls = [(Y, 2), (Y, 2), (-Y, 2), (Y, 3)]
    fits = [
        cl.fit_conditional("mixture", X, y, steps=20, components=k, cache=True) for y, k in calls
    ]
    assert np.array_equal(fits[0].sample(X, 0), fits[1].sample(X, 0))
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (("svm", X, Y), {}, "one of auto, squared"),
        (("gan", X[:5], Y[:5]), {}, "too few points"),
        (("flow", X, 3 * X + 1), {}, "no spread"),
        (("vae", X, Y[1:]), {}, "rows differ"),
        (("moments", X, Y), {"observables": [lambda y: 0 * y]}, "vary"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        cl.fit_conditional(*arguments, **options)


@pytest.mark.parametrize(
    ("objective", "law"), [("diffusion", "few-rows"), ("moments", "lognormal"), ("gan", "coin")]
)
def test_an_awkward_law_gets_no_overconfident_model(objective, law):
    """A corner of benchmarks/hard_laws.py."""
    crps, covered, bias = hard_laws.measure(objective, law, seed=0)
    assert crps < 1.3 and covered > 0.8 and abs(bias) < 0.2


def test_a_collapsed_model_is_refused(monkeypatch):
    """At this rate the generator keeps the narrow law that it starts with."""
    monkeypatch.setattr(OBJECTIVES["gan"], "learning_rate", 1e-9)
    monkeypatch.setattr(OBJECTIVES["gan"], "steps", 20)
    with pytest.raises(ValueError, match="has collapsed"):
        cl.fit_conditional("gan", X, Y)
    with pytest.warns(UserWarning, match="has collapsed"):
        cl.fit_conditional("gan", X, Y, steps=20)


def test_divergence_is_an_error(monkeypatch):
    monkeypatch.setattr(OBJECTIVES["gaussian"], "learning_rate", 1e3)
    with pytest.raises(ValueError, match="diverged"):
        cl.fit_conditional("gaussian", X, Y)


def test_scores_agree_with_closed_forms_and_scoringrules():
    rng = np.random.default_rng(0)
    y, G = rng.normal(size=20_000), rng.normal(size=(20_000, 19))
    assert cl.crps(y, G) == pytest.approx(
        scoringrules.crps_ensemble(y, G, estimator="fair", backend="numpy").mean()
    )
    assert cl.crps(y, G) == pytest.approx(1 / np.sqrt(np.pi), rel=0.02)
    assert cl.crps(y[:, None], G[:, 0]) == pytest.approx(np.abs(y - G[:, 0]).mean())
    assert cl.log_score(stats.norm.logpdf(y)) == pytest.approx(stats.norm.entropy(), abs=0.02)
    assert cl.coverage(y, G, 0.9) == pytest.approx(0.9, abs=0.01)
    assert stats.kstest(cl.pit(y.round(), G.round()), "uniform").pvalue > 0.001
    with pytest.raises(ValueError, match="too few"):
        cl.coverage(y, G[:, :5])
