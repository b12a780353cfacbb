"""A term's folder, through the commands."""

import itertools
import shutil
from datetime import timedelta
from pathlib import Path

import platform_files as platforms
import pytest
from handed_in import cells_of, notebook
from platform_files import BO, CLASS, JANE, MORNING, OTHER_JANE, ZOE
from small_assignment import CELLS, LATER, needs_fork, small_assignment, write_solution

pytestmark = needs_fork

WRONG_TOTAL = "def total(values, start=0): return 0"  # it costs 3 of the 14 points
DAY = timedelta(days=1)


def handed(content, *students):
    return {student: {"01-sums.ipynb": content} for student in students}


@pytest.mark.parametrize(
    ("download", "gradebook"),
    [
        ("canvas", "canvas"),
        ("moodle", "moodle"),
        ("blackboard", "blackboard"),
        ("brightspace", "brightspace"),
        ("nbgrader", "canvas"),
        ("github", "blackboard"),
    ],
)
def test_from_a_download_to_a_gradebook_in_two_commands(lecturer, capsys, download, gradebook):
    work = handed(lecturer.work(), JANE) | handed(lecturer.work(q2=WRONG_TOTAL), ZOE)
    work |= handed(lecturer.work()[:-9], BO)
    work[JANE]["essay.pdf"] = "%PDF"
    absent = platforms.Student("Al", "Absent", "absent", 4799)
    lecturer.grade(getattr(platforms, f"{download}_download")(work))
    assert sorted(row["mark"] for row in lecturer.rows()) == ["", "11", "8"]

    exported, out = lecturer.folder / "exported.csv", lecturer.folder / "import.csv"
    make = getattr(platforms, f"{gradebook}_gradebook")
    title = {} if gradebook == "moodle" else {"title": "Small sums"}
    exported.write_bytes(make([*CLASS, absent], maximum=28, **title))
    capsys.readouterr()
    options = ["--gradebook", exported, "--assignment", "1", "--out", out]
    assert lecturer.run("export", lecturer.term, *options) == 0
    header, *rows = platforms.rows_of(out.read_bytes())
    [column] = [i for i, name in enumerate(header) if name == "Grade" or "Small sums" in name]

    def filled(student):
        signs = {student.username, f"#{student.username}", student.name}
        return [float(row[column]) for row in rows if signs & set(row) and row[column]]

    assert [filled(student) for student in [*CLASS, absent]] == [[22], [16], [], []]
    assert "damaged" in capsys.readouterr().out


def test_late_work_joins_the_earlier_students_and_no_page_is_stale(lecturer):
    lecturer.grade({"ana.ipynb": lecturer.work(), "bo.pdf": "%PDF"})
    assert lecturer.marks() == {"ana": "11", "bo": ""}
    (lecturer.term / "feedback/mine.html").write_text("the lecturer's")
    lecturer.grade({"bo.ipynb": lecturer.work(), "bo.pdf": "%PDF", "cy.ipynb": lecturer.work()})
    assert lecturer.marks() == {"ana": "11", "bo": "11", "cy": "11"}
    pages = {f"feedback/{path.name}" for path in lecturer.term.glob("feedback/*")}
    assert pages == {row["feedback"] for row in lecturer.rows()} | {"feedback/mine.html"}
    assert lecturer.page("summary.html").get_text().count("bo.pdf") == 1


def test_any_order_of_runs_gives_the_same_folder(lecturer):
    good, poor = lecturer.work(q5="Because."), lecturer.work(q2=WRONG_TOTAL)
    downloads = [
        platforms.blackboard_download(handed(good, JANE, ZOE)) | {"ana.ipynb": good},
        platforms.blackboard_download(handed(poor, JANE) | handed("{", BO), MORNING + DAY),
        {"ana.ipynb": poor, "cy.ipynb": poor, "cy.pdf": "%PDF"},
    ]
    folders = []
    for order in itertools.permutations(downloads):
        shutil.rmtree(lecturer.term)
        for download in [*order, order[0]]:
            lecturer.grade(download)
        files = [path for path in lecturer.term.rglob("*.*") if path.suffix != ".jsonl"]
        folders.append({path: path.read_bytes() for path in files})
    assert all(folder == folders[0] for folder in folders)
    assert len(lecturer.rows()) == 7


