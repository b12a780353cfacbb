"""Results show themselves in every form, and survive pickle."""

import io
import pickle
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures

import course_lib as cl
from course_lib import bases, laws, lorenz96

LAW = cl.TwoBranch()
X, Y = LAW.sample(2000, seed=0)


def copy(result):
    return pickle.loads(pickle.dumps(result))


def test_a_line_shows_its_intercept_and_its_slope():
    x = np.linspace(0, 10, 50)
    for degree in (1, 4, 9):
        assert repr(cl.fit_polynomial(x, 2 + 3 * x, degree)) == "Fit(2 + 3 x)"
    assert repr(cl.fit_median(x + 2000, -x, 2)) == "Fit(2000 - x)"
    assert repr(cl.fit_basis(x, x**2 / 4, bases.legendre, 3)) == "Fit(0.25 x^2)"
    assert repr(cl.fit_median(x, 0 * x, 1)) == "Fit(0)"
    assert repr(cl.fit_polynomial(x, 0 * x, 2)) == "Fit(0)"
    assert repr(cl.fit_polynomial(x, 1 + 0 * x, 0)) == "Fit(1)"


@given(st.integers(1, 3), st.integers(0, 4), st.integers(0, 99))
def test_the_ordinary_polynomial_agrees_with_scikit_learn(inputs, degree, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(1, 2, (200, inputs)), rng.normal(size=200)
    features = PolynomialFeatures(degree).fit(x)
    expected = LinearRegression(fit_intercept=False, tol=1e-12).fit(features.transform(x), y)
    for fit in (cl.fit_polynomial(x, y, degree), cl.fit_basis(x, y, bases.monomials, degree)):
        assert fit.polynomial.powers.tolist() == features.powers_.tolist()
        assert fit.polynomial.coefficients == pytest.approx(expected.coef_, abs=1e-8)
        assert fit.polynomial(x) == pytest.approx(fit.predict(x))


def test_a_fit_with_no_readable_polynomial_says_what_it_is():
    waves = cl.fit_basis(X, Y, bases.fourier, 4)
    assert repr(waves) == "Fit(degree 4, with 5 coefficients)"
    with pytest.raises(ValueError, match="not a polynomial"):
        _ = waves.polynomial
    assert repr(cl.fit_polynomial(X, Y, 21)) == "Fit(degree 21, with 22 coefficients)"
    for unit in (1e100, 1e-100):
        assert repr(cl.fit_polynomial(unit * X, Y, 9)) == "Fit(degree 9, with 10 coefficients)"
    assert repr(cl.fit_polynomial(X, X, 20)) == "Fit(x)"
    for wrong in (X, np.c_[X, X, X]):
        with pytest.raises(ValueError, match="shape"):
            cl.fit_polynomial(np.c_[X, Y], Y, 1).polynomial(wrong)


def test_a_repeated_input_is_shown_once():
    x = np.column_stack([X, 2 * X, np.full_like(X, 7), X > 0])
    assert repr(cl.fit_polynomial(x, 1 + X * (X > 0), 2)) == "Fit(1 + x[0] x[3])"


PREDICTORS = {
    "polynomial": lambda: cl.fit_polynomial(X, Y, 5).predict,
    "basis": lambda: cl.fit_basis(X, Y, bases.radial, 5).predict,
    "path": lambda: cl.fit_degree_path(X, Y, 5).predict,
    "mode": lambda: cl.fit_mode(X[:200], Y[:200], 2).predict,
    "gaussian": lambda: cl.fit_gaussian(X, Y, 3, 2).std,
    "latent noise": lambda: cl.train_latent_noise(X, Y, 3, seed=0, steps=5).std,
    "hold-out": lambda: cl.fit_and_hold_out(X, Y).predict,
    "projection": lambda: LAW.projection(3),
    "law": lambda: laws.skewed().std,
    "scale": lambda: lorenz96.fit_scale(X, Y),
}


@pytest.mark.parametrize("name", PREDICTORS)
def test_a_predictor_survives_pickle(name):
    predict = PREDICTORS[name]()
    assert np.array_equal(copy(predict)(X), predict(X))


def test_models_hold_outs_and_reports_survive_pickle():
    model = cl.fit_conditional("mixture", X, Y, steps=5)
    assert np.array_equal(copy(model).sample(X, 0), model.sample(X, 0))
    closure = lorenz96.fit_closure("paper-stochastic", seed=0)
    runs = [each.forecast(closure.states[0], 0.1, 2, seed=0) for each in (copy(closure), closure)]
    assert np.array_equal(*runs)
    report = cl.diagnose(X, Y, 0 * Y, tolerance=0.1)
    rule = cl.paper_rule(X, Y, 0 * Y, degree=0, tolerance=0.1)
    for result in (cl.fit_and_hold_out(X, Y), report, rule):
        fresh = copy(result)
        assert repr(fresh) == repr(result) == repr(copy(result))
    assert copy(report)._repr_html_() == report._repr_html_()


@pytest.mark.parametrize("number", [float, np.float64, np.float32])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_every_kind_of_report_prints_to_any_stream(monkeypatch, number, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    seen = set()
    for rows, degree, tolerance in np.ndindex(2, 2, 3):
        x, y = X[: (60, 2000)[rows]], Y[: (60, 2000)[rows]]
        prediction = LAW.projection((2, 11)[degree])(x)
        options = {"tolerance": number((0.1, 0.4, 1)[tolerance])}
        report = cl.diagnose(x, y, prediction, names=["λ"], **options)
        print(report, report.summary(), cl.paper_rule(x, y, prediction, degree=2, **options))
        plain = cl.diagnose(x, y, prediction, **options)
        print(plain.regime.headline, plain.action)
        seen.add(report.regime)
    assert seen == set(cl.Regime)
    stream.seek(0)
    assert ("in λ" if encoding == "utf-8" else "in \\u03bb") in stream.read()


def test_a_table_shows_three_digits_and_keeps_text_as_text():
    table = cl.Table(["<a>"], [[0.5], [99.94], [100.0], [-1234.5], [1e9], [7], [np.True_], [False]])
    assert [cell for [cell] in table.rows] == [
        *("0.500", "99.9", "100", "-1,234", "1.00e+09", "7", "yes", "no")
    ]
    assert "<a>" not in table._repr_html_()
    assert "&lt;b&gt;" in cl.Table(["a"], [["<b>"]])._repr_html_()
