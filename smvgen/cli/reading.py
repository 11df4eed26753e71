"""The table options -> a Table."""

import re
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from smvgen import progress
from smvgen.errors import InputError
from smvgen.tables import Table, read_table


def table_from(arguments: Namespace, aside: Sequence[str] = ()) -> Table:
    progress.tell("Reading the table")
    return read_table(arguments.data, aside=aside, **table_options(arguments))


def table_options(arguments: Namespace) -> dict[str, Any]:
    """`read_table`'s keywords. A --labels that is a list is left for its command to keep aside."""
    labels = getattr(arguments, "labels", None)
    if arguments.noise and not (labels or getattr(arguments, "history", None)):
        raise InputError("--noise describes labels made elsewhere, and none were given.")
    # These distances are made for categories, so leaving text out would defeat them.
    compares_text = (getattr(arguments, "metric", None) or "").startswith(("gower", "hamming"))
    return dict(
        columns=column_names(arguments.columns),
        exclude=column_names(arguments.exclude),
        categorical=column_names(arguments.categorical) or (["all"] if compares_text else None),
        labels=labels if isinstance(labels, str) else None,
        **{name: getattr(arguments, name) for name in ("id", "truth", "noise", "scale", "missing")},
        **dialect_from(arguments),
    )


def dialect_from(arguments: Namespace) -> dict[str, Any]:
    plain = {name: getattr(arguments, name) for name in ("header", "delimiter", "decimal", "sheet")}
    return plain | {"encoding": arguments.text_encoding}


def column_names(given: list[str] | None) -> list[str] | None:
    """A comma separates names, unless a backslash stands before it."""
    names = [name for text in given or () for name in re.split(r"(?<!\\),", text)]
    return [name.strip().replace("\\,", ",") for name in names] or None