@pytest.mark.parametrize(("rule", "mark"), [("latest", "8"), ("best", "11")])
def test_a_stated_rule_picks_one_submission_and_the_other_is_kept(lecturer, rule, mark):
    lecturer.edit("term.toml", f'counts = "{rule}"')
    poor = handed(lecturer.work(q2=WRONG_TOTAL), JANE)
    lecturer.grade(platforms.canvas_download(poor, first_attachment=100_000))
    lecturer.grade(platforms.canvas_download(handed(lecturer.work(), JANE)))
    assert list(lecturer.marks().values()) == [mark]
    [other] = [row for row in lecturer.rows() if row["counts"] == "no"]
    assert "one of 2 submissions" in other["note"] and other["score"] and not other["mark"]
    assert "this one does not" in lecturer.page(other["feedback"]).get_text()


def test_a_damaged_resubmission_waits_and_a_blank_one_replaces_nothing(lecturer):
    blank = notebook((cell.kind, cell.source) for cell in lecturer.assignment.cells)
    lecturer.grade(platforms.blackboard_download(handed(lecturer.work(), JANE, BO)))
    later = handed(lecturer.work()[:-9], JANE) | handed(blank, BO)
    lecturer.grade(platforms.blackboard_download(later, MORNING + DAY))
    assert lecturer.marks() == {"jdoe": "", "bo_li": "11"}


@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_a_resubmission_that_cannot_be_read_holds_the_mark_until_it_is_ignored(lecturer, platform):
    download = getattr(platforms, f"{platform}_download")
    later = {"first_attachment": 99_000} if platform == "canvas" else {}
    lecturer.grade(download({JANE: {"a.pdf": "%PDF"}}, **later), "--handed-in", "2027-02-02")
    lecturer.grade(download(handed(lecturer.work(), JANE)), "--handed-in", "2027-02-01")
    assert list(lecturer.marks().values()) == [""]
    [page] = [row["feedback"] for row in lecturer.rows() if row["reason"]]
    lecturer.edit("term.toml", f"ignore = ['{page}']")
    assert list(lecturer.marks().values()) == ["11"]


def test_a_draft_that_is_uploaded_with_the_work_does_not_displace_it(lecturer):
    files = {"hw.ipynb": lecturer.work(), "draft.ipynb": lecturer.work(q2=WRONG_TOTAL)}
    lecturer.grade(platforms.canvas_download({JANE: files}))
    assert list(lecturer.marks().values()) == ["11"]


@pytest.mark.parametrize(("file", "roster"), [("Bo Li", ""), ("bo_li", "Bo Li,bo_li")])
def test_work_that_is_e_mailed_joins_the_platforms_student(lecturer, file, roster):
    if roster:
        lecturer.edit("roster.csv", f"name,username\n{roster}\nJane Doe,jdoe")
    lecturer.grade(platforms.canvas_download(handed(lecturer.work(), JANE) | {BO: {"a.pdf": "%"}}))
    lecturer.grade({f"{file}.ipynb": lecturer.work()})
    assert lecturer.marks() == {"doejane (4711)": "11", "libo (4713)": "11"}
    assert [row["total"] for row in lecturer.rows("term.csv")] == ["11", "11"]


def test_an_extension_may_name_a_student_as_the_roster_does(lecturer):
    lecturer.edit("roster.csv", "name,username\nJane Doe,jdoe")
    lecturer.edit("term.toml", '[due]\n1 = 2027-01-01\n[extensions]\n1 = {"Jane Doe" = 2027-01-09}')
    lecturer.grade(platforms.blackboard_download(handed(lecturer.work(), JANE)))
    assert lecturer.marks() == {"jdoe": "11"}


def test_a_downloads_time_stays_until_it_is_stated_again(lecturer):
    lecturer.edit("term.toml", "[due]\n1 = 2027-01-01")
    for when, mark in [("", "11"), ("2027-01-02", "9.9"), ("", "9.9"), ("2027-01-03", "8.8")]:
        lecturer.grade({"ana.ipynb": lecturer.work()}, "--handed-in", when)
        assert lecturer.marks() == {"ana": mark}


def test_points_for_one_file_do_not_pass_to_a_resubmission(lecturer):
    header = "student,assignment,question,points,comment\n"
    lecturer.grade({"007.ipynb": lecturer.work(q2=WRONG_TOTAL)})
    [first] = lecturer.rows()
    lecturer.edit("marks.csv", header + "7,1,2.0,1,")
    assert lecturer.marks() == {"007": "9"}
    lecturer.grade({"007.ipynb": lecturer.work()}, "--handed-in", "2027-02-01")
    assert lecturer.marks() == {"007": ""}
    lecturer.edit("marks.csv", header + f"{first['feedback']},1,2,1,")
    assert lecturer.marks() == {"007": "11"}


