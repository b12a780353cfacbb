"""The practice problems' checks tell right from wrong, with only a chapter's imports to go on."""

import ast
import re
import tomllib
from collections import Counter

import pytest
from browser import ROOT

from course_tools.analysis.statements import is_idle_import
from course_tools.analysis.steps import words_in
from course_tools.grading.notebooks import read_cells

CHAPTERS = [path for path in sorted(ROOT.glob("book/[0-9]*.ipynb")) if path.name[:2] != "00"]


def problems(path):
    """The imports, attempt, checks and solution of each problem that has code, by its id."""
    code = [cell for cell in read_cells(path.name, path.read_bytes()) if cell.kind == "code"]
    lines = [
        n for n in ast.parse(code[0].source).body if isinstance(n, ast.Import | ast.ImportFrom)
    ]
    found = {}
    for cells in zip(code, code[1:], code[2:], strict=False):
        tags = [cell.stored["metadata"].get("tags", [""])[0] for cell in cells]
        if tags[0] == "attempt":
            assert tags == ["attempt", "check", "solution"]
            sources = [cell.source for cell in cells]
            words = words_in(" ".join(sources)) | {"np", "cl"}
            imports = [ast.unparse(line) for line in lines if not is_idle_import(line, words)]
            found[re.search(r"^def (check_\w+)", sources[1], re.M)[1]] = (
                "\n".join(imports),
                *sources,
            )
    return found


def test_each_problem_has_an_id_of_its_own():
    ids = Counter(name for path in CHAPTERS for name in problems(path))
    assert max(ids.values()) == 1 and len(ids) >= 6 * len(CHAPTERS)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_stub_fails_the_solution_passes_and_a_known_mistake_is_named(path):
    known = (ROOT / f"tests/wrong_answers/{path.name[:2]}.toml").read_text(encoding="utf-8")
    wrong_answers, found = tomllib.loads(known), problems(path)
    assert wrong_answers.keys() == found.keys()
    for name, (imports, attempt, checks, solution) in found.items():
        names = {}
        exec("\n".join([imports, attempt, checks]), names)
        assert names[name].mistake(), name
        for wrong in wrong_answers[name]:
            theirs = {}
            exec("\n".join([imports, attempt, wrong["code"], checks]), theirs)
            assert wrong["says"] in theirs[name].mistake(), name
        exec(solution, names)
        assert names[name].mistake() == "", name
