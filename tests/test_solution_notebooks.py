"""Reading a solution notebook, and recognising the assignment in a student's."""

import pytest
from handed_in import answered
from small_assignment import CELLS, LATER, SET_UP, small_assignment, with_markers, write_solution

from course_tools.grading.assignments import read_assignment, read_assignments, recognise
from course_tools.grading.exercises import exercise_notebook


def test_questions_have_their_titles_points_and_functions(tmp_path):
    assignment = small_assignment(tmp_path)
    assert (assignment.name, assignment.title) == ("01-sums", "Small sums")
    assert [(each.title, each.points, each.names) for each in assignment.questions] == [
        ("Double", 2, ["double"]),
        ("Total, for 9 points of data", 3, ["total"]),
    ]


def test_the_exercise_has_all_but_solutions_hidden_checks_and_other_answers(tmp_path):
    assignment = small_assignment(tmp_path, {"attempt": ("raw", "# Wrong answer\ntotal = max")})
    cells = [(cell.cell_type, cell.source) for cell in exercise_notebook(assignment).cells]
    blank = "\n    raise NotImplementedError  # your code here"
    assert cells[-8:-2] == [
        CELLS["question 1"],
        ("code", "def double(x):" + blank),
        ("code", CELLS["public 1"][1].replace("\n", '\nwith checking(1, "double"):\n    ')),
        CELLS["question 2"],
        ("code", "def total(values, start=0):" + blank),
        ("code", CELLS["public 2"][1].replace("\n", '\nwith checking(2, "total"):\n    ')),
    ]
    assert cells[0][1].startswith(CELLS["title"][1]) and "`numpy`" in cells[0][1]
    assert CELLS["set-up"] in cells and cells[-1] == ("code", "tally({1: 2, 2: 3})")
    attempts = [question.attempts for question in assignment.questions]
    assert attempts == [[], ["# Wrong answer\ntotal = max"]]


def test_only_code_counts_as_set_up_or_checks(tmp_path):
    later = {
        "prose": ("markdown", "# Public checks are not everything"),
        "code": ("code", "## Question 3: only a comment\nLATER = 1"),
    }
    assignment = small_assignment(tmp_path, later)
    assert assignment.given == [SET_UP, later["code"][1]]
    assert assignment.questions[-1].public.strip() == CELLS["public 2"][1]


def test_a_question_may_have_several_cells_of_checks(tmp_path):
    more = {
        "more public": ("code", "# Public checks\nassert total([]) == 0"),
        "more hidden": ("code", "# Hidden checks\nassert total([7]) == 7"),
    }
    question = small_assignment(tmp_path, more).questions[1]
    assert (question.public.count("assert"), len(question.hidden)) == (2, 2)


def test_helpers_beside_an_answer_are_not_the_students_to_write(tmp_path):
    source = f"def before(): pass\n{CELLS['solution 1'][1]}\ndef after(): pass\nLIMIT = 1"
    assert small_assignment(tmp_path, {"solution 1": ("code", source)}).names == {"double", "total"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"question 1": ("markdown", "## Question 1: Double")}, "cell 3: .* state its points"),
        ({"question 1": ("markdown", "## Question 0: A\n1 point")}, "question 1 needs"),
        ({"question 2": ("markdown", "## Question 3: A\n1 point")}, "question 2 needs"),
        ({"solution 2": None}, "question 2 needs"),
        ({"public 1": None}, "question 1 needs"),
        ({"hidden 2": None}, "question 2 needs"),
        ({"set-up": CELLS["solution 1"]}, "cell 2: the marker 'BEGIN SOLUTION'"),
        ({"set-up": CELLS["hidden 1"]}, "cell 2: the marker '# Hidden checks'"),
        ({"extra": ("markdown", CELLS["hidden 1"][1])}, "cell 11: the marker"),
        ({"extra": ("markdown", CELLS["solution 1"][1])}, "cell 11: the marker"),
        ({"extra": ("markdown", "**Rubric:** the answer")}, "cell 11: the marker"),
        ({"extra": LATER["rubric"]}, "question 2 needs"),
        (LATER | {"rubric": None}, "question 5 needs"),
        ({"extra": ("code", "# Public checks\n# Hidden checks")}, "cell 11: the marker"),
        ({"extra": ("code", CELLS["solution 1"][1] + "\n# begin solution")}, "marker"),
    ],
)
def test_a_malformed_solution_is_refused_with_its_place(tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        small_assignment(tmp_path, changes)


def test_there_must_be_notebooks_and_questions(tmp_path):
    with pytest.raises(ValueError, match="no solution notebooks"):
        read_assignments(tmp_path)
    with pytest.raises(ValueError, match="has no '## Question 1"):
        read_assignment(write_solution(tmp_path / "a.ipynb", {"title": CELLS["title"]}))


@pytest.fixture(scope="module")
def two_assignments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solutions")
    products = {
        "title": ("markdown", "# Products"),
        "solution 1": ("code", with_markers("def square(x):\n    return x * x")),
        "solution 2": ("code", with_markers("def cube(x):\n    return x**3")),
    }
    return [small_assignment(folder), small_assignment(folder, products, "02-products")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# Products", "02-products"),
        ("import math\ndef double(x): ...", "01-sums"),
        ("cube = lambda x: x**3", "02-products"),
        ("def double(x): ...\ndef total(x): ...\ndef cube(x): ...", "01-sums"),
        ("# Products\ndef double(x): ...", "02-products"),
        ("# Products\nsquare = 0\ncube = 0\ndouble = 0\ntotal = 0", "02-products"),
        ("# Products\ndef cube(x): ...\ndef double(x): ...\ndef total(x): ...", "02-products"),
    ],
)
def test_an_assignment_is_recognised_by_its_title_and_functions(two_assignments, text, name):
    assert recognise(text, two_assignments).name == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def other(x): ...", "neither the title nor the functions"),
        ("# Products\ndef double(x): ...\ndef total(x): ...", "01-sums and 02-products equally"),
    ],
)
def test_the_assignment_is_never_guessed(two_assignments, text, message):
    with pytest.raises(ValueError, match=message):
        recognise(text, two_assignments)


def test_another_answer_belongs_to_the_question_above_it(tmp_path):
    cells = list(CELLS.items())
    cells.insert(list(CELLS).index("question 2"), ("attempt", ("raw", "# Wrong answer")))
    assignment = read_assignment(write_solution(tmp_path / "a.ipynb", dict(cells)))
    assert [question.attempts for question in assignment.questions] == [["# Wrong answer"], []]


def test_choices_are_left_blank_and_a_rubric_is_withheld(tmp_path):
    assignment = small_assignment(tmp_path, LATER)
    handed_out = "\n".join(cell.source for cell in assignment.cells)
    assert "sign = ...  # your answer here\nsize = ...  # your answer here" in handed_out
    assert "Your answer to question 5" in handed_out
    assert "large" not in handed_out and "because" not in handed_out
    assert [question.edition for question in assignment.questions] == [1, 1, 1, 2, 2]
    assert not any("evidence" in source for source in assignment.given)


def test_a_solution_of_the_first_release_gives_an_exercise_that_runs(tmp_path, capsys):
    set_up = SET_UP.replace("checking, chose, close, tally", "close, passed")
    exec("\n".join(answered(small_assignment(tmp_path, {"set-up": ("code", set_up)}))), {})
    assert "That is 5 of 5 points" in capsys.readouterr().out
