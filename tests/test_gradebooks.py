import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
from openpyxl import Workbook
from platform_files import (
    BO,
    CLASS,
    DOWNLOADS,
    GRADEBOOKS,
    JANE,
    OTHER_JANE,
    TITLE,
    ZOE,
    Student,
    as_bytes,
    blackboard_gradebook,
    brightspace_gradebook,
    canvas_gradebook,
    marks_in,
    moodle_gradebook,
    rows_of,
    table,
    zip_of,
)

from course_tools.grading.gradebooks import Entry, Person, export, match, read_roster
from course_tools.grading.platforms import Origin, origin_of
from course_tools.grading.submissions import read_download

each_gradebook = pytest.mark.parametrize("platform", GRADEBOOKS)


class Desk:
    """Exports into one folder. `marks` maps an origin, a name or a student to a mark out of 12."""

    def __init__(self, folder):
        self.folder, self.gradebook, self.out = folder, folder / "in.csv", folder / "marks.csv"

    def origin(self, platform, student, **options):
        files = DOWNLOADS[platform]({student: {"hw3.ipynb": ""}}, **options)
        return read_download(zip_of(self.folder / "class", files)).submissions[0].origin

    def export(self, content, marks, platform="nbgrader", column=None):
        self.gradebook.write_bytes(as_bytes(content))
        entries = []
        for place, (who, mark) in enumerate(marks.items()):
            origin = self.origin(platform, who) if isinstance(who, Student) else who
            page = self.folder / f"{place}.html"
            page.write_text(f"scored {mark}")
            origin = Origin(origin) if isinstance(origin, str) else origin
            entries.append(Entry(origin, mark, 12, "it is a PDF" if mark is None else "", page))
        names = {"assignment": "03-projection", "title": TITLE, "column": column}
        self.printed = "\n".join(export(self.gradebook, entries, self.out, **names))
        return self.out.read_bytes()

    def feedback(self):
        with zipfile.ZipFile(self.folder / "marks-feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def roster(self, content):
        self.gradebook.write_bytes(as_bytes(content))
        return read_roster(self.gradebook)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@each_gradebook
@pytest.mark.parametrize("source", DOWNLOADS)
def test_any_download_reaches_any_gradebook(desk, source, platform):
    marks = {JANE: 12, ZOE: 7.5, BO: 0}
    written = desk.export(GRADEBOOKS[platform](CLASS), marks, source)
    assert marks_in(written, CLASS) == {JANE: "12", ZOE: "7.5", BO: "0"}
    assert "3 of 3" in desk.printed and "scaled" not in desk.printed


def test_each_platform_gets_what_its_importer_reads_and_no_other_marks(desk):
    written = {name: desk.export(make(CLASS), {JANE: 9}) for name, make in GRADEBOOKS.items()}
    assert rows_of(written["canvas"]) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{TITLE} (503)"],
        ["    Points Possible", "", "", "", "", "12.00"],
        ["Doe, Jane", "4711", "00904711", "jdoe", "A", "9"],
    ]
    header, jane, *_ = rows_of(moodle_gradebook(CLASS, marks={JANE: 9}))
    assert rows_of(written["moodle"]) == [header[:-1], jane[:-1]]
    assert header[-2:] == ["Last modified (grade)", "Feedback comments"]
    header, jane, *_ = rows_of(blackboard_gradebook(CLASS))
    assert rows_of(written["blackboard"]) == [[*header[:6], header[-1]], [*jane[:6], "9"]]
    assert written["blackboard"].decode("utf-16").startswith('"Last Name"\t')
    assert written["brightspace"].decode().splitlines() == [
        f"OrgDefinedId,Username,{TITLE} Points Grade <Numeric MaxPoints:12 Weight:5>,"
        "End-of-Line Indicator",
        "#00904711,#jdoe,9,#",
    ]


@each_gradebook
def test_no_mark_is_erased_and_every_student_is_accounted_for(desk, platform):
    before = GRADEBOOKS[platform](CLASS, marks=dict.fromkeys(CLASS, "5.00"))
    stranger = Student("Cy", "Wu", "cwu", 99)
    written = desk.export(before, {JANE: 9, ZOE: None, stranger: 3}, platform)
    assert marks_in(written, CLASS) == {JANE: "9"}
    _, replaced, empty, strangers, absent = desk.printed.split(":\n")
    assert "Jane" in replaced and "5.00 becomes 9" in replaced
    assert "Zoë" in empty and "needs review (it is a PDF)" in empty
    assert "wu" in strangers.lower() and "3/12" in strangers
    assert "Bo" in absent


