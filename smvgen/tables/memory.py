"""Arrays and frames that users pass to the API."""

from typing import Any

from smvgen.tables.table import Source, Table


def as_table(data: Any) -> Table:
    return data if isinstance(data, Table) else Table(data, Source())
