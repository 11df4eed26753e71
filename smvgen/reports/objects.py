"""A row for every object: objects.csv, and the same as a data frame."""

import csv
import io
import re
from collections.abc import Iterator
from heapq import merge
from typing import IO, Any

import numpy as np

from smvgen.errors import SmvgenError
from smvgen.reports.result import Result

# Spreadsheets run a cell that starts like this, also after a delimiter of their own locale.
_FORMULA = re.compile(r"(^\s*|[;\t\r\n][ \"]*)(?=[=+\-@＝＋－＠])")  # noqa: RUF001
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_ROWS_AT_ONCE = 50_000


def object_columns(result: Result) -> dict[str, Any]:
    trace = result.trace
    positions = np.arange(len(trace.space))
    rows = positions if trace.source.rows is None else trace.source.rows
    named = np.zeros(len(positions), bool)
    named[result.process.objects if result.process else []] = True
    columns = {
        "id": rows if trace.source.ids is None else np.array(list(trace.source.ids), object),
        "source_row": rows,
        "cluster": result.labels,
        "suspicion": np.full(len(rows), np.nan) if result.suspicion is None else result.suspicion,
        "algorithm_3": named,
    }
    if trace.memberships is not None:
        columns |= {f"membership_{i}": column for i, column in enumerate(trace.memberships.T)}
    return columns


def as_frame(data: Any) -> Any:
    try:
        import pandas as pd
    except ImportError as error:
        raise SmvgenError("A frame needs pandas: install it, or smvgen's `plot` extra.") from error
    return pd.DataFrame(data)


def write_objects(result: Result, file: IO[bytes]) -> None:
    """Rows that were dropped on reading keep their place, with no cluster."""
    columns = object_columns(result)
    blanks = [""] * (len(columns) - 2)
    dropped = [(_text(id_) or row, row, *blanks) for row, id_ in result.trace.source.dropped]
    text = io.TextIOWrapper(file, "utf-8", errors="replace", newline="")
    writer = csv.writer(text)
    writer.writerow(columns)
    rows = _rows(columns)
    writer.writerows(merge(rows, dropped, key=lambda row: row[1]) if dropped else rows)
    text.detach()


def _rows(columns: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(columns["id"]), _ROWS_AT_ONCE):
        cells = [_cells(column[start : start + _ROWS_AT_ONCE]) for column in columns.values()]
        yield from zip(*cells, strict=True)


def _cells(column: Any) -> Any:
    if column.dtype.kind == "f":
        # Few distinct values remain after rounding, and formatting is the slow part.
        values, positions = np.unique(column.round(4), return_inverse=True)
        return np.array(["" if np.isnan(v) else f"{v:g}" for v in values], object)[
            positions
        ].tolist()
    return list(map(_text, column)) if column.dtype == object else column.tolist()


def _text(value: object) -> str:
    text = str(value)
    return text if text.isalnum() or _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)