@each_gradebook
def test_marks_are_scaled_to_the_gradebooks_maximum(desk, platform):
    written = desk.export(GRADEBOOKS[platform](CLASS, maximum=100), {JANE: 12, ZOE: 7})
    assert marks_in(written, CLASS) == {JANE: "100", ZOE: "58.33"}
    assert "out of 12 are scaled to the gradebook's 100" in desk.printed


@pytest.mark.parametrize(("stated", "mark"), [("1,000", "625"), ("2,5", "1,56"), ("0", "7.5")])
def test_maxima_as_blackboard_writes_them(desk, stated, mark):
    written = desk.export(blackboard_gradebook(CLASS, maximum=stated, tabs=False), {JANE: 7.5})
    assert marks_in(written, CLASS) == {JANE: mark}


@each_gradebook
def test_two_of_one_name_are_told_apart_by_id_or_not_at_all(desk, platform):
    both = [JANE, OTHER_JANE]
    written = desk.export(GRADEBOOKS[platform](both), {JANE: 1, OTHER_JANE: 2}, platform)
    if platform == "brightspace":
        assert marks_in(written, both) == {}
        assert "could be Jane Doe (00904711) or Jane Doe (00904714)" in desk.printed
    else:
        assert marks_in(written, both) == {JANE: "1", OTHER_JANE: "2"}
    assert marks_in(desk.export(GRADEBOOKS[platform](both), {"Jane Doe": 1}), both) == {}


@each_gradebook
def test_a_namesake_who_left_the_class_gives_nobody_her_mark(desk, platform):
    written = desk.export(GRADEBOOKS[platform](CLASS), {OTHER_JANE: 2, JANE: 1}, platform)
    assert marks_in(written, CLASS) == ({} if platform == "brightspace" else {JANE: "1"})


@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_the_id_outlasts_a_change_of_name(desk, platform):
    gradebook = GRADEBOOKS[platform]([replace(JANE, last="Roe"), BO])
    assert marks_in(desk.export(gradebook, {JANE: 4}, platform), CLASS) == {JANE: "4"}


def test_two_submissions_that_disagree_are_left_to_the_lecturer(desk):
    marks = {"jdoe": 3, "Jane Doe": 9, "bo_li": 5, "Li Bo": 5}
    assert marks_in(desk.export(canvas_gradebook(CLASS), marks), CLASS) == {BO: "5"}
    assert "jdoe has 3, Jane Doe has 9" in desk.printed


def test_what_the_platform_would_not_take_is_left_alone(desk):
    assert marks_in(desk.export(canvas_gradebook(CLASS, marks={BO: "EX"}), {BO: 3}), CLASS) == {}
    assert "is excused" in desk.printed
    locked = moodle_gradebook(CLASS).replace(b",Yes,", b",No,", 1)
    assert marks_in(desk.export(locked, {JANE: 3, ZOE: 13, BO: 2}), CLASS) == {BO: "2"}
    assert "locked" in desk.printed and "13 is above the maximum" in desk.printed


def test_anonymous_canvas_work_is_listed_with_the_remedy(desk):
    hidden = desk.origin("canvas", JANE, anonymous=True)
    assert marks_in(desk.export(canvas_gradebook(CLASS), {hidden: 3}), CLASS) == {}
    assert "Student x4711, 3/12: the download hides the name" in desk.printed


@pytest.mark.parametrize(("language", "mark"), [("en", "7.5"), ("de", "7,5")])
@pytest.mark.parametrize("blind", [False, True])
def test_moodles_worksheet_and_feedback(desk, language, mark, blind):
    marks = {desk.origin("moodle", who, blind=blind): m for who, m in {JANE: 7.5, BO: None}.items()}
    written = desk.export(moodle_gradebook(CLASS, language=language, blind=blind), marks)
    assert marks_in(written, CLASS) == {JANE: mark}
    [(name, page)] = desk.feedback().items()
    assert (name.split("_")[1:], page) == (
        ["4711", "assignsubmission", "file/feedback.html"],
        "scored 7.5",
    )


def test_a_worksheet_in_a_language_of_which_no_word_is_known(desk):
    header = "识别码,全名,学号,状态,成绩,最高成绩,成绩可更改,最后修改（成绩）,评语"
    worksheet = f"{header}\n参与者7,李明,20060001,已提交,12.00,12.00,是,-,好"
    written = desk.export(worksheet, {Origin("参与者", "moodle", "7"): 3})
    assert rows_of(written)[1] == ["参与者7", "李明", "20060001", "已提交", "3", "12.00", "是", "-"]


