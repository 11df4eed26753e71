"""Traces as one .npz file with no pickle. docs/formats.md describes the format."""

import dataclasses
import json
import re
import zipfile
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from scipy import sparse

from smvgen import limits
from smvgen.arrays import PENDING
from smvgen.errors import InputError, LimitError
from smvgen.geometry.space import Space
from smvgen.tables import Input, Preparation, Source
from smvgen.traces.content import Origin, TraceContent
from smvgen.traces.history import History, Step

T = TypeVar("T")
Content = TypeVar("Content", bound=TraceContent)
FORMAT = 2
_SOURCE_ARRAYS = ("rows", "pipeline_input")
_SPARSE_PARTS = ("data", "indices", "indptr")


def write_traces(traces: Sequence[TraceContent], file: IO[bytes]) -> None:
    """Runs on the same data share one copy of it. The same traces give the same bytes."""
    space, source = traces[0].space, traces[0].source
    about = {
        "format": FORMAT,
        "metric": space.distance.as_json(),
        "shape": list(map(int, space.points.shape)),
        "source": _source_about(source),
        "runs": [_about(trace) for trace in traces],
    }
    arrays: dict[str, Any] = {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}
    arrays |= {name: getattr(source, name) for name in _SOURCE_ARRAYS}
    arrays["distances"] = space.stored_distances()
    if sparse.issparse(space.points):
        arrays |= {f"points_{part}": getattr(space.points, part) for part in _SPARSE_PARTS}
    else:
        arrays["points"] = space.points
    for number, trace in enumerate(traces):
        steps = trace.history.steps
        arrays |= {
            f"run{number}_sizes": np.array([len(step.rows) for step in steps], np.int32),
            f"run{number}_rows": np.concatenate([step.rows for step in steps], dtype=np.int32),
            f"run{number}_codes": np.concatenate([step.codes for step in steps]),
        }
    # Only the first restart is reported on, and all of them have its weights.
    arrays |= {"run0_memberships": traces[0].memberships, "run0_weights": traces[0].sample_weight}
    stored = {name: array for name, array in arrays.items() if array is not None}
    _require_within_limit(sum(array.nbytes for array in stored.values()))
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in stored.items():
            entry = zipfile.ZipInfo(f"{name}.npy")  # a bare one has a fixed date
            # Deflating the data would cost more than the check does, but restarts add up.
            if name.startswith("run") and not name.startswith("run0_"):
                entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_contents(path: Path, kind: type[Content]) -> list[Content]:
    try:
        with zipfile.ZipFile(path) as archive:
            _require_within_limit(sum(member.file_size for member in archive.infolist()))
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
        return _traces(json.loads(arrays["about"].tobytes()), arrays, kind)
    except LimitError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except Exception as error:  # zipfile, NumPy and json each have many ways to refuse bytes
        raise InputError(f"{path} is not a trace that smvgen can read: {error}") from error


def is_trace(path: Path) -> bool:
    try:
        return bool(read_contents(path, TraceContent))
    except InputError:
        return False


def _require_within_limit(size: int) -> None:
    limits.require_within(size, limits.STORED_TRACE_BYTES, "bytes in a stored trace")


def _about(trace: TraceContent) -> dict[str, Any]:
    return {
        "names": trace.history.names,
        "converged": bool(trace.converged),
        "growing": bool(trace.growing),
        "origin": dataclasses.asdict(trace.origin),
    }


def _traces(about: dict[str, Any], arrays: dict[str, Any], kind: type[Content]) -> list[Content]:
    if about["format"] not in (1, FORMAT):
        raise ValueError(
            f"its format is {about['format']!r}, and this smvgen reads 1 and {FORMAT}."
        )
    if "points" in arrays:
        points = arrays["points"]
    else:
        parts = tuple(arrays[f"points_{part}"] for part in _SPARSE_PARTS)
        points = sparse.csr_array(parts, tuple(about["shape"]))
        points.check_format()
    space = Space.restored(points, about["metric"], arrays.get("distances"))
    if about["format"] == 1:
        for run in about["runs"]:
            run["origin"]["steps"] = _steps_in_format_1(run["origin"]["notes"])
    source = _source(about, arrays, space.points.shape)
    traces = [
        kind(
            _history(len(space), tuple(run["names"]), arrays, f"run{number}"),
            space,
            run["converged"],
            run["growing"],
            source,
            _restored(Origin, run["origin"]),
            memberships=arrays.get(f"run{number}_memberships"),
            sample_weight=arrays.get("run0_weights"),
        )
        for number, run in enumerate(about["runs"])
    ]
    per_object = [
        source.ids,
        source.rows,
        source.pipeline_input,
        *(trace.memberships for trace in traces),
    ]
    if not traces or any(len(item) != len(space) for item in per_object if item is not None):
        raise ValueError("its parts do not fit together.")
    return traces


