"""Reading users' files and frames."""

from smvgen.tables.reading import MISSING, SCALES, as_table, read_history, read_table
from smvgen.tables.table import Source, Table

__all__ = ["MISSING", "SCALES", "Source", "Table", "as_table", "read_history", "read_table"]
