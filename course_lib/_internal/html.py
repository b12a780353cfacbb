"""Fill in HTML. Every value is escaped, unless a template marks it `safe`."""

from functools import cache
from typing import Any


def render(template: str, **values: Any) -> str:
    return _compiled(template).render(values)


@cache
def _compiled(template: str) -> Any:
    from jinja2 import Environment, StrictUndefined  # only display needs it

    return Environment(autoescape=True, undefined=StrictUndefined).from_string(template)