def test_the_lecturer_is_told_what_the_rest_of_a_download_suggests(lecturer):
    other = small_assignment(lecturer.solutions, {"title": ("markdown", "# More sums")}, "02-more")
    files = {f"{name}.ipynb": lecturer.work() for name in ["ana", "bo", "cy", "di"]}
    lecturer.grade(files | {"ed.ipynb": notebook(cells_of(other)), "ana.pdf": "%PDF"})
    notes = [row["note"] for row in lecturer.rows()]
    assert "may be in a document" in notes[0] and notes[1:4] == [""] * 3
    assert notes[4] == "it is 02-more, and came among work for 01-sums"


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["fay/lsq", "fay/lsq_old"], {"fay"}),
        (["fay/lsq", "fay/qr", "gus/lsq", "gus/qr", "hal/hw3"], {"fay", "gus", "hal"}),
    ],
)
def test_two_notebooks_in_a_folder_are_one_students(lecturer, files, students):
    lecturer.grade({f"{file}.ipynb": lecturer.work() for file in files})
    assert lecturer.marks().keys() == students


def test_names_that_only_look_like_canvass_are_not_merged(lecturer):
    lecturer.grade({f"{name}_123456_2027_hw3.ipynb": lecturer.work() for name in ["ana", "bo"]})
    assert len(lecturer.marks()) == 2


RULES = """timezone = "America/New_York"
[late]
percent_per_day = 10
grace_minutes = 5
most_days = 3
[due]
1 = 2027-01-04T10:30:00
[extensions]
01-sums = { BO_LI = 2027-01-06 }
"""


@pytest.mark.parametrize(
    ("minutes", "janes", "bos"),
    [(0, "11", "11"), (5, "11", "11"), (6, "9.9", "11"), (1441, "8.8", "11"), (4321, "0", "9.9")],
)
def test_lateness_and_extensions(lecturer, minutes, janes, bos):
    lecturer.edit("term.toml", RULES)
    when = MORNING + timedelta(minutes=minutes, seconds=30)
    lecturer.grade(platforms.blackboard_download(handed(lecturer.work(), JANE, BO), when))
    assert lecturer.marks() == {"jdoe": janes, "bo_li": bos}


def test_times_from_each_source(lecturer):
    lecturer.edit("term.toml", RULES + '[handed_in]\n1 = { di = "2027-01-05 12:00" }')
    work = lecturer.work()
    lecturer.grade({"ana.ipynb": work, "di.ipynb": work})
    lecturer.grade({"ana.ipynb": work, "cy.ipynb": work}, "--handed-in", "2027-01-05T09:00")
    lecturer.grade(platforms.nbgrader_download(handed(work, ZOE), MORNING + timedelta(hours=5)))
    lecturer.grade(platforms.canvas_download(handed(work, JANE), late=[JANE]))
    expected = {"ana": "11", "cy": "9.9", "di": "8.8", "zoe-obrien": "11", "doejane (4711)": "9.9"}
    assert lecturer.marks() == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("term.toml", "count = 'best'", "no setting called 'count'"),
        ("term.toml", "counts = 'first'", '"latest" or "best"'),
        ("term.toml", "[due]\n1 = 'next week'", "like 2027-02-01"),
        ("term.toml", "[late]\npercent_per_day = '10%'", "must be a number"),
        ("term.toml", "timezone = 'Mars'", "no timezone"),
        ("term.toml", "[extensions]\nana = 2027-01-01", "must be a table"),
        ("term.toml", "version = 2", "only version 1"),
        ("term.toml", "[due", "term.toml"),
        ("marks.csv", "student,mark\nana,3", "the columns student"),
        ("marks.csv", "student,assignment,question,points,comment\nana,1,2,lots", "not 'lots'"),
        ("journal.jsonl", '{"version": 3}', "later version"),
    ],
)
def test_a_fault_in_a_file_is_named_and_changes_nothing(lecturer, capsys, name, text, message):
    lecturer.grade({"ana.ipynb": lecturer.work()})
    assert lecturer.edit(name, text) == 1
    assert message in capsys.readouterr().err
    assert lecturer.marks() == {"ana": "11"}


def test_a_mended_check_regrades_everyone_and_lists_the_changes(lecturer, capsys):
    absolute = "def total(values, start=0): return start + sum(map(abs, values))"
    lecturer.grade({"ana.ipynb": lecturer.work(), "bo.ipynb": lecturer.work(q2=absolute)})
    for download in lecturer.folder.glob("*.zip"):
        download.unlink()
    write_solution(lecturer.solutions / "01-sums.ipynb", CELLS | LATER | {"hidden 2b": None})
    assert lecturer.run("regrade", lecturer.term) == 0
    assert "Changed: bo in 01-sums (bo.ipynb), from 10 to 11" in capsys.readouterr().out
    assert [list(row.values()) for row in lecturer.rows("changes.csv")] == [
        ["bo", "01-sums", "bo.ipynb", "10", "11", "2"]
    ]
    write_solution(lecturer.solutions / "01-sums.ipynb", CELLS | LATER)
    lecturer.grade({"cy.ipynb": lecturer.work(q2=absolute)})  # one class has one set of checks
    assert lecturer.marks() == {"ana": "11", "bo": "10", "cy": "10"}


