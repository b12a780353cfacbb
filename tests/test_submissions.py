import sys
import unicodedata
import zipfile

import pytest
from platform_files import (
    BO,
    CLASS,
    DOWNLOADS,
    JANE,
    OTHER_JANE,
    ZOE,
    Student,
    blackboard_download,
    folder_of,
    github_download,
    nbgrader_download,
    zip_of,
    zipped,
)

from course_tools.grading.submissions import read_download

NOTEBOOK = '{"cells": [], "nbformat": 4}'
WORK = {"03-projection.ipynb": NOTEBOOK}
packed = pytest.mark.parametrize("pack", [folder_of, zip_of])


def read(tmp_path, files, pack=zip_of):
    if not isinstance(files, dict):
        files = {name: name for name in files}
    return read_download(pack(tmp_path / "class", files))


def students(download):
    return [each.origin.label for each in download.submissions]


def names(download):
    return [each.file for each in download.submissions]


@packed
def test_files_are_listed_in_order_without_clutter(tmp_path, pack):
    work = ["ana.ipynb", "bo/01-sums.ipynb", "cy.py"]
    clutter = [".DS_Store", "bo/.ipynb_checkpoints/01-sums.ipynb", "__MACOSX/._ana.ipynb"]
    clutter += ["bo/env/pyvenv.cfg", "bo/env/bin/activate_this.py", ".git/hooks/a.py"]
    download = read(tmp_path, clutter + work[::-1], pack)
    assert [each.read().decode() for each in download.submissions] == names(download) == work
    assert (students(download), download.side_files) == (["ana", "bo", "cy"], [])


@packed
@pytest.mark.parametrize("platform", DOWNLOADS)
def test_each_platform_gives_one_submission_for_each_student(tmp_path, platform, pack):
    work = {JANE: WORK | {"report.pdf": "%PDF"}, OTHER_JANE: WORK, ZOE: WORK, BO: WORK}
    files = DOWNLOADS[platform](work)
    found = read(tmp_path, files, pack)
    keys = {each.origin.key for each in found.submissions}
    assert len(keys) == len(found.submissions) == 4
    assert {each.origin.platform for each in found.submissions} == {platform}
    assert {each.in_repository for each in found.submissions} == {platform == "github"}
    assert sum(name.endswith("report.pdf") for name in found.side_files) == 1

    wrapped = {f"Physics II/{name}": content for name, content in files.items()}
    again = read_download(pack(tmp_path / "wrapped", wrapped))
    assert [each.origin for each in again.submissions] == [e.origin for e in found.submissions]
    alone = [
        read_download(pack(tmp_path / s.username, DOWNLOADS[platform]({s: WORK}))) for s in work
    ]
    assert {download.submissions[0].origin.key for download in alone} == keys


@pytest.mark.parametrize("platform", sorted(DOWNLOADS.keys() - {"github"}))
def test_a_student_without_a_notebook_has_exactly_one_submission(tmp_path, platform):
    work = {
        JANE: {"work.zip": zipped({"a/hw.ipynb": NOTEBOOK, "a/data.csv": "1"})},
        ZOE: {"data.csv": "1", "report.pdf": "%PDF", "second.pdf": "%PDF"},
        BO: {"work.zip": "cut short"},
    }
    found = read(tmp_path, DOWNLOADS[platform](work)).submissions
    ends = sorted(each.file[-8:] for each in found)
    assert ends == ["hw.ipynb", "port.pdf", "work.zip"]
    assert len({each.origin.key for each in found}) == 3


def test_online_text_is_a_submission_only_where_it_is_all_there_is(tmp_path):
    text = ["Bo Li_2_assignsubmission_onlinetext/onlinetext.html", "wucy_4713_text.html"]
    both = ["Al Wu_1_assignsubmission_file/a.ipynb", "Al Wu_1_assignsubmission_onlinetext/a.html"]
    download = read(tmp_path, text + both)
    assert (names(download), download.side_files) == ([both[0], *text], both[1:])
    [receipt] = read(tmp_path, blackboard_download({BO: {}})).submissions
    assert (receipt.origin.id, receipt.origin.handed_in) == ("bo_li", "2027-01-04T10:30:00")


