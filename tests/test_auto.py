"""The objective "auto" on laws that are known, and as a scikit-learn estimator."""

import numpy as np
import pytest
from hard_laws import LAWS, HardLaw
from scipy import stats
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import course_lib as cl
from course_lib.fitting._machinery import learners
from course_lib.objectives._machinery import blending
from course_lib.objectives._machinery.quantiles import midpoints

pytestmark = pytest.mark.filterwarnings("ignore:Rows? .* of the squared error")
SEEDS = range(2)


def fit_and_draw(law, seed):
    model = cl.fit_conditional("auto", *law.sample(law.rows, seed), seed=seed)
    x, y = law.sample(1500, 100 + seed)
    G, truth = model.sample(x, seed, count=20), cl.draw_many(law.draw, x, 20, seed)
    assert cl.crps(y, G) < 1.08 * cl.crps(y, truth)
    low, high = model.interval(x).T
    assert 0.86 < np.mean((low <= y) & (y <= high)) < 0.95
    return x, G, truth


@pytest.mark.parametrize("seed", SEEDS)
def test_two_modes_stay_apart(seed):
    branches = cl.TwoBranch(blur=0.05)
    x, G, _ = fit_and_draw(HardLaw(2000, 1, branches.draw), seed)
    assert np.mean(np.abs(G.T - branches.mean(x)) < branches.amplitude(x) / 2) < 0.04


@pytest.mark.parametrize("seed", SEEDS)
def test_a_skewed_law_keeps_its_tail_and_its_sign(seed):
    _, G, truth = fit_and_draw(LAWS["lognormal"], seed)
    assert G.min() > 0
    assert np.mean(np.quantile(truth, 0.97) < G) == pytest.approx(0.03, abs=0.015)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["counts", "rain"])
def test_point_masses_are_drawn_exactly(name, seed):
    _, G, truth = fit_and_draw(LAWS[name]._replace(inputs=1), seed)
    assert G.min() == 0 and np.mean(G == 0) == pytest.approx(np.mean(truth == 0), abs=0.04)
    assert np.array_equal(G, G.round()) == (name == "counts")


@pytest.mark.parametrize("seed", SEEDS)
def test_copies_are_recalled_and_do_not_narrow_the_law_of_a_new_row(seed):
    law = LAWS["few-rows-one-input"]
    (x, y), (new, y_new) = law.sample(400, seed), law.sample(1500, 100 + seed)
    model = cl.fit_conditional("auto", np.tile(x, (2, 1)), np.tile(y, 2), seed=seed)
    assert np.array_equal(model.quantile(x, 0.5), y)
    assert 0.85 < cl.coverage(y_new, model.sample(new, seed, count=39)) < 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_a_trend_goes_on_beyond_the_inputs(seed):
    rng = np.random.default_rng(seed)
    x = rng.random(300)
    model = cl.fit_conditional("auto", x, 2 * x + 0.1 * rng.normal(size=300))
    assert model.mean([-1, 2]) == pytest.approx([-2, 4], abs=0.2)


def test_the_blend_finds_the_weights_of_a_true_mixture():
    rng = np.random.default_rng(0)
    y = rng.normal(rng.choice([-2, 2], 5000, p=[0.3, 0.7]))
    laws = [np.tile(stats.norm.ppf(midpoints(100), centre), (5000, 1)) for centre in (-2, 2, 9)]
    assert blending.best_weights(laws, y) == pytest.approx([0.3, 0.7, 0], abs=0.02)


def test_calibration_widens_a_narrow_law():
    ranks = stats.norm.cdf(np.random.default_rng(0).normal(0, 1.3, 20_000))
    z = stats.norm.ppf(blending.calibrated_levels(ranks, 1000)[[50, 250, 750, 950]])
    assert z == pytest.approx(1.3 * stats.norm.ppf([0.05, 0.25, 0.75, 0.95]), rel=0.04)


@pytest.mark.filterwarnings("ignore")
def test_the_regressor_passes_the_estimator_checks(monkeypatch):
    """The checks make dozens of fits, so here the stack has only its line."""
    every = learners.learners_for
    monkeypatch.setattr(learners, "learners_for", lambda *shape: every(*shape)[-1:])
    check_estimator(cl.ConditionalRegressor())


def test_the_regressor_works_in_a_pipeline_and_in_cross_validation():
    x, y = LAWS["few-rows-one-input"].sample(600, seed=0)
    pipeline = make_pipeline(StandardScaler(), cl.ConditionalRegressor())
    errors = -cross_val_score(pipeline, x, y, cv=3, scoring="neg_mean_squared_error")
    assert errors.mean() == pytest.approx(0.3**2, rel=0.2)
    regressor, model = cl.ConditionalRegressor().fit(x, y), cl.fit_conditional("auto", x, y)
    assert np.array_equal(regressor.interval(x), model.interval(x))


def test_a_tiny_table_gets_a_line_with_honest_intervals():
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        x = rng.normal(size=(112, 2))
        y = x @ [1, 2] + rng.normal(size=112)
        with pytest.warns(UserWarning, match="12 rows are too few"):
            low, high = cl.ConditionalRegressor().fit(x[:12], y[:12]).interval(x[12:]).T
        covered.append(np.mean((low <= y[12:]) & (y[12:] <= high)))
    assert np.mean(covered) == pytest.approx(0.9, abs=0.04)
