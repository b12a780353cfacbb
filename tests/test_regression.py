import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures

import course_lib as cl
from course_lib import bases, laws

X, Y = cl.TwoBranch().sample(300, seed=0)
GRID = np.linspace(-0.95, 0.95, 50)
FITS = [
    cl.fit_polynomial,
    cl.fit_median,
    cl.fit_mode,
    lambda x, y, degree: cl.fit_basis(x, y, bases.fourier, degree),
    lambda x, y, degree: cl.fit_gaussian(x, y, degree, 1).mu,
]


@pytest.mark.parametrize("basis", [bases.legendre, bases.fourier])
def test_bases_are_orthonormal(basis):
    Phi = basis(laws.NODES, 30)
    assert (Phi.T * laws.WEIGHTS) @ Phi == pytest.approx(np.eye(31), abs=1e-9)


@pytest.mark.parametrize("basis", [bases.legendre, bases.fourier, bases.radial])
def test_every_basis_reaches_the_conditional_mean(basis):
    law = cl.TwoBranch()
    assert law.gap(cl.fit_basis(*law.sample(50_000, seed=1), basis, 16).predict) < 5e-4


def test_the_path_agrees_with_numpy_at_every_degree():
    path = cl.fit_degree_path(X, Y, 30)
    for degree, row in enumerate(path.predict(GRID)):
        expected = np.polynomial.Legendre.fit(X, Y, degree)(GRID)
        assert row == pytest.approx(expected, abs=1e-8)
        assert path[degree].predict(GRID) == pytest.approx(expected, abs=1e-8)


@given(st.integers(1, 4), st.integers(0, 4), st.integers(0, 99))
def test_several_inputs_agree_with_scikit_learn(inputs, degree, seed):
    rng = np.random.default_rng(seed)
    x, new, y = rng.normal(size=(200, inputs)), rng.normal(size=(9, inputs)), rng.normal(size=200)
    features = PolynomialFeatures(degree).fit_transform
    expected = LinearRegression(tol=1e-12).fit(features(x), y).predict(features(new))
    assert cl.fit_polynomial(x, y, degree).predict(new) == pytest.approx(expected, abs=1e-7)


@given(st.integers(-150, 150), st.sampled_from([0, 1e3, -1e7]), st.integers(-100, 100))
def test_units_do_not_change_the_fit(x_power, offset, y_power):
    fit = cl.fit_polynomial((X + offset) * 10.0**x_power, Y * 10.0**y_power, 12)
    prediction = fit.predict((GRID + offset) * 10.0**x_power) / 10.0**y_power
    assert prediction == pytest.approx(cl.fit_polynomial(X, Y, 12).predict(GRID), abs=1e-6)


def test_a_skewed_input_keeps_its_digits():
    x = np.random.default_rng(0).lognormal(size=2000)
    errors = cl.fit_degree_path(x, np.log(x), 20).mean_squared_errors(x, np.log(x))
    assert (np.diff(errors) < 0).all()
    cubic = 1 - 2 * x + 0.1 * x**3
    assert cl.fit_polynomial(x, cubic, 15).predict(x) == pytest.approx(cubic, abs=1e-6)


def test_repeated_constant_and_discrete_inputs_give_the_right_fit():
    flag = 1.0 * (np.arange(len(X)) % 3 == 0)
    awkward = np.column_stack([X, 3 * X + 1e6, np.full_like(X, 1e18), flag, 1 - flag])
    design = np.hstack([bases.monomials(X, 3), flag[:, None] * bases.monomials(X, 2)])
    expected = sm.OLS(Y, design).fit().fittedvalues
    assert cl.fit_polynomial(awkward, Y, 3).predict(awkward) == pytest.approx(expected, abs=1e-7)
    means = [Y[flag == 0].mean(), Y[flag == 1].mean()]
    assert cl.fit_polynomial(flag, Y, 5).predict([0, 1]) == pytest.approx(means)


@pytest.mark.parametrize("level", [0.1, 0.5, 0.8])
def test_quantile_fits_agree_with_statsmodels(level):
    x, y = laws.skewed().sample(501, seed=2)
    expected = sm.QuantReg(y, bases.legendre(x, 5)).fit(level, max_iter=5000).fittedvalues
    assert cl.fit_quantile(x, 1e-9 * y, 5, level).predict(x) * 1e9 == pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize("seed", range(3))
def test_median_and_mode_find_their_own_targets(seed):
    law = laws.skewed()
    x, y = law.sample(6000, seed)
    # The mode fit aims at the peak of the density once it is smoothed by the fit's window.
    noise = np.linspace(0, 10, 1001)
    smoothed = stats.norm.pdf(noise[:, None], noise, 0.25 * np.sqrt(2)) @ stats.gamma(2).pdf(noise)
    targets = {cl.fit_median: stats.gamma(2).median(), cl.fit_mode: noise[smoothed.argmax()]}
    for fit, target in targets.items():
        standardised = (fit(x, y, 7).predict(GRID) - law.mean(GRID)) / law.std(GRID)
        assert standardised.mean() == pytest.approx((target - 2) / np.sqrt(2), abs=0.07)
    lopsided = cl.TwoBranch(blur=0.05, upper_weight=0.35)
    mode = cl.fit_mode(*lopsided.sample(2000, seed), 10)
    assert np.abs(mode.predict(GRID) - lopsided.branches(GRID)[0]).mean() < 0.03


@pytest.mark.parametrize("fit", FITS)
def test_columns_and_lists_mean_the_same_as_vectors(fit):
    expected = fit(X, Y, 3).predict(GRID)
    assert fit(X[:, None], Y[:, None], 3).predict(GRID[:, None]) == pytest.approx(expected)
    assert fit(list(X), list(Y), 3).predict(list(GRID)) == pytest.approx(expected)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(
    ("x", "y", "degree", "cause"),
    [
        (np.r_[X[:-1], np.nan], Y, 2, "x has 1 missing.*row 299"),
        (X, np.r_[np.inf, Y[1:]], 2, "y has 1 missing.*row 0"),
        (X, np.ma.masked_greater(Y, 1), 2, "missing"),
        (X, [None, *Y[1:]], 2, "missing"),
        (X, Y[:-1], 2, "x has 300, y has 299"),
        (X, np.ones((300, 2, 2)), 2, r"\(300, 2, 2\)"),
        (X, Y + 1j, 2, "real numbers"),
        (X.astype(str), Y, 2, "real numbers"),
        ([], [], 0, "empty"),
        (X[:5], Y[:5], 5, "too few points"),
        (np.ones(300), Y, 2, "constant|distinct"),
        (X, Y, -1, "degree"),
        (X, Y, 2.5, "degree"),
    ],
)
def test_bad_input_names_its_cause(fit, x, y, degree, cause):
    with pytest.raises(ValueError, match=cause):
        fit(x, y, degree)


def test_predicting_with_the_wrong_number_of_inputs_is_refused():
    with pytest.raises(ValueError, match="has 2 input"):
        cl.fit_polynomial(np.c_[X, Y], Y, 1).predict([0.1, 0.2])


def test_scores_agree_with_scikit_learn_and_never_broadcast():
    from sklearn import metrics

    assert cl.r_squared(Y[:, None], X) == pytest.approx(metrics.r2_score(Y, X))
    assert cl.mean_squared_error(Y, X[:, None]) == pytest.approx(metrics.mean_squared_error(Y, X))
    with pytest.raises(ValueError, match="constant"):
        cl.r_squared(np.full(300, 0.1), X)