@pytest.mark.parametrize("top", ["", "submissions/", "physics/"])
def test_side_files_in_a_plain_folder(tmp_path, top):
    side = ["03-projection-ana.pdf", "README.md", "ana-notes.pdf", "ana-report.pdf", "ana.html"]
    side += ["ana.pdf", "ana_loss.png", "figure1.png", "index.html", "penguins.csv"]
    work = ["ana-li.pdf", "ana.ipynb", "bo.docx", "cy/scan.jpg", "di.ipynb"]
    download = read(tmp_path, [top + name for name in side + work])
    assert download.side_files == [top + name for name in side]
    assert students(download) == ["ana-li", "ana", "bo", "cy", "di"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("alice/hw3.ipynb bob/hw3.ipynb", "alice bob"),
        ("bob/hw3.ipynb", "bob"),
        ("alice/lsq.ipynb bob/lsq.ipynb cy/ols.ipynb", "alice bob cy"),
        ("bob/lsq.ipynb bob/lsq.pdf bob/penguins.csv", "bob"),
        ("bob/hw3.ipynb bob/kern.py bob/lsq.py", "bob bob bob"),
        ("alice/proj/hw3.ipynb bob/proj/hw3.ipynb", "alice bob"),
        ("physics/alice/hw3.ipynb physics/bob/lsq.ipynb", "alice bob"),
        ("physics/bob/hw3.ipynb", "bob"),
        ("physics/ana.ipynb physics/bob.ipynb", "ana bob"),
        ("physics/ana.ipynb physics/bob.py", "ana bob"),
        ("physics/.git/HEAD physics/ana.ipynb physics/bob.ipynb", "ana bob"),
        ("physics/ana-li.ipynb physics/bo-li.ipynb", "ana-li bo-li"),
        ("hw3-li/ana-li.ipynb hw3-li/bo-wu.ipynb hw3-li/cy-ng.ipynb", "ana-li bo-wu cy-ng"),
        ("al/hw3.ipynb al/x1.ipynb al/y1.ipynb bo/hw3.ipynb", "al al al bo"),
        ("jd1234/lsq.ipynb", "jd1234"),
        ("section-d/ana.ipynb section-d/ana_files/plot.png", "ana"),
        ("STAT301/ana.ipynb", "ana"),
        ("al/hw3.ipynb bo/hw3.ipynb post/cy.ipynb post/di.ipynb", "al bo cy di"),
        ("al/x1.ipynb al/y1.ipynb bo/x1.ipynb bo/y1.ipynb cy/x1.ipynb", "al al bo bo cy"),
        ("hw3-mary-ann/exercises/hw.ipynb hw3-mary-jo/exercises/hw.ipynb", "mary-ann mary-jo"),
        ("al/kit/exercises/hw.ipynb bo/kit/exercises/hw.ipynb", "al bo"),
        ("al/course-main/exercises/hw.ipynb", "al"),
        ("al/x1/.git/HEAD al/x1/hw.ipynb bo/x1/.git/HEAD bo/x1/docs/hw.ipynb", "al bo"),
        ("al/pyvenv.cfg al/bin/activate_this.py al/hw3.ipynb", "al"),
        ("Al_1_assignsubmission_file/a/timestamp.txt Bo_2_assignsubmission_file/a/b.py", "Al Bo"),
        ("map-it-al/exercises/hw.ipynb map-it-bo-li/exercises/hw.ipynb", "al bo-li"),
        ("map-al/.git/HEAD map-al/x1.ipynb map-bo/.git/HEAD map-bo/y1.ipynb", "al bo"),
    ],
)
def test_a_folder_is_a_student_or_holds_several(tmp_path, files, expected):
    assert students(read(tmp_path, files.split())) == expected.split()


