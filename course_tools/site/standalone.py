"""Pages without the theme: the slides, and the whole book on one page for printing."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup, Tag


def read_article(page: Path) -> Tag:
    article = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser").select("article")[0]
    for link in article.select(".headerlink, .course-links"):
        link.decompose()
    for section in article.select("section[class]"):  # it would tell MathJax to stay out
        del section["class"]
    for link in article.select("a[href]"):
        if not str(link["href"]).startswith(("http", "../")):
            link["href"] = f"../book/{page.name * str(link['href']).startswith('#')}{link['href']}"
    return article


def standalone_page(title: str, body: str, kind: str, root: str) -> str:
    sheets = ["pygments.css"] * (kind == "print") + ["explorer.css", "standalone.css"]
    scripts = ["mathjax/tex-chtml-full.js", "explorer.js"] + ["slides.js"] * (kind == "slides")
    return (
        f'<!doctype html><html lang="en" class="{kind}" data-theme="light"><head>'
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)}</title><link rel="icon" href="{root}_static/icon.svg">'
        + "".join(f'<link rel="stylesheet" href="{root}_static/{name}">' for name in sheets)
        + "".join(f'<script defer src="{root}_static/{name}"></script>' for name in scripts)
        + f"</head><body><main>{body}</main></body></html>"
    )


def whole_book(title: str, pages: Sequence[Path]) -> str:
    """Every fold is open, and every link between pages points inside the one page."""
    contents, parts = [], []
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
        contents.append(
            f'<li><a href="#{page.name}">{escape(article.select("h1")[0].get_text())}</a></li>'
        )
        parts.append(str(article))
    front = f"<header><h1>{escape(title)}</h1><ul>{''.join(contents)}</ul></header>"
    return standalone_page(title, front + "".join(parts), "print", root="../")
