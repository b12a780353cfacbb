"""Let a reader write, run and check code in the page. docs/in-the-page.md describes it."""

import json
from pathlib import Path
from typing import Any

import nbformat
from jinja2.utils import htmlsafe_json_dumps
from sphinx.application import Sphinx

from course_tools.install.cell import add_install_cell
from course_tools.site import downloads
from course_tools.site.running import bundle, cells, fetching, markup
from course_tools.site.running.markup import CELLS

ASSIGNMENTS = "exercises/"
FRAME = "course_frame"  # in an assignment's metadata: all of its notebook but the cells
OFF = "Running code in the page is off"


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("course_runtime", "", rebuild="html")  # its folder, if it could be had
    app.add_transform(markup.MarkCells)
    app.connect("config-inited", fetch_the_runtime)
    app.connect("builder-inited", write_the_runtime)
    app.connect("source-read", read_cells, priority=600)  # once an old page has been upgraded
    app.connect("doctree-read", try_the_cells)
    app.connect("html-page-context", give_the_page_its_cells)
    app.connect("build-finished", list_what_can_be_done)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def fetch_the_runtime(app: Sphinx, config: Any) -> None:
    try:
        config.course_runtime = str(fetching.fetch_all())
    except (OSError, ValueError) as error:  # it is no warning, so that --strict builds offline
        print(f"{OFF}, and the rest of the book is whole. Build again to turn it on.\n  {error}")


def write_the_runtime(app: Sphinx) -> None:
    fetched = Path(app.config.course_runtime) if app.config.course_runtime else None
    bundle.write(Path(app.outdir, "_static", "running"), fetched)


def read_cells(app: Sphinx, page: str, source: list[str]) -> None:
    if Path(app.env.doc2path(page)).suffix != ".ipynb":
        return
    notebook, metadata = nbformat.reads(source[0], as_version=4), app.env.metadata[page]
    if not page.startswith(ASSIGNMENTS):
        metadata[CELLS] = cells.of_chapter(page, notebook)
        return
    add_install_cell(notebook, downloads.pip_source(app))
    for cell in notebook.cells:  # in a student's own folder, it may have been run
        cell.update({"outputs": [], "execution_count": None} if cell.cell_type == "code" else {})
    metadata[CELLS] = json.loads(json.dumps(cells.of_assignment(page, notebook)))
    metadata[FRAME] = {part: value for part, value in notebook.items() if part != "cells"}
    shown = json.dumps(markup.as_page(notebook, metadata[CELLS], page))
    source[0] = downloads.with_exercises_as_downloads(shown)


def try_the_cells(app: Sphinx, doctree: Any) -> None:
    """Unless the author has told the build not to run this notebook."""
    page = app.env.docname
    if getattr(app.env, "nb_metadata", {}).get(page, {}).get("exec_data"):
        cells.try_chapter(app.env.metadata[page].get(CELLS, []))


def give_the_page_its_cells(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    metadata = app.env.metadata.get(page, {})
    records, is_contents = metadata.get(CELLS, []), page == app.config.root_doc
    if not is_contents and not any(each.get("runs") or each.get("jupyter") for each in records):
        return
    data = {
        "name": page,
        "cells": records,
        "frame": metadata.get(FRAME),
        "notebook": context["pathto"](f"_sources/{page}.ipynb", True),
        "isContents": is_contents,
        "off": "" if app.config.course_runtime else f"{OFF} in this copy of the book.",
    }
    app.add_js_file(None, body=htmlsafe_json_dumps(data), type="application/json", id="course-page")
    app.add_js_file("running/start.js", loading_method="defer")
    app.add_css_file("running/running.css")


def list_what_can_be_done(app: Sphinx, failure: Exception | None) -> None:
    """The contents page compares this list with the reader's stored work."""
    if failure or app.builder.name != "html":
        return
    listed = {
        page: [
            {"key": each["key"], "edition": each["edition"], "points": each.get("points", 0)}
            for each in metadata.get(CELLS, [])
            if each.get("check") and (each["runs"] or each["role"] == "answer")
        ]
        for page, metadata in sorted(app.env.metadata.items())
    }
    Path(app.outdir, "_static/running/checked.json").write_text(json.dumps(listed), "utf-8")
