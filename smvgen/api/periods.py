"""What users hand to `track` -> periods that are clustered and judged only when they are needed."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smvgen.api.loading import load
from smvgen.api.report import Report
from smvgen.api.stored import MODEL_JSON, REPORT_JSON, load_run
from smvgen.errors import InputError, option
from smvgen.files import CHECKSUMS, read_text
from smvgen.tables import Table
from smvgen.traces import Trace


class Given(NamedTuple):
    name: str | None
    """None stands for the period's number."""
    key: str
    """The same for the same data and run. Much cheaper than `run`."""
    run: Callable[[], Report | Trace]
    is_dated: bool = False
    """Its name is a time, which cannot come twice. A folder's name may."""


def given_periods(
    named: Iterable[tuple[Any, Any]], from_table: Callable[[Any], Iterable[Given]] | None = None
) -> Iterator[Given]:
    """With `from_table`, whatever is no run is a long table."""
    for name, period in named:
        is_path = isinstance(period, str | os.PathLike)
        is_run = (
            Path(period, MODEL_JSON).is_file() if is_path else isinstance(period, Report | Trace)
        )
        if from_table and not is_run:
            yield from from_table(period)
        else:
            yield _given_run(period, name)


def _given_run(run: Any, name: object) -> Given:
    named = None if name is None else str(name)
    if isinstance(run, str | os.PathLike):
        folder = Path(run)
        if not (folder / MODEL_JSON).is_file():
            raise InputError(
                f"{folder} holds no stored run: `smvgen verify --out` writes one. "
                f"For one long table, name its column of periods with {option('time')}."
            )
        texts = [read_text(folder / x) for x in (MODEL_JSON, CHECKSUMS) if (folder / x).is_file()]
        return Given(named or folder.resolve().name, _digest(texts), partial(_stored, folder))
    if not isinstance(run, Report | Trace):
        raise InputError(f"A period is a Report, a Trace or a folder, not a {type(run).__name__}.")
    trace = run if isinstance(run, Trace) else run.trace
    return Given(named, _digest([trace.data_digest, trace.history.digest]), lambda: run)


def given_tables(
    tables: Iterable[tuple[Any, Table]], cluster: Callable[[Table], Trace], recipe: str
) -> Iterator[Given]:
    """`recipe` spells out whatever else decides the clusters."""
    for name, table in tables:
        key = _digest([recipe, *_content(table)])
        yield Given(str(name), key, partial(cluster, table), is_dated=True)


def _stored(folder: Path) -> Report | Trace:
    """`render --out` stores a run that nobody has checked."""
    return load(folder) if (folder / REPORT_JSON).exists() else load_run(folder).traces[0]


def _content(table: Table) -> list[Any]:
    ids, labels = table.source.ids, table.labels
    return [
        repr(table.source.preparation),
        np.ascontiguousarray(table.features).data,
        "" if ids is None else "\0".join(ids),
        "" if labels is None else repr(labels.tolist()),
    ]


def _digest(parts: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.encode(errors="replace") if isinstance(part, str) else part)
    return digest.hexdigest()
