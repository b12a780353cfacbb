import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_laws import LAWS
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from verdicts import papers_study, rates

import course_lib as cl
from course_lib.diagnostics._machinery import joint

LAW = cl.TwoBranch()
X, Y = LAW.sample(2000, seed=0)


@pytest.mark.parametrize("name", LAWS)
def test_error_rates_on_known_laws(name):
    """A quick version of benchmarks/verdicts.py, with room for its fewer draws."""
    results = {n: rates(name, n, draws=10) for n in (50, 1000, 5000)}
    false_stop, _, false_alarm, *_ = np.mean(list(results.values()), axis=0)
    assert false_stop <= 0.07 and false_alarm <= 0.07
    if LAWS[name].light_tails and LAWS[name].dimension <= 3:
        assert results[5000][4] >= 0.8 and results[5000][6] >= 0.7


def test_the_papers_two_fits():
    underfit, _, barrier, _ = papers_study(100)
    assert underfit >= 0.99 and barrier >= 0.85


def summary(report):
    return [*report.removable_share, *report.floor, *report.r2_ceiling]


@given(st.sampled_from(list(LAWS)), st.integers(0, 99), st.sampled_from([2.0**-40, -3.7, 1e9]))
def test_units_and_row_order_do_not_matter(name, seed, scale):
    rng = np.random.default_rng(seed)
    x, y, groups = LAWS[name].draw(rng, 1200)
    prediction, order = LAWS[name].base(x), rng.permutation(1200)
    before = cl.diagnose(x, y, prediction, tolerance=1, groups=groups)
    labels = None if groups is None else groups[order].astype(str)
    after = cl.diagnose(
        scale * (x[order] + 5), y[order], prediction[order], tolerance=1, groups=labels
    )
    assert after.regime == before.regime
    assert summary(after) == pytest.approx(summary(before), rel=1e-4, abs=1e-6)


def test_groups_may_straddle_chunks(monkeypatch):
    groups = np.random.default_rng(0).zipf(1.5, 2000)
    whole = cl.diagnose(X, Y, X, tolerance=1, groups=groups)
    monkeypatch.setattr(joint, "CHUNK", 97)
    assert summary(cl.diagnose(X, Y, X, tolerance=1, groups=groups)) == pytest.approx(
        summary(whole)
    )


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
        x, y = LAW.sample(needed, seed + 100)
        settled.append((cl.diagnose(x, y, LAW.mean(x), tolerance=1).regime == "II", needed))
    rate, _ = np.mean(settled, axis=0)
    assert rate >= 0.9 and np.median(settled, axis=0)[1] < 5000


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
        ({"x": np.ones((2000, 21))}, "at most 20 inputs"),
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
