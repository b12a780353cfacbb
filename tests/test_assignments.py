import html
import json
import re
import tarfile
import zipfile

import nbformat
import pytest
from answers import EVIDENCE, RIGHT, WRONG, faults
from browser import ROOT
from grading_helpers import ASSIGNMENTS, grade_files
from handed_in import answered, cells_of, notebook

from course_tools import cli
from course_tools.grading.assignments import read_assignment
from course_tools.grading.exercises import exercise_notebook
from course_tools.grading.term.journal import Journal
from course_tools.install.cell import install_code

RELEASED = ASSIGNMENTS[:13]  # in the first release
# Remembers its first result, and gives that whatever it is asked.
CONSTANT = """
_real, _seen = {0}, []
{0} = lambda *args, _real=_real, _seen=_seen: _seen.append(_real(*args)) or _seen[0]
"""


def test_there_is_one_assignment_for_each_chapter():
    chapters = sorted(path.stem for path in ROOT.glob("book/[0-9]*.ipynb"))[1:]
    assert [assignment.name for assignment in ASSIGNMENTS] == chapters
    names = [name for assignment in ASSIGNMENTS for name in assignment.names]
    assert len(set(names)) == len(names) >= 60


def as_released(assignment):
    """The notebook that the first release handed out, with its five answers filled in."""
    with zipfile.ZipFile(ROOT / "tests/released/8d66d1b.zip") as release:
        cells = json.loads(release.read(f"exercises/{assignment.name}.ipynb"))["cells"]
    solutions = (question.solution for question in assignment.questions)
    return [next(solutions) if "your code here" in "".join(c["source"]) else c for c in cells]


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    files = {}
    for each in ASSIGNMENTS:
        constant = {
            f"q{q.number}": q.solution + "".join(map(CONSTANT.format, q.functions))
            for q in each.automatic
        }
        title, *rest = cells_of(each)
        kinds = {
            "blank": nbformat.writes(exercise_notebook(each)),
            "right": notebook([title, install_code("course.whl"), *rest]),
            "constant": notebook(cells_of(each, **constant)),
        }
        if each in RELEASED:
            kinds["released"] = notebook(as_released(each))
        files |= {f"{each.name}/{kind}.ipynb": content for kind, content in kinds.items()}
    folder = tmp_path_factory.mktemp("attempts")
    grade_files(folder, files)
    return Journal(folder / "out").grades, folder / "out"


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_right_answers_get_everything_and_a_constant_nothing(marks, assignment):
    grades = {file: grade for (file, _), grade in marks[0].items()}
    full = [question.points for question in assignment.automatic]
    expected = {
        "blank": [0] * len(full),
        "right": full,
        "constant": [0 if q.functions else q.points for q in assignment.automatic],
    }
    if assignment in RELEASED:
        expected["released"] = full[:5]
    found = {kind: grades[f"{assignment.name}/{kind}.ipynb"] for kind in expected}
    assert {kind: [m.earned for m in grade.automatic] for kind, grade in found.items()} == expected
    assert found["blank"].is_untouched and found["right"].cell_errors == []


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_near_misses_and_mutants_lose_marks_and_unusual_right_answers_do_not(assignment):
    assert [fault for q in assignment.automatic for fault in faults(assignment, q)] == []
    for question in assignment.automatic:
        labels = {attempt.partition(":")[0].partition("\n")[0] for attempt in question.attempts}
        assert {WRONG, RIGHT} <= labels, question.title


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_each_has_a_judgement_and_a_written_answer_and_counts_itself_rightly(assignment):
    *_, judgement, written = assignment.questions
    assert judgement.choices and any(each.startswith(EVIDENCE) for each in judgement.attempts)
    assert sum(map(int, re.findall(r"^- (\d) points?:", written.rubric, re.M))) == written.points
    points = sum(question.points for question in assignment.questions)
    assert (
        f"{len(assignment.questions)} questions, for {points} points" in assignment.cells[0].source
    )


def test_no_solution_or_hidden_check_is_published(marks, site, distributions, tmp_path):
    def squeezed(text):
        return re.sub(r"\s|\\n|\\", "", text)

    # A line is a secret if it is long enough to be distinctive, and is not also handed out.
    public = squeezed("".join(cell.source for each in ASSIGNMENTS for cell in each.cells))
    questions = [question for each in ASSIGNMENTS for question in each.questions]
    withheld = "\n".join(part for q in questions for part in (q.solution, q.rubric, *q.hidden))
    # Feedback may name a hidden check's property, and a problem may word one in the same way.
    lines = {squeezed(line) for line in withheld.splitlines() if not line.strip().startswith('"')}
    secrets = {line for line in lines if len(line) > 38 and line not in public}
    assert len(secrets) > 200

    cli.main(["new", str(tmp_path / "new")])
    zipfile.ZipFile(distributions["wheel"]).extractall(tmp_path / "wheel")
    for archive in [*site.rglob("course*.zip"), *site.rglob("conditional*.whl")]:
        zipfile.ZipFile(archive).extractall(tmp_path / "served" / archive.stem)
    with tarfile.open(distributions["sdist"]) as sdist:
        sdist.extractall(tmp_path / "sdist", filter="data")
    assert len(list(tmp_path.glob("*/**/exercises/*.ipynb"))) == 4 * len(ASSIGNMENTS)
    published = (site, tmp_path, marks[1] / "feedback")
    for path in (path for folder in published for path in folder.rglob("*")):
        assert "solutions" not in path.parts[-3:]
        is_ours = not {"mathjax", "pyodide", "vendor"} & set(path.parts)
        if is_ours and path.suffix in (".html", ".ipynb", ".py", ".md", ".csv", ".js", ".json"):
            text = path.read_text(encoding="utf-8")
            text = html.unescape(re.sub(r"<[^>]*>", "", text)) if path.suffix == ".html" else text
            text = squeezed(text)
            assert not [secret for secret in secrets if secret in text], path
    # Nothing that is handed out holds a whole answer, or a hidden check.
    assert not [q.title for q in questions for check in q.hidden if squeezed(check) in public]
    assert "SOLUTION" not in public and "#Hiddenchecks" not in public


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### END SOLUTION", ""),
        ("### BEGIN SOLUTION", "## begin solution"),
        ("# Hidden checks", "#hidden checks"),
    ],
)
def test_a_mistyped_marker_is_refused(tmp_path, old, new):
    text = (ROOT / "solutions" / f"{ASSIGNMENTS[0].name}.ipynb").read_text(encoding="utf-8")
    (tmp_path / "a.ipynb").write_text(text.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(ValueError, match="marker"):
        read_assignment(tmp_path / "a.ipynb")


def test_the_check_notices_an_exercise_that_differs(tmp_path):
    (tmp_path / "solutions").mkdir()
    source = (ROOT / "solutions" / f"{ASSIGNMENTS[0].name}.ipynb").read_text(encoding="utf-8")
    command = ["exercises", "--solutions", str(tmp_path / "solutions")]
    for text in (source, source.replace("widest such", "largest such")):
        (tmp_path / "solutions/a.ipynb").write_text(text, encoding="utf-8")
        assert [cli.main([*command, *check]) for check in (["--check"], [], ["--check"])] == [
            1,
            0,
            0,
        ]


def test_a_students_own_checks_raise_or_say_that_hidden_ones_remain(capsys):
    wrong = ASSIGNMENTS[3].questions[1].attempts[0]
    with pytest.raises(AssertionError, match="centred variance"):
        exec("\n".join(answered(ASSIGNMENTS[3], q2=wrong)), {})
    assert "Hidden checks remain" in capsys.readouterr().out
