"""Mark one submission. Checks run here, and reach the student's functions through a socket."""

import difflib
import re
from collections.abc import Sequence
from contextlib import closing, suppress

from course_lib._internal.answers import SECONDS
from course_tools.analysis.steps import words_in
from course_tools.grading.assignments import Assignment, NoAssignment, Question, recognise
from course_tools.grading.grades import NOT_ATTEMPTED, Grade, Mark
from course_tools.grading.judging import OUT_OF_TIME, Judge, Outcome, StudentError
from course_tools.grading.notebooks import HandedCell, read_cells
from course_tools.grading.program import Line, Program
from course_tools.grading.sandbox import Nursery
from course_tools.grading.student import Allowance, CannotGrade, Student
from course_tools.grading.submissions import Submission
from course_tools.grading.written import fingerprint, written_answer

MAX_CELL_ERRORS = 20
# A right answer could fail in these ways here, and not on the student's own computer.
NOT_THEIR_FAULT = {
    OUT_OF_TIME: "it ran out of time",
    "MemoryError": "it ran out of memory",
    "ModuleNotFoundError": "it uses a package or a module that the grader lacks",
    "ImportError": "it imports something that the grader lacks",
}
LEFTOVER = "is below a leftover `raise NotImplementedError`, and was marked without that line"
IN_PROSE = "is in a Markdown or raw cell, and was marked as code"


def mark(
    submission: Submission,
    assignments: Sequence[Assignment],
    nursery: Nursery,
    seconds: float = SECONDS,
) -> Grade:
    grade = Grade(submission.file, submission.origin, seconds=seconds)
    content = b""
    try:
        content = submission.read()
        grade.digest = submission.digest(content)
        cells = read_cells(submission.file, content)
        assignment = recognise("\n".join(cell.source for cell in cells), assignments)
        grade.assignment, grade.title = assignment.name, assignment.title
        grade.checks = assignment.digest
        Marking(grade, cells, assignment, nursery, seconds).fill_in()
    except (ValueError, CannotGrade) as error:
        grade.reason, grade.is_other_work = str(error), isinstance(error, NoAssignment)
        with suppress(ValueError):  # a file that was cut short may still show its title
            title = content[:10_000].decode(errors="replace")
            grade.assignment = grade.assignment or recognise(title, assignments).name
    return grade


