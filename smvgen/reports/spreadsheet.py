"""Columns -> CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import numpy as np

# Spreadsheets run a cell that starts like this, also after a delimiter of their own locale.
_FORMULA = re.compile(r"(^\s*|[;\t\r\n][ \"]*)(?=[=+\-@＝＋－＠])")  # noqa: RUF001
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_ROWS_AT_ONCE = 50_000


def write_csv(header: Iterable[str], rows: Iterable[Any], file: IO[bytes]) -> None:
    text = io.TextIOWrapper(file, "utf-8", errors="replace", newline="")
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    text.detach()


def rows_of(columns: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(columns["id"]), _ROWS_AT_ONCE):
        cells = [_cells(column[start : start + _ROWS_AT_ONCE]) for column in columns.values()]
        yield from zip(*cells, strict=True)


def harmless(value: object) -> str:
    text = str(value)
    return text if text.isalnum() or _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)


def _cells(column: Any) -> Any:
    if column.dtype.kind == "f":
        # Few distinct values remain after rounding, and formatting is the slow part.
        values, positions = np.unique(column.round(4), return_inverse=True)
        spelled = np.array(["" if np.isnan(v) else f"{v:g}" for v in values], object)
        return spelled[positions].tolist()
    return list(map(harmless, column)) if column.dtype == object else column.tolist()
