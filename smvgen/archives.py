"""Frozen values as one .npz file with no pickle: JSON, with the arrays beside it.

The type that the reader asks for decides what is built, so a file cannot name code. The names of
the fields are the format: a new field needs a default, and a renamed one a new format number.
"""

import dataclasses
import json
import zipfile
from collections.abc import Mapping
from enum import Enum
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import IO, Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from scipy import sparse

from smvgen import limits
from smvgen.errors import InputError

T = TypeVar("T")
FORMAT = 1
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, IndexError, EOFError, RecursionError)
_SPARSE_PARTS = ("data", "indices", "indptr")


def write_archive(value: object, file: IO[bytes]) -> None:
    arrays: dict[str, Any] = {}
    about = json.dumps({"format": FORMAT, "value": _plain(value, arrays)})
    np.savez(file, about=np.frombuffer(about.encode(), np.uint8), **arrays)


def read_archive(kind: type[T], path: Path) -> T:
    try:
        with np.load(path) as file:
            size = sum(member.file_size for member in file.zip.infolist())
            limits.require_within(size, limits.STORED_TRACE_BYTES, "bytes")
            arrays = dict(file)
        about = json.loads(arrays["about"].tobytes())
        if about["format"] != FORMAT:
            raise ValueError(f"its format is {about['format']!r}, and this smvgen reads {FORMAT}.")
        return cast("T", restored(kind, about["value"], arrays))
    except (OSError, zipfile.BadZipFile, *DAMAGE) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def restored(kind: Any, value: Any, arrays: Mapping[str, Any]) -> Any:
    """Plain JSON as a value of that type. Raises one of DAMAGE if it does not fit."""
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        others = [part for part in parts if part is not NoneType]
        if value is None and len(others) < len(parts):
            return None
        return restored(type(value) if type(value) in others else others[0], value, arrays)
    if kind is Any or origin in (np.ndarray, bytes) or hasattr(origin, "__value__"):
        return arrays[value].tobytes() if origin is bytes else _array(value, arrays)
    if fields := _fields(origin):
        known = {name: item for name, item in value.items() if name in fields}
        return origin(**{name: restored(fields[name], x, arrays) for name, x in known.items()})
    if issubclass(origin, Mapping):
        pairs = value.items() if isinstance(value, dict) else value
        return {restored(parts[0], k, arrays): restored(parts[1], v, arrays) for k, v in pairs}
    if origin in (tuple, list):
        kinds = parts if origin is tuple and ... not in parts else parts[:1] * len(value)
        return origin(restored(*pair, arrays) for pair in zip(kinds, value, strict=True))
    if not (issubclass(origin, Enum) or isinstance(value, int | float if kind is float else kind)):
        raise TypeError(f"{value!r:.40} is no {origin.__name__}.")
    return origin(value)


def _plain(value: Any, arrays: dict[str, Any]) -> Any:
    if sparse.issparse(value):
        parts = [_plain(getattr(value, part), arrays) for part in _SPARSE_PARTS]
        return {"parts": parts, "shape": list(map(int, value.shape))}
    if isinstance(value, np.ndarray | bytes):
        name = f"array{len(arrays)}"
        arrays[name] = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value
        return name
    if fields := _fields(value.__class__):
        return {name: _plain(getattr(value, name), arrays) for name in fields}
    if isinstance(value, Mapping):
        # As pairs, because JSON would make text of a key that is a number.
        return _plain(list(value.items()), arrays)
    if isinstance(value, list | tuple):
        return [_plain(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _array(value: Any, arrays: Mapping[str, Any]) -> Any:
    if isinstance(value, str):
        return arrays[value]
    matrix = sparse.csr_array(tuple(arrays[name] for name in value["parts"]), tuple(value["shape"]))
    matrix.check_format()
    return matrix


@cache
def _fields(kind: Any) -> dict[str, Any]:
    """Of a dataclass or a NamedTuple, with their types."""
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
    return get_type_hints(kind) if is_record else {}
