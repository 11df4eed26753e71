"""One long table -> the rows of each period, in the order of time."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np

from smvgen.arrays import Rows
from smvgen.errors import InputError
from smvgen.quoting import shown
from smvgen.tables.column import Column
from smvgen.tables.labels import Labels

_DAYS = ("%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%b %d %Y", "%B %d %Y")
_MONTHS = ("%m %Y", "%b %Y", "%B %Y", "%b %y", "%Y %b", "%b", "%B", "Q%m %Y")
_DIGITS = re.compile(r"[0-9]+")


def periods_of(column: Column, labels: Labels) -> list[tuple[int | str, Rows]]:
    """Each period's name and rows. Rows with no period are in none."""
    by_code = np.argsort(labels.codes, kind="stable")
    _, *groups = np.split(by_code, np.searchsorted(labels.codes[by_code], range(len(labels.names))))
    if (
        column.numbers
        and np.isfinite(values := column.numbers.values[[x[0] for x in groups]]).all()
    ):
        order = np.argsort(values).tolist()
    else:
        order = _order_of_text(list(map(str, labels.names)), column.name)
    return [(labels.names[code], groups[code]) for code in order]


def _order_of_text(names: list[str], column: str) -> list[int]:
    codes = range(len(names))
    orders = set()
    for spelling in (*_DAYS, *_MONTHS):
        with suppress(ValueError):
            dates = [datetime.strptime(re.sub(r"[-/., ]+", " ", x), spelling) for x in names]
            orders.add(tuple(sorted(codes, key=dates.__getitem__)))
    numbers = [list(map(int, _DIGITS.findall(name))) for name in names]
    # 2024-01-31 and 2024 Q1 lead with their largest unit, and week 3 has only one.
    year_first = all(found and 1000 <= found[0] <= 9999 for found in numbers)
    counted = all(len(found) == 1 for found in numbers)
    alike = len({_DIGITS.sub("0", name) for name in names}) == 1
    if not orders and alike and (year_first or counted or len(names) == 1):
        orders.add(tuple(sorted(codes, key=numbers.__getitem__)))
    if len(orders) != 1:
        raise InputError(
            f"Column {shown(column)} does not show the order of its periods, such as "
            f"{shown(names[0])} and {shown(names[-1])}. Write numbers, or dates as 2024-01-31."
        )
    return list(orders.pop())
