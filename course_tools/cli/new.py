"""`course new DIR`: a student's own copy."""

import re
from argparse import Namespace

from course_tools.install.contents import material


def run(arguments: Namespace) -> int:
    target = arguments.directory.expanduser()
    if target.exists() and not target.is_dir():
        raise ValueError(f"{target} is a file, not a folder")
    added = kept = 0
    for name, original in material().items():
        copy = target / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            with copy.open("xb") as file:
                file.write(original.read_bytes())
            added += 1
        except FileExistsError:
            kept += 1
    others = f", and kept the {kept} already there" if kept else ""
    print(f"Added {added} files to {target}{others}")
    plain = re.fullmatch(r"[\w/\\:.-]+", str(target))
    folder = target if plain else f'"{target}"'  # cmd knows no single quotes
    print(f"Next: cd {folder}, then `course lab` or `course book --serve`")
    return 0
