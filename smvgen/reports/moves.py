"""The objects of a timeline that moved, joined or left."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from smvgen.reports.spreadsheet import harmless, write_csv
from smvgen.traces.history import Name
from smvgen.tracking import Lineage, Period, members

MOVE_COLUMNS = ("period", "id", "change", "before", "after")


def move_rows(lineage: Lineage) -> Iterator[tuple[Any, ...]]:
    """MOVE_COLUMNS, for every object that moved, joined or left."""
    for period in lineage.periods:
        for change, table in changes_in(period).items():
            for move in named_moves(table, lineage):
                yield (period.name, move[0], change, *move[1:])


def write_moves(lineage: Lineage, file: IO[bytes]) -> None:
    cells = {name: harmless(name) for name in (*lineage.names, *(x.name for x in lineage.periods))}
    rows = (
        (cells[period], harmless(id), change, cells.get(before, before), cells.get(after, after))
        for period, id, change, before, after in move_rows(lineage)
    )
    write_csv(MOVE_COLUMNS, rows, file)


def changes_in(period: Period, most: int | None = None) -> dict[str, Any]:
    if period.moves is None:
        return {}
    return {x: table[:most] for x, table in members.by_change(period.moves.unpacked()).items()}


def named_moves(table: Any, lineage: Lineage) -> Iterator[tuple[str, Name | None, Name | None]]:
    # The negative codes index from the end: absent, pending, noise.
    names = np.array([*lineage.names, None, None, -1], object)
    before, after = (names[table[side].to_numpy()].tolist() for side in ("before", "after"))
    return zip(table["id"].to_pylist(), before, after, strict=True)
