"""Slides, the PDF, publishing, and preparing a lecture."""

import re
import shutil
import subprocess
import sys

import nbformat
import pypdf
import pytest
from browser import ROOT, picture, press, served
from bs4 import BeautifulSoup

from course_tools import cli
from course_tools.site.slides import deck

CHAPTERS = [path.stem for path in sorted((ROOT / "book").glob("[0-9]*.ipynb"))][1:]
OVERFLOWING = """() => slides.flatMap((slide, i) => {
    const [inner, outer] = [slide.firstElementChild, slide].map((e) => e.getBoundingClientRect());
    const wide = slide.firstElementChild.scrollWidth > inner.width + 1;
    return inner.height > outer.height || wide ? [i + 1] : [];
})"""


@pytest.mark.parametrize("name", CHAPTERS)
def test_slides_fit_and_their_explorers_work(open_tab, site, name):
    tab = open_tab(1280, 720)
    with served(site) as address:
        tab.page.goto(f"{address}/slides/{name}.html")
        tab.page.locator("body[data-ready]").wait_for()
        assert tab.page.locator("main > section").count() > 12
        tab.page.keyboard.press("ArrowRight")
        tab.page.wait_for_function("scrollY == 720")
        assert tab.page.evaluate(OVERFLOWING) == []
        tab.page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
        tab.page.wait_for_function(f"({OVERFLOWING})().length == 0")
        explorer = tab.page.locator(".course-explorer").first
        before = picture(explorer)
        press(explorer, explorer.locator("input").first, "End")
        assert picture(explorer) != before
    assert tab.page.locator("mjx-container").count() > 0
    assert tab.errors == tab.outside == []


def test_the_pdf_is_whole_and_typeset(browser, site, monkeypatch):
    monkeypatch.chdir(ROOT)
    # Another worker may be reading the site, which a second build would rewrite.
    monkeypatch.setattr("course_tools.cli.pdf.build", lambda root, strict: site)
    assert cli.main(["pdf"]) == 0
    text = "".join(
        page.extract_text() for page in pypdf.PdfReader(site.parent / "course.pdf").pages
    )
    assert "\\mathbb" not in text and "needs JavaScript" not in text
    for phrase in ["Give the", "Problem 13.3", "Tune the noise by its climate", "Bibliography"]:
        assert phrase in " ".join(text.split())


@pytest.fixture
def small_course(tmp_path, monkeypatch):
    cli.main(["new", str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/00-welcome\n")
    return tmp_path


def turn_off_cells(config):
    text = config.read_bytes()
    assert b"execute_notebooks: force" in text
    config.write_bytes(text.replace(b"execute_notebooks: force", b'execute_notebooks: "off"'))


def test_launch_buttons_appear_once_the_address_is_set(site, small_course):
    assert not re.search(
        "mybinder|colab.research", (site / "book/00-welcome.html").read_text(encoding="utf-8")
    )
    config = small_course / "_config.yml"
    address = b"  url: https://github.com/OWNER/NAME"
    config.write_bytes(config.read_bytes().replace(b'  url: ""', address))
    turn_off_cells(config)
    with (small_course / "_toc.yml").open("a", encoding="utf-8") as contents:
        contents.write("chapters:\n- file: book/01-one-to-many\n")
    subprocess.run([sys.executable, "-m", "course_lib", "book"], check=True)
    page = (small_course / "_build/html/book/00-welcome.html").read_text(encoding="utf-8")
    assert "mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/book/00-welcome.ipynb" in page
    assert "github/OWNER/NAME/blob/gh-pages/_sources/book/00-welcome.ipynb" in page
    built = small_course / "_build/html"
    [exercise] = built.glob("_downloads/*/*.ipynb")
    chapter = (built / "book/01-one-to-many.html").read_text(encoding="utf-8")
    assert f"github/OWNER/NAME/blob/gh-pages/{exercise.relative_to(built).as_posix()}" in chapter
    for download in (built / "_sources/book/00-welcome.ipynb", exercise):
        code = nbformat.read(download, as_version=4).cells[1].source
        assert '%pip install --quiet "git+https://github.com/OWNER/NAME"' in code


def test_the_address_of_the_site_is_where_a_download_gets_the_wheel(small_course):
    config = small_course / "_config.yml"
    address = b"\nhtml:\n  baseurl: https://school.example/course/"
    config.write_bytes(config.read_bytes().replace(b"\nhtml:", address))
    turn_off_cells(config)
    subprocess.run([sys.executable, "-m", "course_lib", "book"], check=True)
    [wheel] = small_course.glob("_build/html/_static/*.whl")
    download = nbformat.read(small_course / "_build/html/_sources/book/00-welcome.ipynb", 4)
    assert f'"https://school.example/course/_static/{wheel.name}"' in download.cells[1].source


def test_a_title_is_text_in_the_slides():
    page = "<article><section><h1>a &lt;b&gt;</h1><p><em>c</em></p></section></article>"
    slides = deck(BeautifulSoup(page, "html.parser").article)
    assert "<h1>a &lt;b&gt;</h1><p><em>c</em></p>" in slides and "<b>" not in slides


def test_the_page_for_printing_is_typeset_from_a_file(open_tab, site):
    tab = open_tab()
    tab.page.goto((site / "print/index.html").as_uri(), timeout=120_000)
    tab.page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => null)")
    assert tab.page.locator("mjx-container").count() == tab.page.locator(".math").count() > 1000
    assert tab.errors == tab.outside == []


def test_prepare_runs_a_download_and_reports_a_broken_chapter(site, small_course, capsys):
    chapter = small_course / "book/01-one-to-many.ipynb"
    shutil.copy(site / "_sources/book" / chapter.name, chapter)
    before = chapter.read_bytes()
    assert cli.main(["prepare", "1"]) == 0 and chapter.read_bytes() == before
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")]), chapter)
    assert cli.main(["prepare", "1"]) == 1
    assert "01-one-to-many.ipynb: ZeroDivisionError" in capsys.readouterr().err
