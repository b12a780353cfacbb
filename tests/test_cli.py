import os
import socket
import subprocess
import sys
import zipfile

import pytest
from browser import ROOT

from course_tools import cli
from course_tools.cli.book import make_server
from course_tools.site import library_digest


def test_new_never_overwrites_and_restores_what_is_missing(tmp_path, capsys):
    target = tmp_path / "my course"
    assert cli.main(["new", str(target)]) == 0
    edited, deleted = target / "book/05-ceiling.ipynb", target / "_toc.yml"
    edited.write_text("my work")
    deleted.unlink()
    assert cli.main(["new", str(target)]) == 0
    assert edited.read_text(encoding="utf-8") == "my work"
    assert deleted.read_bytes() == (ROOT / "_toc.yml").read_bytes()
    assert cli.main(["new", str(edited)]) == 1
    assert "is a file" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["book", "lab"])
def test_outside_a_course_the_message_says_what_to_do(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert cli.main([command]) == 1
    assert "course new" in capsys.readouterr().err


def test_the_server_is_on_loopback_and_reports_a_taken_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ValueError, match="taken"):
        make_server(tmp_path, taken.getsockname()[1])
    with make_server(tmp_path, None) as first, make_server(tmp_path, None) as second:
        assert first.server_address[0] == second.server_address[0] == "127.0.0.1"


def test_any_edit_to_the_library_changes_its_digest(tmp_path):
    (tmp_path / "laws.py").write_text("floor = 1")
    before = library_digest(tmp_path)
    (tmp_path / "laws.py").write_text("floor = 2")
    assert library_digest(tmp_path) != before


def test_the_wheel_alone_makes_and_builds_a_course(tmp_path, distributions):
    zipfile.ZipFile(distributions["wheel"]).extractall(tmp_path / "installed")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}

    def course(*arguments, cwd):
        command = [sys.executable, "-m", "course_lib", *arguments]
        return subprocess.run(
            command, cwd=cwd, env=environment, capture_output=True, errors="replace"
        )

    mine = tmp_path / "mine"
    assert course("new", "mine", cwd=tmp_path).returncode == 0
    assert sorted(p.name for p in mine.glob("book/*")) == sorted(
        p.name for p in ROOT.glob("book/[!.]*")
    )
    (mine / "_toc.yml").write_text("format: jb-book\nroot: book/00-welcome\n")
    assert course("book", cwd=mine / "book").returncode == 0
    assert "data-frames" in (mine / "_build/html/book/00-welcome.html").read_text(encoding="utf-8")

    page = mine / "book/00-welcome.ipynb"
    page.write_bytes(page.read_bytes().replace(b"first_look()", b"no_such_explorer()"))
    failed = course("book", cwd=mine)
    assert failed.returncode == 1
    assert "00-welcome" in failed.stderr and "no_such_explorer" in failed.stderr
