import unicodedata
from pathlib import Path

import pytest

from course_tools.grading.plain_names import TITLES
from course_tools.grading.platforms import Origin, nbgrader_time, origin_of

EXERCISES = sorted((Path(__file__).parents[1] / "exercises").glob("*.ipynb"))


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("alice/hw3.ipynb", "alice"),
        ("alice/Copy of 03-projection.ipynb", "alice"),
        ("alice/Copy_of_03_projection (2).ipynb", "alice"),
        ("alice/Assignment 3 - final version.ipynb", "alice"),
        ("alice/my_work.ipynb", "alice"),
        ("alice/Untitled3.ipynb", "alice"),
        ("alice/14-kriging.ipynb", "alice"),
        ("alice/answers.py", "alice"),
        ("alice/week 3/code/hw3.ipynb", "alice"),
        ("Alice Wu/wu_hw3.ipynb", "Alice Wu"),
        ("week 1/jane/01-one-to-many.ipynb", "jane"),
        ("week 1/jane (1).ipynb", "jane"),
        ("week 1/ana-Copy1.ipynb", "ana"),
        ("submissions/ana.ipynb", "ana"),
        ("submitted/ana.ipynb", "ana"),
        ("submissions/03-projection-ana.ipynb", "ana"),
        ("03-projection (Ana Li).ipynb", "Ana Li"),
        ("Copy of 03-projection - Ana Li.ipynb", "Ana Li"),
        ("ana_HW3_v2.ipynb", "ana"),
        ("hw3_20060001.ipynb", "20060001"),
        ("ana_2027_10_15_final.ipynb", "ana"),
        ("ana.ipynb.json", "ana"),
        ("ana.IPYNB.txt", "ana"),
        ("ana.ipynb - Colab.pdf", "ana"),
        ("j.doe.ipynb", "j.doe"),
        ("ana.py", "ana"),
        ("ana.zip/lsq/bob.ipynb", "ana"),
        ("hw3.zip/ana.ipynb", "ana"),
        ("group 2/hw3.ipynb", "group 2"),
        ("Labiba.ipynb", "Labiba"),
        ("Tran My.ipynb", "Tran My"),
        ("李明/hw3.ipynb", "李明"),
        ("homework.ipynb", "homework"),
        ("liana_late_12_345_work.ipynb", "liana (12)"),
        ("doejane_LATE_1234_5679_my_work-1.ipynb", "doejane (1234)"),
        ("team_a2_1234_5679_1_2_hw.ipynb", "team_a2 (1234)"),
        ("doejane_1234_text.html", "doejane (1234)"),
        ("LATE_4711_90210_hw3.ipynb", "Student 4711"),
        ("4711_90210_3_1_hw.ipynb", "Student 4711"),
        ("LATE_anon_aB3x9_90210_hw3.ipynb", "Student aB3x9"),
        ("anon_54321_90210_hw3.ipynb", "Student 54321"),
        ("Ana Li_77_assignsubmission_file_/doe_1234_5678_hw.ipynb", "Ana Li"),
        ("Ana Li_77_assignsubmission_file_work.ipynb", "Ana Li"),
        ("Participant_4711_assignsubmission_file/hw3.ipynb", "Participant 4711"),
        ("Teilnehmerin_4711_assignsubmission_file/hw3.ipynb", "Teilnehmerin 4711"),
        ("Default group_assignsubmission_file/hw3.ipynb", "Default group"),
        ("HW_1_20060001_attempt_2027-01-04-10-30-00_hw_3.ipynb", "20060001"),
        ("12346-67890 - Mary-Jane Doe- Jan 4, 2027 1030 AM - a - b.ipynb", "Mary-Jane Doe"),
        ("course/submitted/jdoe/kriging/lsq.ipynb", "jdoe"),
        ("hw3-mary-jane/exercises/03-projection.ipynb", "mary-jane"),
        ("problem-set-3-a-smith/exercises/03-projection.ipynb", "a-smith"),
        ("stat301-03-projection-lab-rat/exercises/03-projection.ipynb", "lab-rat"),
        ("kriging-map-submissions/kriging-map-jdoe/exercises/03-projection.ipynb", "jdoe"),
        ("mary-jane/exercises/03-projection.ipynb", "mary-jane"),
    ],
)
def test_whose_work_a_file_is(file, student):
    assert origin_of(file).label == student


