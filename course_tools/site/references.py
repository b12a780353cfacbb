"""Link each mention of "Theorem 3.1" or "Figure 2.2", and warn if the book has none such."""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

from course_tools.site.markup import NUMBERED

MENTION = re.compile(rf"(?<!paper['’]s )({NUMBERED.pattern})")
PROSE = (nodes.paragraph, nodes.emphasis)

logger = logging.getLogger(__name__)


class LinkReferences(SphinxPostTransform):
    default_priority = 400
    formats = ("html",)

    def run(self, **options: Any) -> None:
        pages = {
            name: page
            for page, metadata in self.env.metadata.items()
            for name in metadata.get("course_anchors", [])
        }
        for text in list(self.document.findall(nodes.Text)):
            parts = MENTION.split(text.astext())
            if len(parts) > 1 and isinstance(text.parent, PROSE):
                linked = [
                    self._link(part, pages, text.parent) if index % 2 else nodes.Text(part)
                    for index, part in enumerate(parts)
                ]
                text.parent.replace(text, linked)

    def _link(self, name: str, pages: dict[str, str], where: nodes.Node) -> nodes.Node:
        text = nodes.Text(name)
        if name not in pages:
            logger.warning("%s is mentioned, but is not in the book", name, location=where)
            return text
        return make_refnode(
            self.app.builder, self.env.docname, pages[name], nodes.make_id(name), text
        )
