"""Chapters are plain Markdown, so that they read well in Jupyter. This dresses them for the book.

docs/authoring.md lists the conventions.
"""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

STATEMENTS = "Definition|Theorem|Proposition|Lemma|Corollary|Example|Remark|Procedure"
NUMBERED = re.compile(rf"(?:{STATEMENTS}|Figure|Table|Problem) \d+\.\d+")

logger = logging.getLogger(__name__)


class BookMarkup(SphinxTransform):
    default_priority = 400

    def apply(self, **options: Any) -> None:
        anchors: list[str] = []
        for paragraph in list(self.document.findall(nodes.paragraph)):
            if lead := _bold_lead(paragraph):
                element = _dress(paragraph, lead)
                if numbered := NUMBERED.match(lead.astext()):
                    element["ids"].append(nodes.make_id(numbered[0]))
                    if numbered[0] in anchors:
                        logger.warning("%s appears twice", numbered[0], location=paragraph)
                    anchors.append(numbered[0])
        self.env.metadata[self.env.docname]["course_anchors"] = anchors
        for cell in list(self.document.findall(nodes.container)):
            if "tag_solution" in cell["classes"]:
                _fold_into_solution(cell)


def _bold_lead(paragraph: nodes.paragraph) -> nodes.strong | None:
    first = next((child for child in paragraph.children if child.astext()), None)
    return first if isinstance(first, nodes.strong) else None


def _dress(paragraph: nodes.paragraph, lead: nodes.strong) -> nodes.Element:
    """A quotation that opens in bold becomes a titled box. Captions get their class."""
    quote = paragraph.parent
    if isinstance(quote, nodes.block_quote) and quote[0] is paragraph:
        paragraph.remove(lead)
        if not paragraph.astext().strip():
            quote.remove(paragraph)
        kind = "statement" if NUMBERED.match(lead.astext()) else "aside"
        box = nodes.admonition("", nodes.title("", "", *lead.children), *quote.children)
        box["classes"].append(f"course-{kind}")
        quote.replace_self(box)
        return box
    if lead.astext().startswith(("Figure ", "Table ")):
        paragraph["classes"].append("course-caption")
    return paragraph


def _fold_into_solution(cell: nodes.container) -> None:
    """Move a solution's code inside the <details> that comes just before it."""
    before = cell.previous_sibling()
    if isinstance(before, nodes.raw) and before.astext().strip() == "</details>":
        parent = cell.parent
        parent.remove(before)
        parent.insert(parent.index(cell) + 1, before)
    else:
        logger.warning("a cell tagged 'solution' must follow a </details>", location=cell)
