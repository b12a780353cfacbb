"""The columns that say who a row is, under the headings that platforms and lecturers use."""

import re

from course_tools.grading.gradebooks.people import Person
from course_tools.grading.gradebooks.sheets import Sheet, letters

# Each is spelled as `letters` gives it.
NAME = {"name", "names", "fullname", "student", "students", "studentname", "vollstandigername"}
NAME |= {"nomcomplet", "nombrecompleto", "naam"}
FIRST = {"firstname", "first", "givenname", "forename", "vorname", "prenom", "nombre", "voornaam"}
LAST = {"lastname", "last", "surname", "familyname", "nachname", "nom", "nomdefamille"}
LAST |= {"apellido", "apellidos", "achternaam"}
ID = {"id", "studentid", "studentnumber", "studentno", "idnumber", "number", "orgdefinedid"}
ID |= {"sisuserid", "userid", "matrikelnummer", "matrikelnr"}
USERNAME = {"username", "login", "loginid", "sisloginid", "netid", "github", "githubusername"}
USERNAME |= {"benutzername", "anmeldename", "nomdutilisateur", "nombredeusuario", "gebruikersnaam"}
EMAIL = {"email", "emailaddress", "mail", "emailadresse", "emailadres", "adressedecourriel"}
GROUP = {"group", "groups", "team", "gruppe", "groupe", "grupo", "grup", "gruppo", "groep", "grupp"}
ALSO = {"also"}
IDENTIFYING = NAME | FIRST | LAST | ID | USERNAME | EMAIL
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


def people_in(sheet: Sheet) -> list[Person]:
    """One for each row. The id is the first of id, username, address and name that there is."""
    name, first, last, also = map(sheet.positions, (NAME, FIRST, LAST, ALSO))
    logins = [place for kind in (ID, USERNAME, EMAIL) for place in sheet.positions(kind)]
    titles = [letters(cell.partition("[")[0]) for cell in sheet.header]
    group = [place for place, title in enumerate(titles) if title in GROUP]
    if bool(first) != bool(last):  # beside one half of the name, "Name" is the other half
        first, last = first or name, last or name

    people = []
    for row in sheet.rows:
        cells = [cell.strip().removeprefix("#") for cell in row]  # Brightspace writes #jdoe
        halves = " ".join(cells[place] for place in first[:1] + last[:1]).strip()
        called = halves or "".join(cells[place] for place in name[:1])
        known = [cells[place] for place in logins] + list(filter(ADDRESS.fullmatch, cells))
        known = list(dict.fromkeys(filter(None, known)))
        others = [other.strip() for place in also for other in cells[place].split(";")]
        people.append(
            Person(
                name=called or "".join(known[:1]),
                id=known[0] if known else called,
                logins=tuple(known),
                also=tuple(filter(None, others)),
                group="".join(cells[place] for place in group[:1]),
            )
        )
    return people
