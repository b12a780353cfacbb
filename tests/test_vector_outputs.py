"""Fits, point scores and diagnoses of an output with several components."""

import pickle

import numpy as np
import pandas as pd
import pytest

import course_lib as cl
from course_lib.diagnostics.report import Report

FIELD = cl.fields.GaussianField(size=32, coarse=4)
RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (3000, 2))
MEAN = np.c_[2e4 * X[:, 0], 0.01 * np.sin(3 * X[:, 1])]
NOISE = np.array([5e3, 5e-3])
Y = MEAN + NOISE * RNG.standard_normal(MEAN.shape)
TABLE = pd.DataFrame(Y, columns=["price", "<b>strain"])


def covers(interval, value):
    return interval.low <= value <= interval.high


def test_each_component_is_fitted_as_if_it_were_alone():
    fit, folds = cl.fit_polynomial(X, Y, 3), np.arange(len(X)) % 3
    for j, y in enumerate(Y.T):
        alone = cl.fit_polynomial(X, y, 3)
        assert fit.predict(X)[:, j] == pytest.approx(alone.predict(X))
        assert fit.component(j).polynomial(X) == pytest.approx(alone.predict(X))
        assert cl.out_of_fold(X, Y, 2, folds)[:, j] == pytest.approx(cl.out_of_fold(X, y, 2, folds))
    assert repr(fit) == "Fit(degree 3, with 10 coefficients for each of 2 outputs)"
    with pytest.raises(ValueError, match="component"):
        _ = fit.polynomial


def test_errors_are_means_over_the_components():
    path = cl.fit_degree_path(X, Y, 2)
    errors = [np.mean((Y - fit.predict(X)) ** 2) for fit in path.fits]
    assert path.mean_squared_errors(X, Y) == pytest.approx(errors)
    assert cl.mean_squared_error([[0, 0], [0, 0]], [[1, 1], [1, 3]]) == 3
    assert cl.r_squared([[0, 100], [4, 104]], [[1, 102], [3, 102]]) == 1 - 2.5 / 4
    with pytest.raises(ValueError, match="shape"):
        cl.mean_squared_error(Y[:2], Y[:2, 0])  # this would broadcast
    with pytest.raises(ValueError, match="one number per row"):
        cl.fit_median(X, Y, 1)


def test_a_hold_out_leaves_out_a_row_with_any_gap():
    y = TABLE.copy()
    y.iloc[0, 1] = np.nan
    with pytest.warns(UserWarning, match="Left out 1 of"):
        split = cl.fit_and_hold_out(pd.DataFrame(X), y)
    assert not split.held_out[0]
    assert split.prediction[:, 0] == pytest.approx(MEAN[split.held_out, 0], abs=2000)


def test_one_column_is_one_output():
    column, plain = cl.diagnose(X, Y[:, :1], MEAN[:, :1]), cl.diagnose(X, Y[:, 0], MEAN[:, 0])
    assert type(column) is Report
    assert repr(column) == repr(plain)


@pytest.fixture(scope="module")
def pairs():
    return FIELD.sample(900, seed=0)


def test_the_exact_mean_of_a_field_gets_a_stop_and_the_exact_floors(pairs):
    x, y = pairs
    report = cl.diagnose(x, y, FIELD.mean(x), tolerance=0.01)
    assert report.regime == "III"
    assert covers(report.floor, FIELD.floor)
    assert report.where == {"components": [], "wavenumbers": []}
    floors = [part.floor.estimate for part in report.components.values()]
    assert floors == pytest.approx(np.diag(FIELD.covariance), rel=0.2)
    errors = [part.mean_square for part in report.wavenumbers.values()]
    assert errors == pytest.approx(cl.spectrum(y - FIELD.mean(x)))


def test_a_missing_wave_is_named(pairs):
    x, y = pairs
    wave = np.cos(2 * np.pi * 5 * np.arange(32) / 32)
    report = cl.diagnose(x, y, FIELD.mean(x) + 0.4 * np.sin(x[:, [2]]) * wave)
    assert report.structure
    assert report.where["wavenumbers"] == [5]
    assert "in wavenumber 5" in report.action
    assert report.inputs_that_matter[0] == "x[2]"
    assert cl.mean_squared_error(y, report.better_prediction) < 1.05 * FIELD.floor


