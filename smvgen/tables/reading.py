"""The ways in. Arrow is imported only when there is a file or a frame to read."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from smvgen.errors import InputError, option
from smvgen.tables.memory import given_directly, prepared_matrix, refuse_anndata, several
from smvgen.tables.preparation import Preparation
from smvgen.tables.table import Source, Table

if TYPE_CHECKING:
    from smvgen.tables.building import Treatment
    from smvgen.tables.roles import Choices
    from smvgen.tables.sheet import Dialect

SCALES = ("none", "standard", "minmax", "log")
MISSING = ("error", "drop", "mean", "median")
_WRITTEN = ("header", "delimiter", "decimal", "encoding", "sheet")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    path: Any,
    *,
    id: str | None = None,
    truth: str | None = None,
    labels: str | None = None,
    aside: Sequence[str] | None = None,
    noise: Any = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    scale: str | None = None,
    missing: str = "error",
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a table of objects from a file, from standard input ("-"), or from a data frame.

    Every column of numbers is a feature, except ids, row numbers and dates. The result's `source`
    says what was used, what was left out, and what was done.

    id, truth, labels: the column of ids, of known classes, and of final clusters.
    aside: other columns to keep beside the features, in the result's `aside`.
    noise: a label, or several, that mean noise among the clusters, as -1 does.
    columns: the features, exactly. exclude: columns that are no features.
    categorical: columns to encode as a 0/1 feature a value, or "all" for all text but ids.
    scale: "none", "standard", "minmax", or "log" for standardised log(1 + x). By default none, or
        minmax if a column is encoded.
    missing: "error", "drop", "mean" or "median", for cells that hold no number.
    header, delimiter, decimal: how the file is written, where it does not show.
    encoding: the text's encoding, if not UTF-8. sheet: a workbook's sheet, if not the first.
    """
    defaults = read_table.__kwdefaults__ or {}
    given = {name: x for name, x in locals().items() if name in defaults and x is not None}
    from smvgen.tables.building import build_table
    from smvgen.tables.files import name_of, naming, read_sheet

    dialect, choices, treatment = _request(**given)
    with naming(path):
        table = build_table(read_sheet(path, dialect), choices, treatment)
    if missing == "error":
        del given["missing"]
    return replace(table, reading=given | ({"path": path} if name_of(path) else {}))


def read_periods(path: Any, time: str, **options: Any) -> list[tuple[int | str, Table]]:
    """A long table as a name and a Table for each value of the column `time`, earliest first.

    The options are those of `read_table`. All periods have the same columns in the same roles.
    """
    from smvgen.tables.building import build_periods
    from smvgen.tables.files import naming, read_sheet

    dialect, choices, treatment = _request(**options)
    with naming(path):
        return build_periods(read_sheet(path, dialect), str(time), choices, treatment)


def as_table(data: Any, *, columns: Sequence[str] | None = None) -> Table:
    """Whatever a user passes as data. `columns` selects from a frame.

    A frame of numbers is taken whole, as an estimator's `fit` takes it. In one that `fit` would
    refuse, the columns are chosen as `read_table` chooses them.
    """
    refuse_anndata(data)
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        raise InputError(
            f"A {type(data).__name__} is no table. Pass an array, a frame, or "
            "smvgen.read_table(path) for a file."
        )
    if not hasattr(data, "columns"):
        return Table(data, Source())
    with given_directly():
        return _frame_as_fit(data, "error", columns=_names(columns))


def source_before_pipeline(data: Any) -> Source:
    """The Source of features that a Pipeline makes of `data`. The caller names its `columns`."""
    if hasattr(data, "columns"):
        try:
            # Gaps and text are the Pipeline's business: this only keeps them for describing.
            table = _frame_as_fit(data, "mean", categorical=["all"])
        except InputError as error:
            return Source(preparation=None, lacks=f"The Pipeline's input was not kept. {error}")
        known: Any = table.source.preparation
        # How the Pipeline fills gaps is not known, so new rows may have none.
        inputs = tuple(replace(column, fill=None) for column in known.inputs)
        return Source(
            ids=table.source.ids,
            id_column=table.source.id_column,
            preparation=replace(known, inputs=inputs, missing="error"),
            pipeline_input=table.features,
        )
    table = as_table(data)
    if isinstance(table.features, np.ndarray) and table.features.dtype.kind in "biuf":
        return replace(table.source, pipeline_input=table.features.copy())
    lacks = "The Pipeline's input was not kept, because it is no dense table of numbers."
    return replace(table.source, preparation=None, lacks=lacks)


