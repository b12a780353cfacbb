"""The book's page on the library."""

import inspect

from bs4 import BeautifulSoup
from test_docstrings import FUNCTIONS

import course_lib


def test_the_page_shows_every_public_name_with_readable_defaults(site):
    html = (site / "book/library.html").read_text(encoding="utf-8")
    signatures = BeautifulSoup(html, "html.parser").select("dt.sig")
    shown = {signature["id"].rpartition(".")[2] for signature in signatures}
    exported = [n for n in course_lib.__all__ if not inspect.ismodule(getattr(course_lib, n))]
    assert {*exported, *(function.__name__ for function in FUNCTIONS)} - shown == set()
    for signature in signatures:
        text = signature.get_text()
        assert "np." not in text and "<" not in text and len(text) < 300
