import json

import numpy as np
import openpyxl
import pytest
from scipy.signal import lfilter

import course_lib as cl
from course_lib.fitting import holdout
from course_tools import cli

LAW = cl.TwoBranch()
X, Y = LAW.sample(6000, seed=0)
ROWS = np.column_stack([1000 * X + 2000, Y, LAW.mean(X)]).round(4)
CLEAN = "size,yield,model\n" + "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)
BODY = CLEAN.split("\n", 1)[1]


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


SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n", 9),
    "title": "Harvest, by size\n\n" + CLEAN,
    "case and spaces": " SIZE , Yield,model\n" + BODY,
    "thousands": "size,yield,model\n" + "".join(f'"{a:,}",{b},{c}\n' for a, b, c in ROWS),
    "reversed": "size,yield,model\n" + "\n".join(reversed(BODY.split())),
    "sorted": "size,yield,model\n" + "\n".join(sorted(BODY.split())),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(run, form):
    assert run(SAVED[form]) == run(CLEAN)


def test_a_workbook_with_a_cover_sheet_and_a_total(run, tmp_path):
    expected, book = run(CLEAN), openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in [["Harvest"], [], ["plot", "Size", "yield "], *([7, *r[:2]] for r in ROWS.tolist())]:
        sheet.append(row)
    sheet.append(["Total", 1e7, 12])
    book.save(tmp_path / "data.csv")
    result = run(None)
    assert result["floor"] == expected["floor"] and "total" in result["notes"][0]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "data.csv")
    assert "--sheet" in run(None)
    assert run(None, "--sheet", "data")["rows"] == 6000


def test_missing_values_are_counted(run):
    result = run(CLEAN + "1,,2\nNA,1,2\n3,4,\n")
    assert (result["rows"], result["rows_dropped"]) == (6001, 2)
    assert "Dropped 2 of 6,003" in result["notes"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("size", "area"), "its columns are 'area', 'yield', 'model'"),
        (CLEAN.replace("model", "size"), "2 columns are called 'size'"),
        (CLEAN + "12,many,3\n", "line 6002, column 'yield': 'many'"),
        (CLEAN + "1,5,2,5,3\n", "line 6002 has 5 fields"),
        ("size;yield\n" + "1,234;5\n" * 50, "could be 1234 or 1.234"),
        ("size,yield\n1,2\n", "40 complete rows"),
        ("size,yield\n", "no rows"),
        ("", "no header"),
        (b"PK\x03\x04 broken", "xlsx"),
        (None, "No such file"),
    ],
    ids=range(10),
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
