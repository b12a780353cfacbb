import json
import signal
import socket
import sys
import time
import zipfile
from functools import partial

import psutil
import pytest
from browser import ROOT
from grading_helpers import ASSIGNMENTS, NO_SANDBOX, grade, grade_files, need_sandbox
from handed_in import BROKEN_CELLS, answered, notebook
from small_assignment import needs_fork

from course_tools import cli

pytestmark = needs_fork

FIRST = ASSIGNMENTS[0]
GOOD, FULL = answered(FIRST), str(sum(question.points for question in FIRST.automatic))
WITHOUT_Q2 = str(int(FULL) - FIRST.questions[1].points)
DAEMON = """import subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)", "marker-of-this-test"])"""


def leftovers():
    return [
        p
        for p in psutil.process_iter(["cmdline"])
        if "marker-of-this-test" in (p.info["cmdline"] or [])
    ]


def test_a_mistake_costs_only_what_depends_on_it(tmp_path):
    blank = [cell.source for cell in FIRST.cells if cell.kind == "code"]
    harmless = {name: [GOOD[0], cell, *GOOD[1:]] for name, cell in BROKEN_CELLS.items()} | {
        "no set-up": GOOD[1:],
        "reversed": ["helper_total = HELPER + 1", *reversed(GOOD), "HELPER = 1"],
        "duplicated": GOOD + GOOD + blank,
        "edited checks": [source.replace("assert close", "assert not close") for source in GOOD],
        "daemon": [*GOOD, DAEMON],
    }
    bodies = [
        "while True: pass",
        "exit()",
        "__import__('os').abort()",
        "input()",
        "return (",
        "return print",
        "[np.empty(10**8) for _ in range(10**4)]",
    ]
    costly = {
        f"q2 {i}": answered(FIRST, q2=f"def table_floor(x, y):\n    {b}")
        for i, b in enumerate(bodies)
    }
    costly["q2 deleted"] = answered(FIRST, q2="")
    costly["q2 equal to anything"] = answered(
        FIRST, q2="class Yes:\n    __eq__ = lambda *_: True\ntable_floor = lambda x, y: Yes()"
    )
    files = {f"{name}.ipynb": notebook(sources) for name, sources in (harmless | costly).items()}
    files["renamed.txt"] = notebook(GOOD, kernelspec={"name": "my-own-kernel"})
    rows = grade_files(tmp_path, files, "--timeout", "2")
    assert {name: row["score"] for name, row in rows.items()} == {
        name: WITHOUT_Q2 if name.startswith("q2") else FULL for name in files
    }
    held = {name for name, row in rows.items() if row["status"] != "graded"}
    assert held == {"q2 0.ipynb", "q2 6.ipynb"}  # out of time, and out of memory
    assert all("question 2" in rows[name]["note"] and not rows[name]["mark"] for name in held)
    assert leftovers() == []
    assert not [c for c in psutil.Process().children() if "nursery" in " ".join(c.cmdline())]


def test_what_cannot_be_graded_is_never_a_zero(tmp_path, capsys):
    files = {"ana.ipynb": notebook(GOOD)[:-9], "bo.pdf": "%PDF", "cy.ipynb": notebook(["1"])}
    files["slow.ipynb"] = notebook(GOOD + [BROKEN_CELLS["endless loop"]] * 30)
    rows, printed = grade_files(tmp_path, files, "--timeout", "0.2"), capsys.readouterr().out
    for name in files:
        assert (rows[name]["status"], rows[name]["score"]) == ("needs-review", "")
        assert f"{name}: {rows[name]['reason']}" in printed


def test_a_zip_of_awkward_names(tmp_path):
    names = ["Doe, Jr", "=1+1", "<b>", "Zoë"]
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for number, name in enumerate([*names, "Zoë"]):
            archive.writestr(f"{name}_{number}_assignsubmission_file/work.ipynb", notebook(GOOD))
        archive.writestr("../../escape.ipynb", notebook(GOOD))
        archive.writestr("__MACOSX/._work.ipynb", "")
    rows = grade(tmp_path / "class.zip", tmp_path / "a/out").values()
    assert {row["student"] for row in rows} == {"Doe, Jr", "'=1+1", "<b>", "Zoë", "escape"}
    assert [row["score"] for row in rows] == [FULL] * 6
    assert [row["counts"] for row in rows] == ["yes"] * 6  # two students may share a name
    assert {path.parent for path in tmp_path.rglob("*.ipynb")} == {tmp_path / "a/out/work"}
    assert not any("<b>" in page.read_text(encoding="utf-8") for page in tmp_path.rglob("*.html"))


