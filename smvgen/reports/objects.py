"""A row for every object: objects.csv, and the same as a data frame."""

from heapq import merge
from typing import IO, Any

import numpy as np

from smvgen.errors import SmvgenError
from smvgen.reports.findings import doubt_texts
from smvgen.reports.result import Result
from smvgen.reports.spreadsheet import harmless, rows_of, write_csv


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
    if result.evidence:
        columns["reason"] = doubt_texts(result.evidence.suspicion, trace.history, slice(None))
    if result.is_repair:
        columns["before"] = result.labels_before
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
    dropped = [(harmless(id_) or row, row, *blanks) for row, id_ in result.trace.source.dropped]
    rows = rows_of(columns)
    write_csv(columns, merge(rows, dropped, key=lambda row: row[1]) if dropped else rows, file)
