"""Arrays and frames that users pass to the API."""

from collections.abc import Sequence
from typing import Any

from smvgen.tables.reading import read_table
from smvgen.tables.table import Source, Table


def as_table(data: Any, *, columns: Sequence[str] | None = None) -> Table:
    if isinstance(data, Table):
        return data
    if hasattr(data, "columns"):
        return read_table(data, columns=columns)
    return Table(data, Source())
