import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from smvgen.errors import OutputError
from smvgen.files import altered_files, write_folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".json"}


def test_a_second_write_replaces_the_first_and_nothing_else(tmp_path):
    (tmp_path / "notes").write_text("mine")
    write_folder(tmp_path, {"a": "1", "stale": "1"})
    write_folder(tmp_path, {"a": "2"})
    assert contents(tmp_path) == {"notes": "mine", "a": "2"}
    assert altered_files(tmp_path) == []


@pytest.mark.parametrize("name", ["a", "b", "checksums.json"])
def test_edited_and_foreign_files_are_kept(tmp_path, name):
    write_folder(tmp_path, {"a": "1"})
    (tmp_path / name).write_text("mine")
    with pytest.raises(OutputError, match="not overwritten"):
        write_folder(tmp_path, {"a": "2", "b": "2"})
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("trouble", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left"), OutputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_changes_nothing(tmp_path, trouble, seen):
    def fail(file):
        file.write(b"half")
        raise trouble

    write_folder(tmp_path, {"a": "1", "b": "1"})
    for folder in (tmp_path, tmp_path / "new"):
        with pytest.raises(seen):
            write_folder(folder, {"a": "2", "b": fail})
    assert contents(tmp_path) == {"a": "1", "b": "1"}


def test_saves_at_once_leave_one_whole_run(tmp_path):
    def save(mark):
        write_folder(tmp_path, dict.fromkeys("abcdef", mark))

    with ThreadPoolExecutor(4) as pool:
        for _ in range(20):
            list(pool.map(save, "1234"))
            assert len(set(contents(tmp_path).values())) == 1
            assert altered_files(tmp_path) == []


@pytest.mark.parametrize(
    ("death", "altered"),
    [
        ("new['b'] = lambda file: os._exit(9)", []),
        (
            "os.replace = lambda a, b, f=os.replace: os._exit(9) if str(b)[-1] == 'b' else f(a, b)",
            ["a", "b"],
        ),
    ],
)
def test_a_killed_save_is_noticed_and_cleared_by_the_next(tmp_path, death, altered):
    write_folder(tmp_path, {"a": "1", "b": "1"})
    code = (
        "import os, pathlib, smvgen.files; new = dict(a='2', b='2')\n"
        f"{death}\nsmvgen.files.write_folder(pathlib.Path(), new)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 9
    assert (len(list(tmp_path.glob(".smvgen-*"))), altered_files(tmp_path)) == (1, altered)
    write_folder(tmp_path, {"a": "3", "b": "3"})
    assert contents(tmp_path) == {"a": "3", "b": "3"}
