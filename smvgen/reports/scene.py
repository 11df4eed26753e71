"""What the pictures of a run show: which objects, and at which iterations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Codes, Rows
from smvgen.reports.projection import Projection, project
from smvgen.reports.result import Result
from smvgen.traces import History

OBJECTS = 5_000
STOPS = 500
CHANGES = 200_000
"""Of the objects shown, between the iterations shown. It bounds the size of a page."""
_MOVERS, _REPRESENTATIVES, _FEWEST_AT_RANDOM = 400, 1_000, 2_500


@dataclass(frozen=True, eq=False)
class Scene:
    rows: Rows
    """The objects that are drawn, shuffled so that no cluster lies on top of the others."""
    projection: Projection
    stops: list[int]
    """The iterations that can be shown."""
    frames: dict[int, Codes]
    """The codes of `rows` at each stop and just before it, in rising order of iteration."""


def scene_of(result: Result, named: Sequence[int], most_stops: int = STOPS) -> Scene:
    """The `named` objects are always drawn."""
    history, violations = result.trace.history, result.process.violations if result.process else []
    stops = _stops(len(history), violations, most_stops)
    rows = _sample(history, named, stops)
    frames = _frames(history, rows, stops)
    while np.count_nonzero(np.diff(list(frames.values()), axis=0)) > CHANGES:
        stops = _stops(len(history), violations, len(stops) // 2)
        frames = _frames(history, rows, stops)
    return Scene(rows, project(result.trace, rows), stops, frames)


def thinned(items: Sequence[int], most: int) -> list[int]:
    """Evenly spread, with the first and the last."""
    positions = np.linspace(0, len(items) - 1, min(most, len(items))).round()
    return [items[int(position)] for position in positions]


def clipped(text: str, most: int) -> str:
    """Both ends stay, because ids often differ only in their last characters."""
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"


def _stops(count: int, violations: Sequence[int], most: int) -> list[int]:
    if count <= most:
        return list(range(1, count + 1))
    favoured = {*violations[: most // 4], *thinned(violations, most // 4), count}
    return sorted({*favoured, *thinned(range(1, count + 1), most - len(favoured))})


def _frames(history: History, rows: Rows, stops: Sequence[int]) -> dict[int, Codes]:
    wanted = {*stops, *(stop - 1 for stop in stops)}
    assignments = enumerate(history.assignments(), 1)
    return {iteration: codes[rows] for iteration, codes in assignments if iteration in wanted}


def _sample(history: History, named: Sequence[int], stops: Sequence[int]) -> Rows:
    rng = np.random.default_rng(0)

    def some(among: Rows, count: int) -> Rows:
        return among[rng.choice(len(among), min(count, len(among)), replace=False)]

    later = [history.steps[stop - 1].rows for stop in stops if stop > 1]
    movers = [some(rows, max(1, _MOVERS // len(later))) for rows in later]
    # One of each cluster, so that small ones are seen.
    representatives = some(np.unique(history.final, return_index=True)[1], _REPRESENTATIVES)
    favoured = np.unique(np.concatenate([np.array(named, np.intp), *movers, representatives]))
    others = np.delete(np.arange(history.n_objects), favoured)
    at_random = some(others, max(OBJECTS - len(favoured), _FEWEST_AT_RANDOM))
    return rng.permutation(np.concatenate([favoured, at_random]))
