"""The built book, in Chromium with every outside request blocked."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import ROOT, Tab, picture, press, served

PAGES = [path.stem for path in sorted((ROOT / "book").glob("[0-9]*.ipynb"))]
ALL_PAGES = [path.stem for path in sorted((ROOT / "book").glob("[!.]*"))]
PHONE, LAPTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 900}


@pytest.fixture(scope="module")
def address(browser, site):
    with served(site.parent) as address:  # so that the site is under a sub-path
        yield f"{address}/{site.name}"


def visit(tab, address, name):
    tab.page.goto(f"{address}/book/{name}.html")
    tab.page.evaluate("window.MathJax?.startup?.promise")
    tab.page.wait_for_function("!document.querySelector('.course-explorer:not([data-position])')")
    return tab.page


@pytest.fixture(scope="module")
def opened(request, browser, address):
    """Typesetting is slow, so the tests of a page share one visit, which starts on a phone."""
    tab = Tab(browser.new_page(viewport=PHONE))
    visit(tab, address, request.param)
    yield tab
    tab.page.close()


def resized(tab, size):
    tab.page.set_viewport_size(size)
    tab.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return tab.page


@pytest.mark.parametrize("opened", ALL_PAGES, indirect=True)
def test_pages_fit_a_phone(opened):
    page = resized(opened, PHONE)
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for part in page.locator(".course-explorer canvas, .course-explorer input").all():
        box = part.bounding_box()
        assert box["width"] > 80 and box["x"] + box["width"] <= 375


@pytest.mark.parametrize("opened", PAGES, indirect=True)
def test_mathematics_is_typeset_and_every_slider_moves_its_picture(opened):
    page = resized(opened, LAPTOP)
    assert page.locator("mjx-container").count() == page.locator("article .math").count() > 0
    assert page.locator("mjx-merror").count() == 0
    assert "$" not in page.locator("article").text_content()
    explorers = page.locator(".course-explorer").all()
    assert explorers
    for explorer in explorers:
        for slider in explorer.get_by_role("slider").all():
            assert slider.evaluate("(input) => input.labels[0].textContent")
            start = slider.input_value()
            press(explorer, slider, "Home")
            first = picture(explorer)
            press(explorer, slider, "End")
            assert picture(explorer) != first
            slider.fill(start)
    assert opened.errors == []
    assert opened.outside == []


def test_sliders_and_menu_answer_to_touch(open_tab, address):
    page = visit(open_tab(375, 700, has_touch=True, is_mobile=True), address, PAGES[0])
    explorer = page.locator(".course-explorer")
    before = picture(explorer)
    explorer.locator("input").tap()
    assert picture(explorer) != before
    page.evaluate("scrollTo(0, 0)")
    page.locator(".bd-header-article .primary-toggle").tap()
    page.locator(".bd-sidebar-primary").get_by_text("5. The ceiling").tap()
    page.wait_for_url("**/05-ceiling.html")


def test_explorers_follow_the_theme(open_tab, address):
    page = visit(open_tab(), address, PAGES[0])
    explorer = page.locator(".course-explorer")
    light = picture(explorer)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert picture(explorer) != light


def test_solutions_are_folded_with_their_code(open_tab, address):
    page = visit(open_tab(), address, "03-projection")
    code = page.locator(".tag_solution").first
    assert not code.is_visible()
    page.locator("summary", has_text="Solution").first.click()
    assert code.is_visible()


def test_only_the_book_is_published_and_explorer_data_is_small(site):
    assert {path.name for path in (site / "_sources").iterdir()} == {"book", "exercises"}
    for page in site.glob("book/*.html"):
        assert (
            sum(map(len, re.findall(r'data-frames="([^"]+)"', page.read_text(encoding="utf-8"))))
            < 1e6
        )


@pytest.mark.parametrize("opened", ALL_PAGES, indirect=True)
def test_axe_finds_nothing_serious_in_either_theme(opened):
    page = resized(opened, LAPTOP)
    page.add_style_tag(content="* { transition: none !important; }")
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")
    # The typeset mathematics is thousands of elements, which all take the colour of the text.
    everything_else = {"exclude": [["mjx-container"]]}
    every_rule = {"resultTypes": ["violations"]}
    # A theme changes only the colours.
    colour_rules = every_rule | {"runOnly": ["color-contrast", "link-in-text-block"]}
    for theme, rules in [("light", every_rule), ("dark", colour_rules)]:
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        found = Axe().run(page, everything_else, rules).response["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(theme, v["id"], v["nodes"][0]["html"][:150]) for v in serious] == []


def test_a_quiz_answers_at_once(open_tab, address):
    page = visit(open_tab(), address, "05-ceiling")
    reason = page.get_by_text("That is the whole error as a share")
    assert not reason.is_visible()
    page.locator("summary", has_text="40%").click()
    assert reason.is_visible()


def test_a_screen_reader_gets_mathml_and_speech_on_request(open_tab, address):
    tab = open_tab()
    page = visit(tab, address, PAGES[0])
    assert page.locator("mjx-assistive-mml math").count() == page.locator("mjx-container").count()
    for setting in ("enrich", "speech", "braille"):
        page.evaluate(f"MathJax.startup.document.menu.menu.pool.lookup('{setting}').setValue(true)")
        page.evaluate("MathJax.whenReady(() => null)")
    page.locator("mjx-container[data-semantic-speech][data-semantic-braille]").first.wait_for()
    assert tab.errors == tab.outside == []


def test_a_big_bracket_is_smaller_than_a_bigger_one(open_tab, address):
    page = visit(open_tab(), address, PAGES[0])
    bracket = "(size) => MathJax.tex2chtml(`${size}[`).querySelector('mjx-mo').innerHTML"
    assert page.evaluate(bracket, "\\big") != page.evaluate(bracket, "\\Big")
