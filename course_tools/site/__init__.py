"""The book's Sphinx extension."""

import hashlib
import os
import re
import shutil
from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager
from sphinx.application import Sphinx

import course_lib
from course_lib.explorers._engine import assets
from course_lib.explorers._engine.explorer import PRECOMPUTE
from course_tools.site import downloads, publishing, typesetting
from course_tools.site.markup import BookMarkup
from course_tools.site.migration import as_upgraded
from course_tools.site.references import LinkReferences
from course_tools.site.running import ASSIGNMENTS
from course_tools.site.slides import deck
from course_tools.site.standalone import read_article, render, whole_book

LIBRARY = Path(course_lib.__file__).parent
STATIC = Path(__file__).parent / "static"
CHAPTER = re.compile(r"book/(?!00)\d\d-")
ASSIGNMENT_HEADING = re.compile(r"<h2>The assignment<a .*?</h2>")


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ[PRECOMPUTE] = "1"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # chapters run side by side, one to a core
    os.environ["TQDM_DISABLE"] = "1"  # a progress bar has no place on a page
    KernelManager.transport_encryption.default_value = "auto"  # or every kernel prints a warning
    app.config.html_favicon = str(STATIC / "icon.svg")
    # This one acts only after reading, but does not say so, which would make the build serial.
    if numbering := app.extensions.get("sphinx_multitoc_numbering"):
        numbering.parallel_read_safe = True
    # Sphinx runs a notebook again only if it changed. This makes it run all when the library does.
    app.add_config_value("course_lib_digest", library_digest(), rebuild="env")
    app.setup_extension("course_tools.site.library")
    app.setup_extension("course_tools.site.running")
    app.add_transform(BookMarkup)
    app.add_post_transform(LinkReferences)
    app.add_css_file("course.css")
    app.add_css_file("mathematics.css")
    app.add_js_file("wide.js", loading_method="defer")
    app.connect("config-inited", typesetting.use_our_mathjax)
    app.connect("builder-inited", write_static_files)
    app.connect("source-read", before_reading)
    app.connect("env-updated", fail_if_a_cell_raised)
    app.connect("html-page-context", load_explorers_where_used)
    app.connect("html-page-context", link_slides_and_assignment)
    app.connect("html-page-context", name_the_folds_of_the_menu, priority=900)
    app.connect("config-inited", publishing.enable_launch_buttons, priority=100)
    app.connect("html-page-context", publishing.send_colab_to_the_download, priority=900)
    app.connect("html-page-context", downloads.offer_the_wheel, priority=900)
    app.connect("build-finished", write_derived_pages)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def library_digest(package: Path = LIBRARY) -> str:
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".csv"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def write_static_files(app: Sphinx) -> None:
    static = Path(app.outdir, "_static")
    typesetting.write_mathjax(static)
    shutil.copytree(STATIC, static, dirs_exist_ok=True)
    (static / "explorer.js").write_text(assets.script("book"), encoding="utf-8")
    (static / "explorer.css").write_text(assets.style(), encoding="utf-8")


def before_reading(app: Sphinx, page: str, source: list[str]) -> None:
    if not page.startswith(ASSIGNMENTS):
        print(f"Running {page}", flush=True)
        source[0] = as_upgraded(downloads.with_exercises_as_downloads(source[0]))


def fail_if_a_cell_raised(app: Sphinx, env: Any) -> None:
    """MyST-NB prints the traceback as a warning. Its own option to fail hides the cause."""
    runs = (notebook.get("exec_data") for notebook in getattr(env, "nb_metadata", {}).values())
    if any(run and not run["succeeded"] for run in runs):
        app.statuscode = 1


def load_explorers_where_used(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if 'class="course-explorer"' in context.get("body", ""):
        app.add_js_file("explorer.js", loading_method="defer")
        app.add_css_file("explorer.css")


def link_slides_and_assignment(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if CHAPTER.match(page):
        links = {"Slides": f"../slides/{Path(page).name}.html"}
        if (assignment := f"{ASSIGNMENTS}{Path(page).name}") in app.env.found_docs:
            links["Do the assignment here"] = f"../{assignment}.html"
            ending = render("links.html", links={"Do it in the page": f"../{assignment}.html"})
            context["body"] = ASSIGNMENT_HEADING.sub(rf"\g<0>{ending}", context["body"])
        for path in downloads.exercises(app, page):
            if colab := publishing.in_colab(app, path):
                links["Assignment in Colab"] = colab
        line = render("links.html", links=links)
        context["body"] = context["body"].replace("</h1>", f"</h1>{line}", 1)


def name_the_folds_of_the_menu(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """The theme's arrow that unfolds a chapter's assignment has no name for a screen reader."""
    if menu := context.get("generate_toctree_html"):
        named = '<summary aria-label="Pages within">'
        context["generate_toctree_html"] = lambda *args, **options: str(
            menu(*args, **options)
        ).replace("<summary>", named)


def write_derived_pages(app: Sphinx, failure: Exception | None) -> None:
    """The slides, the page for printing, and the notebooks for download."""
    if failure or app.builder.name != "html":
        return
    site, order = Path(app.outdir), app.env.collect_relations()
    for folder in ("slides", "print"):
        shutil.rmtree(site / folder, ignore_errors=True)
        (site / folder).mkdir()
    for built in [*site.glob("book/*.html"), *site.glob(f"{ASSIGNMENTS}*.html")]:
        if (page := f"{built.parent.name}/{built.stem}") not in order:  # it was taken out
            for stale in [built, *site.glob(f"_sources/{page}.*")]:
                stale.unlink()
    for page in order:
        if CHAPTER.match(page):
            slides = deck(read_article(site / f"{page}.html"))
            (site / "slides" / f"{Path(page).name}.html").write_text(slides, encoding="utf-8")
    downloads.write_all(app, order)
    printed = [site / f"{page}.html" for page in order if not page.startswith(ASSIGNMENTS)]
    book = whole_book(app.config.html_title, printed)
    (site / "print" / "index.html").write_text(book, encoding="utf-8")