@packed
def test_pointing_into_a_download_changes_no_name(tmp_path, pack):
    course = nbgrader_download({JANE: {"lsq.ipynb": NOTEBOOK}}, assignment="kriging")
    inside = {name.removeprefix("submitted/"): content for name, content in course.items()}
    course |= dict.fromkeys(["source/kriging/lsq.ipynb", "autograded/jdoe/kriging/lsq.ipynb"], "")
    course |= {"nbgrader_config.py": "", "gradebook.db": ""}
    for name, files in [("course", course), ("submitted", inside), ("renamed", inside)]:
        [found] = read_download(pack(tmp_path / name, files)).submissions
        assert found.file == "submitted/jdoe/kriging/lsq.ipynb"
        assert (found.origin.id, found.origin.handed_in) == ("jdoe", "2027-01-04T10:30:00+00:00")
    clone = pack(tmp_path / "hw3-jdoe", {"exercises/03-projection.ipynb": NOTEBOOK})
    assert students(read_download(clone)) == ["jdoe"]
    assert students(read_download(pack(tmp_path / "bob", WORK))) == ["bob"]


def test_three_hundred_clones_with_their_chapters(tmp_path):
    work = {Student("", "", f"user-{number}", number): WORK for number in range(300)}
    files = github_download(work, untouched={"04-residuals.ipynb": NOTEBOOK})
    given = [f"book/{number}.ipynb" for number in range(40)] + ["solutions/03-projection.ipynb"]
    given += ["course_tools/cli.py", "tests/test_it.py", "Makefile"]
    files |= {f"hw3-{student.username}/{name}": "" for student in work for name in given}
    download = read(tmp_path, files)
    assert sorted(students(download)) == sorted([student.username for student in work] * 2)
    assert download.side_files == []


def test_a_student_may_zip_the_whole_course(tmp_path):
    kit = zipped({"kit/book/03-projection.ipynb": "", "kit/exercises/03-projection.ipynb": ""})
    download = read(tmp_path, {"ana.zip": kit, "libo_4713_90210_kit.zip": kit})
    assert students(download) == ["ana", "libo (4713)"]
    assert all(each.in_repository for each in download.submissions)


def test_a_notebook_is_known_by_its_name_or_its_content(tmp_path):
    files = {"al.IPYNB": "", "bo.ipynb.json": "", "cy.ipynb.txt": "", "di": "\ufeff" + NOTEBOOK}
    files |= {"di.json": '{"rows": []}', "ed/hw3.pdf": "%PDF", "ed/hw3.txt": NOTEBOOK}
    download = read(tmp_path, files)
    assert students(download) == ["al", "bo", "cy", "di", "ed"]
    assert download.side_files == ["di.json", "ed/hw3.pdf"]


@packed
def test_zips_within_zips(tmp_path, pack):
    def nested(depth):
        return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"hw.ipynb": NOTEBOOK})

    many = zipped({f"{number}.ipynb": "" for number in range(2001)})
    files = {"al.zip": nested(3), "bo.zip": nested(4), "cy.ZIP": "?", "di.zip": zipped({})}
    good, *bad = read(tmp_path, files | {"ed.zip": many}, pack).submissions
    assert (good.file, good.read().decode()) == ("al.zip/in.zip/in.zip/hw.ipynb", NOTEBOOK)
    assert [each.origin.name for each in bad] == ["bo", "cy", "di", "ed"]
    for each, cause in zip(bad, ["inside 3", "damaged", "empty", "2,000 files"], strict=True):
        with pytest.raises(ValueError, match=cause):
            each.read()


def test_a_platforms_zip_may_lie_in_the_folder(tmp_path):
    download = zipped(DOWNLOADS["moodle"](dict.fromkeys(CLASS, WORK)))
    found = read(tmp_path, {"PHYS-Kriging-77.zip": download}, folder_of)
    assert students(found) == sorted(student.name for student in CLASS)


