"""The journal, grades.csv and the pages, from grades that are made up."""

import csv

import pytest
from bs4 import BeautifulSoup

from course_tools.grading import records
from course_tools.grading.marking import Grade


def graded(student, first="", second="", *, file=None, assignment="01-sums", **fields):
    """A question with a complaint earns nothing."""
    questions = [
        ("Double", 0 if first else 2, 2, first or "Correct."),
        ("Total", 0 if second else 3, 3, second or "Correct."),
    ]
    return Grade(file or f"{student}.ipynb", student, "digest", assignment, "", questions, **fields)


def csv_rows(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def texts(path, selector):
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    return [element.get_text("|", strip=True) for element in page.select(selector)]


def feedback(out, grade):
    records.record(out, grade)
    return texts(out / records.feedback_name(grade), "h1, h2, p, tbody tr, li")


def test_a_row_for_each_file_with_empty_cells_where_there_is_no_mark(tmp_path):
    grades = [Grade("bo.ipynb", "bo", reason="it is damaged"), graded("ana", first="No.")]
    assert records.write_tables(tmp_path, grades) == ["bo.ipynb: it is damaged"]
    rows = csv_rows(tmp_path)
    assert [row.pop("feedback") for row in rows] == list(map(records.feedback_name, grades[::-1]))
    assert [",".join(cells) for cells in [rows[0], rows[0].values(), rows[1].values()]] == [
        "file,student,assignment,score,max_score,status,reason,note,q1,q2",
        "ana.ipynb,ana,01-sums,3,5,graded,,,0,3",
        "bo.ipynb,bo,,,,needs-review,it is damaged,,,",
    ]


def test_assignments_of_different_lengths_share_the_columns(tmp_path):
    grades = [Grade(f"{n}.ipynb", "ana", "", f"0{n}", "", [("A", 1, 1, "")] * n) for n in (1, 2, 5)]
    records.write_tables(tmp_path, grades)
    marks = [list(row.values())[-5:] for row in csv_rows(tmp_path)]
    assert marks == [["1"] * n + [""] * (5 - n) for n in (1, 2, 5)]


@pytest.mark.parametrize("grades", [[], [Grade("bo.ipynb", "bo", reason="it is damaged")]])
def test_with_no_marks_there_are_no_question_columns(tmp_path, grades):
    records.write_tables(tmp_path, grades)
    assert "q1" not in (tmp_path / "grades.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_a_spreadsheet_does_not_run_a_name(tmp_path, name):
    records.write_tables(tmp_path, [graded(name)])
    assert csv_rows(tmp_path)[0]["student"] == "'" + name


def test_only_repeats_of_one_assignment_are_noted(tmp_path):
    repeats = [graded("Ana", file="a1"), graded("ana", file="a2")]
    others = [graded("ana", file="a3", assignment="02"), Grade("a4", "ana"), Grade("a5", "ana")]
    note = "one of 2 submissions by this student: a1, a2"
    assert records.write_tables(tmp_path, repeats + others) == [f"a1: {note}", f"a2: {note}"]
    assert [row["note"] for row in csv_rows(tmp_path)] == [note, note, "", "", ""]


def test_a_note_on_many_repeats_lists_only_the_first(tmp_path):
    attention = records.write_tables(tmp_path, [graded("ana", file=file) for file in "abcdefg"])
    assert attention[0] == "a: one of 7 submissions by this student: a, b, c, d, e"


def test_the_journal_gives_the_latest_grades_even_after_a_cut(tmp_path):
    assert records.recorded(tmp_path) == {}
    records.record(tmp_path, graded("ana", first="No."))
    with (tmp_path / records.JOURNAL).open("a", encoding="utf-8") as journal:
        journal.write('\n{"file": "cut sho')
    records.record(tmp_path, graded("Zoë", second="No."))
    records.record(tmp_path, graded("ana"))
    scores = {file: grade.score for (file, _), grade in records.recorded(tmp_path).items()}
    assert scores == {"ana.ipynb": 5, "Zoë.ipynb": 2}


def test_feedback_shows_the_marks_and_keeps_text_as_text(tmp_path):
    grade = graded("<i>ana", second="x <b> y", cell_errors=["Cell 2: <class 'int'> \ud800"])
    assert feedback(tmp_path, grade) == [
        "<i>ana: 01-sums",
        "File: <i>ana.ipynb",
        "Score: 2 of 5",
        "1. Double|2 / 2|Correct.",
        "2. Total|0 / 3|x <b> y",
        "Cells that did not run",
        "Cell 2: <class 'int'> ?",
    ]


def test_feedback_tells_a_zero_from_work_that_needs_review(tmp_path):
    assert "Score: 0 of 5" in feedback(tmp_path, graded("ana", "No.", "No."))
    assert feedback(tmp_path, Grade("bo.ipynb", "bo", reason="it is <damaged>")) == [
        "bo: submission",
        "File: bo.ipynb",
        "This could not be graded, because it is <damaged>. It needs review.",
    ]


def test_each_file_has_its_own_page_inside_the_folder(tmp_path):
    students = ["Ana Li", "Ana Li", "../..", "x" * 300]
    for number, student in enumerate(students):
        records.record(tmp_path, graded(student, file=f"{number}.ipynb"))
    names = sorted(page.name.rsplit("-", 1)[0] for page in (tmp_path / "feedback").iterdir())
    assert names == ["Ana-Li", "Ana-Li", "student", "x" * 40]


def test_the_summary_puts_the_most_missed_question_first(tmp_path):
    grades = [
        graded("ana", second="Rare."),
        graded("bo", first="No.", second="Common."),
        graded("cy", second="Common."),
        graded("di", assignment="00-<start>"),
        Grade("ed.ipynb", "ed", assignment="01-sums", reason="it is <slow>"),
    ]
    records.write_tables(tmp_path, grades)
    assert texts(tmp_path / "summary.html", "h2, p, tbody tr, li") == [
        "00-<start>",
        "Mean score: 5.0",
        "1. Double|0 of 1",
        "2. Total|0 of 1",
        "01-sums",
        "Mean score: 1.3",
        "2. Total|3 of 3|Common.",
        "1. Double|1 of 3|No.",
        "Needs your attention",
        "ed.ipynb: it is <slow>",
    ]
