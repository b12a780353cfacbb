"""The docstrings that students read: each is complete, and its example runs as it stands."""

import ast
import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import course_lib

PACKAGE = Path(course_lib.__file__).parent
MODULES = [
    import_module(".".join(("course_lib", *path.relative_to(PACKAGE).with_suffix("").parts)))
    for path in sorted(PACKAGE.rglob("[!_]*.py"))
    if not {"explorers", "figures"} & set(path.parts)
]
NOT_MATHEMATICS = re.compile(r"\._|\.(files|cache|checks|palette)\b")
FUNCTIONS = [
    function
    for module in MODULES
    if not NOT_MATHEMATICS.search(module.__name__)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_public_function_gives_its_chapter_its_parameters_and_an_example(function):
    text = inspect.getdoc(function)
    assert re.search(r"[Cc]hapters? \d", text)
    assert "Examples\n--------\n>>> " in text
    section = text.partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    headings = [line.partition(" : ")[0] for line in section.splitlines() if line[0] != " "]
    assert re.findall(r"\w+", " ".join(headings)) == list(inspect.signature(function).parameters)


EXAMPLES = [
    example
    for module in MODULES
    for example in doctest.DocTestFinder().find(module, globs={})
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_an_example_runs_with_only_its_own_imports(example):
    assert doctest.DocTestRunner().run(example).failed == 0


def lines_of_code(path):
    text = path.read_text(encoding="utf-8")
    bare_strings = {
        line
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for line in range(node.lineno, node.end_lineno + 1)
    }
    lines = enumerate(map(str.strip, text.splitlines()), start=1)
    return sum(line[:1] not in ("", "#") and number not in bare_strings for number, line in lines)


def test_the_mathematics_is_short_and_all_in_the_reading_order():
    taught = [Path(m.__file__) for m in MODULES if not NOT_MATHEMATICS.search(m.__name__)]
    guide = (Path(__file__).parents[1] / "docs/library.md").read_text(encoding="utf-8")
    assert {path.name for path in taught} == set(re.findall(r"(\w+\.py)`", guide))
    assert 1000 < sum(map(lines_of_code, taught)) <= 3000
