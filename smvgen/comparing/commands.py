"""The `smvgen verify` command that reads a table as it was read for the comparison."""

import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from smvgen.errors import naming_flags, option
from smvgen.geometry.metrics import Metric
from smvgen.tables import Table
from smvgen.tables.memory import several

_COLUMN_LISTS = ("columns", "exclude", "categorical")


def verify_command(table: Table | None, metric: Any) -> str:
    """What stands before a run's options. Empty if only Python has the data or the metric."""
    distance = Metric.of(metric or "euclidean")
    if table is None or "path" not in table.reading or distance.is_function:
        return ""
    reading = dict(table.reading)
    path = os.fsdecode(reading.pop("path"))
    path = f"./{path}" if path.startswith("-") and path != "-" else path
    for keyword in ("aside", "labels", "noise"):  # these are among a run's own options
        reading.pop(keyword, None)
    if "columns" not in reading:
        reading["exclude"] = [*several(reading.get("exclude")), *_kept_aside(table)]
    if metric is not None:
        reading["metric"] = distance.as_json()
    return shlex.join(["smvgen", "verify", path, *_words(reading)])


def labels_options(table: Table, column: str) -> list[str]:
    noise = (word for label in table.noise for word in _words({"noise": label}))
    return [*_words({"labels": column}), *noise]


def _kept_aside(table: Table) -> list[str]:
    return [*several(table.reading.get("labels")), *table.aside]


def _words(keywords: Mapping[str, Any]) -> Iterator[str]:
    for keyword, value in keywords.items():
        with naming_flags():
            flag = option(keyword, value if isinstance(value, bool) else None)
        if keyword in _COLUMN_LISTS:
            value = ",".join(str(name).replace(",", "\\,") for name in several(value))
        if isinstance(value, bool):
            yield flag
        elif str(value).startswith("-"):
            yield f"{flag}={value}"
        elif str(value):
            yield from (flag, str(value))
