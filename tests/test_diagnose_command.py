import json

import numpy as np
import pytest
from scipy.signal import lfilter

import course_lib as cl
from course_lib.fitting import holdout
from course_tools import cli

LAW = cl.TwoBranch()
X, Y = LAW.sample(6000, seed=0)
ROWS = np.column_stack([1000 * X + 2000, Y, LAW.mean(X)]).round(4)
CLEAN = "size,yield,model\n" + "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *options, x="size"):
        path = tmp_path / "data.csv"
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        arguments = ["diagnose", str(path), "--x", x, "--y", "yield", "--tolerance", "0.1"]
        status = cli.main([*arguments, "--json", *options])
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    return run


def test_it_fits_a_model_or_judges_a_column(run):
    for options in ([], ["--prediction", "model"]):
        result = run(CLEAN, *options)
        assert (result["regime"], result["rows"]) == ("III", 6000)
        assert result["floor"] == pytest.approx(0.295, abs=0.015)
        assert result["r2_ceiling"] == pytest.approx(0.629, abs=0.03)


def test_missing_values_are_counted(run):
    result = run(CLEAN + "1,,2\nNA,1,2\n3,4,\n")
    assert (result["rows"], result["rows_dropped"]) == (6001, 2)
    assert "Dropped 2 of 6,003" in result["notes"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("size,yield\n1,2\n", "40 complete rows"),
        (None, "No such file"),
    ],
    ids=range(2),
)
def test_bad_files_name_their_cause(run, content, cause):
    assert cause in run(content)


def test_a_time_series_is_noticed_and_split_in_blocks(run):
    rng = np.random.default_rng(0)
    x, noise = lfilter([1], [1, -0.98], rng.normal(size=(2, 4000)))
    content = "size,yield\n" + "".join(f"{a},{a + b}\n" for a, b in zip(x, noise, strict=True))
    result = run(content)
    assert "time series" in result["notes"][0] and result["regime"] != "I"
    assert "time series" not in run(content, "--no-time-series")["notes"][0]


@pytest.mark.parametrize("most", [300, 600, 1500])
def test_a_large_table_is_thinned_for_training(monkeypatch, most):
    monkeypatch.setattr(holdout, "MAX_TRAINING_ROWS", most)
    fitted = cl.fit_and_hold_out(X, Y)
    assert fitted.training_rows == most and LAW.gap(fitted.predict) < 0.06


def test_groups_stay_whole():
    groups = np.arange(6000) % 70
    held = cl.fit_and_hold_out(X, Y, groups=groups).held_out
    assert not set(groups[held]) & set(groups[~held])


def test_the_html_report_keeps_names_as_text_and_spares_other_files(run, tmp_path):
    name, page = "<script>$\\x$", tmp_path / "report.html"
    for _ in range(2):
        assert run(CLEAN.replace("size", name), "--html", str(page), x=name)["regime"] == "III"
    assert "<script>" not in page.read_text(
        encoding="utf-8"
    ) and "data:image/png" in page.read_text(encoding="utf-8")
    assert "not an earlier report" in run(CLEAN, "--html", str(tmp_path / "data.csv"))
