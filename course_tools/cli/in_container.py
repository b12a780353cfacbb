"""`--container`: the same `course grade` or `course regrade`, run in a Linux container."""

from argparse import Namespace
from pathlib import Path

from course_tools.cli.folders import solutions_folder
from course_tools.grading.container import inside, run_course

NOT_PASSED_ON = {"command", "others", "container"}
POSITIONAL = {"submissions", "folder"}
TERM_FOLDER = {"grade": "out", "regrade": "folder"}  # by command


def run(arguments: Namespace) -> int:
    if arguments.no_sandbox:
        raise ValueError("the container has the sandbox, so leave out --no-sandbox")
    given = {name: value for name, value in vars(arguments).items() if name not in NOT_PASSED_ON}
    given["solutions"] = arguments.solutions or solutions_folder()
    paths = {name: value.resolve() for name, value in given.items() if isinstance(value, Path)}
    for name, path in paths.items():
        if name != "out" and not path.exists():
            raise ValueError(f"{path} does not exist")
        given[name] = inside(path)

    command = [arguments.command]
    for name, value in given.items():
        option = f"--{name.replace('_', '-')}"
        if name in POSITIONAL:
            command.append(str(value))
        elif value is True:
            command.append(option)
        elif value is not None and value is not False:
            command.append(f"{option}={value}")
    term = paths.pop(TERM_FOLDER[arguments.command])
    return run_course(command, readable=list(paths.values()), writable=term)
