"""What `course grade` does around the marking, for which a stand-in is used."""

import csv
import os
import signal
from types import SimpleNamespace

import pytest
from small_assignment import needs_fork, write_solution

from course_tools import cli
from course_tools.cli import grade as command
from course_tools.grading.grades import Grade, Mark

pytestmark = needs_fork


@pytest.fixture
def marker(monkeypatch):
    """A file holds its own score, "damaged", or "stop" to act as a polite kill does."""
    marker = SimpleNamespace(files=[], options={})

    def grade_all(submissions, assignments, **options):
        marker.files, marker.options = [each.file for each in submissions], options
        for each in submissions:
            content = each.read()
            if content == b"stop":
                signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None)
            grade = Grade(each.file, each.origin, each.digest(content))
            if content == b"damaged":
                grade.reason = "it is damaged"
            else:
                grade.questions = [Mark("Double", int(content), 5)]
                grade.assignment, grade.checks = "01-sums", assignments[0].digest
            yield grade

    monkeypatch.setattr(command, "grade_all", grade_all)
    monkeypatch.setattr(command, "why_no_sandbox", lambda: None)
    return marker


@pytest.fixture
def out(tmp_path):
    return tmp_path / "term" / "week 1"


@pytest.fixture
def run(tmp_path, out, marker):
    source, solutions = tmp_path / "in", tmp_path / "solutions"
    source.mkdir()
    solutions.mkdir()
    write_solution(solutions / "01-sums.ipynb")

    def run(*options, **files):
        for student, content in files.items():
            (source / f"{student}.ipynb").write_text(content, encoding="utf-8")
        folders = [str(source), "--out", str(out), "--solutions", str(solutions)]
        return cli.main(["grade", *folders, *options])

    return run


def scores(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row["score"] for row in csv.DictReader(file)}


def test_a_run_ends_with_its_counts_and_what_needs_attention(run, out, capsys):
    assert run(ana="5", bo="damaged", cy="0", di="1", ed="damaged") == 0
    assert scores(out) == {"ana": "5", "bo": "", "cy": "0", "di": "1", "ed": ""}
    assert capsys.readouterr().out.splitlines() == [
        "bo.ipynb: it is damaged",
        "ed.ipynb: it is damaged",
        f"3 graded, 2 need review: {out / 'grades.csv'}",
    ]


def test_resuming_marks_only_what_is_new_changed_or_not_graded(run, out, marker):
    run(ana="5", bo="damaged", cy="1")
    assert run("--resume", cy="4", di="2") == 0
    assert marker.files == ["cy.ipynb", "di.ipynb", "bo.ipynb"]
    assert scores(out) == {"ana": "5", "bo": "", "cy": "4", "di": "2"}


def test_a_file_that_cannot_be_read_does_not_stop_a_resumed_run(run, tmp_path, marker):
    run(ana="5")
    (tmp_path / "in/bo.ipynb").symlink_to(tmp_path / "nowhere")
    run("--resume")
    assert marker.files == ["bo.ipynb"]


def test_a_stopped_run_saves_its_grades_and_says_how_to_go_on(run, out, capsys):
    handler = signal.getsignal(signal.SIGTERM)
    assert run(ana="5", bo="stop", cy="1", di="1") == 130
    assert scores(out) == {"ana": "5"}
    assert "3 to go. Add --resume" in capsys.readouterr().out
    assert signal.getsignal(signal.SIGTERM) == handler


def test_earlier_results_are_not_written_over_unasked(run, out, capsys):
    out.mkdir(parents=True)
    assert run(ana="5") == 0
    assert run(ana="1") == 1
    assert "holds earlier results" in capsys.readouterr().err
    assert scores(out) == {"ana": "5"}


def test_a_folder_of_other_files_is_refused_even_on_resuming(run, out, capsys):
    out.mkdir(parents=True)
    (out / "grades.csv").write_text("student,score\nmine,1", encoding="utf-8")
    assert run("--resume", ana="5") == 1
    assert "is not empty" in capsys.readouterr().err
    assert scores(out) == {"mine": "1"}


@pytest.mark.parametrize(("seconds", "status"), [("0", 1), ("0.5", 0), ("3599.5", 0), ("3600", 1)])
def test_the_timeout_is_between_nothing_and_an_hour(run, seconds, status):
    assert run("--timeout", seconds, ana="5") == status


def test_code_runs_in_the_sandbox_away_from_solutions_work_and_results(run, out, tmp_path, marker):
    run("--timeout", "7", ana="5")
    assert (marker.options["mode"], marker.options["seconds"]) == ("sandbox", 7)
    assert set(marker.options["private"]) == {tmp_path / "solutions", tmp_path / "in", out}


def test_code_runs_bare_only_when_asked(run, marker, monkeypatch, capsys):
    monkeypatch.setattr(command, "why_no_sandbox", lambda: "bubblewrap is not installed")
    assert (run(ana="5"), marker.files) == (1, [])
    assert "bubblewrap is not installed" in capsys.readouterr().err
    assert (run("--no-sandbox"), marker.options["mode"]) == (0, "bare")


def test_without_fork_it_says_where_to_grade(run, monkeypatch, capsys):
    monkeypatch.delattr(os, "fork")
    assert run("--no-sandbox", ana="5") == 1
    assert "WSL" in capsys.readouterr().err
