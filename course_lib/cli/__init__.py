"""The `course` command. Each subcommand imports what it needs only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path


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
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments, others = parser.parse_known_args(argv)
    if others and arguments.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    arguments.others = others
    try:
        return import_module(f"{__name__}.{arguments.command}").run(arguments)
    except (ValueError, OSError) as error:
        print(f"course {arguments.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
