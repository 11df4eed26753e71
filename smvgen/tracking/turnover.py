"""Who stayed, moved, joined and left, between two periods with ids."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smvgen.arrays import Codes, Flags
from smvgen.traces.history import Name
from smvgen.tracking import members
from smvgen.tracking.members import ABSENT, Packed
from smvgen.tracking.periods import Period, Turnover


@dataclass(frozen=True, eq=False)
class Overlap:
    """Clusters are places among the lasting names."""

    ids: Any
    """Of the later period."""
    before: Codes
    """For each of those, its cluster in the earlier period, or ABSENT."""
    left: Any
    """The earlier period's members that the later one lacks."""

    @classmethod
    def of(cls, earlier: Period, ids: Any) -> "Overlap":
        theirs = earlier.members.unpacked()
        places = members.places_among(ids, theirs["id"].combine_chunks())
        gone = members.valid(theirs["id"])
        gone[places[places >= 0]] = False
        before = np.where(places >= 0, members.codes_in(theirs)[places], ABSENT)
        return cls(ids, before.astype(np.int32), theirs.filter(gone))

    @property
    def shared(self) -> Flags:
        return np.asarray(self.before != ABSENT)


def with_turnover(period: Period, overlap: Overlap, now: Codes, names: tuple[Name, ...]) -> Period:
    before, shared, left = overlap.before, overlap.shared, overlap.left
    changed = (before != now) & members.valid(overlap.ids)
    stayed, moved, joined = (
        int(flags.sum()) for flags in (shared & ~changed, shared & changed, ~shared & changed)
    )
    period = replace(period, turnover=Turnover(stayed, moved, joined, len(left)))
    if not shared.any():
        return period
    moves = Packed.of(
        id=members.concatenated(overlap.ids.filter(changed), left["id"]),
        before=np.append(before[changed], members.codes_in(left)),
        after=np.append(now[changed], np.full(len(left), ABSENT, np.int32)),
    )
    flowing = (before >= 0) & (now >= 0)
    pairs = before[flowing].astype(np.int64) * len(names) + now[flowing]
    flows = tuple(
        (names[pair // len(names)], names[pair % len(names)], int(count))
        for pair, count in zip(*np.unique(pairs, return_counts=True), strict=True)
    )
    return replace(period, moves=moves, flows=flows)
