import sys
import zipfile

import pytest

from course_tools.grading.submissions import list_submissions, student_of


def folder_of(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(name.encode())
    return folder


def zip_of(path, names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, name)
    return path


def contents(found):
    return [(submission.file, submission.read().decode()) for submission in found]


@pytest.mark.parametrize("pack", [folder_of, zip_of])
def test_files_are_listed_in_order_without_clutter(tmp_path, pack):
    work = ["ana.ipynb", "bo/01-sums.ipynb", "cy.ipynb"]
    clutter = [".DS_Store", "bo/.ipynb_checkpoints/01-sums.ipynb", "__MACOSX/._ana.ipynb"]
    found = list_submissions(pack(tmp_path / "class", clutter + work[::-1]))
    assert contents(found) == [(name, name) for name in work]
    assert [submission.student for submission in found] == ["ana", "bo", "cy"]


def test_a_zip_with_folders_backslashes_and_control_characters(tmp_path):
    path = zip_of(tmp_path / "class.zip", ["bo/", "bo\\01-sums.ipynb", "c\x1by.ipynb"])
    assert [each.file for each in list_submissions(path)] == ["bo/01-sums.ipynb", "c\ufffdy.ipynb"]


def test_a_single_notebook(tmp_path):
    path = folder_of(tmp_path, ["ana.ipynb"]) / "ana.ipynb"
    assert contents(list_submissions(path)) == [("ana.ipynb", "ana.ipynb")]


def test_the_results_are_not_taken_for_submissions(tmp_path, monkeypatch):
    monkeypatch.chdir(folder_of(tmp_path, ["ana.ipynb", "out/feedback/ana.html"]))
    here = tmp_path.relative_to(tmp_path)
    assert [each.file for each in list_submissions(here, ignore=here / "out")] == ["ana.ipynb"]


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_links_are_listed_but_not_followed(tmp_path):
    folder_of(tmp_path, ["class/ana.ipynb", "private/answers.ipynb"])
    (tmp_path / "class/bo.ipynb").symlink_to(tmp_path / "private/answers.ipynb")
    (tmp_path / "class/cy").symlink_to(tmp_path / "private")
    _, *links = list_submissions(tmp_path / "class")
    assert [link.file for link in links] == ["bo.ipynb", "cy"]
    for link in links:
        with pytest.raises(ValueError, match="it is a link"):
            link.read()


def test_what_holds_no_submissions_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has 0 files"):
        list_submissions(tmp_path)
    with pytest.raises(ValueError, match="does not exist"):
        list_submissions(tmp_path / "class.zip")
    with pytest.raises(ValueError, match="damaged"):
        list_submissions(folder_of(tmp_path, ["class.ZIP"]) / "class.ZIP")


def test_damage_inside_a_zip_is_reported(tmp_path):
    path = zip_of(tmp_path / "class.zip", ["ana.ipynb"])
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"PK\x01\x02", b"????"))  # the list of entries
    with pytest.raises(ValueError, match="damaged"):
        list_submissions(path)
    path.write_bytes(whole.replace(b"PK\x03\x04", b"????"))  # one entry
    [entry] = list_submissions(path)
    with pytest.raises(ValueError, match="cannot be read"):
        entry.read()


def test_a_run_may_have_ten_thousand_files(tmp_path):
    names = [f"{number}.ipynb" for number in range(10_001)]
    assert len(list_submissions(zip_of(tmp_path / "most.zip", names[1:]))) == 10_000
    with pytest.raises(ValueError, match="has 10,001 files"):
        list_submissions(zip_of(tmp_path / "more.zip", names))


def test_a_file_is_read_whole_or_refused(tmp_path):
    for name, size in [("fits.ipynb", 150_000_000), ("large.ipynb", 150_000_001)]:
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    fits, large = list_submissions(tmp_path)
    size_read = len(fits.read())
    assert size_read == 150_000_000
    with pytest.raises(ValueError, match="limit of 150 MB"):
        large.read()


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("Ana Li_77_assignsubmission_file/work.ipynb", "Ana Li"),
        ("liana_late_12_345_work.ipynb", "liana (12)"),
        ("ana/Untitled3.ipynb", "ana"),
        ("ana/answers.py", "ana"),
        ("ana/answers.html", "ana"),
        ("week 1/ana-Copy1.ipynb", "ana"),
        ("homework.ipynb", "homework"),
    ],
)
def test_whose_work_a_file_is(file, student):
    assert student_of(file) == student
