import errno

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
