"""Reading users' files and frames."""

from smvgen.tables.memory import as_table
from smvgen.tables.reading import read_history, read_table
from smvgen.tables.table import Source, Table

__all__ = ["Source", "Table", "as_table", "read_history", "read_table"]
