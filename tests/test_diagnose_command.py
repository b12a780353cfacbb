import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import course_lib as cl
from course_lib.fitting import holdout
from course_tools import cli
from course_tools.cli import predictions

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
    assert (result["rows"], result["rows_dropped"]) == (6002, 1)
    assert "Dropped 1 of 6,003" in result["notes"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("size,yield\n1,2\n", "20 complete rows"),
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


@pytest.fixture
def staff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(600), "age": rng.integers(20, 60, 600), "site": "north"})
    table["sex"] = rng.choice(["male", "female"], 600)
    table["name"] = [f"=person {i}" for i in range(600)]
    table["pay"] = table["age"] + 10 * (table["sex"] == "male") + rng.normal(size=600)
    table.assign(again=table["pay"]).to_csv("staff.csv", index=False)
    return table


def test_by_default_it_uses_the_other_columns_and_says_which_it_left_out(staff, capsys):
    assert cli.main(["diagnose", "staff.csv", "--y", "pay", "--json", "--html", "a/b/r.html"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["inputs"] == ["age", "sex"] and Path("a/b/r.html").is_file()
    assert result["left_out"] == {
        **dict.fromkeys(["id", "name"], "it only names each row"),
        "site": "it is the same in every row",
        "again": "it is a copy of the output",
    }
    assert result["rows_judged"] == 600 and result["floor"] == pytest.approx(1, abs=0.2)
    assert "A tolerance of" in result["action"]


def test_it_writes_the_law_for_new_rows_and_overwrites_only_its_own(staff, capsys):
    new = "Code,Sex,name,Age\n007,male,=1+1,30\n008,female,b,50\n009,other,c,\n"
    Path("new.csv").write_text(new, encoding="utf-8")
    command = ["diagnose", "staff.csv", "--y", "pay", "--predict", "new.csv", "--out"]
    assert cli.main([*command, "out/law.csv"]) == 0
    written = pd.read_csv("out/law.csv", dtype={"Code": str})
    assert written["Code"].tolist() == ["007", "008", "009"] and written["name"][0] == "'=1+1"
    assert written["mean"][:2].tolist() == pytest.approx([40, 50], abs=0.7)
    assert (written["q95"] - written["q05"])[:2].tolist() == pytest.approx([3.3, 3.3], abs=1.3)
    assert (written.filter(like="q").diff(axis=1).iloc[:, 1:] >= 0).all(axis=None)
    assert predictions.are_ours(Path("out/law.csv"))
    for out, cause in [("new.csv", "not an earlier"), ("new.csv/law.csv", "is a file")]:
        assert cli.main([*command, out]) == 1 and cause in capsys.readouterr().err
    Path("new.csv").write_text("sex\nmale\n", encoding="utf-8")
    assert cli.main([*command, "law.csv"]) == 1 and "no column 'age'" in capsys.readouterr().err
