"""`diagnose` on tables as people have them: repeated, periodic, in time order, or with mistakes."""

import pickle
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.datasets import load_diabetes
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

import course_lib as cl

LAW = cl.TwoBranch()
SEEDS = pytest.mark.parametrize("seed", range(3))


def noisy_sine(n, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, n)
    return x, np.sin(3 * x) + rng.normal(size=n), np.sin(3 * x)


def remembering(rng, n, rho=0.9):
    return lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=n + 100))[100:]


@pytest.mark.parametrize("name", ["diabetes", "wages"])
def test_on_a_real_table_the_floor_is_not_above_what_stock_models_reach(name):
    x, y = load_diabetes(return_X_y=True, as_frame=True)
    if name == "wages":
        table = cl.read_table(cl.datasets.path("wages"))[:2000]
        x, y = table.drop(columns="wage"), np.log(table["wage"])
    X, folds = pd.get_dummies(x), KFold(5, shuffle=True, random_state=0)
    stock = [LinearRegression(), HistGradientBoostingRegressor(max_iter=40, max_depth=3)]
    predictions = [cross_val_predict(model, X, y, cv=folds) for model in stock]
    best = min(cl.mean_squared_error(y, prediction) for prediction in predictions)
    for prediction in (predictions[0], 0 * y, None):
        assert 0.85 * best < cl.diagnose(x, y, prediction).floor.estimate < 1.1 * best


def test_a_poor_model_of_many_inputs_gets_a_bound_their_names_and_better_predictions():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(900, 6)), columns=list("abcdef"))
    x["kind"] = rng.choice(["u", "v", "w"], 900)
    mean = np.abs(x["c"]) * np.where(x["kind"] == "v", 2, -1)
    y = (mean + 0.3 * rng.normal(size=900)).mask(x.index < 5)
    x.loc[::9, "a"] = np.nan
    report = cl.diagnose(x, y, np.zeros(900), tolerance=0.01)
    assert report.regime == "I" and set(report.inputs_that_matter) == {"c", "kind"}
    assert (report.rows, report.floor.low) == (895, 0) and 0.08 < report.floor.estimate < 0.13
    better = report.better_prediction
    assert np.isnan(better[:5]).all()
    assert cl.mean_squared_error(y[5:], better[5:]) == pytest.approx(report.floor.estimate)
    for shown in (repr(report), report._repr_html_()):
        assert "at most" in shown and "Left out 5 rows" in shown and " to 100" not in shown

    exact = cl.diagnose(x, y, mean, tolerance=0.01)
    assert (exact.regime, exact.rows_needed) == ("inconclusive", None)
    assert "no challenger did better by more than" in exact.action
    assert "surely above your tolerance" in exact.action and exact.gain.high < 0.05
    assert "surely within" in cl.diagnose(x, y, mean, tolerance=0.5).action


@SEEDS
@pytest.mark.parametrize("copies", [200, 2000])
@pytest.mark.parametrize("whole_numbers", [False, True])
def test_repeated_rows_vouch_for_nothing(seed, copies, whole_numbers):
    x, y, mean = noisy_sine(2000, seed)
    y = y.round() if whole_numbers else y
    rows = np.sort(np.r_[:2000, :copies])
    report = cl.diagnose(x[rows], y[rows], mean[rows], tolerance=0.1)
    assert report.regime == "III" and f"{copies:,} repeated" in report.notes[0]
    assert report.floor.estimate == pytest.approx(1 + whole_numbers / 12, abs=0.1)