def test_a_slow_answer_waits_and_keeps_the_time_that_it_was_given(lecturer):
    slow = "import time\ndef total(values, start=0): return time.sleep(0.15) or start + sum(values)"
    files = {"ana.ipynb": lecturer.work(q2=slow)}
    lecturer.grade(files, "--timeout", "0.1")
    assert [(row["status"], row["mark"]) for row in lecturer.rows()] == [("provisional", "")]
    lecturer.grade(files)
    lecturer.run("regrade", lecturer.term, "--timeout", "0.1")
    assert lecturer.marks() == {"ana": "11"}


MARKS = """student,assignment,question,points,comment
ana,01,2,3,Right with that package.
Ana,1,5,"2,5",Nearly <b>so</b>.
bo,01-sums,,9,Marked from the PDF.
cy,1,,,Très bien.
paper,1,total,7,
"""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (MARKS, "utf-8"),
        ("My marks\n\n" + MARKS.replace(",", ";").replace('"2;5"', "2,5").title(), "cp1252"),
        (MARKS.replace(",", "\t").replace('"2\t5"', "2.5"), "utf-16"),
    ],
)
def test_the_lecturers_own_marks_count_and_no_run_changes_their_file(lecturer, text, encoding):
    lacking = lecturer.work(q2="from lacking import total", q5="Because.")
    files = {"ana.ipynb": lacking, "bo.pdf": "%PDF", "cy.ipynb": lecturer.work()}
    lecturer.grade(files)
    assert [row["status"] for row in lecturer.rows()] == ["provisional", "needs-review", "graded"]
    assert lecturer.marks() == {"ana": "", "bo": "", "cy": "11"}
    lecturer.edit("marks.csv", text, encoding)
    lecturer.grade(files)
    lecturer.run("regrade", lecturer.term)
    marks = {name.lower(): mark for name, mark in lecturer.marks().items()}
    assert marks == {"ana": "13.5", "bo": "9", "cy": "11", "paper": "7"}
    assert (lecturer.term / "marks.csv").read_text(encoding=encoding) == text
    pages = " ".join(lecturer.page(row["feedback"]).get_text() for row in lecturer.rows()).lower()
    assert "nearly <b>so</b>." in pages and "très bien." in pages


@pytest.mark.parametrize(
    ("row", "message", "marks"),
    [
        ("Jane Doe,1,2,1,", "several students are 'Jane Doe'", ["", ""]),
        ("4711,1,2,4,", "more than the question's 3", ["", "11"]),
        ("4711,1,9,1,", "no question 9", ["", "11"]),
        ("4711,1,,15,", "more than the assignment's 14", ["", "11"]),
        ("4711,1,2,1,\n4711,1,2,2,", "two rows", ["", "11"]),
        ("Jean,1,2,1,", "no work by 'Jean'", ["11", "11"]),
    ],
)
def test_a_doubtful_mark_is_never_applied(lecturer, capsys, row, message, marks):
    lecturer.grade(platforms.moodle_download(handed(lecturer.work(), JANE, OTHER_JANE)))
    lecturer.edit("marks.csv", f"{MARKS.splitlines()[0]}\n{row}")
    assert message in capsys.readouterr().out
    assert [row["mark"] for row in lecturer.rows()] == marks


def test_an_unmarked_written_answer_is_not_exported_as_zero(lecturer, capsys):
    lecturer.grade(platforms.canvas_download(handed(lecturer.work(q5="Because."), JANE)))
    exported, out = lecturer.folder / "exported.csv", lecturer.folder / "import.csv"
    exported.write_bytes(platforms.canvas_gradebook([JANE], maximum=22, title="Small sums"))
    options = [lecturer.term, "--gradebook", exported, "--assignment", "01", "--out", out]
    lecturer.run("export", *options)
    assert "course mark" in capsys.readouterr().out
    assert not out.exists() or b"4711" not in out.read_bytes()
    assert lecturer.run("export", *options, "--automatic-only") == 0
    assert float(platforms.rows_of(out.read_bytes())[-1][-1]) == 22


