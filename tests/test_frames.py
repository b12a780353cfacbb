"""Data frames as inputs: names, text, dates, flags and gaps."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import course_lib as cl
from course_lib._internal.frames import Encoding


def table(n=400, seed=0):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(
        {
            "size": rng.normal(50, 10, n),
            "sex": rng.choice(["male", "female", "NA"], n, p=[0.5, 0.3, 0.2]),
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "paid": rng.random(n) < 0.3,
        }
    )
    days = (x["when"] - x["when"].min()).dt.days
    y = 2 * x["size"] + 9 * (x["sex"] == "female") + days / 100 - 4 * x["paid"]
    return x, y + rng.normal(size=n)


X, Y = table()
PREDICTORS = {
    "polynomial": lambda x, y: cl.fit_polynomial(x, y, 2).predict,
    "path": lambda x, y: cl.fit_degree_path(x, y, 2)[1].predict,
    "basis": lambda x, y: cl.fit_basis(x, y, cl.bases.legendre, 1).predict,
    "median": lambda x, y: cl.fit_median(x, y, 1).predict,
    "mode": lambda x, y: cl.fit_mode(x, y, 1, window=2).predict,
    "gaussian": lambda x, y: cl.fit_gaussian(x, y, 1, 1).mean,
    "latent noise": lambda x, y: cl.train_latent_noise(x, y, 1, seed=0).mean,
    "hold-out": lambda x, y: cl.fit_and_hold_out(x, y).predict,
}


@pytest.mark.parametrize("name", PREDICTORS)
def test_every_fit_takes_a_frame_and_finds_its_columns_by_name(name):
    with pytest.warns(UserWarning, match="Left out 2 of 400 rows"):
        predict = PREDICTORS[name](X, Y.mask(Y.index < 2))
    x, y = table(seed=1)
    assert cl.mean_squared_error(y, predict(x)) < 1.5
    shuffled = x.assign(other="unused").iloc[:, ::-1]
    assert np.array_equal(pickle.loads(pickle.dumps(predict))(shuffled), predict(x))
    with pytest.raises(ValueError, match="no column 'sex'"):
        predict(x.drop(columns="sex"))
    with pytest.raises(ValueError, match="has 4 input"):
        predict(np.ones((3, 2)))


def test_a_linear_fit_agrees_with_statsmodels_and_names_its_terms():
    data = X.assign(y=Y, when=X["when"].map(pd.Timestamp.toordinal))
    expected = smf.ols("y ~ size + sex + when + paid", data).fit().fittedvalues
    assert cl.fit_polynomial(X, Y, 1).predict(X) == pytest.approx(expected, abs=1e-6)
    exact = cl.fit_polynomial(X[["size", "sex"]], 1 + X["size"] - 3 * (X["sex"] == "NA"), 1)
    assert repr(exact) == "Fit(1 + size - 3 [sex is NA])"
    assert exact.polynomial(X) == pytest.approx(exact.predict(X))


def test_a_level_that_was_not_seen_is_the_average_of_the_others():
    x = pd.DataFrame({"kind": ["a", "a", "b", "c"]})
    fit = cl.fit_polynomial(x, [1, 1, 4, 10], 1)
    assert fit.predict(pd.DataFrame({"kind": ["c", "new", None]})) == pytest.approx([10, 4, 4])


@pytest.mark.parametrize(
    "values",
    [
        [1.0, np.nan, 3, 4],
        [1, None, 3, 4],
        pd.array([1, pd.NA, 3, 4], "Int64"),
        np.array([1, pd.NA, 3, 4], object),
        pd.to_timedelta([1, None, 3, 4], "D"),
        pd.to_datetime(["1970-01-02", None, "1970-01-04", "1970-01-05"]),
        ["1970-01-02", None, "1970-01-04", "1970-01-05T00:00"],
        [datetime.date(1970, 1, day) if day else None for day in (2, 0, 4, 5)],
        pd.PeriodIndex(["1970-01-02", None, "1970-01-04", "1970-01-05"], freq="D"),
    ],
    ids=range(9),
)
def test_a_gap_of_any_kind_gets_the_median_and_a_flag(values):
    x = pd.DataFrame({"a": values})
    assert Encoding.of(x)(x).tolist() == [[1, 0], [3, 1], [3, 0], [4, 0]]


@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_text_of_any_kind_is_a_category_and_a_gap_is_a_level(kind):
    x = pd.DataFrame({"a": pd.Series(["u", "v ", "v", None, "v"], dtype=kind)})
    encoding = Encoding.of(x, "rich")
    assert [name for _, name in encoding.features] == ["a is v", "a is missing", "a is u"]
    assert encoding(x).argmax(axis=1).tolist() == [2, 0, 0, 1, 0]


def test_flexible_learners_get_the_calendar_and_the_codes_of_many_levels():
    when = pd.date_range("2024-01-01", periods=80, freq="12h")  # from a Monday
    x = pd.DataFrame({"when": when, "shop": [f"shop {i % 40:02}" for i in range(80)]})
    encoding = Encoding.of(x, "rich")
    numbers = encoding(x)
    assert numbers[:, 1].tolist() == (when.hour / 24).tolist()
    assert numbers[:, 2].tolist() == when.day_of_week.tolist()
    assert numbers[:, 3].tolist() == when.day.tolist()
    assert numbers[:, encoding.coded].ravel().tolist() == [*range(40)] * 2


def test_rows_with_no_output_are_predicted_out_of_fold_and_never_judged():
    y = Y.mask(Y.index % 10 == 0)
    with pytest.warns(UserWarning, match="40 of 400"):
        assert cl.mean_squared_error(Y, cl.out_of_fold(X, y, 1, np.arange(400) % 3)) < 1.3
    with pytest.warns(UserWarning, match="40 of 400"):
        assert y[cl.fit_and_hold_out(X, y).held_out].notna().all()
    with pytest.warns(UserWarning, match="40 of 400"):
        assert len(cl.fit_stack(X[["size"]], y, groups=np.arange(400) // 4).out_of_fold) == 360
    with pytest.warns(UserWarning, match="40 of 400"):
        result = cl.paper_rule(X, y, Y + 2, degree=0, schedule=[1], tolerance=1)
    assert result.mean_square == pytest.approx(4)


def test_the_papers_rule_and_draw_many_take_frames():
    result = cl.paper_rule(X, Y, 0 * Y + Y.mean(), degree=0, schedule=[1], tolerance=1)
    assert result.regime == "I" and result.powers[result.e.argmax()].tolist() == [1, 0, 0, 0, 0]
    draws = cl.draw_many(lambda x, rng: x["size"].to_numpy(), X[:3], 2, seed=0)
    assert draws.T.tolist() == [X["size"][:3].tolist()] * 2


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (X.assign(size=np.inf), "'size' is infinite in row 0"),
        (X.assign(size="large"), "'size' must hold real numbers"),
        (X.assign(when="soon"), "'when' must hold dates"),
        (X.assign(when=3), "'when' must hold dates"),
        (pd.concat([X, X["size"]], axis=1), "2 columns are called 'size'"),
        (X[:0], "empty"),
    ],
    ids=range(6),
)
def test_bad_columns_name_their_cause(x, cause):
    with pytest.raises(ValueError, match=cause):
        cl.fit_polynomial(X, Y, 1).predict(x)