def test_a_fault_at_a_few_points_is_named_and_the_report_survives_pickle(pairs):
    x, y = pairs
    prediction = FIELD.mean(x)
    prediction[:, 10:13] += 1
    report = pickle.loads(pickle.dumps(cl.diagnose(x, y, prediction)))
    assert "components 10 to 12," in repr(report)
    assert "<img" in report._repr_html_()


def test_a_flattened_square_is_noticed_and_unrelated_components_are_no_field():
    square = cl.fields.GaussianField(size=8, coarse=1, dimensions=2, slope=4)
    x, y = square.sample(100, seed=0)
    assert cl.diagnose(x, y, square.mean(x)).pieces.grid == (8, 8)
    assert not cl.diagnose(x, y, square.mean(x), field=False).wavenumbers
    noise = x + np.random.default_rng(0).standard_normal(y.shape)
    assert not cl.diagnose(x, noise, x + 0 * y).wavenumbers


def test_small_units_hide_no_structure():
    right = cl.diagnose(X, TABLE, TABLE[["<b>strain", "price"]] * 0 + MEAN[:, ::-1])
    assert right.structure is False
    assert covers(right.components["<b>strain"].floor, NOISE[1] ** 2)
    wrong = cl.diagnose(X, TABLE, MEAN * [1, 0])
    assert wrong.structure
    assert wrong.where["components"] == ["<b>strain"]
    assert "<b>" not in wrong._repr_html_()


def test_copies_of_a_component_are_no_more_evidence_than_one():
    x, y, mean, groups = X[:600], Y[:600, :1], MEAN[:600, :1], np.arange(600) // 3
    one = cl.diagnose(x, y, mean, groups=groups).evidence
    many = cl.diagnose(x, y.repeat(6, axis=1), mean.repeat(6, axis=1), groups=groups).evidence
    assert many.mean_square_error == pytest.approx(one.mean_square_error)
    assert many.joint.interval(2) == pytest.approx(one.joint.interval(2))
    assert many.grids[0].bound(2) == pytest.approx(one.grids[0].bound(2), rel=0.2)
    errors = [[d.standard_error for d in e.directions] for e in (one, many)]
    assert errors[1] == pytest.approx(errors[0])


def test_components_that_are_constant_or_observed_have_no_floor():
    report = cl.diagnose(X, np.c_[Y, X[:, 0], 0 * X[:, 0]], np.c_[MEAN, X[:, 0], 0 * X[:, 0]])
    assert report.structure is False
    assert report.components[2].floor == report.components[3].floor == (0, 0, 0)


def test_a_memory_in_one_small_component_is_noticed():
    y = Y.copy()
    y[:, 1] = MEAN[:, 1] + np.convolve(Y[:, 1] - MEAN[:, 1], np.ones(10), "same")
    assert cl.diagnose(X[:, 0], y, MEAN).evidence.units.blocks
    assert not cl.diagnose(X[:, 0], Y, MEAN).evidence.units.blocks


def test_a_copied_output_and_a_wild_row_are_named():
    assert "fitted to these rows" in cl.diagnose(X, Y, np.c_[MEAN[:, 0], Y[:, 1]]).action
    copied = cl.diagnose(X, Y, Y)
    assert copied.regime == "inconclusive"
    assert copied.floor.estimate == pytest.approx(np.mean(NOISE**2), rel=0.1)
    y = TABLE.copy()
    y.iloc[7, 1] = -99
    assert (
        "Row 7 (y = -99) holds 100% of the squared error in <b>" in cl.diagnose(X, y, MEAN).action
    )


@pytest.mark.parametrize(
    ("y", "prediction", "field", "cause"),
    [
        (Y, MEAN[:, 0], None, "shape"),
        (Y[:, :, None], None, None, "flatten"),
        (Y, MEAN, (3, 3), "not a grid of 2 points"),
        (Y, MEAN, "yes", "True, False or a shape"),
        (Y[:, 0], None, True, "a field needs"),
        (TABLE.assign(price="high"), None, None, "'price' in y must hold real numbers"),
        (np.ones_like(Y), None, None, "constant"),
    ],
)
def test_bad_input_is_refused_with_its_cause(y, prediction, field, cause):
    with pytest.raises(ValueError, match=cause):
        cl.diagnose(X, y, prediction, field=field)
