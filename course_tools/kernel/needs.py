"""Which of the earlier statements must run before a cell can."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from course_tools.analysis import statements
from course_tools.analysis.steps import Step, data_names, steps_of

DRAWN_IN_JUPYTER = {"figures", "explorers"}
ONLY_SHOW = {*DRAWN_IN_JUPYTER, "print", "plot", "histogram"}
MAGIC = re.compile(r"(?m)^[%!].*")
SURE_TO_BIND = (ast.Assign, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Line:
    """A top-level statement, and the key of its cell."""

    step: Step
    key: str = ""
    replaces: frozenset[str] = frozenset()  # it sets these, whatever they were
    works_on: frozenset[str] = frozenset()  # as in `a[0] = 1` or `a.sort()`
    is_deferred: bool = False  # it holds a function, which reads its names when it is called
    sets_an_attribute: bool = False  # of anything but `self`


def lines_of(code: str, key: str = "") -> list[Line]:
    return [replace(line, key=key) for line in _lines_of(code)]


def bound_by(code: str) -> set[str]:
    return {name for line in _lines_of(code) for name in line.step.binds}


def needed(earlier: list[Line], code: str, also: Iterable[str] = ()) -> list[Line]:
    """The earlier lines that `code` relies on, or that the names in `also` do after it has run."""
    own = lines_of(code)
    everything = [*earlier, *own]
    data = data_names(line.step for line in everything)
    generators = generator_names(everything)
    wanted, taken = _through_functions(also, everything), []
    for index in reversed(range(len(everything))):
        line, is_own = everything[index], index >= len(earlier)
        reads = _through_functions(line.step.reads, everything[:index])
        drawn_from = set() if line.step.kind == "definition" else reads & generators
        changes = line.step.binds | (line.step.alters & data) | drawn_from
        if is_own or changes & wanted or "*" in changes:
            wanted = (wanted - line.replaces) | reads
            taken += [] if is_own else [line]
    return taken[::-1]


def without_demonstration(code: str, handed_out: str, answers: frozenset[str]) -> str:
    """Blank out what was handed out only to be looked at. The other lines keep their numbers."""
    given, lines = {line.step.code for line in _lines_of(handed_out)}, lines_of(code)
    if any(line.step.kind == "unreadable" for line in lines):
        return code
    kept, count = [line for line in lines if line.step.code not in given], -1
    while count < len(kept):  # whatever is kept must keep all that it reads
        count = len(kept)
        wanted = answers.union(*(line.step.reads for line in kept))
        relied_on = [*kept, *needed(lines, "", wanted)]
        kept = [line for line in lines if line in relied_on or line.step.binds & wanted]
    idle = given - {line.step.code for line in kept}
    return _blanked(code, idle)


def _blanked(code: str, idle: set[str]) -> str:
    try:
        body = statements.parse(code).body
    except SyntaxError:  # it has a magic, which running it will report
        return code
    if any(statement.col_offset for statement in body):  # two statements share a line
        return code
    rows = code.split("\n")
    for statement in body:
        if ast.unparse(statement) in idle:
            first = min(
                each.lineno for each in [statement, *getattr(statement, "decorator_list", [])]
            )
            end = statement.end_lineno or first
            rows[first - 1 : end] = [""] * (end - first + 1)
    return "\n".join(rows)


def generator_names(lines: list[Line]) -> set[str]:
    """Every use of a random generator changes what it gives next."""
    made = re.compile(r"(\w+) = (?:\w+\.)*default_rng\(.*\)")
    return {found[1] for line in lines if (found := made.fullmatch(line.step.code))}


def called_on(statement: ast.AST) -> str:
    """The first name of a statement that is only a call: `rows` in `rows.append(1)`."""
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return _root(statement) if is_call else ""


@lru_cache(maxsize=512)
def _lines_of(code: str) -> tuple[Line, ...]:
    steps = steps_of(code)
    if steps and steps[0].kind == "unreadable":  # it may have come from Jupyter
        steps = steps_of(MAGIC.sub("", code))
    return tuple(line for step in steps for line in _described(step))


def _described(step: Step) -> Iterator[Line]:
    if step.kind == "unreadable":
        yield Line(step, replaces=step.binds)
        return
    [statement] = statements.parse(step.code).body
    if isinstance(statement, ast.ImportFrom) and len(statement.names) > 1:
        for name in statement.names:  # the page may have one and lack another
            yield from _lines_of(ast.unparse(ast.ImportFrom(statement.module, [name], 0)))
        return
    nodes = list(ast.walk(statement))
    stores = [
        node
        for node in nodes
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load)
    ]
    works_on = {*map(called_on, nodes), *map(_root, stores)} & step.alters
    if called_on(statement) in ONLY_SHOW:
        step = replace(step, alters=frozenset())
    yield Line(
        step,
        replaces=step.binds if isinstance(statement, SURE_TO_BIND) else frozenset(),
        works_on=frozenset(works_on),
        is_deferred=any(isinstance(node, statements.SCOPES) for node in nodes),
        sets_an_attribute=bool(step.reads & {"setattr", "delattr"})
        or any(isinstance(node, ast.Attribute) and _root(node) != "self" for node in stores),
    )


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Expr | ast.Call | ast.Attribute | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _through_functions(names: Iterable[str], lines: list[Line]) -> set[str]:
    """These names, and all that the functions among them read."""
    functions = [line.step for line in lines if line.is_deferred]
    found, count = set(names), -1
    while count < len(found):
        count = len(found)
        found = found.union(*(step.reads for step in functions if step.binds & found))
    return found
