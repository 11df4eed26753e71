"""Other partitions of a judged sample, in which the clusters that must stay are as they were."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smvgen.arrays import NOISE, Flags, Floats, Rows
from smvgen.geometry.centres import membership
from smvgen.geometry.graph import SMALLEST_GROUP, Graph
from smvgen.geometry.hierarchy import agglomerate
from smvgen.structure import opinions
from smvgen.structure.judgement import Judgement
from smvgen.traces.clusters import compacted

SMOOTHING_ROUNDS = 4
SPREADING_ROUNDS = 50
# A new cluster that is this much smaller than the average is only the fringe of a kept one.
FRINGE = 10
LONE = 4
"""An object that is this many times as sparse as the clustered ones is no cluster's tail."""


@dataclass(frozen=True, eq=False)
class Proposals:
    """Each is a label for every sampled object. A kept cluster keeps its number too."""

    judged: Judgement
    kept: Flags
    """For each cluster: it loses no member."""
    pinned: Flags
    """Nor does it gain any."""

    def natural(self) -> Rows:
        """The groups that clear gaps part."""
        return self._fitted_in(self.judged.survey.groups)

    def by_links(self, count: int) -> Rows:
        """The neighbour graph's own division into so many groups."""
        return self._fitted_in(self._agreed(opinions.by_links(self.judged.survey, count)))

    def by_merging(self, count: int) -> Rows:
        """The run's own clusters, with the most closely linked ones joined until so many remain."""
        own = self._spread(self.judged.labels, self.judged.labels == NOISE)
        tree = agglomerate(self._graph, compacted(own + 1)[0])
        return self._fitted_in(self._agreed([tree.in_groups(count, SMALLEST_GROUP)]))

    @property
    def _graph(self) -> Graph:
        return self.judged.survey.graph

    @cached_property
    def _strays(self) -> Flags:
        """Noise, and members of specks, that lie in no crowd. They end as noise."""
        specks = (self.judged.sizes < SMALLEST_GROUP) & ~self.kept
        return np.asarray(self._in(specks, noise=True) & (self.judged.sparseness > LONE))

    def _in(self, clusters: Flags, noise: bool = False) -> Flags:
        return np.asarray(np.append(clusters, noise)[self.judged.labels])

    def _agreed(self, partitions: list[Rows]) -> Rows:
        """A vote of the partitions for the groups of the first, smoothed along the links."""
        first, links = partitions[0], self._graph.weights
        votes: Floats = np.zeros((len(first), first.max() + 1))
        for groups in partitions:
            shared = opinions.overlaps(first, groups, first.max() + 1)
            votes += (shared / np.maximum(shared.sum(axis=0), 1)).T[groups]
        totals = links.sum(axis=1)[:, None]
        for _ in range(SMOOTHING_ROUNDS):
            votes = links @ votes / totals
        return compacted(votes.argmax(axis=1))[0]

    def _fitted_in(self, groups: Rows) -> Rows:
        """The free objects in these groups. What is left of a kept cluster's group joins it."""
        labels = np.where(self._strays, NOISE, self.judged.labels)
        free, closed = ~self._in(self.kept) & ~self._strays, self._in(self.pinned)
        free_members = np.bincount(groups, free)
        least = max(SMALLEST_GROUP, len(labels) / opinions.sizeable_count(groups) / FRINGE)
        stands_alone = free_members > np.bincount(groups, ~closed) / 2
        stands_alone &= (free_members >= least) | self._is_apart(groups, free_members < least)
        proposed = np.where(free, groups + len(self.kept), labels)
        return self._spread(proposed, free & ~stands_alone[groups], closed)

    def _is_apart(self, groups: Rows, asked: Flags) -> Flags:
        """A rare group that hardly any link leaves is no fringe."""
        apart = np.zeros(len(asked), bool)
        for group in np.flatnonzero(asked & (np.bincount(groups) >= SMALLEST_GROUP)):
            apart[group] = self.judged.survey.is_apart(np.flatnonzero(groups == group))
        return apart

    def _spread(self, labels: Rows, waiting: Flags, closed: Flags | bool = False) -> Rows:
        """The waiting objects take the label that their links favour. Unlinked ones stay put."""
        voting, rows = np.where(waiting | closed, NOISE, labels), np.flatnonzero(waiting)
        for _ in range(SPREADING_ROUNDS):
            if not len(rows) or voting.max() == NOISE:
                break
            votes = (self._graph.weights[rows] @ membership(voting, voting.max() + 1).T).toarray()
            reached = votes.any(axis=1)
            if not reached.any():
                break
            voting[rows[reached]], rows = votes[reached].argmax(axis=1), rows[~reached]
        settled = np.where(waiting, voting, labels)
        settled[rows] = self.judged.labels[rows]
        return settled
