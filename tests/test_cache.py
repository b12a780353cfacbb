import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from course_lib import cache
from course_lib.lorenz96 import Lorenz96


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    return tmp_path


def test_a_result_is_computed_once_for_each_version(monkeypatch):
    values = iter(range(9))

    def fetch():
        return cache.cached(("key",), lambda: {"value": next(values)})["value"]

    assert [fetch(), fetch()] == [0, 0]
    monkeypatch.setattr(cache, "version", lambda: "edited")
    assert fetch() == 1


def test_an_edit_at_any_depth_changes_the_version(tmp_path):
    deep = tmp_path / "new_package" / "_machinery" / "kernels.py"
    deep.parent.mkdir(parents=True)
    versions = set()
    for code in ("F = 10", "F = 12"):
        deep.write_text(code)
        versions.add(cache.version.__wrapped__(tmp_path))
    assert len(versions) == 2


def test_every_parameter_is_in_the_key(folder):
    system, options = Lorenz96(), {"duration": 1, "seed": 0, "interval": 0.05, "dt": 0.005}
    changes = {"F": 10 + 1e-9, "h": 1, "b": 9, "c": 9, "fast_ring": "global"}
    runs = [replace(system, **{name: value}).simulate(**options) for name, value in changes.items()]
    for change in [{}, {"duration": 2}, {"seed": 1}, {"interval": 0.1}, {"dt": 0.0025}]:
        runs.append(system.simulate(**options | change))
    assert len({run.x.tobytes() for run in runs}) == len(list(folder.iterdir())) == 10


@pytest.mark.parametrize("keep", [0, 10, 2000, -1])
def test_a_truncated_or_damaged_file_is_recomputed(folder, keep):
    expected = Lorenz96().simulate(5, seed=0).x
    [path] = folder.iterdir()
    whole = path.read_bytes()
    for broken in (whole[:keep], whole[:1000] + bytes(8) + whole[1008:]):
        path.write_bytes(broken)
        assert np.array_equal(Lorenz96().simulate(5, seed=0).x, expected)


def test_no_flipped_bit_gets_through(folder):
    computed = []

    def fetch():
        return cache.cached(("key",), lambda: computed.append(1) or {"run": np.arange(16.0)})["run"]

    fetch()
    [path] = folder.iterdir()
    whole = path.read_bytes()
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 8
        path.write_bytes(damaged)
        assert fetch().tolist() == list(range(16))
    assert len(computed) == 1 + len(whole)


def test_one_results_file_does_not_pass_for_anothers(folder):
    cache.cached(("a",), lambda: {"value": 1})
    [first] = folder.iterdir()
    cache.cached(("b",), lambda: {"value": 2})
    [second] = set(folder.iterdir()) - {first}
    second.write_bytes(first.read_bytes())
    assert cache.cached(("b",), lambda: {"value": 2})["value"] == 2


def test_a_folder_that_cannot_be_written_only_costs_time(folder, monkeypatch):
    (folder / "file").touch()
    monkeypatch.setenv("COURSE_CACHE", str(folder / "file" / "below"))
    assert cache.cached(("key",), lambda: {"value": 3})["value"] == 3


def test_writers_at_once_and_a_kill_do_no_harm():
    code = (
        "import os, sys, numpy as np; from course_lib import cache\n"
        "die = lambda file, **_: (file.write(b'PK'), file.flush(), os._exit(9))\n"
        "if sys.argv[1:]: np.savez = die\n"
        "for i in range(30):\n"
        "    assert cache.cached((i,), lambda: {'a': np.full(10**5, i)})['a'][-1] == i"
    )
    assert subprocess.run([sys.executable, "-c", code, "die"]).returncode == 9
    writers = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]


def test_the_oldest_files_go_when_it_is_full_and_others_stay(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 50_000)
    (folder / "mine.npz").write_bytes(bytes(99_999))
    for i in range(20):
        cache.cached((i,), lambda: {"a": np.zeros(1000)})
    assert 2 < len([*folder.iterdir()]) <= 7 and (folder / "mine.npz").exists()
