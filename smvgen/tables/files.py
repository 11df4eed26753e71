"""A path, standard input, a frame or an array -> Sheet. The content tells the format."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from smvgen import limits, progress
from smvgen.errors import InputError, option
from smvgen.quoting import printable, shown
from smvgen.tables import arff
from smvgen.tables.delimited import read_delimited
from smvgen.tables.frames import read_array, read_frame, read_npy, read_parquet
from smvgen.tables.memory import refuse_anndata
from smvgen.tables.sheet import Dialect, Sheet

_BINARY = (b"\x93NUMPY", b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GZIP = b"\x1f\x8b"
_NO_TABLE = re.compile(rb'\s*(?:\[\s*[\[{]|\{\s*"|<[!?]|<html|<table)|(?s:.{0,99}\0.?\0.?\0)')


def name_of(source: Any) -> str:
    if not isinstance(source, str | os.PathLike):
        return ""
    return "standard input" if source == "-" else Path(source).name or str(source)


@contextmanager
def naming(source: Any) -> Iterator[None]:
    """Put the file's name before every complaint about it."""
    try:
        yield
    except InputError as error:
        if name := name_of(source):
            error.args = (f"{printable(name)}: {error}",)
        raise


def read_sheet(source: Any, dialect: Dialect) -> Sheet:
    if isinstance(source, str | os.PathLike):
        progress.tell(f"Reading {name_of(source)}")
        sheet = _read_format(_read_bytes(source), dialect)
        rows = np.arange(1, len(sheet) + 1) if sheet.rows is None else sheet.rows
        sheet = replace(sheet, rows=rows, name=name_of(source))
    elif isinstance(source, np.ndarray):
        sheet = read_array(source)
    elif hasattr(source, "__len__") and hasattr(source, "columns"):
        sheet = read_frame(source)
    else:
        refuse_anndata(source)
        raise InputError(f"Give a path, a data frame or an array, not a {type(source).__name__}.")
    limits.require_within(len(sheet), limits.OBJECTS, "rows")
    return sheet


def _read_bytes(path: Any) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            if file.seekable():
                start = file.tell()
                limits.require_within(file.seek(0, os.SEEK_END) - start, limits.FILE_BYTES, "bytes")
                file.seek(start)
            data = _read_within_limits(file)
        return _read_within_limits(gzip.open(io.BytesIO(data))) if data.startswith(_GZIP) else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short: copy it again.") from error
    except FileNotFoundError:
        raise InputError(f"There is no file at '{printable(os.fsdecode(path))}'.") from None
    except IsADirectoryError:
        raise InputError("This is a folder: name a file in it.") from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from error


def _read_within_limits(file: Any) -> bytes:
    data, lines, text = io.BytesIO(), 0, True
    while chunk := file.read(2**20):
        if not data.tell():
            text = not chunk.startswith((*_BINARY, _GZIP))
        data.write(chunk)
        lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n"))) if text else 0
        limits.require_within(data.tell(), limits.FILE_BYTES, "bytes or more")
        # Titles and comments get some room here. The rows are counted exactly once they are read.
        if lines > limits.OBJECTS + 10_000:
            limits.require_within(lines, limits.OBJECTS, "rows or more")
    return data.getvalue()


def _read_format(data: bytes, dialect: Dialect) -> Sheet:
    if data.startswith(_BINARY[0]):
        return read_npy(data)
    if data.startswith(_BINARY[1]):
        return read_parquet(data)
    if data.startswith(_BINARY):
        from smvgen.tables.workbook import read_workbook

        return read_workbook(data, dialect)
    data = _as_utf8(data, dialect.encoding)
    if _NO_TABLE.match(data):
        raise InputError(
            "This is JSON, markup or binary data, not a table. Save it as CSV, "
            f"or give {option('encoding')} if it is UTF-16 text."
        )
    return arff.read_arff(data) if arff.START.match(data) else read_delimited(data, dialect)


def _as_utf8(data: bytes, encoding: str) -> bytes:
    if encoding == "utf-8" and data.isascii():
        return data
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(
            f"{option('encoding')}: {shown(encoding)} is unknown. Try cp1252."
        ) from None
    except UnicodeError:
        raise InputError(
            f"This is not {encoding} text, ARFF, xlsx, Parquet or .npy. If it is text, save it as "
            f"UTF-8 or give {option('encoding')}: Excel writes cp1252, or utf-16 for Unicode Text."
        ) from None