def read_new_rows(
    rows: Any,
    source: Source,
    *,
    id: str | None = None,
    missing: str | None = None,
    **written: Any,
) -> Table:
    """Raw rows, prepared as the table of `source` was: a file, a frame, an array or a Table.

    Columns are matched by name, and by place if either side has no names. Gaps are treated as they
    were then, unless `missing` is "error" or "drop". `written` is `read_table`'s header, delimiter,
    decimal, encoding and sheet.
    """
    refuse_anndata(rows)
    preparation = source.preparation
    if preparation is None:
        raise InputError(f"New rows cannot be prepared for this run. {source.lacks}")
    _require_one_of("missing", missing or "error", sorted({"error", "drop", preparation.missing}))
    if (ready := prepared_matrix(rows, preparation)) is not None:
        return ready
    from smvgen.tables.files import naming, read_sheet
    from smvgen.tables.new_rows import build_new_rows, retabled

    if isinstance(rows, Table):
        return retabled(rows, source)
    if not isinstance(rows, str | os.PathLike | np.ndarray) and not hasattr(rows, "columns"):
        rows = np.asarray(rows, object)
    dialect = _dialect_for(source, id, **written)
    with naming(rows):
        return build_new_rows(read_sheet(rows, dialect), source, id, dialect.decimal, missing)


def read_raw_rows(
    path: Any, source: Source, *, id: str | None = None, **written: Any
) -> tuple[dict[str, NDArray[Any]], Source]:
    """Every column of a file, unprepared, for a Pipeline that does its own preparing.

    Columns are named and typed as in the table of `source`: numbers, or text. A gap is NaN.
    """
    from smvgen.tables.files import naming, read_sheet
    from smvgen.tables.new_rows import build_raw_rows

    dialect = _dialect_for(source, id, **written)
    with naming(path):
        return build_raw_rows(read_sheet(path, dialect), source, id, dialect.decimal)


def read_history(path: Any, table: Table, *, encoding: str | None = None) -> NDArray[Any]:
    """The labels of a run made elsewhere, as (iterations, objects), in the table's order.

    The file has a row for each row of the data and a column for each iteration.
    """
    from smvgen.tables.files import naming, read_sheet
    from smvgen.tables.history import build_history
    from smvgen.tables.sheet import Dialect

    dialect = Dialect(decimal=".", encoding=encoding or "utf-8", verbatim=None, counted=True)
    with naming(path):
        return build_history(read_sheet(path, dialect), table)


def _request(
    *, noise: Any = None, scale: str | None = None, missing: str = "error", **options: Any
) -> tuple["Dialect", "Choices", "Treatment"]:
    """`read_table`'s options, sorted into how the file is written, its columns, and the rest."""
    from smvgen.tables.building import Treatment
    from smvgen.tables.roles import Choices

    _require_one_of("scale", scale or "none", SCALES)
    _require_one_of("missing", missing, MISSING)
    written = {keyword: options.pop(keyword, None) for keyword in _WRITTEN}
    named: dict[str, Any] = {keyword: _names(names) for keyword, names in options.items()}
    choices = Choices(**named)
    verbatim = (*choices.id, *choices.truth, *choices.labels, *choices.aside, *choices.categorical)
    dialect = _dialect(verbatim, **written)
    return dialect, choices, Treatment(dialect.decimal, scale, missing, several(noise))


def _frame_as_fit(frame: Any, missing: str, **chosen: Any) -> Table:
    from smvgen.tables.building import build_table
    from smvgen.tables.files import read_sheet

    dialect, choices, treatment = _request(scale="none", missing=missing, **chosen)
    return build_table(read_sheet(frame, dialect), replace(choices, as_fit=True), treatment)


def _dialect_for(source: Source, id: str | None, **written: Any) -> "Dialect":
    """An earlier table shows whether there is a header, and which columns are no numbers."""
    preparation = source.preparation or Preparation()
    if preparation.named and written.get("header") is None:
        written["header"] = True
    encoded = [column.name for column in preparation.inputs if column.categories]
    return _dialect([id or source.id_column, *encoded], **written)


def _dialect(
    verbatim: Sequence[str],
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> "Dialect":
    from smvgen.tables.names import folded
    from smvgen.tables.sheet import Dialect

    _require_one_of("decimal", decimal or ".", (".", ","))
    if delimiter is not None:
        delimiter = _DELIMITER_NAMES.get(delimiter, delimiter)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise InputError(
                f"{option('delimiter')} takes one character, tab or space, not {delimiter!r}."
            )
    names = frozenset(folded(name) for name in verbatim if name)
    return Dialect(header, delimiter, decimal, encoding or "utf-8", sheet, names)


def _names(names: Any) -> list[str]:
    return [str(name) for name in several(names)]


def _require_one_of(keyword: str, value: str, known: Sequence[str]) -> None:
    if value not in known:
        raise InputError(f"{option(keyword)} takes {' or '.join(map(repr, known))}, not {value!r}.")
