"""Cut a cell into its top-level statements, so that one which fails takes no other with it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from course_lib._internal.answers import has_leftover, is_placeholder
from course_tools.analysis import statements

MAX_CELL = 300_000  # characters; a longer cell goes to the student's process unread
WRAPPER = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*")  # these run the cell as it is
DEFINITION = re.compile(r"^(?:def +(\w+)|(\w+) *=)", re.M)
# A page has no IPython to read magics with.
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError, ModuleNotFoundError)


@dataclass(frozen=True)
class Step:
    code: str
    reads: frozenset[str] = frozenset()
    binds: frozenset[str] = frozenset()  # "*" stands for names that we cannot know
    alters: frozenset[str] = frozenset()
    kind: str = "other"  # or "import", "definition", "blank", "unreadable"
    had_leftover: bool = False


@lru_cache(maxsize=512)  # most cells are the same for the whole class
def steps_of(source: str) -> tuple[Step, ...]:
    try:
        return tuple(_step(each) for whole in _parsed(source).body for each in _singly(whole))
    except UNREADABLE:  # running it will give the message
        names = frozenset("".join(groups) for groups in DEFINITION.findall(source))
        return (Step(source, binds=names, kind="unreadable"),)


def data_names(steps: Iterable[Step]) -> set[str]:
    """Names that are neither modules nor functions, so that a call may alter them."""
    return {name for step in steps if step.kind == "other" for name in step.binds}


def words_in(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _parsed(source: str) -> ast.Module:
    if len(source) > MAX_CELL:
        raise ValueError("the cell is too long")
    try:
        return statements.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

        return statements.parse(TransformerManager().transform_cell(WRAPPER.sub("", source)))


def _singly(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.Import):
        return [ast.Import([name]) for name in statement.names]
    return [statement]


def _step(statement: ast.stmt) -> Step:
    kind, had_leftover = "other", False
    if statements.is_blank(statement):
        kind = "blank"
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        kind = "import"
    elif isinstance(statement, ast.FunctionDef):
        kind, had_leftover = "definition", has_leftover(statement)
        statement.body[:-1] = [line for line in statement.body[:-1] if not is_placeholder(line)]
    code = ast.unparse(statement)
    if kind != "import" and "import " in code:
        _drop_idle_imports(statement)
        code = ast.unparse(statement)
    reads, binds = statements.names_in(code)
    alters = statements.altered_by(statement)
    if reads & {"get_ipython", "eval", "exec"}:  # their text is code
        reads |= words_in(code)
    if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
        binds.add("*")
    return Step(
        code, frozenset(reads | alters), frozenset(binds), frozenset(alters), kind, had_leftover
    )


def _drop_idle_imports(statement: ast.stmt) -> None:
    """A function that imports what it never uses must not fail for want of it."""
    nodes = list(ast.walk(statement))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            lines = [each for line in node.body for each in _singly(line)]
            kept = [line for line in lines if not statements.is_idle_import(line, used)]
            node.body = kept or [ast.Pass()]
