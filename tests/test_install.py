"""The extras, the checkout's environment, and the files that come from npm."""

import ast
import base64
import hashlib
import io
import os
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib import metadata

import pytest
from browser import ROOT, served
from colab import COLAB
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course_tools import cli
from course_tools.cli import folders
from course_tools.install import build_hook, contents, environment, requirements

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# The files that run only with an extra, or only while a wheel is built.
NEED_AN_EXTRA = {
    "course_tools/site/": "book",
    "course_tools/cli/book.py": "book",
    "course_tools/cli/lab.py": "lab",
    "course_tools/cli/prepare.py": "lab",
    "course_tools/install/build_hook.py": "dev",
    "course_tools/install/npm.py": "book",
}


def test_colab_already_meets_every_plain_requirement():
    on_colab = {"sys_platform": "linux", "platform_machine": "x86_64"}
    for each in map(Requirement, PROJECT["dependencies"]):
        if not each.marker or each.marker.evaluate(on_colab):
            assert COLAB[each.name] in each.specifier, each


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_all_that_is_imported_is_declared():
    providers = metadata.packages_distributions()
    free = {*sys.stdlib_module_names, "course_lib", "course_tools"}
    for name, path in contents.code().items():
        if path.suffix == ".py":
            lines = list(PROJECT["dependencies"])
            for start, extra in NEED_AN_EXTRA.items():
                if name.startswith(start):
                    lines += PROJECT["optional-dependencies"][extra]
            declared = {Requirement(line).name for line in lines}
            for module in set(imported(path)) - free:
                assert declared & set(map(canonicalize_name, providers[module])), (name, module)


@pytest.mark.parametrize(
    ("command", "package", "found"),
    [
        ("book", "jupyter-book", None),
        ("pdf", "jupyter-book", "2.0"),
        ("lab", "jupyterlab", None),
        ("prepare", "jupyter-client", "7.4.9"),
    ],
)
def test_a_command_without_its_extra_says_what_to_run(command, package, found, monkeypatch, capsys):
    real = metadata.version

    def version(name):
        return (found or real("no-such-package")) if name == package else real(name)

    monkeypatch.setattr(metadata, "version", version)
    assert cli.main([command]) == 1
    [line] = [line for line in capsys.readouterr().err.splitlines() if "pip install" in line]
    assert f' "{package}' in line
    assert not re.search("""'|"conditional|numpy""", line)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Python is a shell script")
def test_the_command_reaches_a_python_whose_path_has_spaces(tmp_path, monkeypatch):
    python = tmp_path / "my files (2)" / "python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$@"', encoding="utf-8")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    command = requirements.install_command([Requirement("a<2"), Requirement("b>=1")])
    assert not command.startswith('"')  # PowerShell would not run it
    arguments = subprocess.check_output(command, shell=True, text=True, cwd=tmp_path)
    assert arguments.split() == ["-m", "pip", "install", "a<2", "b>=1"]


@pytest.mark.parametrize(
    ("version", "system", "machine", "reason"),
    [
        ((3, 11), "linux", "aarch64", None),
        ((3, 15), "darwin", "arm64", None),
        ((3, 13), "darwin", "x86_64", None),
        ((3, 15), "win32", "amd64", None),
        ((3, 10), "linux", "x86_64", "make PYTHON=python3.15"),
        ((3, 16), "win32", "amd64", "numba has no wheel. Run this with py -3.15"),
        ((3, 14), "darwin", "x86_64", "3.11 to 3.13 on an Intel Mac"),
        ((3, 13), "win32", "arm64", "64-bit x86"),
    ],
)
def test_make_refuses_a_python_without_wheels(version, system, machine, reason):
    said = environment.why_unsupported(version, system, machine)
    assert reason in said if reason else said is None


def test_uv_is_given_the_mirror_and_certificates_of_pip(tmp_path):
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = https://a.example\ncert = old.pem\nfind-links =\n  one\n  two\n"
        "[install]\nindex-url = https://b.example\n[download]\nindex-url = https://c.example\n",
        encoding="utf-8",
    )
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    variables |= {"PIP_CONFIG_FILE": str(tmp_path / "pip.conf"), "PIP_CERT": "ours.pem"}
    command = [sys.executable, "-m", "pip", "config", "list"]
    listing = subprocess.check_output(command, env=variables, text=True)
    given = environment.uv_variables(environment.pip_settings(listing))
    assert given["UV_INDEX_URL"] == "https://b.example"
    assert given["SSL_CERT_FILE"] == "ours.pem"
    assert given["UV_FIND_LINKS"] == "one,two"


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A small package, on a mirror of npm that the test serves."""
    tarball = tmp_path / "mirror/@scope/tiny/-/tiny-1.0.tgz"
    tarball.parent.mkdir(parents=True)
    with tarfile.open(tarball, "w:gz") as archive:
        for name in ("LICENSE", "dist/tiny.js", "src/tiny.ts"):
            archive.addfile(tarfile.TarInfo(f"package/{name}"), io.BytesIO())
    digest = base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()
    with served(tmp_path / "mirror") as address:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", address)
        yield build_hook.Package("@scope/tiny", "1.0", digest, "tiny", ("LICENSE", "dist/*.js"))


def test_only_the_named_files_are_fetched_and_only_once(package, tmp_path):
    build_hook.fetch(package, tmp_path)
    next(tmp_path.rglob("*.tgz")).unlink()
    build_hook.fetch(package, tmp_path)
    kept = {path.name for path in (tmp_path / "tiny").rglob("*") if path.is_file()}
    assert kept == {"LICENSE", "tiny.js", "SOURCE.txt"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sha512": "another"}, "pinned hash"),
        ({"version": "2.0"}, "NPM_CONFIG_REGISTRY"),
        ({"files": ("gone.js",)}, "has no gone.js"),
    ],
)
def test_a_package_that_is_not_as_pinned_is_refused(package, tmp_path, change, message):
    with pytest.raises((ValueError, OSError), match=message):
        build_hook.fetch(package._replace(**change), tmp_path)
    assert list(tmp_path.glob("tiny/*")) == []


def test_the_wheel_carries_the_scripts_and_the_site_serves_its_like(distributions, tmp_path):
    built = zipfile.ZipFile(distributions["wheel"])
    for package in build_hook.PACKAGES:
        assert f"{package.folder}/{package.files[0]}" in built.namelist()  # its licence
    contents.write_wheel(tmp_path)
    packed = zipfile.ZipFile(tmp_path / distributions["wheel"].name)
    assert sorted(packed.namelist()) == sorted(built.namelist())
    for name in built.namelist():
        assert ".dist-info/" in name or packed.read(name) == built.read(name)


@pytest.mark.parametrize(
    "place",
    [
        "Microsoft/Edge/Application/msedge.exe",
        "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
)
def test_a_browser_is_found_where_windows_and_macos_keep_it(place, tmp_path, monkeypatch):
    for name in ("PROGRAMFILES(X86)", "HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    program = str(tmp_path / place)
    monkeypatch.setattr(folders.shutil, "which", {program: program}.get)
    assert folders.find_chromium() == program


def test_the_command_prints_any_name_to_a_windows_pipe(tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "course_lib", "new", "my ε"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert result.returncode == 0
    assert b'cd "my \\u03b5"' in result.stdout
