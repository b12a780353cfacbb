"""Explorers through a real JupyterLab and a real kernel."""

import pytest
from browser import jupyter_lab, picture, press, run_all

from course_tools import cli


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    assert cli.main(["new", str(folder)]) == 0
    with jupyter_lab(folder) as url:
        yield url


def test_a_chapter_works_live(open_tab, url):
    tab = open_tab(height=16_000)  # JupyterLab draws only the cells that are on screen
    page = tab.page
    run_all(page, url("book/05-ceiling.ipynb"))
    explorer = page.locator(".course-explorer")
    explorer.locator("canvas").first.wait_for()
    assert explorer.get_attribute("data-frames") is None
    for slider in explorer.get_by_role("slider").all():
        for key in ("ArrowLeft", "End"):
            before = picture(explorer)
            press(explorer, slider, key)
            assert picture(explorer) != before
    assert "Ceiling: 0.158" in explorer.inner_text()  # 0.5 / (0.5 + 0.295 × 3²)
    assert page.locator(".jp-RenderedMarkdown mjx-container").count() > 50
    assert "$" not in "".join(page.locator(".jp-RenderedMarkdown").all_inner_texts())
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert tab.errors == []
    assert tab.outside == []