class Marking:
    def __init__(
        self,
        grade: Grade,
        cells: list[HandedCell],
        assignment: Assignment,
        nursery: Nursery,
        seconds: float,
    ) -> None:
        self._grade = grade
        self._cells = cells
        self._assignment = assignment
        self._nursery = nursery
        self._allowance = Allowance(seconds)
        self._program = Program(cells, assignment)
        self._failures: dict[Line, StudentError] = {}
        self._short: list[Question] = []  # those so far that are not right as the notebook ends

    def fill_in(self) -> None:
        questions = self._questions_handed_out()
        outcomes = self._whole_notebook([each for each in questions if not each.rubric])
        # Only now is the grade set, so that running out of time leaves no partial score.
        self._grade.questions = [
            self._written(each) if each.rubric else self._automatic(outcomes[each.number])
            for each in questions
        ]
        if self._grade.is_untouched:
            self._grade.flags.append("no question was attempted")

    def _questions_handed_out(self) -> list[Question]:
        """A notebook from an earlier edition is marked out of the questions that it had."""
        questions = self._assignment.questions
        text = "\n".join(cell.source for cell in self._cells)
        signs = [
            each.edition
            for each in questions
            if any(sign in text for sign in [f"{each.number}: {each.title}", *each.names])
        ]
        if re.search(r"\b(with checking|tally)\(", text):
            signs.append(2)
        elif not re.search(r"\bpassed\(\)|import close, passed", text):  # nothing shows its edition
            return questions
        edition = max([1, *signs])
        had = [each for each in questions if each.edition <= edition]
        if len(had) < len(questions):
            self._grade.flags.append(f"an earlier edition, marked on its {len(had)} questions")
        return had

    def _whole_notebook(self, questions: list[Question]) -> dict[int, Outcome]:
        with closing(self._student(self._program.lines)) as student:
            judge = Judge(self._assignment, student.answers)
            # All that we quote from the student is collected before they have seen a hidden input.
            outcomes = [judge.public(question) for question in questions]
            self._failures = dict(student.failures)
            for outcome in outcomes:
                list(judge.hidden(outcome))
        errors: dict[int, StudentError] = {}
        for line, error in self._failures.items():
            if line.is_own:
                errors.setdefault(line.cell, error)
        first = sorted(errors.items())[:MAX_CELL_ERRORS]
        self._grade.cell_errors = [f"Cell {cell}: {error}" for cell, error in first]
        return {outcome.question.number: outcome for outcome in outcomes}

    def _automatic(self, outcome: Outcome) -> Mark:
        question = outcome.question
        reach = self._program.reach(question)
        causes = {
            line: error for line, error in self._failures.items() if line.step.binds & {*reach, "*"}
        }
        if not (outcome.earned or causes or self._program.defining(question.names)):
            self._short.append(question)
            return self._unanswered(question)

        outcome, lines = self._as_it_ran(outcome)
        needs = tuple(each for each in self._short if reach & set(each.functions))
        remarks = self._remarks(question, reach)
        if needs and not outcome.is_full:
            outcome, remark = self._with_right_answers_to(needs, outcome, lines)
            remarks.append(remark)
        if not outcome.is_full or lines is not self._program.lines:
            self._short.append(question)
        if outcome.is_full:
            return Mark(
                question.title, outcome.earned, question.points, " ".join(["Correct.", *remarks])
            )

        comment, kinds = outcome.comment, list(outcome.errors)
        if causes and ("NameError" in kinds or (question.choices and outcome.public)):
            line, error = next(iter(causes.items()))
            comment = f"Your cell {line.cell} did not run: {error}."
            kinds += [error.kind for error in causes.values()]
        held = next((NOT_THEIR_FAULT[kind] for kind in kinds if kind in NOT_THEIR_FAULT), "")
        if not held and outcome.public and outcome.errors and self._passed_for_them(question):
            held = "it fails here, and the notebook shows that its public checks passed"
        comment = " ".join([comment, *remarks])
        return Mark(question.title, outcome.earned, question.points, comment, held)

    def _unanswered(self, question: Question) -> Mark:
        own = {name for line in self._program.lines if line.is_own for name in line.step.binds}
        others = sorted(own - self._assignment.names)
        for name in question.functions:
            for near in difflib.get_close_matches(name, others, n=1, cutoff=0.8):
                comment = f"There is no {name}. Did you rename it as {near}?"
                return Mark(question.title, 0, question.points, comment, "it seems to be renamed")
        return Mark(question.title, 0, question.points, NOT_ATTEMPTED)

    def _passed_for_them(self, question: Question) -> bool:
        """Another version of Python or NumPy may be the cause, or a file, or a deleted cell."""
        return any(
            "The public checks pass" in cell.printed and words_in(cell.source) & {*question.names}
            for cell in self._cells
        )

    def _as_it_ran(self, best: Outcome) -> tuple[Outcome, list[Line]]:
        """Later cells may have replaced the answer or its helpers, so try it without them."""
        question, best_lines = best.question, self._program.lines
        is_settled = not best.public if question.choices else best.is_full
        if is_settled:
            return best, best_lines
        for lines in self._program.earlier_states(question):
            outcome = self._judged(question, lines)
            if question.choices:  # there is one guess: the last that has the right form
                better = not outcome.public
            else:
                better = (outcome.earned, not outcome.errors) > (best.earned, not best.errors)
            if better:
                best, best_lines = outcome, lines
        return best, best_lines

    def _with_right_answers_to(
        self, needs: tuple[Question, ...], own: Outcome, lines: list[Line]
    ) -> tuple[Outcome, str]:
        """No mistake is paid for twice."""
        numbers = " and ".join(f"question {each.number}" for each in needs)
        if self._nursery.mode == "nobody":  # with a network, a lent solution could be sent away
            if "NameError" in own.errors:
                own.public = "It could not be checked."
            return own, f"It needs {numbers}."
        outcome = self._judged(own.question, lines, needs)
        if outcome.earned < own.earned:
            return own, f"It needs {numbers}."
        if outcome.public:  # the answer has seen a solution, so nothing that it says is quoted
            outcome.public = "A public check failed."
        return outcome, f"It needs {numbers}, for which a right answer was put in."

    def _judged(
        self, question: Question, lines: list[Line], lent: tuple[Question, ...] = ()
    ) -> Outcome:
        with closing(self._student(lines, lent)) as student:
            judge = Judge(self._assignment, student.answers)
            outcome = judge.public(question)
            list(judge.hidden(outcome))
        return outcome

    def _student(self, lines: list[Line], lent: tuple[Question, ...] = ()) -> Student:
        return Student(self._nursery, self._assignment, lines, self._allowance, lent)

    def _remarks(self, question: Question, reach: set[str]) -> list[str]:
        """What was put right before the answer was marked. The lecturer is told too."""
        others = self._assignment.names - set(question.names)
        lines = self._program.defining(reach - others)
        mended = [LEFTOVER] if any(line.step.had_leftover for line in lines) else []
        if any(line.cell in self._program.recovered for line in lines):
            mended.append(IN_PROSE)
        self._grade.flags += [f"the answer to question {question.number} {each}" for each in mended]
        return [f"Your answer {each}." for each in mended]

    def _written(self, question: Question) -> Mark:
        if answer := written_answer(self._cells, self._assignment, question):
            return Mark(
                question.title, None, question.points, written=True, answer=fingerprint(answer)
            )
        return Mark(question.title, 0, question.points, NOT_ATTEMPTED, written=True)
