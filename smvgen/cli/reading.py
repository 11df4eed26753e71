"""The table options -> a Table."""

import re
from argparse import Namespace

from smvgen import progress
from smvgen.tables import Table, read_table


def table_from(arguments: Namespace) -> Table:
    progress.tell("Reading the table")
    plain = ("id", "truth", "scale", "missing", "header", "delimiter", "decimal", "sheet")
    return read_table(
        arguments.data,
        columns=_names(arguments.columns),
        exclude=_names(arguments.exclude),
        categorical=_names(arguments.categorical),
        labels=getattr(arguments, "labels", None),
        encoding=arguments.text_encoding,
        **{name: getattr(arguments, name) for name in plain},
    )


def _names(given: list[str] | None) -> list[str] | None:
    """A comma separates names, unless a backslash stands before it."""
    names = [name for text in given or () for name in re.split(r"(?<!\\),", text)]
    return [name.strip().replace("\\,", ",") for name in names] or None