def test_the_worksheet_of_another_assignment_is_refused(desk):
    other = moodle_gradebook([replace(JANE, number=8)])
    with pytest.raises(ValueError, match="another assignment's"):
        desk.export(other, {JANE: 3}, "moodle")
    assert rows_of(desk.export(other, {JANE: 3}, "moodle", column="Grade"))[1][4] == "3"


def test_moodles_groups(desk):
    worksheet = moodle_gradebook(CLASS, groups={JANE: "Red_1", ZOE: "Red_1", BO: "Blue"})
    red = origin_of(f"Red 1_{BO.number}_assignsubmission_file/hw3.ipynb")  # a group's id
    assert marks_in(desk.export(worksheet, {red: 8}), CLASS) == {JANE: "8", ZOE: "8"}
    assert desk.feedback() == {"Red 1_4713_assignsubmission_file/feedback.html": "scored 8"}
    assert match([red], desk.roster(worksheet)) == {}
    each_member = origin_of("Blue-Bo Li_4713_assignsubmission_file_/hw3.ipynb")
    assert marks_in(desk.export(worksheet, {each_member: 2}), CLASS) == {BO: "2"}


@each_gradebook
def test_the_lecturer_may_add_other_names_and_groups_to_a_gradebook(desk, platform):
    rows = rows_of(GRADEBOOKS[platform](CLASS))
    added = [["also", "group"], *[["", ""]] * (len(rows) - 4), ["octo; jd", ""], ["", "owls"]]
    rows = [row + more for row, more in zip(rows, [*added, ["", "owls"]], strict=True)]
    written = desk.export(table(rows), {"jd": 1, "Owls": 2})
    assert marks_in(written, CLASS) == {JANE: "1", ZOE: "2", BO: "2"}
    assert not {"also", "group"} & set(rows_of(written)[0])


def canvas_with(*titles):
    header = ["Student", "ID", "Section", *(f"{t} ({n})" for n, t in enumerate(titles))]
    return table([header, ["Doe, Jane", "4711", "A"]])


@pytest.mark.parametrize(
    "titles",
    [
        ["HW3", "HW13", "Quiz 3"],
        ["Homework 03", "Homework 3.1"],
        ["Projection", "Quiz: projection", "Project"],
        [TITLE, "Assignment 3 again"],
        ["Notebook"],
    ],
)
def test_the_column_is_found_where_it_is_clear(desk, titles):
    assert rows_of(desk.export(canvas_with(*titles), {"Jane Doe": 3}))[0][3:] == [
        f"{titles[0]} (0)"
    ]


@pytest.mark.parametrize(
    "titles", [["HW 3", "Assignment 3"], ["Assignment 2"], ["Midterm"], ["Red", "Blue"]]
)
def test_otherwise_the_columns_are_listed(desk, titles):
    for column in [None, "Green"]:
        with pytest.raises(ValueError, match="--column") as refusal:
            desk.export(canvas_with(*titles), {"Jane Doe": 3}, column=column)
        assert all(title in str(refusal.value) for title in titles)
    assert not desk.out.exists()
    written = desk.export(canvas_with(*titles), {"Jane Doe": 3}, column=titles[0].upper())
    assert rows_of(written)[0][3:] == [f"{titles[0]} (0)"]


