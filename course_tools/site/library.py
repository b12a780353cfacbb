"""Make the page that is written from the docstrings easy to read."""

import re
from typing import Any

from sphinx.application import Sphinx


def setup(app: Sphinx) -> dict[str, Any]:
    app.setup_extension("sphinx.ext.napoleon")
    app.config.napoleon_use_param = False  # or "F, h, b, c" would be four entries with one text
    app.connect("autodoc-skip-member", skip_tuple_fields)
    app.connect("autodoc-process-signature", plain_defaults)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def skip_tuple_fields(app: Sphinx, what: str, name: str, member: Any, *_: Any) -> bool | None:
    """Python documents each field of a named tuple as "Alias for field number 0"."""
    return str(member.__doc__).startswith("Alias for field number") or None


def plain_defaults(
    app: Sphinx, what: str, name: str, member: Any, options: Any, signature: str, returns: str
) -> tuple[str, str] | None:
    """Show a class by its name, and a long run of numbers by its ends."""
    if not signature:
        return None
    signature = re.sub(r"<class '[\w.]*\.(\w+)'>", r"\1", signature)
    signature = signature.replace("<factory>", "...")
    number = r"-?[\d.]+"
    long_run = rf"\(({number}, {number}), (?:{number}, ){{6,}}({number})\)"
    return re.sub(long_run, r"(\1, ..., \2)", signature), returns
