"""What depends on the repository's address: launch buttons, and the downloads."""

from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

PUBLISHED_BRANCH = "gh-pages"


def address(app: Sphinx) -> str:
    return (app.config.html_theme_options.get("repository_url") or "").rstrip("/")


def enable_launch_buttons(app: Sphinx, config: Any) -> None:
    if address(app):
        config.html_theme_options["launch_buttons"] = {
            "binderhub_url": "https://mybinder.org",
            "colab_url": "https://colab.research.google.com",
            "notebook_interface": "jupyterlab",
        }


def send_colab_to_the_download(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Colab installs nothing by itself, so it must open the copy that has the set-up cell."""
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("text") == "Colab":
                start = button["url"].partition("/blob/")[0]
                button["url"] = f"{start}/blob/{PUBLISHED_BRANCH}/_sources/{page}.ipynb"


def write_download(app: Sphinx, source: Path, target: Path) -> None:
    """A copy of a notebook that opens with a cell which installs the course if it is missing."""
    remedy = (
        f"%pip install --quiet git+{address(app)}"
        if address(app)
        else 'raise ImportError("Install the course first: its README says how.")'
    )
    code = f'import importlib.util\n\nif not importlib.util.find_spec("course_lib"):\n    {remedy}'
    notebook = nbformat.read(source, as_version=4)
    notebook.cells.insert(1, nbformat.v4.new_code_cell(code, id="set-up"))
    nbformat.write(notebook, target)
