"""`course new DIR`: a student's own copy."""

import shlex
from argparse import Namespace

from course_tools.cli.folders import material

HANDED_OUT = ["_config.yml", "_toc.yml", "book/*.ipynb", "book/*.md", "exercises/*.ipynb"]


def run(arguments: Namespace) -> int:
    source, target = material(), arguments.directory.expanduser()
    if target.exists() and not target.is_dir():
        raise ValueError(f"{target} is a file, not a folder")
    added = kept = 0
    for original in (path for pattern in HANDED_OUT for path in sorted(source.glob(pattern))):
        copy = target / original.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            with copy.open("xb") as file:
                file.write(original.read_bytes())
            added += 1
        except FileExistsError:
            kept += 1
    print(f"Added {added} files to {target}" + f", and kept the {kept} already there" * (kept > 0))
    print(f"Next: cd {shlex.quote(str(target))}, then `course lab` or `course book --serve`")
    return 0
