"""Reading a solution notebook, and recognising the assignment in a student's."""

import pytest
from small_assignment import CELLS, SET_UP, small_assignment, with_markers, write_solution

from course_tools.grading.assignments import read_assignment, read_assignments, recognise


def test_questions_have_their_titles_points_and_functions(tmp_path):
    assignment = small_assignment(tmp_path)
    assert (assignment.name, assignment.title, assignment.points) == ("01-sums", "Small sums", 5)
    assert [(each.title, each.points, each.names) for each in assignment.questions] == [
        ("Double", 2, ["double"]),
        ("Total, for 9 points of data", 3, ["total"]),
    ]


def test_the_exercise_has_all_but_solutions_hidden_checks_and_other_answers(tmp_path):
    assignment = small_assignment(tmp_path, {"attempt": ("raw", "# Wrong answer\ntotal = max")})
    cells = [(cell.cell_type, cell.source) for cell in assignment.exercise.cells]
    blank = "\n    raise NotImplementedError  # your code here"
    assert cells[-6:] == [
        CELLS["question 1"],
        ("code", "def double(x):" + blank),
        ("code", CELLS["public 1"][1] + "\npassed()"),
        CELLS["question 2"],
        ("code", "def total(values, start=0):" + blank),
        ("code", CELLS["public 2"][1] + "\npassed()"),
    ]
    assert CELLS["title"] in cells and CELLS["set-up"] in cells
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
    assert (question.public.count("assert"), question.hidden.count("assert")) == (2, 2)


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
        ({"extra": ("code", "# Public checks\n# Hidden checks")}, "cell 11: the marker"),
        ({"extra": ("code", CELLS["solution 1"][1] + "\n# begin solution")}, "cell 11: the marker"),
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
