"""An assignment's page as the notebook that is handed in, and such a notebook as stored work."""

import json
import re
from typing import Any

from course_tools.kernel import needs
from course_tools.kernel.cells import Cell

PICTURE = "![{0}](attachment:{0})"
INSTALL_LINE = re.compile(r".*%pip install.*")  # it differs with the site and the release


def write(cells: list[Cell], frame: dict[str, Any]) -> str:
    """`frame` is all of the notebook but its cells."""
    written = [_stored(cell) for cell in cells]
    ids: set[str] = set()
    for number, cell in enumerate(written):
        if not isinstance(cell.get("id"), str) or cell["id"] in ids:
            cell["id"] = f"added-{number}"
            while any(other.get("id") == cell["id"] for other in written if other is not cell):
                cell["id"] += "-"
        ids.add(cell["id"])
    return json.dumps(frame | {"cells": written}, indent=1, sort_keys=True) + "\n"


def read(text: str, cells: list[Cell]) -> dict[str, Any]:
    """The answers by key, the pictures by key, and each cell that the student added or changed.

    An added cell comes whole, with the key of the cell that it comes `after`.
    """
    theirs = _cells_in(text)
    ours = [cell for cell in cells if cell.role != "added"]
    keys = [cell.key for cell in ours]
    taken = _answers_among(theirs, ours)
    unchanged = {(cell.stored["cell_type"], _plain(cell.source)): cell for cell in ours}
    title = ours[0].source.partition("\n")[0]
    is_titled = any(cell.source.startswith(title) for cell in theirs)
    if not is_titled and not any(cell.role == "answer" for cell in taken.values()):
        raise ValueError("it has neither the title of this assignment nor any of its answers")
    work: dict[str, Any] = {"answers": {}, "pictures": {}, "added": []}
    place = 0
    for number, cell in enumerate(theirs):
        same = unchanged.get((cell.stored["cell_type"], _plain(cell.source)))
        if slot := taken.get(number):
            is_written = slot.role == "written"
            work["answers"][slot.key] = _prose(cell, slot) if is_written else cell.source
            if cell.pictures:
                work["pictures"][slot.key] = cell.pictures
            place = keys.index(slot.key)
        elif same and not cell.pictures:
            place = keys.index(same.key)
        elif cell.source.strip() or cell.pictures:
            # An older version of an answer must stay above the one that replaced it.
            newer = [
                keys.index(slot.key) - 1
                for later, slot in taken.items()
                if later > number and _defined(cell) & _defined(theirs[later]) & _names(ours)
            ]
            after = keys[min([place, *newer])]
            work["added"].append({"after": after, "source": cell.source, "stored": cell.stored})
    return work


def _stored(cell: Cell) -> dict[str, Any]:
    if cell.role != "written":
        is_stale = cell.is_code and cell.edited is not None
        unrun: dict[str, Any] = {"outputs": [], "execution_count": None} if is_stale else {}
        return cell.stored | unrun | {"source": cell.code.splitlines(keepends=True)}
    prose = cell.edited or ""
    shown = [PICTURE.format(name) for name in cell.pictures if f"attachment:{name}" not in prose]
    parts = [part for part in [prose, *shown] if part.strip()]
    source = "\n\n".join([cell.source.splitlines()[0], *parts]) if parts else cell.source
    attachments = {"attachments": cell.pictures} if cell.pictures else {}
    return cell.stored | attachments | {"source": source.splitlines(keepends=True)}


def _cells_in(text: str) -> list[Cell]:
    try:
        return [
            Cell(
                key="",
                role="added",
                source="".join(stored.pop("source", "")),
                stored=stored | {"cell_type": str(stored["cell_type"])},
                pictures=dict(stored.get("attachments") or {}),
            )
            for stored in json.loads(text)["cells"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a Jupyter notebook, or it is damaged") from None


def _answers_among(theirs: list[Cell], ours: list[Cell]) -> dict[int, Cell]:
    """For each place on the page, the last of their cells that answers it, as for the grader."""
    taken: dict[int, Cell] = {}
    for slot in ours:
        found = [number for number, cell in enumerate(theirs) if _answers(cell, slot)]
        if found:
            taken.setdefault(found[-1], slot)
    return taken


def _answers(cell: Cell, slot: Cell) -> bool:
    if slot.role == "written" and cell.stored["cell_type"] == "markdown":
        is_labelled = cell.source.lstrip().startswith(slot.source.splitlines()[0])
        metadata = cell.stored.get("metadata")
        place = metadata.get("course") if isinstance(metadata, dict) else None
        is_in_its_cell = place == slot.stored["metadata"]["course"]
        return (is_labelled or is_in_its_cell) and bool(_prose(cell, slot) or cell.pictures)
    return slot.role == "answer" and bool(_defined(cell) & set(slot.names))


def _prose(cell: Cell, slot: Cell) -> str:
    """Less what was handed out, and less the lines that `write` would add again."""
    prose = cell.source
    for line in filter(None, slot.source.splitlines()):
        prose = prose.replace(line, "", 1)
    for name in reversed(cell.pictures):
        prose = prose.rstrip().removesuffix(PICTURE.format(name))
    return prose.strip()


def _defined(cell: Cell) -> set[str]:
    lines = needs.lines_of(cell.source) if cell.is_code else []
    return {name for line in lines if line.step.kind != "blank" for name in line.step.binds}


def _names(cells: list[Cell]) -> set[str]:
    return {name for cell in cells for name in cell.names}


def _plain(source: str) -> str:
    if source.startswith("# Run this first."):
        return " ".join(dict.fromkeys(INSTALL_LINE.sub("", source).split()))
    return source.strip()
