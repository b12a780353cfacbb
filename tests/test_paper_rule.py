import html
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import course_lib as cl
from course_lib import bases, traps

LAW = cl.TwoBranch()
X, Y = LAW.sample(2000, seed=0)


def probe(data, predict, degree, **options):
    return cl.paper_rule(*data, predict(data.x), degree=degree, **{"tolerance": 0.1} | options)


@given(st.integers(0, 999))
def test_statistics_agree_with_scipy_and_statsmodels(seed):
    r, psi = np.random.default_rng(seed).normal(0.3, 1, (2, 120))
    groups = np.arange(120) % 15
    t = stats.ttest_1samp(r * psi, 0).statistic
    assert cl.t_statistic(r, psi) == pytest.approx(t * np.sqrt(120 / (119 + t**2)))
    assert cl.effect_size(r, psi) == pytest.approx(sm.OLS(r, psi - psi.mean()).fit().rsquared)
    snapshots = (r * psi).reshape(8, 15).mean(axis=0)
    expected = stats.ttest_1samp(snapshots, 0).statistic
    assert cl.clustered_t(r[:, None], psi, groups.astype(str)) == pytest.approx(expected)


def test_critical_values_are_the_published_ones():
    assert cl.critical_t(1) == pytest.approx(1.96, abs=1e-3)
    assert cl.critical_t(64, degrees_of_freedom=59) == pytest.approx(3.6, abs=0.07)  # §6.2


def test_the_two_branch_study_has_the_replicated_ranges():
    rows, worst = [], []
    for seed in range(100):
        train, diagnostic, test = LAW.split(seed)
        path = cl.fit_degree_path(*train, 9)
        low, high = (probe(diagnostic, path[p].predict, p) for p in (2, 9))
        error = cl.mean_squared_error(test.y, path[9].predict(test.x))
        r2 = cl.r_squared(test.y, path[9].predict(test.x))
        rows.append(
            [low.max_e, low.max_abs_t, high.max_abs_t, high.max_e, high.mean_square, error, r2]
        )
        worst.append((low.worst_degree, low.regime, high.regime))
    lows = [0.393, 26.2, 0.7, 0.0003, 0.290, 0.293, 0.607]
    highs = [0.464, 28.0, 2.7, 0.0048, 0.312, 0.309, 0.635]
    assert (((lows <= np.array(rows)) & (np.array(rows) <= highs)).mean(axis=0) >= 0.87).all()
    assert worst.count((5, "I", "III")) >= 97


@pytest.mark.parametrize(
    ("degree", "tolerance", "regime"), [(2, 0.1, "I"), (2, 1, "I'"), (9, 1, "II"), (9, 0.1, "III")]
)
def test_the_four_regimes(degree, tolerance, regime):
    train, diagnostic, _ = LAW.split(0)
    result = probe(
        diagnostic, cl.fit_polynomial(*train, degree).predict, degree, tolerance=tolerance
    )
    assert result.regime == regime
    assert result.degrees.tolist() == list(range(degree + 1, 16))
    assert result.regime.headline in html.unescape(result._repr_html_())


@pytest.mark.parametrize(("n", "rate"), [(100, 1), (480, 0.62), (1000, 0.12), (2000, 0)])
def test_small_sets_mislead_at_the_replicated_rate_while_bonferroni_holds(n, rate):
    results = [probe(LAW.sample(n, seed), LAW.mean, 0, schedule=[21]) for seed in range(200)]
    assert np.mean([not r.effects_are_small for r in results]) == pytest.approx(rate, abs=0.09)
    assert np.mean([r.significant.any() for r in results]) < 0.1
    assert np.mean([r.enriching_helps for r in results]) < 0.1
    unlisted = [r for r in results if not r.effects_are_small and not r.significant.any()]
    assert all(r.regime == "inconclusive" for r in unlisted)


def test_the_second_stop_condition_sees_many_small_directions():
    law, predict, degree, schedule = traps.many_small(0)
    data = law.sample(100_000, seed=1)
    result = probe(data, predict, degree, schedule=schedule)
    assert result.effects_are_small and not result.stop
    assert [family.size for family in result.families] == [6, 21, 40]
    assert result.families[-1].mean_square_left == pytest.approx(0.295, rel=0.02)


def test_families_remove_what_least_squares_would():
    x = np.random.default_rng(0).normal(size=(2000, 3))
    result = cl.paper_rule(x, Y, 0 * Y, degree=3, tolerance=1, probes="monomials")
    psi = bases.monomials(stats.zscore(x), 6)[:, 20:]
    assert len(result.e) == 64
    expected = np.mean(sm.OLS(Y, stats.zscore(psi)).fit().resid ** 2)
    assert result.families[-1].mean_square_left == pytest.approx(expected)


def test_clustering_keeps_the_false_alarm_rate():
    alarms = []
    for seed in range(100):
        x, y = (np.repeat(values, 8) for values in LAW.sample(60, seed))
        options = {"degree": 9, "tolerance": 0.1}
        results = [
            cl.paper_rule(x, y, LAW.mean(x), groups=g, **options)
            for g in (None, np.arange(480) // 8)
        ]
        alarms.append([result.significant.any() for result in results])
    naive, clustered = np.mean(alarms, axis=0)
    assert naive > 0.7 and clustered < 0.15


def test_a_perfect_fit_is_adequate():
    result = cl.paper_rule(X, X**2, X * X + 1e-17, degree=2, tolerance=0.1)
    assert (result.regime, result.max_e, result.stop) == ("II", 0, True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"prediction": Y[:-1]}, "rows differ"),
        ({"prediction": np.full(2000, np.nan)}, "missing"),
        ({"x": np.zeros(2000)}, "constant"),
        ({"x": X[:9], "y": Y[:9], "prediction": X[:9]}, "too few points"),
        ({"schedule": [2, 5]}, "increasing degrees above 2"),
        ({"tolerance": -1}, "tolerance"),
        ({"epsilon": 1}, "epsilon"),
        ({"groups": np.zeros(2000)}, "two independent groups"),
        ({"groups": np.where(X > 0, X, np.nan)}, "missing labels"),
        ({"probes": "sines"}, "probes must"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        cl.paper_rule(**{"x": X, "y": Y, "prediction": X, "degree": 2, "tolerance": 1} | change)


def test_thresholds_can_change_without_probing_again():
    result = cl.paper_rule(X, Y, 0 * X, degree=0, tolerance=0.1)
    assert replace(result, epsilon=0.9).regime == "III"
