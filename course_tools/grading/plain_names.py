"""Find a student's name among the words that people put in the names of files and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

TITLES = """one-to-many laws-and-samples projection residuals ceiling likelihood
variance-suppression densities-and-moments samplers two-branch-study lorenz96-barrier
lorenz96-crossing real-data"""
# These are cut from the ends of a name, so none of them may be a likely name itself.
LABELS = """hw homework assignments? assign asgn ps psets? problem-sets? problems? exercises? ex
labs? sheet week chapter part task untitled notebooks? submissions? submitted resubmissions?
resubmitted solutions? solved answers? final draft version attempt revised updated fixed corrected
completed? late copy colab colaboratory jupyter reports? write-?up essay appendix figures? plots?"""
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
    places = {}
    pending = [(0, [file for file, chain in chains.items() if chain])]
    while pending:
        depth, files = pending.pop()
        folders = defaultdict(list)
        for file in files:
            folders[chains[file][depth].casefold()].append(file)
        inner = {}
        for folder, held in folders.items():
            telling = [file for file in held if file in notebooks]
            wraps_all = len(folders) == 1 and all(len(chains[file]) > depth + 1 for file in telling)
            inner[folder] = {
                chains[file][depth + 1].casefold()
                for file in (held if wraps_all or not telling else telling)
                if len(chains[file]) > depth + 1 and (file in notebooks or _is_report(file))
            }
        spread = Counter(name for names in inner.values() for name in names)
        for folder, held in folders.items():
            # A name that many folders share is what the class calls its work.
            own = {name for name in inner[folder] if spread[name] <= len(inner[folder])}
            own = {name for name in own if set(words(name)).isdisjoint(words(folder))}
            deeper = [file for file in held if len(chains[file]) > depth + 1]
            has_folders = any(len(chains[file]) - (file in named) > depth + 1 for file in deeper)
            wraps_one = len(folders) == 1 and (has_folders or COURSE_CODE.match(folder))
            places |= dict.fromkeys(held, depth)
            if len(own) > 1 or (own and wraps_one and len(deeper) == len(held)):
                pending.append((depth + 1, deeper))
                if len(folders) == 1 and depth == 0:  # the class's folder is nobody's name
                    places.clear()
    return places


def _is_report(file: str) -> bool:
    return file.lower().endswith((".pdf", ".docx", ".html", ".py"))
