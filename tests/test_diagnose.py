import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_laws import LAWS
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from verdicts import outcomes, papers_study

import course_lib as cl

LAW = cl.TwoBranch()
X, Y = LAW.sample(2000, seed=0)


ONE_INPUT = [name for name in LAWS if LAWS[name].inputs(np.random.default_rng(0), 10).shape[1] == 1]


@pytest.mark.parametrize("name", ONE_INPUT)
def test_error_rates_with_one_input(name):
    """A quick version of benchmarks/verdicts.py, with room for its fewer draws."""
    results = {n: outcomes(name, n, draws=10).mean(axis=0) for n in (50, 1000, 5000)}
    wrong_stop, _, false_alarm, _, covered = np.mean(list(results.values()), axis=0)
    assert wrong_stop <= 0.07 and false_alarm <= 0.07 and covered >= 0.8
    _, found, _, stops, _ = results[5000]
    assert found >= (0.5 if "memory" in name else 0.8)  # with memory, 19 rows are worth one
    assert stops >= 0.6 or not LAWS[name].light_tails


def test_error_rates_with_several_inputs():
    names = [name for name in LAWS if name not in ONE_INPUT]
    results = np.vstack([outcomes(name, 900, draws=1) for name in names])
    wrong_stops, found, false_alarms, _, covered = results.sum(axis=0)
    assert wrong_stops == 0 and false_alarms <= 1
    assert found >= len(results) / 2 and covered >= len(results) - 2


def test_the_papers_two_fits():
    underfit, barrier = papers_study(100)
    assert underfit >= 0.99 and barrier >= 0.85


def summary(report):
    return [*report.removable_share, *report.floor, *report.r2_ceiling]


@given(st.sampled_from(ONE_INPUT[:5]), st.integers(0, 99), st.sampled_from([2.0**-40, -3.7, 1e9]))
def test_units_and_row_order_do_not_matter(name, seed, scale):
    rng = np.random.default_rng(seed)
    x, y, _ = LAWS[name].draw(rng, 1200)
    prediction, order = LAWS[name].base(x), rng.permutation(1200)
    groups = rng.integers(400, size=1200) if seed % 2 else None
    before = cl.diagnose(x, y, prediction, tolerance=1, groups=groups)
    labels = None if groups is None else groups[order].astype(str)
    after = cl.diagnose(
        scale * (x[order] + 5), y[order], prediction[order], tolerance=1, groups=labels
    )
    assert after.regime == before.regime
    assert summary(after) == pytest.approx(summary(before), rel=1e-3, abs=1e-5)


def test_the_report_names_the_direction_and_finds_the_floor_from_a_poor_fit():
    x, y = LAW.sample(50_000, seed=1)
    report = cl.diagnose(x, y, LAW.projection(2)(x), tolerance=1, names=["<angle> $1$"])
    assert report.regime == "I'"
    assert report.directions[0].name == "degree 5 in <angle> $1$"
    assert report.directions[0].share == pytest.approx(0.430, abs=0.02)
    assert report.removable_share.estimate == pytest.approx(1 - 0.295 / 0.71901, abs=0.02)
    assert report.r2_ceiling.low < LAW.ceiling < report.r2_ceiling.high
    assert "<angle>" not in report._repr_html_() and "<img" in report._repr_html_()


def test_the_rows_asked_for_usually_settle_it():
    settled = []
    for seed in range(40):
        x, y = LAW.sample(150, seed)
        needed = cl.diagnose(x, y, LAW.mean(x), tolerance=1).rows_needed
        if needed is None:  # the share that was seen lies too near the limit for a forecast
            continue
        x, y = LAW.sample(needed, seed + 100)
        settled.append((cl.diagnose(x, y, LAW.mean(x), tolerance=1).regime == "II", needed))
    rate, _ = np.mean(settled, axis=0)
    assert len(settled) >= 36 and rate >= 0.9 and np.median(settled, axis=0)[1] < 5000


def test_cross_validated_predictions_are_not_mistaken_for_structure():
    x, y = X[:1500, None], Y[:1500]
    good = cl.out_of_fold(x, y, 9, folds=np.arange(1500) % 500)
    assert cl.diagnose(x, y, good, tolerance=0.1).regime == "III"
    rough = cross_val_predict(KNeighborsRegressor(3), x, y, cv=LeaveOneOut())
    report = cl.diagnose(x, y, rough, tolerance=0.1)
    assert report.regime == "I"
    assert report.floor.estimate == pytest.approx(0.295, rel=0.15)  # the risk is 4/3 of that


def test_edge_cases_get_the_right_verdict():
    assert cl.diagnose(X, X**2, X * X, tolerance=0).regime == "II"
    assert cl.diagnose(X, X**2, X**2 + 1e-6 * X, tolerance=1e-3).regime == "I'"
    assert cl.diagnose(np.ones(2000), Y, 0 * Y, tolerance=0.1).regime == "III"
    assert cl.diagnose(np.ones(2000), Y, 0 * Y + 1, tolerance=0.1).regime == "I"
    assert cl.diagnose(X, Y[:, None], LAW.mean(X), tolerance=0.1).regime == "III"
    assert cl.diagnose(X, Y, LAW.mean(X), tolerance=0.1, groups=X > 0).regime == "inconclusive"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"x": X[:19], "y": Y[:19], "prediction": X[:19]}, "20 to 2,000,000 rows"),
        (dict.fromkeys(["x", "y", "prediction"], np.zeros(2_000_001)), "20 to 2,000,000 rows"),
        ({"x": np.ones((2000, 201))}, "at most 200 inputs"),
        ({"x": np.c_[X, Y]}, r"'x\[1\]' is the output itself"),
        ({"groups": X > 0, "time_series": True}, "not both"),
        ({"y": np.ones(2000)}, "y is constant"),
        ({"y": Y * 1e200}, "out of range"),
        ({"prediction": X[1:]}, "rows differ"),
        ({"groups": [1, 2]}, "one label for each"),
        ({"groups": [None, *range(1999)]}, "missing labels"),
        ({"names": ["a", "b"]}, "one name for each"),
        ({"tolerance": np.nan}, "tolerance"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        cl.diagnose(**{"x": X, "y": Y, "prediction": X, "tolerance": 1} | change)
