"""What a page knows of its notebook's cells. `course_tools.kernel.cells.Cell` is the other end."""

import hashlib
import json
import re
import subprocess
import sys
from collections import Counter
from typing import Any, TypeAlias

from nbformat import NotebookNode
from sphinx.util import logging

from course_tools.kernel import needs

Record: TypeAlias = dict[str, Any]

CHECK_CALL = re.compile(r"(?m)^(check_\w+)\(\)[ \t]*$")
MISPLACED_CHECK = (
    "cell %d is tagged 'check', so it must follow a cell tagged 'attempt', and end by calling its "
    "function, whose name starts with check_"
)

logger = logging.getLogger(__name__)


def of_chapter(page: str, notebook: NotebookNode) -> list[Record]:
    """Its code and its attempts. An attempt carries the check that follows it."""
    records: list[Record] = []
    for index, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        if cell.cell_type != "code" or "solution" in tags:
            continue
        if "check" not in tags:
            role = "attempt" if "attempt" in tags else "code"
            key = f"{page}/{digest(cell.source)}"
            needs_jupyter = "needs-jupyter" in tags
            record = {"index": index, "key": key, "role": role, "source": cell.source}
            record |= {"jupyter": needs_jupyter, "runs": role == "attempt" and not needs_jupyter}
            records.append(record)
            continue
        call = CHECK_CALL.search(cell.source)
        attempt = next((each for each in reversed(records) if each["role"] == "attempt"), None)
        if call and attempt and "check" not in attempt:
            # Checked as a solution is, a mistake is raised, and so keeps its traceback.
            check = CHECK_CALL.sub(r"\1(solution=True)", cell.source)
            attempt |= {"key": call[1], "check": check, "edition": digest(check)}
        else:
            logger.warning(MISPLACED_CHECK, index + 1, location=page)
    _make_keys_unique(records)
    return records


def try_chapter(records: list[Record]) -> None:
    """Mark each cell of plain code that works with only what the page has."""
    tried = [each for each in records if each["role"] == "code" and _does_something(each["source"])]
    failing = _failing(records, tried)
    for record in tried:
        record["runs"] = record["key"] not in failing


def of_assignment(page: str, notebook: NotebookNode) -> list[Record]:
    """Every cell, so that the page can give the notebook back. An answer carries its check."""
    records = [_in_assignment(page, index, cell) for index, cell in enumerate(notebook.cells)]
    _make_keys_unique(records)
    for question in {each["question"] for each in records}:
        own = [each for each in records if each["question"] == question]
        answers = [each for each in own if each["role"] == "answer"]
        check = "\n".join(each["source"] for each in own if each["role"] == "checks")
        if answers and check:
            answers[-1] |= {"check": check, "edition": digest(check)}
    tried = [
        each
        for each in records
        if each["role"] in ("answer", "exhibit") or (each["role"] == "given" and each["question"])
    ]
    failing = _failing(records, tried)
    for record in tried:
        record["jupyter"] = record["key"] in failing
        record["runs"] = not record["jupyter"]
    return records


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _in_assignment(page: str, index: int, cell: NotebookNode) -> Record:
    """An answer's key is its first name, so work is found again if the questions are renumbered."""
    place = cell.metadata.get("course", {})
    role = place.get("role", "text")
    names = [name for name in place.get("names", []) if name in needs.bound_by(cell.source)]
    name = names[0] if names else "written" if role == "written" else digest(cell.source)
    stored = {part: value for part, value in cell.items() if part != "source"}
    return {
        "index": index,
        "key": f"{page}/{name}",
        "role": role,
        "source": cell.source,
        "question": place.get("question", 0),
        "points": place.get("points", 0),
        "names": names,
        "stored": stored,
    }


def _make_keys_unique(records: list[Record]) -> None:
    seen: Counter[str] = Counter()
    for record in records:
        seen[key := record["key"]] += 1
        record["key"] += f"-{seen[key]}" if seen[key] > 1 else ""


def _does_something(source: str) -> bool:
    """Beyond importing, and beyond drawing what only Jupyter can."""
    drawing = tuple(f"{name}." for name in needs.DRAWN_IN_JUPYTER)
    steps = [line.step for line in needs.lines_of(source)]
    return any(step.kind != "import" and not step.code.startswith(drawing) for step in steps)


def _failing(records: list[Record], tried: list[Record]) -> list[str]:
    if not tried:
        return []
    request = json.dumps({"cells": records, "keys": [each["key"] for each in tried]})
    command = [sys.executable, "-m", "course_tools.kernel.trial"]
    printed = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(printed.stdout.splitlines()[-1])