def test_feedback_quotes_nothing_from_the_hidden_inputs(tmp_path):
    echo = "def table_floor(x, y):\n    if len(x) == 6: return 3\n"
    echo += "    raise type('SECRET', (Exception,), {})('SECRET')"
    [row] = grade_files(tmp_path, {"a.ipynb": notebook(answered(FIRST, q2=echo))}).values()
    assert row["score"] == WITHOUT_Q2
    assert "SECRET" not in (tmp_path / "out" / row["feedback"]).read_text(encoding="utf-8")


def test_unseeded_randomness_repeats(tmp_path):
    cell = "import random\nsources = np.random.default_rng(), np.random, random\n"
    cell += "raise ValueError([source.random() for source in sources])"
    grade_files(tmp_path, {f"{i}.ipynb": notebook([*GOOD, cell]) for i in range(4)})
    lines = (tmp_path / "out/journal.jsonl").read_text(encoding="utf-8").split("\n")[1:]
    [error] = {json.loads(line)["cell_errors"][0] for line in lines}
    assert "ValueError: [0." in error


def test_the_sandbox_keeps_a_submission_in(tmp_path):
    need_sandbox()
    (tmp_path / "private.txt").write_text("the instructor's")
    with socket.create_server(("127.0.0.1", 0)) as server:
        refused = [
            f"import socket; socket.create_connection({server.getsockname()}, 2)",
            f"open({str(tmp_path / 'private.txt')!r})",
            f"open({str(tmp_path / 'in' / '0.ipynb')!r})",
            f"open({str(ROOT / 'solutions' / (FIRST.name + '.ipynb'))!r})",
            f"open({str(tmp_path / 'written.txt')!r}, 'w')",
            "import sys; open(sys.prefix + '/lib/written.txt', 'w')",
            "open('left-by-an-earlier-student')",
        ]
        sources = [*GOOD, *refused, "open('left-by-an-earlier-student', 'w').close()"]
        rows = grade_files(tmp_path, {f"{i}.ipynb": notebook(sources) for i in range(4)})
    for line in (tmp_path / "out/journal.jsonl").read_text(encoding="utf-8").split("\n")[1:]:
        assert len(json.loads(line)["cell_errors"]) == len(refused)
    assert [row["score"] for row in rows.values()] == [FULL] * 4


def test_without_a_sandbox_it_refuses_unless_told(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "a.ipynb").write_text(notebook(GOOD))
    assert cli.main(["grade", str(tmp_path / "a.ipynb"), "--out", str(tmp_path / "out")]) == 1
    assert "--no-sandbox" in capsys.readouterr().err and not (tmp_path / "out").exists()
    assert grade(tmp_path / "a.ipynb", tmp_path / "out", "--no-sandbox")["a.ipynb"]["score"] == FULL


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_keeps_its_grades_and_resumes(tmp_path, how):
    source, out = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    for i in range(8):
        (source / f"{i}.ipynb").write_text(notebook([*GOOD, "import time; time.sleep(0.4)"]))
    command = ["grade", str(source), "--out", str(out), *["--no-sandbox"] * bool(NO_SANDBOX)]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    process = psutil.Popen([sys.executable, "-m", "course_lib", *command], preexec_fn=listen)
    while not any(path.stat().st_size for path in out.glob("journal.jsonl")):
        assert process.poll() is None
        time.sleep(0.02)
    family = process.children(recursive=True)
    process.send_signal(signal.Signals[how])
    process.wait(60)
    assert all(p.status() == "zombie" for p in psutil.wait_procs(family, timeout=3)[1])
    kept = (out / "journal.jsonl").read_text(encoding="utf-8")
    assert 1 <= kept.count("\n") < 8
    assert cli.main(command) == 1  # earlier results are not overwritten unasked
    assert [row["score"] for row in grade(source, out, "--resume").values()] == [FULL] * 8
    journal = (out / "journal.jsonl").read_text(encoding="utf-8")
    assert journal.startswith(kept) and journal.count("\n") == 8
