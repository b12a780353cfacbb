"""A cell of a page, as the page sends it."""

from dataclasses import dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True)
class Cell:
    key: str  # the reader's work is stored under it
    role: str  # in a chapter, "code" or "attempt"; in an assignment, its role there, or "added"
    source: str  # as it was handed out
    edited: str | None = None
    check: str = ""  # the code that checks it
    names: list[str] = field(default_factory=list)  # the answers that belong in it
    stored: dict[str, Any] = field(default_factory=dict)  # the rest of it, in an .ipynb file
    pictures: dict[str, Any] = field(default_factory=dict)  # a written answer's attachments

    @classmethod
    def of(cls, sent: dict[str, Any]) -> Self:
        return cls(**{each.name: sent[each.name] for each in fields(cls) if each.name in sent})

    @property
    def code(self) -> str:
        return self.source if self.edited is None else self.edited

    @property
    def is_code(self) -> bool:
        return self.stored.get("cell_type", "code") == "code"
