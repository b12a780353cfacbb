"""The `course` command. Each subcommand imports what it needs only when it runs."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

EXTRAS = {"book": "book", "pdf": "book", "lab": "lab", "prepare": "lab"}  # by command


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="course", description="Read, run and teach the course.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    new = commands.add_parser("new", help="make your own copy of the course")
    new.add_argument("directory", type=Path, metavar="DIR", help="files already there are kept")

    book = commands.add_parser("book", help="build the book in this folder into _build/html")
    book.add_argument("--serve", action="store_true", help="then serve it, to this computer only")
    book.add_argument("--port", type=int, help="by default 8000, or a free one if that is taken")
    book.add_argument("--strict", action="store_true", help="treat warnings as errors")

    commands.add_parser("lab", help="open the chapters in JupyterLab, passing on any options")
    commands.add_parser("pdf", help="print the whole book to _build/course.pdf")
    prepare = commands.add_parser("prepare", help="check this machine and fill the caches")
    prepare.add_argument("chapters", type=int, nargs="*", metavar="CHAPTER", help="by default, all")
    _add_diagnose(commands.add_parser("diagnose", help="is a model of your data at the barrier?"))
    _add_grading(commands)
    return parser


def _add_grading(commands: Any) -> None:
    grade = commands.add_parser("grade", help="grade a notebook, a folder or a platform's zip")
    add = grade.add_argument
    add("submissions", type=Path, metavar="SUBMISSIONS")
    add("--out", type=Path, required=True, metavar="DIR", help="the term's folder")
    add("--resume", action="store_true", help="keep the grades in DIR, and add these")
    add("--handed-in", metavar="TIME", help="when these files came, if they do not say")

    regrade = commands.add_parser("regrade", help="grade a term again, and list what changed")
    for add in (grade.add_argument, regrade.add_argument):
        add("--timeout", type=float, default=10, metavar="SECONDS", help="for a cell or check (10)")
        add("--no-sandbox", action="store_true", help="run the code with your files and network")
        add("--container", action="store_true", help="use Docker or Podman, as on a Mac or Windows")

    mark = commands.add_parser("mark", help="mark the written answers, in your browser")
    mark.add_argument("--no-browser", action="store_true", help="only print the address")
    report = commands.add_parser("report", help="update a term's tables after you edit its files")

    export = commands.add_parser("export", help="put a term's marks into a platform's gradebook")
    add = export.add_argument
    add("--gradebook", type=Path, required=True, metavar="FILE", help="as the platform exported it")
    add("--assignment", required=True, metavar="NAME", help="such as 03")
    add("--column", metavar="TITLE", help="the column to fill, if it is not clear")
    add("--automatic-only", action="store_true", help="leave the written questions out")
    add("--out", type=Path, required=True, metavar="FILE", help="the file to import")
    for parser in (regrade, mark, report, export):
        parser.add_argument("folder", type=Path, metavar="DIR", help="the term's folder")

    exercises = commands.add_parser("exercises", help="write exercises/ from solutions/")
    exercises.add_argument("--check", action="store_true", help="only say whether they differ")

    gradescope = commands.add_parser("gradescope", help="build a Gradescope autograder")
    gradescope.add_argument("name", metavar="NAME", help="an assignment, such as 03")
    gradescope.add_argument("--out", type=Path, metavar="ZIP")
    gradescope.add_argument("--memory", type=int, default=768, metavar="MB", help="its RAM (768)")
    for parser in (grade, regrade, mark, exercises, gradescope):
        parser.add_argument("--solutions", type=Path, metavar="DIR", help="by default, solutions/")


def _add_diagnose(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV, TSV or xlsx file with a header row")
    add("--y", required=True, metavar="COLUMN", help="the output")
    add("--x", action="append", metavar="COLUMN", help="an input (repeat it); by default, the rest")
    add("--tolerance", type=float, metavar="MSE", help="the error you can accept")
    add(
        "--prediction", metavar="COLUMN", help="held-out predictions; without it, a model is fitted"
    )
    add("--group", metavar="COLUMN", help="rows with one label here may be correlated")
    add(
        "--time-series",
        action=argparse.BooleanOptionalAction,
        help="the rows are in time order; by default, decided from the residuals",
    )
    add("--epsilon", type=float, default=0.01, help="the share of error that matters (0.01)")
    add("--predict", type=Path, metavar="NEW", help="a file of new rows, to learn the law for")
    add("--out", type=Path, metavar="FILE", help="where their means and quantiles go, as CSV")
    add("--json", action="store_true", help="print JSON")
    add("--html", type=Path, metavar="REPORT", help="also write a report with plots")
    add(
        "--decimal", choices=[".", ","], metavar="MARK", help='"." or ",", if the file is ambiguous'
    )
    add("--sheet", help="the sheet of a workbook, if several have the columns")


def _never_fail_on_a_letter() -> None:
    """Windows gives a pipe or a file an encoding that lacks ε, and many students' names."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")


def main(argv: Sequence[str] | None = None) -> int:
    _never_fail_on_a_letter()
    parser = build_parser()
    arguments, others = parser.parse_known_args(argv)
    if others and arguments.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    arguments.others = others
    try:
        if extra := EXTRAS.get(arguments.command):
            from course_tools.install.requirements import require_extra

            require_extra(extra)
        module = "in_container" if getattr(arguments, "container", False) else arguments.command
        return import_module(f"{__name__}.{module}").run(arguments)
    except BrokenPipeError:  # as under `| head`
        return 0
    except (ValueError, OSError) as error:
        print(f"course {arguments.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