@SEEDS
def test_rows_that_are_equal_by_chance_are_independent(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(15, size=3000)
    y = rng.poisson(3 + x % 2 * 2)
    assert cl.diagnose(x, y, 3 + x % 2 * 2, tolerance=0).regime == "III"
    flat = cl.diagnose(x, y, 4 + 0 * x, tolerance=0)
    assert (flat.regime, flat.notes) == ("I", [])
    assert flat.floor.estimate == pytest.approx(4, rel=0.1)


@SEEDS
@pytest.mark.parametrize("pattern", [lambda x: 5 * (x % 60 == 0), lambda x: x % 7 >= 5])
def test_a_cycle_is_not_floor(seed, pattern):
    x = np.arange(20_000)
    y = pattern(x) + 0.1 * np.random.default_rng(seed).normal(size=len(x))
    report = cl.diagnose(x, y, np.full(len(x), y.mean()), tolerance=0.1)
    assert report.regime == "I" and report.floor.estimate == pytest.approx(0.01, rel=0.05)
    assert report.floor.low <= 0.01 <= 1.01 * report.floor.high


@SEEDS
def test_predictions_for_the_training_rows_are_noticed(seed):
    x, y, _ = noisy_sine(1500, seed)
    models = [
        KNeighborsRegressor(3),
        KNeighborsRegressor(1),
        RandomForestRegressor(20, random_state=0),
    ]
    for model in models:
        report = cl.diagnose(x, y, model.fit(x[:, None], y).predict(x[:, None]), tolerance=0.1)
        assert report.regime == "inconclusive" and "fitted to these rows" in report.action
        assert report.floor.estimate == pytest.approx(1, abs=0.12)


@SEEDS
@pytest.mark.parametrize("own_model", [False, True])
def test_a_few_wild_rows_are_named_first(seed, own_model):
    x, y, mean = noisy_sine(2000, seed)
    y = pd.Series(y, index=np.arange(2000) + 2)
    y.loc[19] = -9999
    report = cl.diagnose(x, y, None if own_model else mean, tolerance=0.1)
    assert report.action.startswith("Row 19 (y = -9999) holds 100%")
    assert (report.regime, report.rows_needed) == ("inconclusive", None)
    y.loc[[7, 8]] = 5000, 6000
    assert cl.diagnose(x, y, mean).action.startswith("Rows 19 (y = -9999), 8 (y = 6000) and 7 (")


@pytest.mark.parametrize("n", [30, 200, 5000])
def test_an_exact_line_is_never_sent_for_more_rows(n):
    x = np.random.default_rng(n).uniform(size=n)
    for y in (2 * x + 1, (2 * x + 1).round(3)):
        report = cl.diagnose(x, y, tolerance=0.5)
        assert "rows" not in report.action
        assert report.regime in ("II", "I'") or "surely within your tolerance" in report.action


@SEEDS
def test_leaving_out_one_row_hardly_moves_the_report(seed):
    x, y = LAW.sample(1500, seed)
    whole, less = cl.diagnose(x, y, tolerance=0.1), cl.diagnose(x[1:], y[1:], tolerance=0.1)
    assert np.array_equal(whole.evidence.units.fold[1:], less.evidence.units.fold)
    assert whole.regime == less.regime == "III"
    assert less.floor == pytest.approx(whole.floor, rel=0.01)


def test_no_stop_is_given_when_a_better_model_would_meet_the_task():
    x, y = LAW.sample(400_000, seed=0)
    report = cl.diagnose(x, y, LAW.mean(x) + 0.18 * np.sin(40 * np.pi * x), tolerance=0.305)
    assert report.regime == "I" and "would meet your tolerance" in report.action


@pytest.mark.parametrize("epsilon", [0.02, 0.1, 0.9])
@pytest.mark.parametrize("share", [0.2, 0.5])
def test_no_stop_stands_beside_a_large_share(epsilon, share):
    x, y = LAW.sample(5000, seed=0)
    miss = np.sqrt(2 * 0.295 * share / (1 - share)) * np.sin(40 * np.pi * x)
    assert cl.diagnose(x, y, LAW.mean(x) + miss, tolerance=0.1, epsilon=epsilon).regime == "I"


@pytest.mark.parametrize("inputs", ["time", "shuffled time", "drifting"])
def test_memory_in_the_noise_is_neither_structure_nor_removable(inputs):
    results = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = remembering(rng, 2000, 0.98) if inputs == "drifting" else np.arange(2000) / 300
        y = np.sin(x) + remembering(rng, 2000)
        rows = rng.permutation(2000) if inputs == "shuffled time" else slice(None)
        report = cl.diagnose(x[rows], y[rows], np.sin(x[rows]), tolerance=0.1)
        assert "time series" in report.notes[0]
        results.append([report.regime == "I", report.floor.low < 1 < report.floor.high])
    false_alarms, covered = np.sum(results, axis=0)
    assert false_alarms <= 2 and covered >= 17


def test_an_hourly_series_keeps_its_floor():
    rng = np.random.default_rng(0)
    x = np.column_stack([remembering(rng, 2400, 0.995) for _ in range(4)])
    y = 50 * x[:, 0] + 40 * remembering(rng, 2400, 0.95)
    assert cl.diagnose(x, y).floor.estimate == pytest.approx(1600, rel=0.3)
    assert cl.diagnose(x, y, time_series=False).floor.estimate < 1200


@SEEDS
def test_a_table_that_is_only_sorted_is_no_time_series(seed):
    x, y = LAW.sample(2000, seed)
    for rows in (np.argsort(x), np.argsort(y)):
        report = cl.diagnose(x[rows], y[rows], 0 * y, tolerance=0.1)
        assert (report.regime, report.notes) == ("I", [])


@pytest.mark.parametrize("noise", [0, 0.05, 0.5])
@pytest.mark.parametrize("n", [120, 300, 2000])
def test_a_missed_trend_along_an_even_grid_is_no_memory(noise, n):
    x, verdicts = np.linspace(-1, 1, n), []
    for seed in range(8):
        y = LAW.mean(x) + noise * np.random.default_rng(seed).normal(size=n)
        verdicts.append(cl.diagnose(x, y, 0 * y, tolerance=0).regime)
    assert verdicts.count("I") >= 7


@SEEDS
def test_cross_validated_predictions_do_not_give_away_their_outputs(seed):
    rng = np.random.default_rng(seed)
    level = rng.integers(100, size=600)
    mean = rng.normal(size=100)[level]
    x, y = pd.DataFrame({"zip": level.astype(str)}), mean + 0.5 * rng.normal(size=600)
    prediction = cross_val_predict(Ridge(0.3), pd.get_dummies(x), y)
    assert cl.diagnose(x, y, prediction).floor.estimate > np.mean((y - mean) ** 2)


def test_the_mean_of_the_other_rows_does_not_give_away_an_output():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(1000, 2)), rng.normal(size=1000)
    report = cl.diagnose(x, y, (y.sum() - y) / 999, tolerance=0)
    assert report.floor.estimate == pytest.approx(y.var(), rel=0.03)


