"""A new period beside the lineage, and which of its clusters are which of the period before.

Here a code is a place among one period's clusters, and a Group holds such places.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from smvgen import limits
from smvgen.arrays import NOISE, Floats
from smvgen.errors import InputError
from smvgen.traces import Trace
from smvgen.traces.clusters import final_clusters
from smvgen.tracking import members
from smvgen.tracking.periods import Lineage, Standing
from smvgen.tracking.places import groups_by_place
from smvgen.tracking.pool import Group, Pool
from smvgen.tracking.shared import groups_by_ids
from smvgen.tracking.snapshot import in_one_space, snapshot_of
from smvgen.tracking.turnover import Overlap

MOST_CLUSTERS = 1_000


@dataclass(frozen=True, eq=False)
class Observed:
    """One period's run."""

    name: str
    key: str
    trace: Trace
    standings: Sequence[Standing]
    """For each final cluster that has objects, in the order of their codes."""
    warnings: Sequence[str] = ()
    """What its own report says against using its clusters."""
    reading: Sequence[str] = ()
    """Sentences on its features, scaling and distance."""


class Arrival:
    def __init__(self, past: Lineage, trace: Trace) -> None:
        self.past, self.place = past, len(past.periods)
        self.own_names, self.codes = final_clusters(trace.history)
        limits.require_within(len(self.own_names), MOST_CLUSTERS, "clusters in a period")
        self.sizes = np.bincount(self.codes[self.codes >= 0])
        self.snapshot = snapshot_of(trace, self.codes) if self.own_names else None
        self.ids = members.real_ids(trace.source)
        last = past.periods[-1] if past.periods else None
        self.earlier = last.clusters if last else ()
        self.overlap = None
        if last and last.has_ids and self.ids is not None:
            self.overlap = Overlap.of(last, self.ids)
        self.pools: dict[int, Pool] = {}

    def pool_with(self, place: int) -> Pool:
        """This period and an earlier one in one space."""
        before = self.past.snapshots.get(place)
        if before is None or self.snapshot is None:
            raise InputError(
                "It cannot be compared with the period before. A distance matrix, or a Pipeline's "
                "unnamed output, means nothing in another period, and no ids link their clusters."
            )
        if place not in self.pools:
            self.pools[place] = in_one_space(before, self.snapshot)
        return self.pools[place]

    def groups(self) -> list[Group]:
        """Each side starts with the name's keeper: the largest, or of equals the oldest."""
        if not (self.earlier and self.own_names):
            return []
        sizes = np.array([*(cluster.size for cluster in self.earlier), *self.sizes], np.float64)
        groups = self._by_ids(sizes)
        try:
            groups = groups_by_place(self.pool_with(self.place - 1), groups)
        except InputError:
            if not groups:
                raise
        ages = [self.past.names.index(cluster.name) for cluster in self.earlier]
        namesakes = self._namesakes(groups)
        others = [code not in namesakes for code in range(len(sizes))]
        ranks = list(zip(others, -sizes, [*ages, *range(len(self.sizes))], strict=True))
        by_size = [[sorted(side, key=ranks.__getitem__) for side in group] for group in groups]
        first = len(self.earlier)
        return [Group(before, [code - first for code in after]) for before, after in by_size]

    def _namesakes(self, groups: list[Group]) -> set[int]:
        """Those with one word for a name on both sides of their group, if words last here.

        They do if the clusters that just go on keep theirs. A refit's "c1" and "c2" do not.
        """
        names = [*(cluster.name for cluster in self.earlier), *self.own_names]
        going_on = [(*old, *new) for old, new in groups if len(old) == len(new) == 1]
        worded = [(old, new) for old, new in going_on if isinstance(names[new], str)]
        if not worded or any(names[old] != names[new] for old, new in worded):
            return set()
        pairs = (pair for group in groups for pair in product(*group))
        same = [(x, y) for x, y in pairs if names[x] == names[y] and isinstance(names[x], str)]
        return {code for pair in same for code in pair}

    def _by_ids(self, sizes: Floats) -> list[Group]:
        if self.overlap is None or not (shared := self.overlap.shared).any():
            return []
        codes = {cluster.name: code for code, cluster in enumerate(self.earlier)}
        lookup = np.array([*(codes.get(name, NOISE) for name in self.past.names), NOISE], np.int32)
        before = lookup[self.overlap.before[shared]]
        return groups_by_ids(before, self.codes[shared], sizes, len(self.earlier))
