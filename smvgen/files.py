"""Writing that never leaves half a file, and never destroys a file that smvgen did not write."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from smvgen.errors import InputError, OutputError

CHECKSUMS = "checksums.json"
Content = str | Callable[[IO[bytes]], None]


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def write_file(path: Path, content: Content, is_ours: Callable[[Path], bool]) -> None:
    with _reporting(path):
        if os.path.lexists(path) and not (path.is_file() and is_ours(path)):
            raise _in_the_way(path)
        with _staging(path.parent) as staging:
            _write(staging / path.name, content).replace(path)


def write_folder(folder: Path, contents: Mapping[str, Content]) -> None:
    """Replaces what an earlier call wrote there, once every new file is complete."""
    require_free(folder, contents)
    with _reporting(folder), _staging(folder) as staging:
        ours = _intact(folder)
        new = {name: _digest(_write(staging / name, content)) for name, content in contents.items()}
        # Should this stop halfway, the old files and the new are all still known to be ours.
        both = {name: [d[name] for d in (ours, new) if name in d] for name in ours | new}
        _write(staging / CHECKSUMS, json.dumps(both)).replace(folder / CHECKSUMS)
        final = _write(staging / CHECKSUMS, json.dumps({n: [d] for n, d in new.items()}, indent=1))
        for name in ours.keys() - new.keys():
            (folder / name).unlink()
        for name in new:
            (staging / name).replace(folder / name)
        final.replace(folder / CHECKSUMS)


def require_free(folder: Path, names: Iterable[str]) -> None:
    """Raises unless the folder is writable and each name is unused, or as smvgen wrote it."""
    with _reporting(folder):
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"{folder} is a file, and the output needs a folder.")
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()  # fails now, not after the work
        ours = {*_intact(folder), *([CHECKSUMS] if _checksums(folder) else [])}
        for name in (*names, CHECKSUMS):
            if os.path.lexists(folder / name) and name not in ours:
                raise _in_the_way(folder / name)


def altered_files(folder: Path) -> list[str]:
    listed = _checksums(folder)
    return sorted(listed.keys() - _intact(folder).keys()) if listed else [CHECKSUMS]


def _checksums(folder: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, AttributeError):
        listed = json.loads((folder / CHECKSUMS).read_bytes()).items()
        if all(name == Path(name).name and isinstance(sums, list) for name, sums in listed):
            return dict(listed)
    return {}


def _intact(folder: Path) -> dict[str, str]:
    listed = _checksums(folder)
    present = {name: _digest(folder / name) for name in listed if (folder / name).is_file()}
    return {name: digest for name, digest in present.items() if digest in listed[name]}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(path: Path, content: Content) -> Path:
    with path.open("wb") as file:
        if isinstance(content, str):
            file.write(content.encode(errors="replace"))
        else:
            content(file)
    return path


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A scratch folder on the same file system, so that renaming out of it is atomic."""
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".smvgen-", dir=folder) as staging:
            yield Path(staging)
    finally:
        if created and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _in_the_way(path: Path) -> OutputError:
    return OutputError(
        f"{path} was edited, or not written by smvgen, so it is not overwritten. "
        "Move it, or write somewhere else."
    )
