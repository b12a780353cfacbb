"""Do an assignment's checks tell right from wrong? Try its other answers, and mutants of its own.

    python benchmarks/answers.py solutions/07-variance-suppression.ipynb [QUESTION ...]

A question's raw cells hold the other answers. A mutant is the solution with one small change made
by machine. Those that are still right are listed in a raw cell, as this prints them.
"""

import ast
import copy
import signal
import sys
import time
import warnings
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from course_tools.grading import wire
from course_tools.grading.assignments import read_assignment
from course_tools.grading.judging import OUT_OF_TIME, Judge, StudentError, properties

WRONG, RIGHT, STILL_RIGHT = "# Wrong answer", "# Another right answer", "# Mutants that are right"
EVIDENCE = "# Evidence"  # asserts that derive the choices of a judgement from its exhibits
OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = "min max, argmin argmax, minimum maximum, mean sum, mean median, var std, any all, log exp"
SWAPS = [pair.split()[::way] for pair in PAIRS.split(", ") for way in (1, -1)]
DROPPED = {"abs", "np.abs", "np.sqrt", "np.sort", "np.log", "np.exp"}
ARRAY_METHODS = {"min", "max", "argmin", "argmax", "mean", "sum", "var", "std", "any", "all"}


def mutants(source):
    """The source with each small change, by the line that the change gives."""
    tree = ast.parse(source)
    lines = ast.unparse(tree).splitlines()
    found = {}
    for place, node in enumerate(ast.walk(tree)):
        for change in changes(node):
            mutant = copy.deepcopy(tree)
            Replace(list(ast.walk(mutant))[place], change).visit(mutant)
            text = ast.unparse(ast.fix_missing_locations(mutant))
            pairs = zip(text.splitlines(), lines, strict=False)
            if new := [line.strip() for line, old in pairs if line != old]:
                found[new[0]] = text
    return found


def changes(node):
    def but(**fields):
        return type(node)(**{name: getattr(node, name, None) for name in node._fields} | fields)

    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (but(op=other()) for other in OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    if isinstance(node, ast.Compare):
        yield from (but(ops=[op(), *node.ops[1:]]) for op in OPERATORS.get(type(node.ops[0]), []))
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse)
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    if isinstance(node, ast.Attribute):
        for old, new in SWAPS:
            if node.attr == old and (new in ARRAY_METHODS or ast.unparse(node.value) == "np"):
                yield but(attr=new)
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield from (but(id=new) for old, new in SWAPS[:2] if node.id == old)
    if isinstance(node, ast.Call) and len(node.args) == 1 and ast.unparse(node.func) in DROPPED:
        yield node.args[0]


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else super().visit(node)


def call(function, /, *args, **kwargs):
    """As the grader calls it: only plain data passes, either way."""
    args, kwargs = wire.decode(wire.encode([args, kwargs]))
    try:
        return wire.decode(wire.encode(function(*args, **kwargs)))
    except TimeoutError:
        raise StudentError(OUT_OF_TIME, "it did not finish") from None
    except Exception as error:
        raise StudentError(type(error).__name__, str(error)) from None


def judged(assignment, question, source, seconds=10, to_the_end=True):
    """The outcome of one answer, among the solutions to the other questions. It runs bare."""
    names = {}
    earlier = [each.solution for each in assignment.questions[: question.number - 1]]
    exec("\n".join([*assignment.given, *earlier, source]), names)

    def answers(_):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        given = {name: names[name] for name in assignment.names if name in names}
        return {name: partial(call, it) if callable(it) else it for name, it in given.items()}

    def out_of_time(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, out_of_time)
    judge = Judge(assignment, answers)
    try:
        with warnings.catch_warnings(action="ignore"):
            outcome = judge.public(question)
            for complaint in judge.hidden(outcome) if to_the_end or not outcome.public else []:
                if complaint and not to_the_end:
                    break
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return outcome


def faults(assignment, question):
    """Every way in which this question's checks misjudge an answer."""
    for check in question.hidden:
        asserts = sum(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(check)))
        if len(properties(check)) != asserts:
            yield f"a hidden assert has no message that opens with 'Wrong':\n{check}"
    if not (outcome := judged(assignment, question, question.solution)).is_full:
        yield f"the solution fails: {outcome.comment}"
        return
    still_right = set()
    for attempt in question.attempts:
        label, _, rest = attempt.partition("\n")
        if label.startswith(STILL_RIGHT):
            still_right |= {line.partition("  # ")[0].strip() for line in rest.splitlines()}
        elif label.startswith(RIGHT):
            outcome = judged(assignment, question, attempt)
            if outcome.public or not outcome.is_full:
                yield f"{label}: marked down. {outcome.public or outcome.comment}"
        elif label.startswith(EVIDENCE):
            shown = [c for c in assignment.cells if c.question == question.number]
            exhibits = [cell.source for cell in shown if cell.role == "exhibit"]
            with redirect_stdout(None):
                exec("\n".join([*assignment.given, *exhibits, question.solution, attempt]), {})
        elif not label.startswith(WRONG):
            yield f"a raw cell opens with {label!r}"
        elif judged(assignment, question, attempt, to_the_end=False).is_full:
            yield f"{label}: full marks"
    survivors = {
        line
        for line, source in (mutants(question.solution) if question.functions else {}).items()
        if judged(assignment, question, source, seconds=3, to_the_end=False).is_full
    }
    yield from (f"a mutant has full marks: {line}" for line in sorted(survivors - still_right))
    yield from (
        f"listed as right, but fails or is gone: {line}" for line in still_right - survivors
    )


if __name__ == "__main__":
    assignment = read_assignment(Path(sys.argv[1]))
    for question in assignment.automatic:
        if str(question.number) in sys.argv[2:] or not sys.argv[2:]:
            start = time.process_time()
            found = list(faults(assignment, question))
            middle = time.process_time()
            judged(assignment, question, question.solution)
            once, whole = time.process_time() - middle, middle - start
            print(f"Question {question.number}: {1000 * once:.0f} ms to mark, {whole:.1f} s in all")
            for fault in found:
                print("   ", fault)