def test_the_roster_and_the_totals_of_two_assignments(lecturer):
    second = {"title": ("markdown", "# More sums"), "hidden 1": CELLS["hidden 1"]}
    more = notebook(cells_of(small_assignment(lecturer.solutions, second, "02-more")))
    lecturer.edit("roster.csv", "Name;Username\nJane Doe;jdoe\nBo Li;bo_li\nAl Absent;al\n")
    renumbered = platforms.Student("Jane", "Doe", "jdoe", 9001)
    lecturer.grade(platforms.moodle_download(handed(lecturer.work(), JANE, BO, ZOE)))
    lecturer.grade(platforms.moodle_download(handed(more, renumbered) | handed("{", BO)))
    columns = ["student", "01-sums", "02-more", "total", "out_of", "missing", "waiting"]
    assert [[row[name] for name in columns] for row in lecturer.rows("term.csv")] == [
        ["Al Absent", "", "", "0", "19", "01-sums 02-more", ""],
        ["Bo Li", "11", "", "", "19", "", "02-more"],
        ["Jane Doe", "11", "5", "16", "19", "", ""],
        [ZOE.name, "11", "", "11", "19", "02-more", ""],
    ]
    text = lecturer.page("summary.html").get_text(" ", strip=True)
    assert "Handed in nothing: Al Absent." in text and f"Not on the roster {ZOE.name}" in text


def test_untouched_assignments_in_a_clone_are_not_handed_in(lecturer):
    blank = notebook((cell.kind, cell.source) for cell in lecturer.assignment.cells)
    work = handed(lecturer.work(), JANE) | handed(blank, BO)
    work[JANE]["scratch.ipynb"] = notebook(["1 + 1"])
    lecturer.grade(platforms.github_download(work))
    assert [(row["student"], row["mark"]) for row in lecturer.rows()] == [("jdoe", "11")]
    lecturer.grade({"cy.ipynb": blank})  # on its own, it was handed in
    row, _ = lecturer.rows()
    assert (row["mark"], row["note"]) == ("0", "no question was attempted")


def test_the_summary_links_each_student_and_groups_wrong_answers(lecturer):
    names = ["<i>ana", "=bo", "cy"]
    wrong = [WRONG_TOTAL, "def total(values, start=0): return 1", "def total(values): 1 / 0"]
    files = {
        f"{name}_{number}_assignsubmission_file/a.ipynb": lecturer.work(q2=answer)
        for number, (name, answer) in enumerate(zip(names, wrong, strict=True))
    }
    lecturer.grade(files | {"di.ipynb": lecturer.work()})
    page = lecturer.page("summary.html")
    links = page.select("td:first-child a")
    assert [link.text for link in links] == [*names, "di"]
    assert all((lecturer.term / link["href"]).is_file() for link in page.select("table a"))
    assert [group.text[:10] for group in page.select("summary")] == ["2 × A publ", "1 × Your c"]
    assert [int(bar.contents[0]) for bar in page.select(".spread li")] == [0] * 7 + [3, 0, 1]
    assert [row["student"] for row in lecturer.rows()][1] == "'=bo"


def test_a_folder_of_the_first_release_opens_whole(lecturer):
    released = Path(__file__).parent / "released" / "term"
    shutil.copytree(released, lecturer.term, dirs_exist_ok=True)
    before = lecturer.rows()
    lecturer.grade({"ana.ipynb": lecturer.work()})
    after = {row["feedback"]: row for row in lecturer.rows()}
    assert list(after[before[0]["feedback"]])[: len(before[0])] == list(before[0])
    for row in before:
        filled = {name: cell for name, cell in row.items() if cell and name != "note"}
        assert filled.items() <= after[row["feedback"]].items()
        assert (lecturer.term / row["feedback"]).is_file()
    counting = [row for row in after.values() if row["counts"] == "yes" and row["mark"]]
    assert [(row["id"], row["mark"]) for row in counting] == [
        ("4713", "10"),
        ("4711", "12"),
        ("4714", "10"),
        ("", "11"),
    ]
    for name, now in [("grades.csv", "grades-version-1.csv"), ("journal.jsonl", "journal.jsonl")]:
        assert (lecturer.term / now).read_bytes().startswith((released / name).read_bytes())


def test_a_journal_that_was_cut_short_loses_one_line(lecturer):
    lecturer.grade({"ana.ipynb": lecturer.work(), "bo.ipynb": lecturer.work()})
    journal = lecturer.term / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])
    lecturer.grade({"cy.ipynb": lecturer.work()})
    assert list(lecturer.marks()) == ["ana", "cy"]
