"""A model's file: a line that says what it is, a line of JSON, and a compressed pickle."""

import json
import pickle
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

HEADING = b"course_lib model\n"
FORMAT = 1  # raise it when the fields of a model change


def _versions() -> dict[str, str]:
    return {
        "format": str(FORMAT),
        "course": version("conditional-mean-course"),
        "scikit-learn": version("scikit-learn"),
    }


def save(model: Any, path: Path) -> None:
    if not path.parent.is_dir():
        raise ValueError(f"cannot save to {path}: there is no folder {path.parent}")
    body = zlib.compress(pickle.dumps(model), level=1)
    path.write_bytes(HEADING + json.dumps(_versions()).encode() + b"\n" + body)


def load(path: Path) -> Any:
    content = path.read_bytes()
    if not content.startswith(HEADING):
        raise ValueError(f"{path} is not a file that a model's save() wrote")
    header, _, body = content.removeprefix(HEADING).partition(b"\n")
    try:
        saved, pickled = dict(json.loads(header)), zlib.decompress(body)
    except (TypeError, ValueError, zlib.error):
        raise ValueError(f"{path} is damaged or cut short; save the model again") from None
    for name, here in _versions().items():
        if saved.get(name) != here:
            raise ValueError(
                f"{path} was saved with {name} {saved.get(name)}, and this is {name} {here}; "
                "fit the model again, or load it with the version that saved it"
            )
    return pickle.loads(pickled)
