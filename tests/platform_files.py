"""Each platform's download and gradebook, built from its documented layout.

A download is a dict from path to content, for `zip_of` or `folder_of`. `work` maps a `Student` to
that student's files, as a dict from name to content.
"""

import io
import zipfile
from dataclasses import dataclass
from datetime import datetime

MORNING = datetime(2027, 1, 4, 10, 30)


@dataclass(frozen=True)
class Student:
    first: str
    last: str
    username: str
    number: int  # the platform's own id

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.username}@example.edu"

    @property
    def registry_id(self):
        return f"00{self.number + 900_000}"


JANE = Student("Jane", "Doe", "jdoe", 4711)
ZOE = Student("Zoë", "O'Brien-Núñez", "zoe-obrien", 4712)
BO = Student("Bo", "Li", "bo_li", 4713)
OTHER_JANE = Student("Jane", "Doe", "jdoe2", 4714)
CLASS = [JANE, ZOE, BO]


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def zip_of(path, files):
    path = path.with_suffix(".zip")
    path.write_bytes(zipped(files))
    return path


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def each_file(work):
    return [(student, *file) for student, files in work.items() for file in files.items()]


def canvas_download(work, late=(), anonymous=False, first_attachment=90210):
    files = {}
    for attachment, (student, name, content) in enumerate(each_file(work), first_attachment):
        sortable = "".join(filter(str.isalnum, student.last + student.first)).lower()
        who = [] if anonymous else [sortable]
        who += ["LATE"] * (student in late)
        who += [f"anon_x{student.number}" if anonymous else str(student.number)]
        files["_".join([*who, str(attachment), name])] = content
    return files


def moodle_download(work, blind=False, folders=True):
    return {
        f"{'Participant' if blind else student.name}_{student.number}_assignsubmission_file"
        f"{'/' if folders else '_'}{name}": content
        for student, name, content in each_file(work)
    }


def blackboard_download(work, when=MORNING, title="HW_3"):
    files = {}
    for student, own in work.items():
        attempt = f"{title}_{student.username}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
        receipt = f"Name: {student.name} ({student.username})\r\nAssignment: {title}\r\n"
        files[f"{attempt}.txt"] = receipt
        files |= {f"{attempt}_{name}": content for name, content in own.items()}
    return files


def brightspace_download(work, when=MORNING, folders=True):
    time = f"{when:%b} {when.day}, {when.year} {when.hour % 12 or 12}{when:%M %p}"
    joint = "/" if folders else " - "
    return {"index.html": "<html></html>"} | {
        f"{student.number}-67890 - {student.name} - {time}{joint}{name}": content
        for student, name, content in each_file(work)
    }


def nbgrader_download(work, when=MORNING, assignment="ps3"):
    files = {}
    for student, own in work.items():
        stamp = {"timestamp.txt": f"{when:%Y-%m-%d %H:%M:%S.%f} UTC"}
        folder = f"submitted/{student.username}/{assignment}"
        files |= {f"{folder}/{name}": content for name, content in (own | stamp).items()}
    return files


def github_download(work, prefix="hw3", untouched=None):
    """`untouched` has the assignments that every clone starts with, by name."""
    given = [".git/HEAD", "README.md", "book/03-projection.ipynb", "course_lib/laws.py"]
    files = {}
    for student, own in work.items():
        clone = f"{prefix}-{student.username}"
        files |= {f"{clone}/{name}": "{}" for name in given}
        exercises = (untouched or {}) | own
        files |= {f"{clone}/exercises/{name}": content for name, content in exercises.items()}
    return files


DOWNLOADS = {
    "canvas": canvas_download,
    "moodle": moodle_download,
    "blackboard": blackboard_download,
    "brightspace": brightspace_download,
    "nbgrader": nbgrader_download,
    "github": github_download,
}
