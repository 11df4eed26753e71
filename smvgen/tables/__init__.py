"""Reading users' files and frames."""

from smvgen.tables.memory import given_directly, in_order_of, index_of, several
from smvgen.tables.preparation import Input, Original, Preparation
from smvgen.tables.reading import (
    MISSING,
    SCALES,
    as_table,
    read_history,
    read_new_rows,
    read_periods,
    read_raw_rows,
    read_table,
    source_before_pipeline,
)
from smvgen.tables.table import Source, Table

__all__ = [
    "MISSING",
    "SCALES",
    "Input",
    "Original",
    "Preparation",
    "Source",
    "Table",
    "as_table",
    "given_directly",
    "in_order_of",
    "index_of",
    "read_history",
    "read_new_rows",
    "read_periods",
    "read_raw_rows",
    "read_table",
    "several",
    "source_before_pipeline",
]