def _source_about(source: Source) -> dict[str, Any]:
    fields = {name: value for name, value in vars(source).items() if name not in _SOURCE_ARRAYS}
    preparation = source.preparation and vars(source.preparation) | {
        "inputs": [vars(column) for column in source.preparation.inputs]
    }
    return fields | {"ids": source.ids and list(source.ids), "preparation": preparation}


def _source(about: dict[str, Any], arrays: dict[str, Any], shape: tuple[int, int]) -> Source:
    fields = about["source"] | {name: arrays.get(name) for name in _SOURCE_ARRAYS}
    stored = fields.pop("preparation", None)
    source = _restored(Source, fields)
    if about["format"] == 1:
        return _with_what_format_1_shows(source, about["runs"][0]["origin"]["steps"])
    if stored is None:
        return dataclasses.replace(source, preparation=None)
    inputs = tuple(_restored(Input, column) for column in stored["inputs"])
    preparation = _restored(Preparation, stored | {"inputs": inputs})
    _, width = shape if source.pipeline_input is None else source.pipeline_input.shape
    scaling = np.array([preparation.offsets, preparation.divisors])
    if scaling.dtype.kind != "f" or preparation.dtype not in ("float32", "float64"):
        raise ValueError("its scaling is damaged.")
    if not {sum(len(column.features) for column in inputs), scaling.shape[1]} <= {0, width}:
        raise ValueError("its preparation does not fit its features.")
    return dataclasses.replace(source, preparation=preparation)


def _steps_in_format_1(notes: list[str]) -> list[str]:
    found = re.search(r"measured after the Pipeline's ([\w, ]+)", " ".join(notes))
    return found[1].split(", ") if found else []


def _with_what_format_1_shows(source: Source, steps: list[str]) -> Source:
    """Format 1 has no preparation, which is no loss where the features are the user's columns."""
    encoded = any(note.startswith("Encoded as") for note in source.notes)
    if steps or encoded or source.scaling != "none":
        lacks = (
            "It was stored in format 1, which does not record how columns were scaled or encoded: "
            "verify the data again."
        )
        return dataclasses.replace(source, preparation=None, lacks=lacks)
    named = not all(re.fullmatch(r"column \d+", name) for name in source.columns)
    preparation = Preparation(tuple(map(Input, source.columns)), named)
    return dataclasses.replace(source, preparation=preparation)


def _history(n_objects: int, names: tuple[Any, ...], arrays: dict[str, Any], run: str) -> History:
    sizes, rows, codes = (arrays[f"{run}_{part}"] for part in ("sizes", "rows", "codes"))
    limits.require_within(len(sizes), limits.ITERATIONS, "iterations")
    if not (
        all(array.dtype.kind == "i" and array.ndim == 1 for array in (sizes, rows, codes))
        and all(isinstance(name, int | str) for name in names)
        and sizes.min() >= 0
        and sizes.sum() == len(rows) == len(codes)
        and ((rows >= 0) & (rows < n_objects) & (codes >= PENDING) & (codes < len(names))).all()
    ):
        raise ValueError("its changes are out of range.")
    rows, codes = rows.astype(np.intp), codes.astype(np.int32)
    steps = tuple(Step(rows[a:b], codes[a:b]) for a, b in pairwise([0, *np.cumsum(sizes)]))
    if any((np.diff(step.rows) <= 0).any() for step in steps):
        raise ValueError("its changes are out of order.")
    return History(n_objects, steps, names)


def _restored(kind: Callable[..., T], fields: dict[str, Any]) -> T:
    """JSON gave lists back for the tuples. Each field must be of its default's type."""

    def as_tuple(value: Any) -> Any:
        return tuple(map(as_tuple, value)) if isinstance(value, list) else value

    restored = kind(**{name: as_tuple(value) for name, value in fields.items()})
    for name, default in vars(kind()).items():
        if default is not None and not isinstance(getattr(restored, name), type(default)):
            raise ValueError(f"its {name} is damaged.")
    return restored
