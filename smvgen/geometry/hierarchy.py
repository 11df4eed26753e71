"""Builds groups on the neighbour graph by joining the most closely linked parts first."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from smvgen.arrays import Codes, Floats, Rows
from smvgen.geometry.centres import membership
from smvgen.geometry.graph import Graph


@dataclass(frozen=True, eq=False)
class Hierarchy:
    leaves: Rows
    """A leaf for each point."""
    joins: list[tuple[int, int]]
    """In order. Each makes a node, numbered on from the leaves."""
    strengths: list[float]
    """The weight of the links in each join, over what parts of those sizes have by chance."""
    sizes: list[int]
    """Of each node."""

    def at_strength(self, least: float = 0) -> Rows:
        """A label for each point, with the weaker joins undone."""
        return self._groups([strength >= least for strength in self.strengths])

    def in_groups(self, count: int, smallest: float) -> Rows:
        """A label for each point, with the last joins undone to give this many sizeable groups."""
        joined = {node for pair in self.joins for node in pair}
        apart = sum(size >= smallest and n not in joined for n, size in enumerate(self.sizes))
        sizeable = [min(self.sizes[a], self.sizes[b]) >= smallest for a, b in self.joins]
        kept = np.ones(len(self.joins), bool)
        kept[np.flatnonzero(sizeable)[::-1][: max(count - apart, 0)]] = False
        return self._groups(kept.tolist())

    def _groups(self, kept: list[bool]) -> Rows:
        label = list(range(len(self.sizes)))
        for place in reversed(range(len(self.joins))):
            if kept[place]:
                first, second = self.joins[place]
                label[first] = label[second] = label[place - len(self.joins)]
        return renumbered(np.array(label)[self.leaves])


def leaves_of(graph: Graph, lots: Floats) -> Rows:
    """Small parts to start from, grown along strong links from the points with the lowest lots."""
    count = min(len(graph) // 3 + 1, 500 + len(graph) // 12)
    seeds = np.argsort(lots, kind="stable")[:count]
    lengths = graph.weights.power(-1)
    lengths.indices, lengths.indptr = lengths.indices.astype("i4"), lengths.indptr.astype("i4")
    sources = dijkstra(lengths, indices=seeds, min_only=True, return_predecessors=True)[2]
    unreached = len(graph) + connected_components(lengths, directed=False)[1]
    return smoothed(graph, renumbered(np.where(sources < 0, unreached, sources)))


def agglomerate(
    graph: Graph, leaves: Rows, apart: Callable[[Rows, Rows], bool] | None = None
) -> Hierarchy:
    """Average linkage on the links, but for parts that stay `apart`.

    Two parts that were kept apart are asked about again whenever one of them has grown.
    """
    rows, parts = members(leaves), membership(leaves, leaves.max() + 1)
    sizes = [len(part) for part in rows]
    by_chance = graph.weights.sum() / len(graph) ** 2
    between = sparse.triu(parts @ graph.weights @ parts.T, 1).tocoo()
    ties: dict[int, dict[int, float]] = {part: {} for part in range(len(rows))}
    queue: list[tuple[float, int, int]] = []

    def tie(first: int, second: int, weight: float) -> None:
        ties[first][second] = ties[second][first] = weight
        heapq.heappush(queue, (-weight / (sizes[first] * sizes[second]), first, second))

    for link in zip(between.row.tolist(), between.col.tolist(), between.data.tolist(), strict=True):
        tie(*link)
    joins, strengths = [], []
    while queue:
        weakness, first, second = heapq.heappop(queue)
        if first not in ties or second not in ties or (apart and apart(rows[first], rows[second])):
            continue
        node = len(rows)
        joins.append((first, second))
        strengths.append(-weakness / by_chance)
        rows.append(np.concatenate([rows[first], rows[second]]))
        sizes.append(len(rows[node]))
        others = (ties.pop(first).keys() | ties.pop(second).keys()) - {first, second}
        ties[node] = {}
        for other in others:
            tie(other, node, ties[other].pop(first, 0.0) + ties[other].pop(second, 0.0))
    return Hierarchy(leaves, joins, strengths, sizes)


def smoothed(graph: Graph, labels: Rows) -> Rows:
    """Straightens ragged borders: twice, each point takes the label that its links favour."""
    for _ in range(2):
        votes = graph.weights @ membership(labels, labels.max() + 1).T
        voters = np.repeat(np.arange(len(graph)), np.diff(votes.indptr))
        winners = votes.data == np.maximum.reduceat(votes.data, votes.indptr[:-1])[voters]
        labels = np.empty_like(labels)
        labels[voters[winners]] = votes.indices[winners]
    return renumbered(labels)


def members(labels: Rows | Codes) -> list[Rows]:
    """The rows of each label."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])


def renumbered(labels: Rows) -> Rows:
    """Numbered from 0 in order of first appearance, so that names decide no ties."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[inverse])
