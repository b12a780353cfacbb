"""Pages without the theme: the slides, and the whole book on one page for printing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, PackageLoader, StrictUndefined

from course_tools.site import typesetting

TEMPLATES = Environment(
    loader=PackageLoader("course_tools.site"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(mathjax=typesetting.SCRIPT, **values)


def read_article(page: Path) -> Tag:
    article = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser").select("article")[0]
    for link in article.select(".headerlink, .course-links"):
        link.decompose()
    for section in article.select("section[class]"):  # it would tell MathJax to stay out
        del section["class"]
    for link in article.select("a[href]"):
        if not str(link["href"]).startswith(("http", "../")):
            this_page = page.name if str(link["href"]).startswith("#") else ""
            link["href"] = f"../book/{this_page}{link['href']}"
    return article


def whole_book(title: str, pages: Sequence[Path]) -> str:
    """Every fold is open, and every link between pages points inside the one page."""
    articles = []
    for page in pages:
        article = read_article(page)
        for fold in article.select("details"):
            fold["open"] = ""
        for element in article.select("[id]"):
            element["id"] = f"{page.stem}.html-{element['id']}"
        for link in article.select('a[href^="../"]'):
            target = str(link["href"]).removeprefix("../book/")
            if target.startswith("../"):
                link.unwrap()
            else:
                link["href"] = "#" + target.replace("#", "-")
        article["id"] = page.name
        articles.append(article)
    return render("print.html", title=title, articles=articles)
