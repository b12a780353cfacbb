"""What a reader can download: notebooks that install the course, and the wheel that they need."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from course_tools.install import cell
from course_tools.install.contents import wheel_name, write_wheel
from course_tools.site import publishing
from course_tools.site.standalone import render

PLACEHOLDER = "ADDRESS_OF_THE_WHEEL"


def pip_source(app: Sphinx) -> str:
    """Where a notebook gets the course from, if `_config.yml` tells."""
    if site := app.config.html_baseurl:
        return f"{site.rstrip('/')}/_static/{wheel_name()}"
    repository = publishing.address(app)
    return f"git+{repository}" if repository else ""


def with_exercises_as_downloads(source: str) -> str:
    """A link to an exercise's notebook gives the file, and not its page."""
    return source.replace("](../exercises/", "](path:../exercises/")


def exercises(app: Sphinx, page: str) -> dict[str, Path]:
    """The notebooks that a page links to as downloads, by their places in the site."""
    return {
        f"_downloads/{Path(place).as_posix()}": Path(app.srcdir, source)
        for source, (pages, place) in app.env.dlfiles.items()
        if page in pages and str(source).endswith(".ipynb")
    }


def offer_the_wheel(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if not pip_source(app):
        app.add_js_file("download.js", loading_method="defer")
    for group in context.get("header_buttons", []):
        if group.get("label") == "download-buttons":
            button = {
                "type": "link",
                "url": context["pathto"](f"_static/{wheel_name()}", True),
                "text": ".whl",
                "icon": "fas fa-box",
                "tooltip": "Download the course's wheel, for pip",
                "label": "download-wheel-button",
            }
            group["buttons"].append(button)


def write_all(app: Sphinx, pages: Iterable[str]) -> None:
    site = Path(app.outdir)
    write_wheel(site / "_static")
    settings = {
        "cellId": cell.CELL_ID,
        "code": cell.install_code(PLACEHOLDER),
        "placeholder": PLACEHOLDER,
        "wheel": wheel_name(),
    }
    script = render("download.js", settings=settings)
    (site / "_static" / "download.js").write_text(script, encoding="utf-8")
    for page in pages:
        notebooks = exercises(app, page)
        if (source := Path(app.env.doc2path(page))).suffix == ".ipynb":
            notebooks[f"_sources/{page}.ipynb"] = source
        for place, source in notebooks.items():
            notebook = nbformat.read(source, as_version=4)
            cell.add_install_cell(notebook, pip_source(app))
            nbformat.write(notebook, site / place)
