"""Cases that are small enough to work out by hand, or by a second and plainer method."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

import course_lib as cl
from course_lib import bases, laws, traps
from course_lib import coarse_graining as coarse
from course_lib.diagnostics.paper_rule import PaperRuleResult, ProbeFamily
from course_lib.diagnostics.probes import residual_of
from course_lib.diagnostics.regimes import classify
from course_lib.fitting import holdout

LAW = cl.TwoBranch()
GRID = np.linspace(-1, 1, 41)


def test_the_bases_follow_their_formulas():
    x = 0.3
    waves = [f(k * np.pi * x) * np.sqrt(2) for k in (1, 2) for f in (np.sin, np.cos)]
    assert bases.fourier([x], 4)[0] == pytest.approx([1, *waves])
    bumps = stats.norm.pdf(x, [-0.75, -0.25, 0.25, 0.75], 0.5) / stats.norm.pdf(0, 0, 0.5)
    assert bases.radial([x], 4)[0] == pytest.approx([1, *bumps])
    assert bases.radial([x], 1)[0] == pytest.approx([1, np.exp(-(0.15**2) / 2)])
    assert bases.monomials([[2, 3]], 2).tolist() == [[1, 2, 3, 4, 6, 9]]
    assert [bases.affordable_degree(2, count, 3) for count in (1, 5, 6, 99)] == [0, 1, 2, 3]
    box = bases.Box.around(np.array([[0.0, 5], [4, 5]]))
    assert box([[1, 7]]).tolist() == [[-0.5, 2]]
    with pytest.raises(ValueError, match=r"has 2 input.*x has 3"):
        box(np.ones((1, 3)))


@pytest.mark.parametrize("seed", range(3))
def test_a_tile_conducts_as_its_network_of_resistors(seed):
    k = np.random.default_rng(seed).uniform(1, 20, (3, 4))
    A, b = np.zeros((12, 12)), np.zeros(12)
    for (i, j), (p, q) in ((a, c) for a in np.ndindex(3, 4) for c in np.ndindex(3, 4)):
        if abs(i - p) + abs(j - q) == 1:
            conductance = stats.hmean([k[i, j], k[p, q]])
            A[4 * i + j, [4 * i + j, 4 * p + q]] += conductance, -conductance
    A[range(0, 12, 4), range(0, 12, 4)] += 2 * k[:, 0]
    A[range(3, 12, 4), range(3, 12, 4)] += 2 * k[:, 3]
    b[::4] = 2 * k[:, 0]
    heat_in = 2 * k[:, 0] @ (1 - np.linalg.solve(A, b)[::4])
    assert coarse.effective_conductivity(k) == pytest.approx(heat_in * 4 / 3)


@pytest.mark.parametrize("seed", range(3))
def test_ponds_tiles_and_signals_have_their_stated_laws(seed):
    x, y = coarse.pond_growth(50_000, seed)
    assert [x.var(), y.mean()] == pytest.approx([1 / 24, 1 / 6], rel=0.03)
    tile = coarse.random_tile(0.4, seed, side=5)
    assert np.unique(tile, return_counts=True)[1].tolist() == [15, 10]
    assert (tile.min(), tile.max()) == (1, 20)
    signals = coarse.random_signals(3000, seed, length=40)
    assert np.mean(np.diff(signals) ** 2) == pytest.approx(2 - 2 * np.exp(-1 / 16), rel=0.015)


def test_risks_are_integrals_of_their_definitions():
    def f(x):
        return np.asarray(x) / 2

    gap = integrate.quad(lambda x: (np.sin(2 * np.pi * x) - x / 2) ** 2 / 2, -1, 1)[0]
    assert LAW.risks(lambda x: np.array([f(x), LAW.mean(x)])) == pytest.approx([gap + 0.295, 0.295])
    assert LAW.removable_share(f) == pytest.approx(gap / (gap + 0.295))
    exact = laws.noise_free()
    assert exact.removable_share(lambda x: exact.mean(x) + 1e-14) == 0
    assert exact.removable_share(lambda x: exact.mean(x) + 1e-9) == 1
    shifted = laws.LocationScale(lambda x: 5 + 3 * x, lambda x: -2)
    assert (shifted.explained_variance, shifted.floor) == pytest.approx((3, 4))
    assert laws.skewed().std([-1, 1]) == pytest.approx([0.5, 0.9])
    assert cl.r_squared_ceiling([0, 4], floor=9) == 0


def test_a_density_takes_one_input_for_all_outputs_or_one_for_each():
    law = laws.heteroscedastic()
    expected = stats.norm.logpdf([1, 2], [0, 1], [0.5, 0.6])
    assert law.log_density([1, 2], [0, 0.25]) == pytest.approx(expected)
    with pytest.raises(ValueError, match="rows differ"):
        law.log_density([1, 2], [0])


def test_a_split_has_the_papers_sizes_and_inputs_that_fill_their_range():
    split = LAW.split(0)
    assert [len(part.x) for part in split] == [800, 2000, 5000]
    assert stats.kstest(split.test.x, stats.uniform(-1, 2).cdf).pvalue > 0.001
    assert split.test.first(3).y.tolist() == split.test.y[:3].tolist()


@pytest.mark.parametrize(
    ("name", "degree", "schedule", "shape"),
    [
        ("true mean", 0, (7, 14, 21), None),
        ("overfit", 20, None, None),
        ("many small", 9, (15, 30, 49), None),
        ("ripple", 9, None, lambda x: np.sin(20 * np.pi * x)),
        ("bump", 9, None, stats.norm(0.3, 0.01).pdf),
    ],
)
def test_each_trap_is_the_one_that_the_chapter_describes(name, degree, schedule, shape):
    trap = traps.TRAPS[name](3)
    assert (trap.degree, trap.schedule) == (degree, schedule)
    assert trap.law.std(GRID) == pytest.approx(LAW.std(GRID))
    x, y = trap.law.sample(200, seed=0)
    assert np.abs(y - trap.law.mean(x)) == pytest.approx(LAW.amplitude(x))
    missed = trap.law.mean(laws.NODES) - trap.predict(laws.NODES)
    if shape:
        assert np.corrcoef(missed, shape(laws.NODES))[0, 1] == pytest.approx(1)
    if name == "many small":
        beta = (laws.WEIGHTS * missed) @ bases.legendre(laws.NODES, 52)
        assert beta**2 / trap.law.risk(trap.predict) == pytest.approx(
            [0] * 10 + [0.005] * 40 + [0] * 3
        )
        assert beta[10:50].min() < 0 < beta[10:50].max()
    if name == "overfit":
        expected = np.polynomial.Legendre.fit(*LAW.sample(100, 3), 20)
        assert trap.predict(GRID / 2) == pytest.approx(expected(GRID / 2))


@pytest.mark.parametrize("seed", range(3))
def test_no_row_helps_to_predict_its_own_fold(seed):
    x, y = LAW.sample(90, seed)
    folds = np.arange(90) % 3
    before = cl.out_of_fold(x, y, 2, folds)
    for k in range(3):
        expected = np.polynomial.Polynomial.fit(x[folds != k], y[folds != k], 2)(x[folds == k])
        assert before[folds == k] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_held_out_rows_take_no_part_in_the_fit(seed):
    x, y = LAW.sample(600, seed)
    groups = np.arange(600) % 40
    first = cl.fit_and_hold_out(x, y, groups=groups, seed=seed)
    again = cl.fit_and_hold_out(x, np.where(first.held_out, 99, y), groups=groups, seed=seed)
    assert np.array_equal(first.prediction, again.prediction)
    assert first.prediction == pytest.approx(first.predict(x[first.held_out]))
    assert first.training_rows == first.held_out.sum() == 300
    assert not set(groups[first.held_out]) & set(groups[~first.held_out])
    assert LAW.gap(first.predict) < 0.1
    assert first.predict([99]) == pytest.approx(first.predict([x[~first.held_out].max()]))
    with pytest.raises(ValueError, match="1 input"):
        first.predict(np.ones((3, 2)))
    order = np.random.default_rng(seed).permutation(600)
    shuffled = cl.fit_and_hold_out(x[order], y[order])
    assert shuffled.predict(GRID) == pytest.approx(cl.fit_and_hold_out(x, y).predict(GRID))


def test_the_mode_fit_ends_on_a_peak_of_its_score():
    y = np.array([0, 0.1, 0.3, 0.4, 2, 2.1, 5, 9])
    height = np.linspace(-1, 10, 110_001)
    for window, options in [(0.25, {}), (0.6, {"window": 0.6})]:
        score = stats.norm.pdf(height[:, None], y, window * y.std()).sum(axis=1)
        [found] = cl.fit_mode(0 * y, y, 0, **options).predict([0])
        assert found == pytest.approx(height[score.argmax()], abs=2e-3)


def test_a_large_table_is_thinned_but_keeps_two_groups_to_choose_by(monkeypatch):
    monkeypatch.setattr(holdout, "MAX_TRAINING_ROWS", 20)
    x, y = LAW.sample(403, seed=0)
    groups = np.r_[np.zeros(400), 1, 2, 3]
    sizes = {cl.fit_and_hold_out(x, y, groups=groups, seed=s).training_rows for s in range(9)}
    assert sizes - {2} <= {20, 21} and 21 in sizes


def test_far_outliers_are_refused_and_not_fitted_badly():
    x = np.r_[np.linspace(0, 1, 200), 1e3, 1e6]
    with pytest.raises(ValueError, match="lie far from the rest"):
        cl.fit_polynomial(x, np.sin(9 * x), 12)


def test_scores_on_a_few_draws():
    assert cl.crps([1], [[0, 2, 6]]) == pytest.approx(7 / 3 - (2 + 6 + 4) / 3 / 2)
    assert cl.coverage([0.5, 1, 19, 19.5], [range(1, 20)] * 4) == 0.5  # by default, a 90% interval
    assert cl.log_score([0, -np.inf]) == np.inf
    assert cl.coverage([0.9, 1, 3, 3.1], [[1, 2, 3]] * 4, 0.5) == 0.5
    u = cl.pit(np.full(4000, 2), [[1, 2, 2, 3]] * 4000, seed=1)
    assert (u.min(), u.max()) == pytest.approx((1 / 5, 4 / 5), abs=0.003)


def test_only_rounding_error_is_taken_for_no_residual():
    y = np.array([1e6, 2e6])
    assert not residual_of(y, y * (1 + 4e-15)).any()
    assert residual_of(y, y * (1 + 2e-14)).all()


def test_an_error_at_the_tolerance_is_within_it():
    regimes = [classify(found, error, 1) for found in (True, False) for error in (0.5, 1, 1.01)]
    assert regimes == ["I'", "I'", "I", "II", "II", "III"]
    assert classify(None, 0, 1) == "inconclusive"


def test_the_papers_rule_reads_its_own_numbers_rightly():
    first = ProbeFamily(2, 1, 2.0, 0.45, False)
    families = (first, first, ProbeFamily(4, 3, 3.0, 0.4, False))
    powers = np.array([[1, 1], [3, 0], [2, 2]])
    t, e = np.array([2.5, -3.0, -3.5]), np.array([0.004, 0.01, 0.002])
    result = PaperRuleResult(powers, t, e, families, 0.5, 0.1, 0.01)
    assert result.significant.tolist() == [True, False, True]
    assert (result.max_e, result.max_abs_t, result.worst_degree) == (0.01, 3.5, 3)
    assert [cell for _, cell in result.summary().rows] == [
        *("3, up to degree 4", "3.5", "2", "0.01, at degree 3", "yes", "yes", "yes"),
        *("0.5 (tolerance 0.1)", "0.400", "Regime III (the barrier)"),
    ]
    unlisted = replace(result, epsilon=0.004)
    assert (unlisted.regime, unlisted.stop) == ("inconclusive", False)
    assert "large but not significant" in repr(unlisted)
    assert replace(result, epsilon=0.003).regime == "I"
    helped = replace(result, families=(families[0], replace(families[2], enriching_helped=True)))
    assert helped.effects_are_small and not helped.stop


def test_each_family_has_its_own_bonferroni_threshold():
    x, y = LAW.sample(400, seed=0)
    for groups, law in [(None, stats.norm), (np.arange(400) % 25, stats.t(24))]:
        families = cl.paper_rule(x, y, 0 * y, degree=2, tolerance=1, groups=groups).families
        assert [family.max_degree for family in families] == [7, 11, 15]
        expected = law.isf(0.05 / 2 / np.array([5, 9, 13]))
        assert [family.critical_t for family in families] == pytest.approx(expected)


def test_enriching_helps_when_its_test_passes_its_share_of_alpha():
    x, y = LAW.sample(400, seed=0)
    prediction = LAW.mean(x) + 0.15 * x
    p = 2 * stats.norm.sf(abs(cl.t_statistic(y - prediction, x - x.mean())))
    for factor in (1.9, 2.1):
        options = {"degree": 0, "schedule": [1, 2], "tolerance": 1, "alpha": factor * p}
        first = cl.paper_rule(x, y, prediction, **options).families[0]
        assert first.enriching_helped == (factor > 2)


def test_a_gaussian_fit_scores_and_draws_as_it_says():
    x, y = np.repeat([0, 1], 2), np.array([4, 6, 2, 8])
    model = cl.fit_gaussian(x, y, 1, 1)
    assert model.nll(x, y) == pytest.approx(-stats.norm.logpdf(y, 5, [1, 1, 3, 3]).mean())
    assert stats.kstest(model.sample(np.ones(2000), 0), stats.norm(5, 3).cdf).pvalue > 0.001


def test_a_grid_that_cannot_hold_the_density_is_refused():
    y = np.linspace(-9, 9, 901)
    log_rho = stats.norm.logpdf(y)
    assert cl.entropy(log_rho + 5e-4, y) == pytest.approx(stats.norm.entropy(), abs=1e-3)
    for wrong, cause in [(log_rho - 2e-3, "integrates"), (log_rho[1:], "901"), (y + np.inf, "901")]:
        with pytest.raises(ValueError, match=cause):
            cl.entropy(wrong, y)
    box = stats.uniform(-9, 9).logpdf(y) - np.log(451 / 450 - 1 / 900)
    assert cl.kl_divergence(box, box, y) == 0


def test_latent_noise_takes_plain_gradient_steps():
    y = np.array([1.0, 3, 8])
    run = cl.train_latent_noise(0 * y, y, 0, seed=5, initial_scale=2, steps=2)
    mu, s, rng = 0, 2, np.random.default_rng(5)
    for step, rate in enumerate([0.04, 0.01, 0]):
        z = rng.normal(size=3)
        error = y - mu - s * z
        found = [*run.mean([0], step), *run.std([0], step), run.losses[step]]
        assert found == pytest.approx([mu, s, np.mean(error**2)])
        mu, s = mu + 2 * rate * error.mean(), s + 2 * rate * np.mean(error * z)
    assert [*run.mean([0]), *run.std([0])] == pytest.approx([mu, s])
    assert run.sample([0], 1) == pytest.approx(np.random.default_rng(1).normal(mu, s))
