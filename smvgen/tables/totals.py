"""Rows that sum up a table and are no objects."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from smvgen.tables.numbers import Numbers
from smvgen.tables.sheet import Sheet, is_text, matches, to_numpy

_TOTAL = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|totale?|totaal|overall|all"
_LABEL = rf"(?:{_TOTAL}|mean|average|avg)\b[^0-9]{{0,12}}"
_REACH = 3
"""Totals are looked for in this many rows at each end."""


def find_totals(sheet: Sheet, numbers: Sequence[Numbers | None]) -> list[int]:
    """Rows that hold the sums of the others, or their means under a label that says so."""
    size = len(sheet)
    if not sheet.handmade or size < 3:
        return []
    labelled = _labelled(sheet)
    rest = np.ones(size, bool)
    rest[labelled or [size - 1]] = False
    if rest.sum() < 2:
        return []
    columns = [found.values for found in numbers if found]
    used = [rest & np.isfinite(values) for values in columns]
    sums = np.array([x.sum(where=flags) for x, flags in zip(columns, used, strict=True)])
    means = sums / np.maximum([flags.sum() for flags in used], 1)
    totals = []
    for position in np.flatnonzero(~rest):
        row = np.array([values[position] for values in columns])
        filled = np.isfinite(row)
        if labelled:
            # The cells above may have been rounded after they were summed.
            agree = np.isclose(row, sums, rtol=5e-3) | np.isclose(row, means, rtol=5e-3)
            found = agree.any() and 2 * agree.sum() >= filled.sum()
        else:
            # Without a label, only exact sums of many cells are beyond chance.
            agree = np.isclose(row, sums, rtol=1e-9, atol=0)
            added = [
                np.count_nonzero(values[flags]) > 2 and total != 0
                for values, flags, total, same in zip(columns, used, sums, agree, strict=True)
                if same
            ]
            found = (agree == filled).all() and sum(added) >= (1 if size > 20 else 2)
        if found:
            totals.append(int(position))
    return totals


def _labelled(sheet: Sheet) -> list[int]:
    size = len(sheet)
    ends = np.unique(np.r_[: min(_REACH, size), max(size - _REACH, 0) : size])
    found = set()
    for cells in filter(is_text, sheet.columns):
        for position in ends[matches(cells.take(ends), _LABEL)]:
            # A word that recurs, such as a grade of "average", is a category.
            if to_numpy(pc.equal(cells, cells[position]).fill_null(False)).sum() == 1:
                found.add(int(position))
    return sorted(found)
