"""Data whose columns have types already: pandas and Polars frames, Parquet, and NumPy arrays."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from smvgen import limits
from smvgen.errors import InputError
from smvgen.quoting import shown
from smvgen.tables.sheet import Cells, Sheet, as_text, is_text, tidy, typed_numbers

_ROWS_AT_ONCE = 256


def read_frame(frame: Any) -> Sheet:
    limits.require_within(len(frame), limits.OBJECTS, "rows")
    if not hasattr(frame, "iloc"):
        try:
            table = pa.table(frame)
        except (pa.ArrowException, TypeError, ValueError) as error:
            raise InputError(
                "The frame has a column of an unknown type: cast it to numbers or text, or drop it."
            ) from error
        return _sheet(table.columns, table.column_names)
    names = [" ".join(map(str, x)) if isinstance(x, tuple) else str(x) for x in frame.columns]
    series = [values for _, values in frame.items()]
    columns = list(map(_from_pandas, series))
    typed = {
        at: typed_numbers(values)
        for at, values in enumerate(series)
        if is_text(columns[at]) and values.dtype == object and _is_mixed(values)
    }
    index, place = frame.index, None
    if index.name is not None or not np.array_equal(index, np.arange(len(frame))):
        if index.nlevels > 1:
            index = index.map(lambda key: " ".join(map(str, key)))
        elif index.dtype.kind in "mM":
            index = index.astype(str)
        name = "index" if index.name is None or str(index.name) in names else str(index.name)
        columns, names, place = [*columns, _from_pandas(index)], [*names, name], len(columns)
    return replace(_sheet(columns, names, place), keys=frame.index, typed=typed)


def _is_mixed(series: Any) -> bool:
    from pandas.api.types import infer_dtype

    return bool(infer_dtype(series) != "string")


def _from_pandas(series: Any) -> Cells:
    if series.dtype.kind == "c":
        raise InputError(f"Column {shown(str(series.name))} holds complex numbers: give real ones.")
    if str(getattr(series.dtype, "categories", series).dtype).startswith(("interval", "period")):
        return _spelled(series).dictionary_encode()
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        # Mixed objects, such as numbers with a stray word, or a sparse column.
        return _spelled(series)


def _spelled(series: Any) -> Cells:
    return pa.array([str(value) for value in series], pa.string(), mask=np.asarray(series.isna()))


def _sheet(columns: list[Cells], names: list[str], index: int | None = None) -> Sheet:
    nominal = frozenset(at for at, x in enumerate(columns) if pa.types.is_dictionary(x.type))
    return Sheet([_plain(cells) for cells in columns], names, nominal=nominal, index=index)


def _plain(cells: Cells) -> Cells:
    if pa.types.is_dictionary(cells.type) or pa.types.is_string_view(cells.type):
        kind = getattr(cells.type, "value_type", cells.type)
        if pa.types.is_string_view(kind):
            kind = pa.large_string()
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(pa.dictionary(cells.type.index_type, kind))
        cells = cells.cast(kind)
    return tidy(cells.cast(pa.float32()) if pa.types.is_float16(cells.type) else cells)


def read_parquet(data: bytes) -> Sheet:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        limits.require_within(file.metadata.num_rows, limits.OBJECTS, "rows")
        table = file.read(use_threads=False)
        table.validate(full=True)
        return _with_stored_index(table)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError("The Parquet file is damaged: write or copy it again.") from error


def _with_stored_index(table: Any) -> Sheet:
    from_pandas = table.schema.pandas_metadata or {}
    stored = from_pandas.get("index_columns", [])
    names, columns, index = table.column_names, table.columns, None
    # pandas stores its index as a column, or as a range if it is one.
    if stored and isinstance(span := stored[0], dict):
        counted = range(span["start"], span["stop"], span["step"])
        if len(counted) == len(table) and (span["name"] or counted != range(len(table))):
            names, columns = [*names, span["name"] or "index"], [*columns, pa.array(counted)]
            index = len(names) - 1
    elif stored and all(level in names for level in stored):
        levels = [table[level] for level in stored]
        if len(levels) > 1:
            texts = [as_text(cells).cast(pa.string()) for cells in levels]
            levels = [pc.binary_join_element_wise(*texts, " ")]
        name = stored[0] if len(stored) == 1 and not stored[0].startswith("__") else "index"
        table = table.drop_columns(stored)
        names, columns = [*table.column_names, name], [*table.columns, *levels]
        index = len(names) - 1
    # Parquet hands categories back as such only if they are text.
    described = from_pandas.get("columns", [])
    declared = {x.get("field_name") for x in described if x.get("pandas_type") == "categorical"}
    sheet = _sheet(columns, names, index)
    nominal = sheet.nominal | {at for at, name in enumerate(names) if name in declared}
    return replace(sheet, nominal=nominal)


def read_npy(data: bytes) -> Sheet:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # NumPy lets the errors of Python's own parser through.
        raise InputError(
            "The .npy file is damaged, or holds pickled objects, which are never loaded. "
            "Save an array of numbers."
        ) from error
    return read_array(array)


def read_array(array: Any) -> Sheet:
    names = array.dtype.names
    if array.ndim not in ((1,) if names else (1, 2)):
        raise InputError(f"The array has shape {array.shape}: give it a row for each object.")
    limits.require_within(len(array), limits.OBJECTS, "rows")
    if not array.size or not array.itemsize:
        raise InputError("There are no rows of data.")
    parts = [array[name] for name in names] if names else _columns_of(array)
    columns = [_from_numpy(part) for part in parts]
    typed = {at: typed_numbers(part) for at, part in enumerate(parts) if part.dtype == object}
    return Sheet(columns, names, array=not names, typed=typed)


def _columns_of(array: Any) -> Any:
    """Each in one piece, so that Arrow need not gather and hold a copy of it."""
    rows = array.reshape(len(array), -1)
    columns = np.empty(rows.shape[::-1], rows.dtype)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        columns[:, start : start + _ROWS_AT_ONCE] = rows[start : start + _ROWS_AT_ONCE].T
    return columns


def _from_numpy(values: Any) -> Cells:
    kind = values.dtype.kind
    if values.ndim > 1:
        raise InputError("A field of the array holds several values: give each a column.")
    if kind not in "biufUSO":
        raise InputError(f"The array holds {values.dtype}: give it real numbers.")
    native = values.dtype.newbyteorder("=") if kind in "biuf" else str
    if kind == "f":
        native = np.float32 if values.itemsize <= 4 else np.float64  # the two that Arrow works in
    try:
        plain = np.strings.decode(values) if kind == "S" else values.astype(native, copy=False)
        return tidy(pa.array(plain))
    except (ValueError, pa.ArrowException) as error:
        raise InputError("The array holds values that are neither numbers nor text.") from error
