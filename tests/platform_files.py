"""Each platform's download and gradebook, built from its documented layout.

A download is a dict from path to content, for `zip_of` or `folder_of`. `work` maps a `Student` to
that student's files, as a dict from name to content.
"""

import csv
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


# A gradebook is the exported file's bytes. It has a column for TITLE, out of `maximum`, in which
# `marks` maps a student to the cell. All but Moodle's have a column for another assignment too.
TITLE = "Assignment 3: Least squares is a projection"
WORKSHEET_WORDS = {
    "en": "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
    "Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments,"
    "Participant ,Submitted for grading,Yes",
    "de": "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,"
    "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),"
    "Feedback als Kommentar,Teilnehmer/in,Zur Bewertung abgegeben,Ja",
}


def table(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def rows_of(content):
    """The rows of a gradebook, or of a file for import."""
    is_tabbed = content.startswith(b"\xff\xfe")
    text = io.StringIO(content.decode("utf-16" if is_tabbed else "utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter="\t" if is_tabbed else ","))


def canvas_gradebook(students, maximum=12, marks=None, title=TITLE):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Notes"]
    rows = [
        [*header, "Assignment 2 (502)", f"{title} (503)", "Current Score"],
        [*[""] * 6, "Manual Posting", "Manual Posting", ""],
        ["    Points Possible", *[""] * 5, "10.00", f"{maximum:.2f}", "(read only)"],
    ]
    for each in students:
        who = [f"{each.last}, {each.first}", each.number, each.registry_id, each.username, "A"]
        rows.append([*who, "a note", "7.00", (marks or {}).get(each, ""), "70.00"])
    return table(rows)


def moodle_gradebook(students, maximum=12, marks=None, language="en", blind=False, groups=None):
    """The grading worksheet. `groups` maps each student to the name of a group."""
    *header, participant, status, yes = WORKSHEET_WORDS[language].split(",")
    most = f"{maximum:.2f}".replace(".", "," if language == "de" else ".")
    rows = [header]
    for each in students:
        who = [f"{participant}{each.number}", each.name, each.email, status]
        grade = [(groups or {}).get(each), (marks or {}).get(each, ""), most, yes]
        rows.append([*who, *grade, "Monday, 4 January 2027, 10:30 AM", "-", "- an old comment"])
    hidden = [1, 2] * blind + [4] * (not groups)
    shown = [[cell for place, cell in enumerate(row) if place not in hidden] for row in rows]
    return table(shown, "utf-8-sig")


def blackboard_gradebook(students, maximum=12, marks=None, title=TITLE, tabs=True):
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    header += ["Total [Total Pts: up to 22 Score] |664600", "HW 2 [Total Pts: 10 Score] |664616"]
    rows = [[*header, f"{title} [Total Pts: {maximum} Score] |664617"]]
    for each in students:
        who = [each.last, each.first, each.username, each.registry_id, "2027-01-04 10:30:00", "Yes"]
        rows.append([*who, "7.00", "7.00", (marks or {}).get(each, "Needs Grading")])
    if tabs:
        return table(rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)
    return table(rows, "utf-8-sig", quoting=csv.QUOTE_ALL)


def brightspace_gradebook(students, maximum=12, marks=None, title=TITLE):
    header = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email"]
    header += ["HW 2 Points Grade <Numeric MaxPoints:10>"]
    header += [f"{title} Points Grade <Numeric MaxPoints:{maximum} Weight:5>"]
    rows = [[*header, "End-of-Line Indicator"]]
    for each in students:
        who = [f"#{each.registry_id}", f"#{each.username}", each.last, each.first, each.email]
        rows.append([*who, "7", (marks or {}).get(each, ""), "#"])
    return table(rows, "utf-8-sig")


GRADEBOOKS = {
    "canvas": canvas_gradebook,
    "moodle": moodle_gradebook,
    "blackboard": blackboard_gradebook,
    "brightspace": brightspace_gradebook,
}


def marks_in(content, students, title=TITLE):
    """Each student's cell in a file for import. A student with no row is not among them."""
    header, *rows = rows_of(content)
    [column] = [
        place
        for place, cell in enumerate(header)
        if cell.startswith(title) or cell in ("Grade", "Bewertung")
    ]
    found = {}
    for each in students:
        keys = {each.username, f"#{each.username}"}
        keys |= {f"Participant {each.number}", f"Teilnehmer/in{each.number}"}
        for row in filter(keys.intersection, rows):
            found[each] = row[column]
    return found
