"""Writing that never leaves half a file, and never destroys a file that smvgen did not write."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from smvgen import limits
from smvgen.errors import InputError, OutputError

CHECKSUMS = "checksums.json"
_SCRATCH = ".smvgen-"
Content = str | Callable[[IO[bytes]], None]


def read_text(path: Path) -> str:
    try:
        limits.require_within(path.stat().st_size, limits.FILE_BYTES, f"bytes in {path.name}")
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
    with _reporting(folder):
        _require_folder(folder)
    with _reporting(folder), _staging(folder) as staging:
        ours = _replaceable(folder, contents)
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
        _require_folder(folder)
        if folder.exists():
            with _alone_in(folder):
                _replaceable(folder, names)


def altered_files(folder: Path) -> list[str]:
    """A file with two checksums was being replaced when a save was cut off."""
    listed, intact = _checksums(folder), _intact(folder)
    altered = [name for name, sums in listed.items() if set(sums) != {intact.get(name)}]
    return sorted(altered) if listed else [CHECKSUMS]


def _require_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file, and the output needs a folder.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    tempfile.TemporaryFile(dir=nearest).close()  # fails now, not after the work


def _replaceable(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """The checksums of smvgen's own files there, provided that no other file has one of `names`."""
    ours = _intact(folder)
    for name in (*names, *([] if _checksums(folder) else [CHECKSUMS])):
        if os.path.lexists(folder / name) and name not in ours:
            raise _in_the_way(folder / name)
    return ours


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
        with _alone_in(folder), tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder) as staging:
            yield Path(staging)
    except BaseException:
        if created:
            with suppress(OSError):  # it is not empty
                folder.rmdir()
        raise


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Waits for other saves to the folder. Any scratch folder is then that of a killed save."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    # A lock on the folder itself leaves no file behind, and ends with its process.
    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
            for scratch in folder.glob(_SCRATCH + "[a-z0-9_]" * 8):
                shutil.rmtree(scratch, ignore_errors=True)
        yield
    finally:
        os.close(handle)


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