def test_names_as_other_systems_write_them(tmp_path):
    awkward = ["bo/", "bo\\01-sums.ipynb", "c\x1by.ipynb", "ZoQQ.ipynb", "RenQ.ipynb"]
    path = zip_of(tmp_path / "class", dict.fromkeys(awkward, ""))
    unflagged = path.read_bytes().replace(b"ZoQQ", "Zoë".encode())
    path.write_bytes(unflagged.replace(b"RenQ", "René".encode("cp437")))
    assert students(read_download(path)) == ["René", "Zoë", "bo", "c\ufffdy"]
    from_a_mac = unicodedata.normalize("NFD", "Zoë\u00a0Li.ipynb")
    assert names(read(tmp_path, [from_a_mac], folder_of)) == ["Zoë Li.ipynb"]


@pytest.mark.parametrize("name", ["ana.ipynb", "hw3.ipynb", "ana.docx"])
def test_a_single_file(tmp_path, name):
    content = zipped({"word/document.xml": ""})
    [found] = read_download(folder_of(tmp_path, {name: content}) / name).submissions
    assert (found.file, found.read()) == (name, content)


def test_the_results_are_not_taken_for_submissions(tmp_path, monkeypatch):
    monkeypatch.chdir(folder_of(tmp_path, {"ana.ipynb": "", "out/kept/bo.ipynb": ""}))
    here = tmp_path.relative_to(tmp_path)
    assert names(read_download(here, ignore=here / "out")) == ["ana.ipynb"]


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_links_are_listed_but_not_followed(tmp_path):
    folder_of(tmp_path, {"class/ana.ipynb": "", "private/answers.ipynb": ""})
    (tmp_path / "class/bo.ipynb").symlink_to(tmp_path / "private/answers.ipynb")
    (tmp_path / "class/cy").symlink_to(tmp_path / "private")
    _, *links = read_download(tmp_path / "class").submissions
    assert [link.file for link in links] == ["bo.ipynb", "cy"]
    for link in links:
        with pytest.raises(ValueError, match="it is a link"):
            link.read()


def test_what_holds_no_submissions_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has 0 files"):
        read_download(tmp_path)
    with pytest.raises(ValueError, match="does not exist"):
        read_download(tmp_path / "class.zip")
    with pytest.raises(ValueError, match="damaged"):
        read_download(folder_of(tmp_path, {"class.ZIP": "?"}) / "class.ZIP")
    with pytest.raises(ValueError, match="holds no notebook"):
        read(tmp_path, ["index.html"])


def test_damage_inside_a_zip_is_reported(tmp_path):
    path = zip_of(tmp_path / "class", {"ana.ipynb": NOTEBOOK})
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"PK\x01\x02", b"????"))  # the list of entries
    with pytest.raises(ValueError, match="damaged"):
        read_download(path)
    path.write_bytes(whole.replace(b"PK\x03\x04", b"????"))  # one entry
    [entry] = read_download(path).submissions
    with pytest.raises(ValueError, match="cannot be read"):
        entry.read()


def test_a_run_may_have_ten_thousand_files(tmp_path):
    path = zip_of(tmp_path / "class", {f"s{number}.ipynb": "" for number in range(10_000)})
    assert len(set(students(read_download(path)))) == 10_000
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("ana.ipynb", "")
    with pytest.raises(ValueError, match="has 10,001 files"):
        read_download(path)


def test_a_file_is_read_whole_or_refused(tmp_path):
    for name, size in [("fits.ipynb", 150_000_000), ("large.ipynb", 150_000_001)]:
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    fits, large = read_download(tmp_path).submissions
    size_read = len(fits.read())
    assert size_read == 150_000_000
    with pytest.raises(ValueError, match="limit of 150 MB"):
        large.read()
