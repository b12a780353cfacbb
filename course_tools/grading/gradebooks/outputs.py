"""Write what the platform imports, over nothing but an earlier export that nobody has changed."""

import csv
import hashlib
import io
import re
import zipfile
from pathlib import Path

from course_tools.grading.gradebooks.layouts import Column, Gradebook
from course_tools.pages.spreadsheets import inert

DECIMAL_COMMA = re.compile(r"\d,\d\d?(?!\d)")


def filled_table(book: Gradebook, column: Column, marks: dict[int, float]) -> bytes:
    """A row with no mark is left out, since an empty cell would erase a mark on some platforms."""
    decimal = "," if _has_decimal_commas(book) else "."
    rows = [book.sheet.header, *book.top_rows]
    for place, mark in sorted(marks.items()):
        row = list(book.sheet.rows[place])
        row[column.position] = written(mark).replace(".", decimal)
        rows.append(row)
    positions = sorted({*book.kept, column.position})
    text = io.StringIO()
    writer = csv.writer(text, delimiter=book.separator, quoting=book.quoting)  # type: ignore[arg-type]
    for row in rows:
        cells = [row[position] for position in positions]
        writer.writerow(cell if cell == "-" else inert(cell) for cell in cells)  # Moodle's "never"
    return text.getvalue().encode(book.encoding)


def written(mark: float) -> str:
    return f"{mark:.2f}".rstrip("0").removesuffix(".")


def feedback_zip(pages: dict[tuple[str, str], Path]) -> bytes:
    """Moodle reads the id from between the first two underscores of each folder's name."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for (name, participant), page in sorted(pages.items()):
            if not page.is_file():
                raise ValueError(f"the feedback page {page} is missing; grade again to restore it")
            safe = " ".join(re.findall(r"[^\W_]+", name))
            entry = zipfile.ZipInfo(f"{safe}_{participant}_assignsubmission_file/feedback.html")
            archive.writestr(entry, page.read_bytes(), zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def write_all(contents: dict[Path, bytes], gradebook: Path) -> None:
    """A hidden file beside each holds its digest, since an importer allows no mark inside it."""
    for path in contents:
        if path.exists() and path.samefile(gradebook):
            raise ValueError(f"{path} is the gradebook itself; choose another name for --out")
        if path.exists() and not _is_earlier_export(path):
            raise ValueError(
                f"{path} exists, and is not an export as it was written; choose another --out"
            )
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f".{path.name}.partial")
        unfinished.write_bytes(content)
        unfinished.replace(path)
        _seal(path).write_bytes(_digest(content))


def _is_earlier_export(path: Path) -> bool:
    seal = _seal(path)
    return path.is_file() and seal.is_file() and seal.read_bytes() == _digest(path.read_bytes())


def _seal(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _has_decimal_commas(book: Gradebook) -> bool:
    """With semicolons, the commas may be a spreadsheet's and not the platform's."""
    if book.sheet.separator == ";":
        return False
    maximum = 1 if book.platform == "Moodle" else 0  # stands to the right of the mark
    places = [column.position + step for column in book.columns for step in {0, maximum}]
    cells = [row[place] for row in book.top_rows + book.sheet.rows for place in places]
    cells += [book.sheet.header[each.position].removeprefix(each.title) for each in book.columns]
    return any(map(DECIMAL_COMMA.search, cells))
