"""The moves of one iteration, grouped by where they led from and to."""

from typing import NamedTuple

import numpy as np

from smvgen.arrays import Rows
from smvgen.traces.history import History, Moves


class Route(NamedTuple):
    before: int
    after: int
    """Codes."""
    rows: Rows


def routes_of(moves: Moves) -> list[Route]:
    """The busiest first."""
    order = np.lexsort((moves.after, moves.before))
    rows, before, after = moves.rows[order], moves.before[order], moves.after[order]
    starts = np.flatnonzero((np.diff(before) != 0) | (np.diff(after) != 0)) + 1
    groups = np.split(np.arange(len(rows)), starts) if len(rows) else []
    routes = [Route(int(before[at[0]]), int(after[at[0]]), rows[at]) for at in groups]
    return sorted(routes, key=lambda route: -len(route.rows))


def place_name(history: History, code: int) -> str:
    """As in "cluster 3", or "noise"."""
    return ("cluster " if code >= 0 else "") + history.describe(code)
