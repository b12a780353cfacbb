"""All that the release at commit 8d66d1b showed still works.

`released/8d66d1b.zip` holds its README, its docs, and the folder that its `course new` made.
`released/names.json` holds each name on its library page, with the parameters that it took.
"""

import ast
import inspect
import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from browser import ROOT
from IPython.core.formatters import DisplayFormatter

import course_lib
from course_tools import cli
from course_tools.site import migration, typesetting

RELEASED = Path(__file__).parent / "released"
ARCHIVE = zipfile.ZipFile(RELEASED / "8d66d1b.zip")
NAMES = json.loads((RELEASED / "names.json").read_text(encoding="utf-8"))
MANUAL = {
    name: ARCHIVE.read(name).decode()
    for name in ARCHIVE.namelist()
    if name.endswith(".md") or (name.startswith("book/") and name.endswith(".ipynb"))
}
# The changelog's table of moves is the upgrade step, so it is what this test follows.
MOVES = re.findall(
    r"^\| `(course_lib\.[\w.]+)` \| `([\w.]+)` \|",
    (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"),
    re.MULTILINE,
)


def upgraded(name):
    for old, new in sorted(MOVES, key=lambda move: -len(move[0])):
        if f"{name}.".startswith(f"{old}."):
            return new + name.removeprefix(old)
    return name


def resolve(name):
    first, *rest = upgraded(name).split(".")
    found = import_module(first)
    for part in rest:
        if hasattr(found, part):
            found = getattr(found, part)
        elif inspect.ismodule(found):
            found = import_module(f"{found.__name__}.{part}")
        else:  # a field of a dataclass
            found = found.__dataclass_fields__[part]
    return found


def spelled(parameter):
    """A parameter as names.json writes it: `x`, `*, seed=0` or `**options`."""
    start = {parameter.VAR_KEYWORD: "**", parameter.VAR_POSITIONAL: "*"}
    text = (start | {parameter.KEYWORD_ONLY: "*, "}).get(parameter.kind, "") + parameter.name
    if parameter.default is parameter.empty:
        return text
    plain = type(parameter.default) in (int, float, str, bool, type(None))
    return f"{text}={repr(parameter.default) if plain else '...'}"


def test_every_name_on_the_library_page_takes_the_same_calls():
    assert len(NAMES) > 300
    for name, old in NAMES.items():
        found = resolve(name)
        if old is None:
            continue
        new = [spelled(parameter) for parameter in inspect.signature(found).parameters.values()]
        for i, parameter in enumerate(old):
            place = new if parameter.startswith("*") else new[i : i + 1]
            assert parameter in place or parameter in [p.split("=")[0] for p in place], name
        known = {parameter.split("=")[0] for parameter in old}
        assert all("=" in p or p.startswith("**") or p in known for p in new), name


def test_every_path_in_the_prose_resolves():
    text = "\n".join(MANUAL.values())
    names = {f"course_lib.{n}" for n in re.findall(r"\b(?:course_lib|cl)\.([\w.]*\w)", text)}
    layers = re.findall(r"^\| \d \| (.*?) \|", MANUAL["docs/library.md"], re.MULTILINE)
    names |= {f"course_lib.{name}" for name in re.findall(r"`(\w+)`", "".join(layers))}
    assert len(names) > 60
    for name in names:
        resolve(name)


@pytest.mark.parametrize("page", [name for name, text in MANUAL.items() if "```python" in text])
def test_the_examples_in_the_docs_run(page):
    law = course_lib.TwoBranch(blur=0.05)
    (x, y), (x_new, y_new) = law.sample(300, seed=0), law.sample(50, seed=1)
    given = {"x": x, "y": y, "x_new": x_new, "y_new": y_new, "prediction": law.mean(x)}
    for code in re.findall(r"```python\n(.*?)```", MANUAL[page], re.DOTALL):
        exec(code, given | {"course_lib": course_lib})


def test_every_command_option_and_make_target_is_still_taken(capsys):
    text = "\n".join(MANUAL.values())
    commands = set(re.findall(r"(?:^|[`/]|\"    )course (\w+)", text, re.MULTILINE))
    assert len(commands) == 9
    helps = ""
    for command in commands:
        with pytest.raises(SystemExit, match="0"):
            cli.main([command, "--help"])
        helps += capsys.readouterr().out
    passed_on = {"--no-browser"}  # to JupyterLab
    assert set(re.findall(r"`(--[\w-]+)", text)) - passed_on <= set(re.findall(r"--[\w-]+", helps))
    makefile = (ROOT / "Makefile").read_text(encoding="utf-8")
    for target in re.findall(r"(?:^|`)make (\w+)", text, re.MULTILINE):
        assert f"\n{target}:" in makefile


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the course, as the release made it."""
    ARCHIVE.extractall(tmp_path, [n for n in ARCHIVE.namelist() if not n.startswith(("docs", "R"))])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_commands_that_were_shown_run(folder):
    shutil.copy(course_lib.datasets.path("sunlight"), "my-data.csv")
    sunlight = Path("my-data.csv").read_text(encoding="utf-8")
    renamed = sunlight.replace("top_of_atmosphere", "sun").replace("opaque_cloud", "cloud")
    engel = course_lib.datasets.path("engel").read_text(encoding="utf-8")
    text = "\n".join(MANUAL.values())
    lines = re.findall(r"course (diagnose \S+\.csv .*? --\w+ \w+)(?:\n|\"\n)", text)
    assert len(lines) == 3
    for line in lines:
        table = engel.replace("food", "spending") if "spending" in line else renamed
        Path("data.csv").write_text(table, encoding="utf-8")
        assert cli.main(shlex.split(line)) == 0
    assert cli.main(["new", "my-course"]) == cli.main(["prepare", "2"]) == 0
    [code] = re.findall(r'^python -c "(.*)"$', text, re.MULTILINE)
    for arguments in (["-c", code], ["-m", "course_lib", "--help"]):
        subprocess.run([sys.executable, *arguments], check=True)


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("page", [name for name in MANUAL if name.endswith(".ipynb")])
def test_every_cell_of_a_released_chapter_runs_and_shows_its_result(page, folder, capsys):
    """In this process, which spares each chapter a kernel and its imports."""
    names = {"__name__": "__main__"}
    formatter = DisplayFormatter()
    for cell in nbformat.reads(migration.as_upgraded(MANUAL[page]), as_version=4).cells:
        if cell.cell_type == "code":
            code = ast.parse(cell.source)
            shown = code.body.pop().value if isinstance(code.body[-1], ast.Expr) else None
            exec(compile(code, page, "exec"), names)
            if shown:
                formatter.format(eval(compile(ast.Expression(shown), page, "eval"), names))
    printed = capsys.readouterr()
    assert printed.err == "" and "Traceback" not in printed.out


def test_a_released_folder_builds_whole_and_is_left_as_it_was(folder):
    """Only the welcome page's cells run here. The test above runs them all."""
    config = folder / "_config.yml"
    skip = b'\nexecute:\n  exclude_patterns: ["0[1-9]-*", "1[0-9]-*"]'
    config.write_bytes(config.read_bytes().replace(b"\nexecute:", skip))
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    subprocess.run([sys.executable, "-m", "course_lib", "book", "--strict"], check=True)
    assert all(path.read_bytes() == content for path, content in before.items())
    library = (folder / "_build/html/book/library.html").read_text(encoding="utf-8")
    assert [name for name in NAMES if NAMES[name] and f'id="{upgraded(name)}"' not in library] == []
    for page in (folder / "_build/html").glob("book/*.html"):
        for script in re.findall(r'<script[^>]* src="([^"?]+)', page.read_text(encoding="utf-8")):
            assert (page.parent / script).is_file()
    assert typesetting.SCRIPT in (folder / "_build/html/book/notation.html").read_text("utf-8")
    assert "data-frames" in (folder / "_build/html/book/00-welcome.html").read_text("utf-8")
    assert "time_series" in (folder / "_build/html/book/13-real-data.html").read_text("utf-8")


def test_the_released_exercises_set_themselves_up(folder):
    for path in folder.glob("exercises/*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        names = {}
        exec(next(cell.source for cell in cells if cell.cell_type == "code"), names)
        assert names["close"](1, 1.0)
