"""A deck for each chapter, cut from its built page, so that nothing is written twice."""

from collections.abc import Iterator

from bs4 import Tag

from course_tools.site.standalone import render

NOT_SHOWN = ("Practice problems", "The assignment")


def deck(article: Tag) -> str:
    chapter = article.select("section")[0]
    title = chapter.select("h1")[0].get_text()
    slides = []
    for section in article.select("section"):
        heading = section.select("h1, h2, h3")[0].get_text()
        if heading not in NOT_SHOWN:
            for parts in _slides(section.find_all(True, recursive=False)):
                slides.append((heading, parts))
    return render("slides.html", title=title, opening=chapter.select("p")[0], slides=slides)


def _slides(blocks: list[Tag]) -> Iterator[list[Tag]]:
    """What a room should see: results, pictures and questions. The lecturer speaks the prose."""
    for i, block in enumerate(blocks):
        before, after = blocks[i - 1], blocks[i + 1 :]
        if block.css.match(".admonition, ul"):
            yield [block]
        elif block.css.match("div.math") and "\\tag" in block.get_text():
            yield [before, block] if before.name == "p" else [block]
        elif block.css.match(".cell, table, .pst-scrollable-table-container"):
            shown = block.select(".course-explorer, .course-report, img, table")[:1]
            if shown or block.name == "table":
                # A caption follows a cell's output, and comes before a table that was typed.
                near = after[:1] if block.css.match(".cell") else [before]
                captions = [tag for tag in near if tag.css.match(".course-caption")]
                yield [*(shown or [block]), *captions]
        elif block.name == "ol" and after and after[0].name == "details":
            yield [block, after[0]]
        elif block.name == "p" and (lead := block.select_one("strong")):
            text = block.get_text()
            if text.startswith("Question"):
                count = next(
                    (j for j, tag in enumerate(after) if tag.name != "details"), len(after)
                )
                yield [block, *after[:count]]
            elif text.startswith(lead.get_text()) and not text.startswith(
                ("Figure", "Table", "Try")
            ):
                yield [block]
