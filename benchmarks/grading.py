"""The grader, with its sandbox on: a whole class, and the same questions under two other graders.

    python benchmarks/grading.py [BIN]

BIN is the folder that holds `otter` and `nbgrader` (the extra `graders`). Each of those runs as
one process for each core, with no sandbox or container.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import nbformat
import psutil
from handed_in import BROKEN_CELLS, cells_of, notebook

from course_lib import Table
from course_tools.grading.assignments import read_assignment

ROOT = Path(__file__).parents[1]
ASSIGNMENT = read_assignment(ROOT / "solutions" / "03-projection.ipynb")
QUESTIONS = ASSIGNMENT.automatic
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
CORES, CLASS = os.cpu_count(), 60


def ours(folder, count, broken_every=0):
    """Seconds, the grader's peak memory in MB, and how many got each status and score."""
    (folder / "in").mkdir(parents=True)
    faults = cycle([*BROKEN_CELLS.values(), None])
    for i in range(count):
        # No two students' answers are the same text, so nothing that is cached can help.
        own = {f"q{q.number}": f"{q.solution}tries_{q.number} = {i}" for q in QUESTIONS}
        first, *rest = cells_of(ASSIGNMENT, q7=f"My answer is number {i}.", **own)
        fault = next(faults) if broken_every and i % broken_every == 0 else ""
        content = "{ cut short" if fault is None else notebook([first, fault, *rest])
        (folder / "in" / f"s{i:04}.ipynb").write_text(content, encoding="utf-8")
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "course_lib", "grade", folder / "in", "--out", folder / "out"]
    process = psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    seconds = time.perf_counter() - start
    with (folder / "out" / "grades.csv").open(encoding="utf-8") as file:
        return (
            seconds,
            peak / 1e6,
            Counter(f"{r['status']} {r['score']}" for r in csv.DictReader(file)),
        )


def in_parallel(commands, folder, tools):
    environment = os.environ | {
        "PATH": f"{tools}:{os.environ['PATH']}",
        "OPENBLAS_NUM_THREADS": "1",
    }
    environment["PYTHONPATH"] = str(ROOT)
    options = {"cwd": folder, "env": environment, "check": True, "capture_output": True}
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda command: subprocess.run(command, **options), commands))
    return time.perf_counter() - start


def checks(question):
    return "\n".join([question.public, *question.hidden])


def otter(folder, tools):
    (folder / "tests").mkdir(parents=True)
    for q in QUESTIONS:
        case = f"@test_case(points={q.points})\ndef test_all(env):\n"
        case += f"    exec({checks(q)!r}, dict(env))\n"
        head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q{q.number}'\n"
        (folder / "tests" / f"q{q.number}.py").write_text(head + case, encoding="utf-8")
    sources = [ASSIGNMENT.given[0], *(q.solution for q in QUESTIONS)]
    (folder / "work.ipynb").write_text(notebook(sources, kernelspec=KERNEL), encoding="utf-8")
    in_parallel([["otter", "generate", "-t", "tests", "-o", "autograder.zip"]], folder, tools)
    assert zipfile.is_zipfile(folder / "autograder.zip")
    outs = [folder / f"out{i}" for i in range(CLASS)]
    for out in outs:
        out.mkdir()
    commands = [["otter", "run", "-a", "autograder.zip", "-o", out, "work.ipynb"] for out in outs]
    seconds = in_parallel(commands, folder, tools)
    tests = json.loads((outs[-1] / "results.json").read_text())["tests"]
    assert sum(test.get("score", 0) for test in tests) == sum(q.points for q in QUESTIONS)
    return seconds


def nbgrader(folder, tools):
    def cell(source, name, points=0):
        checks = {"grade": True, "solution": False, "locked": True, "points": points}
        kind = checks if points else {"grade": False, "solution": True, "locked": False}
        return nbformat.v4.new_code_cell(
            source, metadata={"nbgrader": kind | {"grade_id": name, "schema_version": 3}}
        )

    cells = [nbformat.v4.new_code_cell(ASSIGNMENT.given[0])]
    for q in QUESTIONS:
        cells += [
            cell(q.solution, f"a{q.number}"),
            cell(checks(q), f"t{q.number}", q.points),
        ]
    text = nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))
    roots = [f"--CourseDirectory.root={folder / str(core)}" for core in range(CORES)]
    for core in range(CORES):
        for place in ["source", *(f"submitted/s{i}" for i in range(core, CLASS, CORES))]:
            (folder / str(core) / place / "a").mkdir(parents=True)
            content = text if place == "source" else re.sub("### (BEGIN|END) SOLUTION", "", text)
            (folder / str(core) / place / "a" / "work.ipynb").write_text(content, encoding="utf-8")
    in_parallel([["nbgrader", "generate_assignment", "a", root] for root in roots], folder, tools)
    seconds = in_parallel([["nbgrader", "autograde", "a", root] for root in roots], folder, tools)
    graded = list(folder.glob("*/autograded/*/a/work.ipynb"))
    assert len(graded) == CLASS and '"error"' not in graded[0].read_text(encoding="utf-8")
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        runs = {f"{CLASS} sound": (CLASS, 0), "300, 30 broken": (300, 10), "1,000 sound": (1000, 0)}
        results = {label: ours(Path(name, label), *run) for label, run in runs.items()}
        rows = [[label, s, mb, dict(outcomes)] for label, (s, mb, outcomes) in results.items()]
        print(Table(["submissions", "seconds", "peak MB", "outcomes"], rows), flush=True)
        for peer in [otter, nbgrader] * len(sys.argv[1:]):
            seconds = peer(Path(name, peer.__name__), Path(sys.argv[1]).absolute())
            print(f"{peer.__name__}: {seconds:.0f} s, {seconds / rows[0][1]:.1f} times ours")
