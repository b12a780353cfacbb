"""What a top-level statement reads and sets, found without running it."""

import ast
import symtable
import threading
import warnings
from collections.abc import Iterator

from course_lib._internal.answers import is_placeholder

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)

FILE = "<cell>"

_PARSING = threading.Lock()  # in Python 3.11, two threads must not build syntax trees at once
warnings.filterwarnings("ignore", module=FILE)  # a student's odd escape is no news to the lecturer


def parse(source: str) -> ast.Module:
    with _PARSING:
        return ast.parse(source, FILE)


def names_in(code: str) -> tuple[set[str], set[str]]:
    """The global names that it reads, its functions' bodies included, and those that it binds."""
    top = symtable.symtable(code, FILE, "exec")
    symbols = [symbol for table in _tables(top) for symbol in table.get_symbols()]
    shared = [symbol for symbol in symbols if symbol.is_global()]
    reads = {symbol.get_name() for symbol in shared if symbol.is_referenced()}
    binds = {each.get_name() for each in shared if each.is_assigned() or each.is_imported()}
    return reads, binds


def altered_by(statement: ast.stmt) -> set[str]:
    """The names whose objects it may change in place, as `a[0] = 1` and `a.sort()` do."""
    targets = []
    for node in _outside_definitions(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            targets.append(node.value)
        elif isinstance(node, ast.AugAssign):
            targets.append(node.target)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            targets.append(node.value)
    return {node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}


def is_idle_import(statement: ast.stmt, words: set[str]) -> bool:
    """Does it import only names that appear nowhere among these words?"""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        return False
    bound = {each.asname or each.name.partition(".")[0] for each in statement.names}
    is_future = getattr(statement, "module", "") == "__future__"
    return not is_future and bound.isdisjoint(words | {"*"})


def is_blank(statement: ast.stmt) -> bool:
    """Is it an answer as it was handed out: `name = ...`, or a function that only raises?"""
    if isinstance(statement, ast.Assign):
        return isinstance(statement.value, ast.Constant) and statement.value.value is ...
    if not isinstance(statement, ast.FunctionDef):
        return False
    return all(is_placeholder(line) or _does_nothing(line) for line in statement.body)


def _does_nothing(line: ast.stmt) -> bool:
    is_constant = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return is_constant or isinstance(line, ast.Pass)


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, SCOPES):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _outside_definitions(child)
