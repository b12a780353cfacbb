"""Find a student's name among the words that people put in the names of files and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import filterfalse

TITLES = """one-to-many laws-and-samples projection residuals ceiling likelihood
variance-suppression densities-and-moments samplers two-branch-study lorenz96-barrier
lorenz96-crossing real-data super-resolution your-closure"""
# These are cut from the ends of a name, so none of them may be a likely name itself.
LABELS = """hw homework assignments? assign asgn ps psets? problem-sets? problems? exercises? ex
labs? sheet week chapter part task untitled notebooks? submissions? submitted resubmissions?
resubmitted solutions? solved answers? final draft version attempt revised updated fixed corrected
completed? late copy colab colaboratory jupyter reports? write-?up essay appendix figures? plots?
files (section|cohort|tutorial)-\\w"""
# These only show that a file or folder is called after its content.
ORDINARY = """the my of and for in to with a b c new old first second third last latest early again
done work working code src scripts? main master helpers? utils? functions tests? scratch tmp temp
notes? data files? images? img figs? outputs? results? screenshot scan archive backup export
downloads? documents? desktop uploads? inbox e-?mail(ed|s)? extra extensions? handed hand-?ins?
class(es)? classroom course(work)? cohort section seminar tutorial tutor students groups teams all
term semester spring autumn fall (mon|tues|wednes|thurs|fri)day morning afternoon evening round
batch project questions? q stats? statistics maths? ml python analysis regression least squares
linear models? fit conditional mean barrier lorenz sets? gradebook canvas moodle blackboard
brightspace github"""

GAP = r"[\s_.,-]"
NUMBER = r"\d{1,2}(?!\d)"
DATE = r"20\d\d[-_.]\d\d?[-_.]\d\d?"


def _any_of(words: str) -> str:
    return "|".join(word.replace("-", GAP) for word in words.split())


TITLE = rf"(?:{NUMBER}{GAP}*)?(?:{_any_of(TITLES)})"
LABEL = rf"{TITLE}|(?:my{GAP}?)?(?:{_any_of(LABELS)})(?:{GAP}?{NUMBER})?|v{NUMBER}|{DATE}"
COPY_OF = r"(?:copy of|kopie von|kopie van|copie de|c[oó]pia d[ei]) "
LEADING = re.compile(rf"(?i)^(?:{COPY_OF}|(?:{LABEL})(?:{GAP}+|$|(?=[(\[])))")
TRAILING = re.compile(rf"(?i)(?:{GAP}+(?:{LABEL})|{GAP}*\(\d{{1,3}}\))$")
BRACKETED = re.compile(r"[(\[](.*)[)\]]")
ORDINARY_WORD = re.compile(rf"(?i)(?:{_any_of(ORDINARY)}|{_any_of(LABELS)}|)(?:\d{{0,2}}|20[23]\d)")
NUMBERED = re.compile(rf"\d\d{GAP}")  # as an assignment of the lecturer's own is
COURSE_CODE = re.compile(r"[A-Za-z]{2,5}[ _-]?\d{3,4}(?!\d)")
IN_PLACE_OF_A_NOTEBOOK = (".pdf", ".docx", ".html", ".py")
SUFFIX = re.compile(r"(?i)\.ipynb|(\.tar|\.py)?\.(\d?[a-z][a-z\d]{0,3}|json|pages|ipynb)$")


def stem(file_name: str) -> str:
    return SUFFIX.sub("", file_name) or file_name


def name_in(text: str) -> str:
    """What is left without the labels at each end, or "" if that names nobody."""
    name, before = text[:255].strip(), None
    while name != before:
        before = name
        name = TRAILING.sub("", LEADING.sub("", name))
        if bracketed := BRACKETED.fullmatch(name):
            name = bracketed[1]
    return "" if NUMBERED.match(name) or all(map(is_ordinary, words(name))) else name


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def is_ordinary(word: str) -> bool:
    return bool(ORDINARY_WORD.fullmatch(word))


def students_among(
    chains: Mapping[str, tuple[str, ...]], notebooks: Collection[str], named: Collection[str]
) -> dict[str, int]:
    """For each file, the position of the student in its chain of names, the outermost first.

    alice/lsq.ipynb and physics/ana.ipynb look alike. A folder is a student's unless the notebooks
    in it bear several names. `named` has the files whose chain ends in the file's own name.
    A file that names no student is left out.
    """
    places: dict[str, int] = {}
    pending = [(0, [file for file, chain in chains.items() if chain])]
    while pending:
        depth, files = pending.pop()
        folders: dict[str, list[_Held]] = defaultdict(list)
        for file in files:
            name, *below = chains[file][depth:]
            in_subfolder = len(below) > (file in named)
            inner = below[0].casefold() if below else ""
            held = _Held(file, name, inner, file in notebooks, in_subfolder)
            folders[name.casefold()].append(held)
        shared = _shared_folders(folders)
        is_whole_class = depth == 0 and len(folders) == 1 and shared
        if not is_whole_class:
            places |= dict.fromkeys(files, depth)
        for folder in shared:
            pending.append((depth + 1, [each.file for each in folders[folder] if each.inner]))
    return places


@dataclass(frozen=True)
class _Held:
    """A file, seen from one folder on its path."""

    file: str
    folder: str
    inner: str  # the next name on the way down, if there is one
    is_notebook: bool
    in_subfolder: bool


def _shared_folders(folders: Mapping[str, list[_Held]]) -> list[str]:
    """Those among sibling folders that hold students, and are not one student's own."""
    is_alone = len(folders) == 1
    inner = {folder: _inner_names(held, is_alone) for folder, held in folders.items()}
    spread = Counter(name for names in inner.values() for name in names)
    # A name that many folders have in them is what the class calls its work.
    own = {
        folder: {name for name in names if spread[name] <= len(names)}
        if any(spread[name] == 1 for name in names)
        else set()
        for folder, names in inner.items()
    }
    unnamed = {folder for folder, held in folders.items() if _has_unnamed_notebook(held)}
    plainly_students = sum(len(own[folder]) <= 1 for folder in unnamed)

    def is_shared(folder: str) -> bool:
        held = folders[folder]
        if len(own[folder]) > 1:
            return not (folder in unnamed and 2 * plainly_students >= len(folders))
        is_course = held[0].folder.isupper() and COURSE_CODE.match(folder)
        wraps = is_course or any(each.in_subfolder for each in held)
        return bool(is_alone and own[folder] and wraps and all(each.inner for each in held))

    return list(filter(is_shared, folders))


def _inner_names(held: list[_Held], is_alone: bool) -> set[str]:
    telling = [each for each in held if each.is_notebook]
    if not telling or (is_alone and not _has_unnamed_notebook(held)):
        telling += [each for each in held if each.file.lower().endswith(IN_PLACE_OF_A_NOTEBOOK)]
    folder = set(words(held[0].folder))
    names = [words(each.inner) for each in telling if folder.isdisjoint(words(each.inner))]
    # lsq and lsq_old are one name.
    return {" ".join(filterfalse(is_ordinary, name)) for name in names if name}


def _has_unnamed_notebook(held: list[_Held]) -> bool:
    return any(each.is_notebook and not each.inner for each in held)
