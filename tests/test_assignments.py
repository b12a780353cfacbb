import html
import re
import tarfile
import zipfile

import nbformat
import pytest
from browser import ROOT
from grading_helpers import ASSIGNMENTS, grade_files
from handed_in import answered, notebook

from course_tools import cli
from course_tools.grading.assignments import read_assignment
from course_tools.install.cell import install_code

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


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    files = {}
    for each in ASSIGNMENTS:
        files[f"{each.name}/blank.ipynb"] = nbformat.writes(each.exercise)
        files[f"{each.name}/right.ipynb"] = notebook(answered(each))
        constant = [CONSTANT.format(name) for name in each.names]
        files[f"{each.name}/constant.ipynb"] = notebook(answered(each) + constant)
        # As the site hands it out, and as it was handed out before it had a cell that installs.
        _, *rest = answered(each)
        files[f"{each.name}/download.ipynb"] = notebook([install_code("course.whl"), *rest])
        files[f"{each.name}/earlier.ipynb"] = notebook(rest)
        for kind, label in [("wrong", "# Wrong answer"), ("other", "# Another right answer")]:
            attempts = {
                f"q{q.number}": a for q in each.questions for a in q.attempts if a.startswith(label)
            }
            files[f"{each.name}/{kind}.ipynb"] = notebook(answered(each, **attempts))
    folder = tmp_path_factory.mktemp("attempts")
    return grade_files(folder, files), folder / "out"


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_right_answers_get_everything_and_others_nothing(marks, assignment):
    full = [str(question.points) for question in assignment.questions]
    right = ("right", "other", "download", "earlier")
    for kind in (*right, "blank", "wrong", "constant"):
        row = marks[0][f"{assignment.name}/{kind}.ipynb"]
        earned = [row[f"q{question.number}"] for question in assignment.questions]
        expected = full if kind in right else ["0"] * len(full)
        assert (kind, row["assignment"], earned) == (kind, assignment.name, expected)


def test_no_solution_or_hidden_check_is_published(marks, site, distributions, tmp_path):
    def squeezed(text):
        return re.sub(r"\s|\\n|\\", "", text)

    # A line is a secret if it is long enough to be distinctive, and is not also handed out.
    public = squeezed("".join(cell.source for each in ASSIGNMENTS for cell in each.exercise.cells))
    questions = [question for each in ASSIGNMENTS for question in each.questions]
    lines = {squeezed(line) for q in questions for line in (q.solution + q.hidden).splitlines()}
    secrets = {line for line in lines if len(line) > 38 and line not in public}
    assert len(secrets) > 200

    cli.main(["new", str(tmp_path / "new")])
    zipfile.ZipFile(distributions["wheel"]).extractall(tmp_path / "wheel")
    with tarfile.open(distributions["sdist"]) as sdist:
        sdist.extractall(tmp_path / "sdist", filter="data")
    assert len(list(tmp_path.glob("*/**/exercises/*.ipynb"))) == 3 * len(ASSIGNMENTS)
    for path in (path for folder in (site, tmp_path, marks[1]) for path in folder.rglob("*")):
        assert "solutions" not in path.parts[-3:]
        if (
            path.suffix in (".html", ".ipynb", ".py", ".md", ".csv")
            or path.name == "searchindex.js"
        ):
            text = path.read_text(encoding="utf-8")
            text = html.unescape(re.sub(r"<[^>]*>", "", text)) if path.suffix == ".html" else text
            text = squeezed(text)
            assert not [secret for secret in secrets if secret in text], path
    # Nothing that is handed out holds a whole answer, or a hidden check.
    assert not [q.title for q in questions if squeezed(q.hidden.splitlines()[-1]) in public]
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
    sources = answered(ASSIGNMENTS[3], q2=ASSIGNMENTS[3].questions[1].attempts[0])
    with pytest.raises(AssertionError, match="centred variance"):
        exec("\n".join(sources), {})
    assert "Hidden checks remain" in capsys.readouterr().out