def test_every_assignment_of_the_course_is_told_from_a_name():
    assert [file.stem[3:] for file in EXERCISES] == TITLES.split()
    for file in EXERCISES:
        for name in [f"{file.stem}-ana-li", f"ana-li_{file.stem}", f"ana-li/{file.stem}"]:
            assert origin_of(f"{name}.ipynb") == Origin("ana-li")


@pytest.mark.parametrize(
    "files",
    [
        ["hw3.ipynb", "hw3 (1).ipynb"],
        ["student-1.ipynb", "student-2.ipynb"],
        ["1/hw3.ipynb", "2/hw3.ipynb"],
        ["03-ana-li.ipynb", "03-bo-li.ipynb"],
        ["hw_3_1_ana.ipynb", "hw_3_1_bo.ipynb"],
        ["stat301_2027_3_ana.ipynb", "stat301_2027_3_bo.ipynb"],
        ["doejane4711_question_12_345_hw.ipynb", "libo_4713_question_12_346_hw.ipynb"],
        ["2027_10_15_ana.ipynb", "2027_10_15_bo.ipynb"],
        ["stat_301_2027_all/ana.ipynb", "stat_301_2027_all/bo.ipynb"],
        ["1-9 - Bo Li - Jan 4, 2027 930 AM/a.ipynb", "1-9 - Al Wu - Jan 4, 2027 930 AM/a.ipynb"],
        ["anon_aaaaa_1_hw.ipynb", "anon_AAAAA_2_hw.ipynb"],
        ["Bo Li_1_assignsubmission_file/a.ipynb", "Bo Li_2_assignsubmission_file/a.ipynb"],
        ["1-9 - Bo Li - Jan 4, 2027 930 AM/a.ipynb", "2-9 - Bo Li - Jan 4, 2027 930 AM/a.ipynb"],
    ],
)
def test_two_students_are_never_one(files):
    assert len({origin_of(file).key for file in files}) == 2


@pytest.mark.parametrize(
    "files",
    [
        ["Zoë.ipynb", unicodedata.normalize("NFD", "late/zoë/hw3.ipynb")],
        ["doejane_4711_1_hw.ipynb", "smithjane_LATE_4711_2_hw.ipynb"],
        ["Participant_7_assignsubmission_file/a.py", "Bo Li_7_assignsubmission_file_a.ipynb"],
        ["submitted/jdoe/ps3/a.ipynb", "jdoe.ipynb", "hw3-JDoe/exercises/03-projection.ipynb"],
    ],
)
def test_one_student_has_one_key(files):
    assert len({origin_of(file).key for file in files}) == 1


def test_canvas_gives_lateness_and_order():
    origin = origin_of("doejane_LATE_4711_90210_hw3.ipynb")
    assert origin == Origin("doejane", "canvas", "4711", late=True, sequence=90210)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Jan 4, 2027 1030 AM", "2027-01-04T10:30:00"),
        ("Jan 4, 2027 105 PM", "2027-01-04T13:05:00"),
        ("Jan 4, 2027 1205 AM", "2027-01-04T00:05:00"),
        ("Sept. 14, 2027 12_05 p.m.", "2027-09-14T12:05:00"),
        ("04 January, 2027 2359", "2027-01-04T23:59:00"),
        ("2027-01-04 0930", "2027-01-04T09:30:00"),
        ("4 février 2027 1030", ""),
    ],
)
def test_brightspace_states_the_time(written, time):
    origin = origin_of(f"12346-67890 - Jane Doe - {written}/hw3.ipynb")
    assert origin == Origin("Jane Doe", "brightspace", "12346", time)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2027-01-04 10:30:00.500000 UTC\n", "2027-01-04T10:30:00.500000+00:00"),
        ("2027-07-04 10:30:00 America/Los_Angeles", "2027-07-04T10:30:00-07:00"),
        ("2027-01-04 10:30:00 +0100", "2027-01-04T10:30:00+01:00"),
        ("2027-01-04 10:30:00 Nowhere", ""),
        ("", ""),
    ],
)
def test_nbgrader_states_the_time_with_its_zone(written, time):
    assert nbgrader_time(written) == time
