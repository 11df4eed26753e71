"""A run made elsewhere: a row for each object, a column for each iteration."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from smvgen import limits
from smvgen.arrays import Rows
from smvgen.errors import InputError, option
from smvgen.quoting import shown
from smvgen.tables.building import describe_columns
from smvgen.tables.column import Column, Kind
from smvgen.tables.labels import read_labels
from smvgen.tables.names import folded
from smvgen.tables.numbers import value_of
from smvgen.tables.sheet import Cells, Sheet, Texts, as_text, to_numpy
from smvgen.tables.table import Table


def build_history(sheet: Sheet, table: Table) -> NDArray[Any]:
    dropped = len(table.source.dropped)
    size = len(table) + dropped
    sheet = _of_size(sheet, size, dropped)
    limits.require_within(len(sheet.columns) - 2, limits.ITERATIONS, "iterations")
    columns = describe_columns(sheet, ".")
    ids = _table_ids(table)
    naming = [x for at, x in enumerate(columns) if _names_rows(at, columns, sheet, table, ids)]
    iterations = [x for x in columns if x not in naming and (x.heading or x.kind is not Kind.EMPTY)]
    if not iterations:
        raise InputError("The history has no column of labels: it needs one for each iteration.")
    if ids is None:
        _refuse_shuffled(naming)
    order = None if ids is None else _order_by_id(naming, ids, sheet)
    if order is None:
        order = table.source.kept_places() if dropped else np.arange(size)
    history = []
    for column in iterations:
        labels = read_labels(column.cells.take(order), table.noise, column.nominal)
        if labels.gaps.any():
            at = int(order[labels.gaps].min())
            cell = as_text(column.cells)[at].as_py()
            raise InputError(
                f"Row {sheet.row_of(at)}, column {shown(column.name)}: "
                f"{shown(cell) if cell else 'an empty cell'} is no label. "
                "Write -1 for noise, or -2 for an object that is not handled yet."
            )
        history.append(labels.values())
    if any(labels.dtype == object for labels in history):
        history = [labels.astype(str).astype(object) for labels in history]
    return np.stack(history)


def _of_size(sheet: Sheet, size: int, dropped: int) -> Sheet:
    """One row too many is the header, if it numbers the iterations as labels well might."""
    rows = len(sheet)
    if rows == size:
        return sheet
    if rows == size + 1 and sheet.header is None and sheet.handmade:
        first = [as_text(cells[:1])[0].as_py() or "" for cells in sheet.columns]
        numbers = np.array([value_of(cell) for cell in first if cell], float)
        if (np.diff(numbers, prepend=-1) > 0).all():
            return replace(sheet.take(np.arange(1, rows)), header=first)
    if len(sheet.columns) in (size, size + 1):
        raise InputError(
            f"The history looks transposed: it has {len(sheet.columns):,} columns for {size:,} "
            "objects. It needs a row for each object and a column for each iteration."
        )
    also = f", counting the {dropped:,} that were dropped" if dropped else ""
    raise InputError(
        f"The history has {rows:,} rows of labels, but the data has {size:,} rows{also}. "
        "It needs a row for each, and a column for each iteration."
    )


def _table_ids(table: Table) -> Cells | None:
    ids = table.source.ids
    if ids is None:
        return None
    return ids.cells if isinstance(ids, Texts) else pa.array(list(ids), pa.string())


def _names_rows(at: int, columns: list[Column], sheet: Sheet, table: Table, ids: Cells) -> bool:
    column = columns[at]
    if column.corner or at == sheet.index:
        return True
    if column.kind is Kind.ID and column.heading and (column.distinct or column.words == "id"):
        return True
    if len(columns) == 1 or not column.distinct:
        return False
    if folded(column.name) in (folded(name) for name, why in table.source.left_out if why == "id"):
        return True
    # A run that merges may start with every object alone, but does not then leap to a few clusters.
    if at + 1 < len(columns) and not columns[at + 1].distinct:
        leaps = 2 * len(pc.unique(columns[at + 1].cells)) < len(sheet)
        return leaps or (column.numbers is None and _covers(column, ids))
    return _covers(column, ids) and not column.counts_rows


def _covers(column: Column, ids: Cells | None) -> bool:
    return ids is not None and not pc.index_in(ids, _like(column, ids)).null_count


def _like(column: Column, ids: Cells) -> Cells:
    return as_text(column.cells).cast(ids.type)


def _order_by_id(naming: list[Column], ids: Cells, sheet: Sheet) -> Rows | None:
    """Each object's row in the history, or None if the history has no ids of its own."""
    # R and pandas number rows by themselves, whatever ids the data has.
    own = [x for x in naming if not (x.counts_rows and (x.corner or not x.heading))]
    for column in own:
        if _covers(column, ids):
            if column.distinct and len(pc.unique(ids)) == len(ids):
                return to_numpy(pc.index_in(ids, _like(column, ids))).astype(np.intp)
            if len(ids) == len(sheet) and _like(column, ids).to_pylist() != ids.to_pylist():
                raise InputError(
                    f"Column {shown(column.name)} repeats ids and is not in the data's order, "
                    "so its rows cannot be matched. Make the ids distinct."
                )
            return None
    for column in own:
        if not column.counts_rows and not (column.corner and column.numbers):
            absent = ids.filter(pc.index_in(ids, _like(column, ids)).is_null())[0].as_py()
            raise InputError(
                f"Column {shown(column.name)} has no id {shown(absent)}. Give the history the "
                f"data's ids, choose those with {option('id')}, or remove the column to match "
                "rows in order."
            )
    return None


def _refuse_shuffled(naming: list[Column]) -> None:
    """Row numbers out of order could be the data's rows, or be left over from an earlier table."""
    for column in naming:
        if column.numbers and not column.counts_rows and not column.corner:
            values = np.sort(column.numbers.values)
            if values[0] in (0, 1) and (np.diff(values) == 1).all():
                raise InputError(
                    f"Column {shown(column.name)} is out of order, and the data has no ids to "
                    "match it with. Sort the history by it, or remove it to match rows in order."
                )
