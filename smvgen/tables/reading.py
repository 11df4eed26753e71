"""The ways in. Arrow is imported only when there is a file or a frame to read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from smvgen.errors import InputError
from smvgen.tables.table import Source, Table

SCALES = ("none", "standard", "minmax")
MISSING = ("error", "drop", "mean", "median")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    path: Any,
    *,
    id: str | None = None,
    truth: str | None = None,
    labels: str | None = None,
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
    columns: the features, exactly. exclude: columns that are no features.
    categorical: columns to encode as a 0/1 feature a value, or "all" for all text but ids.
    scale: "none", "standard" or "minmax". By default none, or minmax if a column is encoded.
    missing: "error", "drop", "mean" or "median", for cells that hold no number.
    header, delimiter, decimal: how the file is written, where it does not show.
    encoding: the text's encoding, if not UTF-8. sheet: a workbook's sheet, if not the first.
    """
    from smvgen.tables.building import build_table
    from smvgen.tables.files import name_of, naming, read_sheet
    from smvgen.tables.roles import Choices
    from smvgen.tables.sheet import Dialect, folded

    _require_one_of("--scale", scale or "none", SCALES)
    _require_one_of("--missing", missing, MISSING)
    _require_one_of("--decimal", decimal or ".", (".", ","))
    if delimiter is not None:
        delimiter = _DELIMITER_NAMES.get(delimiter, delimiter)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise InputError(f"--delimiter takes one character, tab or space, not {delimiter!r}.")
    choices = Choices(*map(_names, (id, truth, labels, columns, exclude, categorical)))
    verbatim = map(folded, (*choices.id, *choices.truth, *choices.labels, *choices.categorical))
    dialect = Dialect(header, delimiter, decimal, encoding or "utf-8", sheet, frozenset(verbatim))
    with naming(path):
        return build_table(
            read_sheet(path, dialect), name_of(path), choices, decimal, scale, missing
        )


def as_table(data: Any, *, columns: Sequence[str] | None = None) -> Table:
    """Whatever a user passes as data. `columns` selects from data that has column names."""
    if not isinstance(data, Table):
        framed = hasattr(data, "columns")
        return read_table(data, columns=columns) if framed else Table(data, Source())
    names = data.source.columns
    if not names or not _names(columns) or _names(columns) == list(names):
        return data
    from smvgen.tables.sheet import find_columns

    places = find_columns(names, _names(columns), "--columns")
    source = replace(data.source, columns=tuple(names[place] for place in places))
    return replace(data, features=data.features[:, places], source=source)


def read_history(path: Any, table: Table, *, encoding: str | None = None) -> NDArray[Any]:
    """The labels of a run made elsewhere, as (iterations, objects), in the table's order.

    The file has a row for each row of the data and a column for each iteration.
    """
    from smvgen.tables.files import naming, read_sheet
    from smvgen.tables.history import build_history
    from smvgen.tables.sheet import Dialect

    dialect = Dialect(header=True, decimal=".", encoding=encoding or "utf-8", verbatim=None)
    with naming(path):
        return build_history(read_sheet(path, dialect), table)


def _names(names: Any) -> list[str]:
    if names is None:
        return []
    return [str(names)] if isinstance(names, str | int) else [str(name) for name in names]


def _require_one_of(option: str, value: str, known: Sequence[str]) -> None:
    if value not in known:
        raise InputError(f"{option} takes {' or '.join(map(repr, known))}, not {value!r}.")