@pytest.mark.parametrize(
    ("gradebook", "column", "cause"),
    [
        (blackboard_gradebook(CLASS), "Total", "calculates"),
        (blackboard_gradebook(CLASS, tabs=False).replace(b"Score", b"Letter"), TITLE, "Letter"),
        (brightspace_gradebook(CLASS).replace(b"Numeric", b"PassFail"), TITLE, "PassFail"),
        (canvas_with(), None, "no column for marks"),
        (canvas_gradebook(CLASS).replace(b'"Li, Bo"', b"Li, Bo"), None, "line 6 has more fields"),
        (canvas_gradebook(CLASS).replace(b'"Li, Bo"', b'"Li, Bo'), None, "line 6: a quotation"),
        ("First name,Last name,Assignment: 3 (Real)\nBo,Li,-", None, "use the grading worksheet"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0", None, "export it as CSV"),
        (b"PK\x03\x04", None, "export it as CSV"),
        (b"", None, "not a gradebook"),
        (moodle_gradebook(CLASS).replace(b"12.00", b"", 1), None, "not a gradebook"),
    ],
    ids=range(11),
)
def test_what_cannot_be_filled_in_is_refused(desk, gradebook, column, cause):
    with pytest.raises(ValueError, match=cause):
        desk.export(gradebook, {"jdoe": 3}, column=column)
    assert not desk.out.exists()


@each_gradebook
def test_a_gradebook_that_a_spreadsheet_saved_again(desk, platform):
    clean = GRADEBOOKS[platform](CLASS)
    rows = [["Marks"], [], *([*row, ""] for row in rows_of(clean)), ["", ""], ["Total", "3"]]
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(desk.folder / "saved.xlsx")
    marks = {"Zoe O'Brien Nunez": 7.5}
    expected = rows_of(desk.export(clean, marks))
    assert expected[-1].count("7.5") == 1
    for saved in [table(rows, "cp1252", delimiter=";"), (desk.folder / "saved.xlsx").read_bytes()]:
        assert rows_of(desk.export(saved, marks)) == expected


def test_a_students_text_stays_text(desk):
    odd = Student("=1+1", "../a_b", "odd", 7)
    assert rows_of(desk.export(moodle_gradebook([odd]), {"odd": 1}))[1][1] == "'=1+1 ../a_b"
    assert list(desk.feedback()) == ["1 1 a b_7_assignsubmission_file/feedback.html"]


def test_only_an_untouched_export_is_replaced(desk):
    worksheet = moodle_gradebook(CLASS)
    desk.export(worksheet, {JANE: 1, BO: 1})
    assert marks_in(desk.export(worksheet, {JANE: 2}), CLASS) == {JANE: "2"}
    assert list(desk.feedback().values()) == ["scored 2"]
    for path in [desk.folder / "marks-feedback.zip", desk.out]:
        path.write_bytes(path.read_bytes() + b"mine")
        before = desk.out.read_bytes()
        with pytest.raises(ValueError, match=f"{path.name} exists"):
            desk.export(worksheet, {JANE: 3})
        assert desk.out.read_bytes() == before and path.read_bytes().endswith(b"mine")
    desk.out = desk.gradebook
    with pytest.raises(ValueError, match="the gradebook itself"):
        desk.export(worksheet, {JANE: 3})
    assert desk.gradebook.read_bytes() == worksheet


@each_gradebook
def test_a_gradebook_is_a_roster(desk, platform):
    people = desk.roster(GRADEBOOKS[platform](CLASS))
    origins = [desk.origin(platform, student) for student in CLASS]
    assert match(origins, people) == dict(zip(origins, people, strict=True))


def test_a_lecturers_own_list(desk):
    jane, other, bo = desk.roster(
        "Statistics 2027\n\nName,Student ID,E-mail,Also\n"
        '"Doe, Mary Jane",00123,mj@example.edu,octo-cat; Mia Doe; 55\n'
        "Mary Jane Doe,456,,\nBo Li,789,bo.li@example.edu,\nBo Li,789,bo.li@example.edu,\n"
    )
    assert (jane.name, jane.id) == ("Doe, Mary Jane", "00123")
    expected = {
        Origin("123"): jane,
        Origin("MJ"): jane,
        Origin("doe_mia"): jane,
        Origin("octo-cat", "github", "octo-cat"): jane,
        Origin("Participant", "moodle", "55"): jane,
        Origin("doemaryjane", "canvas", "456"): other,
        Origin("456 - Mary Jane Doe", "brightspace", "1"): other,
        Origin("Bo Li", "moodle", "123"): bo,
        Origin("Bo Li", "moodle", "2"): bo,
        Origin("bo.li@example.edu"): bo,
    }
    unsure = [Origin("Mary Jane Doe"), Origin("bo"), Origin("Participant", "moodle", "789")]
    unsure += [Origin("libo", "canvas", "1"), Origin("libo", "canvas", "2"), Origin("")]
    assert match([*expected, *unsure], [jane, other, bo]) == expected


def test_names_alone_make_a_roster(desk):
    people = desk.roster("name\nAna\nBo\nBo\n")
    assert match([Origin("ana"), Origin("bo")], people) == {Origin("ana"): Person("Ana", "Ana")}
    assert desk.roster("Surname;Name\nLi;Bo") == [Person("Bo Li", "Bo Li")]
    for text, cause in [("Ana\nBo\n", "headings such as name"), ("name\n", "lists nobody")]:
        with pytest.raises(ValueError, match=cause):
            desk.roster(text)


def test_reading_a_roster_loads_no_heavy_library():
    code = "import sys, course_tools.grading.gradebooks; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
