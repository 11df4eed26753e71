"""New rows -> what a Pipeline's clusterer sees."""

import os
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from smvgen.errors import InputError
from smvgen.recorders.job import refusals_of
from smvgen.tables import Source, Table, read_new_rows, read_raw_rows


def through_steps(rows: Any, steps: Sequence[Any], source: Source, **reading: Any) -> Table:
    """Gaps and unknown categories are left to the steps, which may know what to do with them."""
    needs_reading = isinstance(rows, str | os.PathLike | Table)
    if hasattr(steps[0], "feature_names_in_"):
        table = _as_frame(rows, list(steps[0].feature_names_in_), source, reading)
        table = replace(table, features=_columns_for(steps[0], table.features))
    elif needs_reading or (source.preparation and source.preparation.inputs):
        table = read_new_rows(rows, source, **reading)
    else:
        table = Table(rows, Source())
    # A step with copy=False writes to its input.
    data = deepcopy(table.features)
    for step in steps:
        with refusals_of(step):
            data = step.transform(data)
    return replace(table, features=np.asarray(data) if hasattr(data, "columns") else data)


def _as_frame(rows: Any, names: list[str], source: Source, reading: dict[str, Any]) -> Table:
    if hasattr(rows, "column_names"):  # an Arrow table
        rows = rows.to_pandas()
    if hasattr(rows, "columns"):
        id = reading.get("id") or source.id_column
        ids = list(map(str, rows[id])) if id in rows.columns else None
        return Table(rows, Source(ids=ids), index=getattr(rows, "index", None))
    try:
        import pandas as pd
    except ImportError as error:
        raise InputError("The run's Pipeline takes a data frame: install pandas.") from error
    if isinstance(rows, str | os.PathLike):
        reading.pop("missing", None)
        columns, theirs = read_raw_rows(rows, source, **reading)
        return Table(pd.DataFrame(columns), theirs)
    if isinstance(rows, Table) or np.shape(rows)[1:] != (len(names),):
        raise InputError(f"The run's Pipeline takes raw rows with the columns {', '.join(names)}.")
    return Table(pd.DataFrame(rows, columns=names), Source())


def _columns_for(step: Any, frame: Any) -> Any:
    """In the order of the fit. A ColumnTransformer knows best which of them it can do without."""
    names = list(step.feature_names_in_)
    absent = [name for name in names if name not in frame.columns]
    if absent and not hasattr(step, "transformers_"):
        listed = ", ".join(map(repr, absent))
        raise InputError(f"The new rows have no column {listed}, which the run used.")
    return frame[[name for name in names if name not in absent]]