def test_a_label_that_is_also_the_group_does_not_blind_the_challenger():
    rng = np.random.default_rng(0)
    country = np.arange(720) // 8
    wealth = rng.normal(size=90)[country] + 0.2 * rng.normal(size=720)
    y = 3 * wealth + rng.normal(size=90)[country] + 0.2 * rng.normal(size=720)
    x = pd.DataFrame({"country": country.astype(str), "wealth": wealth})
    line = cl.mean_squared_error(y, cl.out_of_fold(wealth, y, 1, country % 5))
    assert cl.diagnose(x, y, groups=country).floor.estimate == pytest.approx(line, rel=0.12)


def test_the_calendar_is_not_floor():
    days = pd.date_range("2020-01-01", periods=900)
    y = 3 * (days.day == 1) + 0.3 * np.random.default_rng(0).normal(size=900)
    report = cl.diagnose(pd.DataFrame({"day": days}), y)
    assert report.floor.low < 0.09 < report.floor.high < 0.12 and report.figure().png()


@SEEDS
def test_a_count_that_happens_to_lie_on_a_grid_is_not_time(seed):
    rng = np.random.default_rng(seed)
    x = np.round(rng.lognormal(5, 1, 260))
    assert cl.diagnose(x, np.log(x + 1) * rng.lognormal(size=260)).evidence.units.blocks == 0


def test_a_small_table_still_says_what_is_known():
    found = []
    for seed in range(10):
        two = cl.diagnose(*LAW.sample(300, seed), tolerance=0.1)
        wide = cl.diagnose(*cl.laws.heteroscedastic().sample(300, seed), tolerance=0.1)
        plain = cl.diagnose(*noisy_sine(300, seed)[:2], tolerance=0.1)
        assert two.rows == 300 and "surely above your tolerance" in two.action
        found.append(
            ["two modes" in two.action, "changes with x" in wide.action, plain.shape == []]
        )
    assert np.sum(found, axis=0).min() >= 8


@given(
    st.sampled_from([20, 150, 1500]),
    st.sampled_from(["mean", "zero", "outputs", "none", "wild"]),
    st.sampled_from([None, 0, np.float64(0.1), np.float32(0.4), 1e9]),
    st.booleans(),
)
def test_every_kind_of_report_shows_in_every_form(n, kind, tolerance, grouped):
    x, y = LAW.sample(n, seed=n)
    prediction = {"mean": LAW.mean(x), "zero": 0 * y, "outputs": y, "none": None}.get(kind, x)
    y = np.r_[1e5, y[1:]] if kind == "wild" else y
    groups = np.arange(n) // 5 if grouped else None
    report = cl.diagnose(x, y, prediction, tolerance=tolerance, groups=groups)
    for estimate, low, high in (report.floor, report.removable_share, report.r2_ceiling):
        assert 0 <= low <= estimate <= high < np.inf
    assert repr(report).startswith(f"{report.headline}\n")
    assert report.action.endswith(".") and "nan" not in repr(report)
    assert report.action in str(pickle.loads(pickle.dumps(report)))
    assert report.action.encode("cp1252") and "<img" in report._repr_html_()
    assert ("tolerance of" in report.action) == (tolerance is None and kind != "outputs")


def test_the_chapters_template_stands_alone_and_agrees_with_the_library(tmp_path, monkeypatch):
    chapter = nbformat.read(Path(__file__).parents[1] / "book/13-real-data.ipynb", as_version=4)
    start = next(i for i, c in enumerate(chapter.cells) if c.source.startswith("## Your own data"))
    settings, steps = (cell.source for cell in chapter.cells[start + 1 : start + 3])
    x, y = LAW.sample(500, seed=0)
    pd.DataFrame({"a": x, "b": y}).to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "book").mkdir()
    monkeypatch.chdir(tmp_path / "book")
    names = {}
    exec(settings, names)
    names |= {"file": "mine.csv", "inputs": ["a"], "output": "b", "group": None}
    exec(steps, names)
    assert names["mine"].rows == 500
    assert names["mine"].floor == pytest.approx(cl.diagnose(x, y).floor, rel=0.05)
    with pytest.raises(ValueError, match="is the output itself"):
        exec(steps, names | {"inputs": ["a", "b"]})
