"""What the pictures of a run show: which objects, at which iterations, and how they are marked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Codes, Rows
from smvgen.reports.phrases import counted
from smvgen.reports.projection import Projection, project
from smvgen.reports.result import Result, Suspect

OBJECTS = 5_000
SUSPECTS = 50
STOPS = 500
CHANGES = 150_000
"""Of the objects shown, between the iterations shown. It bounds the size of a page."""
_NAMED, _MOVERS, _REPRESENTATIVES = 200, 1_000, 500

# Each stands out on white and on near-black. With seven shapes, seventy clusters differ.
COLOURS = (
    "#2f7fd8",
    "#e07b1a",
    "#1fa37a",
    "#cf5597",
    "#8c6be0",
    "#a8921a",
    "#1ba3bd",
    "#d9534a",
    "#6f9a2e",
    "#a1745a",
)
GREY = "#8a919c"


@dataclass(frozen=True, eq=False)
class Scene:
    rows: Rows
    """The suspects first, in their order."""
    suspects: list[Suspect]
    projection: Projection
    stops: list[int]
    """The iterations that can be shown."""
    frames: dict[int, Codes]
    """The codes of `rows` at each stop and just before it, in rising order of iteration."""
    notes: list[str]


def scene_of(result: Result, most_stops: int = STOPS) -> Scene:
    trace, suspects = result.trace, result.suspects(SUSPECTS)
    stops = _stops(len(trace), result.process.violations if result.process else [], most_stops)
    rows = _candidates(result, suspects, stops)
    wanted = {*stops, *(stop - 1 for stop in stops)}
    assignments = enumerate(trace.history.assignments(), 1)
    frames = {iteration: codes[rows] for iteration, codes in assignments if iteration in wanted}
    changes = 1 + np.count_nonzero(np.diff(list(frames.values()), axis=0), axis=0)
    kept = int(np.searchsorted(changes.cumsum(), CHANGES, "right"))
    rows, frames = rows[:kept], {iteration: codes[:kept] for iteration, codes in frames.items()}
    projection = project(trace.space, rows, trace.source.columns)
    notes = [projection.note] if projection.note else []
    if kept < len(trace.space):
        favoured = "the suspects and " if suspects else ""
        notes.append(
            f"A sample of {kept:,} of the {counted(len(trace.space), 'object')} is drawn, with "
            f"{favoured}extra objects that moved. The verdicts and curves do not depend on it."
        )
    return Scene(rows, suspects, projection, stops, frames, notes)


def violations_by_index(result: Result) -> tuple[list[int], list[int]]:
    """Where Dunn fell, and where diam rose. One that only an edited model has is in both."""
    violations = result.process.violations if result.process else []
    up, down = (result.model.propositions[n].holds_in(violations) for n in ("DunnUp", "diamDown"))
    facts = list(zip(violations, up, down, strict=True))
    return (
        [iteration for iteration, up, down in facts if down or not up],
        [iteration for iteration, up, down in facts if up or not down],
    )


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


def _candidates(result: Result, suspects: Sequence[Suspect], stops: Sequence[int]) -> Rows:
    """Cutting the list short keeps the suspects, and thins every other kind alike."""
    history, rng = result.trace.history, np.random.default_rng(0)

    def some(among: Rows, count: int) -> Rows:
        return among[rng.choice(len(among), min(count, len(among)), replace=False)]

    named = thinned(result.process.objects, _NAMED) if result.process else []
    later = [history.steps[stop - 1].rows for stop in stops if stop > 1]
    member = np.full(len(history.names) + 2, -1)
    member[history.final] = np.arange(history.n_objects)
    top = np.array([suspect.object for suspect in suspects], np.intp)
    pieces = [
        top,
        np.array(named, np.intp),
        *(some(movers, max(1, _MOVERS // len(later))) for movers in later),
        some(member[member >= 0], _REPRESENTATIVES),  # so that small clusters are seen
        some(np.arange(history.n_objects), OBJECTS),
    ]
    everything = np.concatenate(pieces)
    rows: Rows = everything[np.sort(np.unique(everything, return_index=True)[1])][:OBJECTS]
    rng.shuffle(rows[len(top) :])
    return rows
