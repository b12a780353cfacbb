import pytest
from bs4 import BeautifulSoup

from course_lib._internal.tables import Table
from course_tools.pages import is_ours, write_page

RELEASED_PAGE = (
    '<!doctype html><html lang="en"><head><meta name="generator" content="course">'
    '<meta charset="utf-8"><title>Predicting y from x</title></head><body></body></html>'
)


def write_diagnosis(path, text):
    write_page(path, "diagnosis.html", question=text, notes=[text], report=Table([text], []))


@pytest.mark.parametrize("text", ["</title><b>Zoë</b>", 'R&amp;D\'s "x"', "{{ 1 + 1 }}"])
def test_text_stays_text_and_a_table_stays_a_table(tmp_path, text):
    write_diagnosis(tmp_path / "page.html", text)
    page = BeautifulSoup((tmp_path / "page.html").read_text(encoding="utf-8"), "html.parser")
    assert [element.text for element in page.select("title, h1, p, th")] == [text] * 4


def test_we_know_our_pages_from_this_release_and_the_last(tmp_path):
    write_diagnosis(tmp_path / "new.html", "Predicting y from x")
    (tmp_path / "old.html").write_text(RELEASED_PAGE, encoding="utf-8")
    (tmp_path / "other.html").write_text('<!doctype html><html lang="en"><head>', encoding="utf-8")
    assert {page.stem for page in tmp_path.iterdir() if is_ours(page)} == {"new", "old"}
