"""Put MathJax into the site, so that a page needs no network."""

import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.ext.mathjax import MATHJAX_URL

from course_tools.site import migration

MATHJAX = Path(__file__).parent / "mathjax"  # fetched when the course is built or installed
SETTINGS = Path(__file__).parent / "templates" / "mathjax-settings.js"
BUNDLE = "tex-chtml-nofont.js"
SCRIPT = f"mathjax/core/{BUNDLE}"


def use_our_mathjax(app: Sphinx, config: Any) -> None:
    """Unless the author has chosen another."""
    if config.mathjax_path in (MATHJAX_URL, migration.MATHJAX_PATH):
        config.mathjax_path = SCRIPT


def write_mathjax(static: Path) -> None:
    if not MATHJAX.is_dir():
        raise FileNotFoundError(f"{MATHJAX} is missing; install the course again, as with `make`")
    shutil.rmtree(static / "mathjax", ignore_errors=True)
    shutil.copytree(MATHJAX, static / "mathjax", copy_function=shutil.copyfile)
    # In one file, the settings are sure to run first.
    script = static / SCRIPT
    script.write_bytes(SETTINGS.read_bytes() + script.read_bytes())
