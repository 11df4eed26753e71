"""Builds groups on the neighbour graph by joining the most closely linked parts first."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Rows
from smvgen.geometry.neighbours import Graph

UPHILL_NEIGHBOURS = 4


@dataclass(frozen=True, eq=False)
class Tree:
    leaves: Rows
    """A leaf for each point."""
    joins: list[tuple[int, int]]
    """In order. Each makes a node, numbered on from the leaves."""
    sizes: list[int]

    def groups(self, at_least: int = 0) -> Rows:
        """A label for each point, with the last joins undone to give this many sizeable groups."""
        smallest = len(self.leaves) / max(at_least, 1) / 6
        joined = {node for pair in self.joins for node in pair}
        count = sum(size >= smallest and n not in joined for n, size in enumerate(self.sizes))
        label = list(range(len(self.sizes)))
        for node, (first, second) in zip(
            reversed(label.copy()), reversed(self.joins), strict=False
        ):
            if count < at_least and min(self.sizes[first], self.sizes[second]) >= smallest:
                count += 1
            else:
                label[first] = label[second] = label[node]
        return renumbered(np.array(label)[self.leaves])


def agglomerate(
    graph: Graph,
    parts: Rows,
    apart: Callable[[Rows, Rows], bool] | None = None,
    within: Rows | None = None,
) -> Tree:
    """Average linkage on the links that stay `within` a label, but for parts that stay `apart`.

    Two parts that were kept apart are asked about again whenever one of them has grown.
    """
    rows = members(parts)
    ties = _ties(graph, parts, within)
    queue = [
        (-tie / (len(rows[first]) * len(rows[second])), first, second)
        for first, own in ties.items()
        for second, tie in own.items()
        if first < second
    ]
    heapq.heapify(queue)
    joins, sizes = [], [len(part) for part in rows]
    while queue:
        _, first, second = heapq.heappop(queue)
        if first not in ties or second not in ties or (apart and apart(rows[first], rows[second])):
            continue
        node = len(rows)
        joins.append((first, second))
        rows.append(np.concatenate([rows[first], rows[second]]))
        sizes.append(len(rows[node]))
        rows[first] = rows[second] = rows[node][:0].copy()
        others = (ties.pop(first).keys() | ties.pop(second).keys()) - {first, second}
        ties[node] = {}
        for other in others:
            tie = ties[other].pop(first, 0.0) + ties[other].pop(second, 0.0)
            ties[other][node] = ties[node][other] = tie
            heapq.heappush(queue, (-tie / (sizes[other] * sizes[node]), other, node))
    return Tree(parts, joins, sizes)


def basins(graph: Graph) -> Rows:
    """Small parts to start from: each point follows a close, denser neighbour up to a peak."""
    own = np.arange(len(graph))
    choices = np.column_stack([own, graph.links[:, :UPHILL_NEIGHBOURS]])
    # Among duplicates the most chosen one is the peak, or each would be a part of its own.
    depth = np.lexsort((-np.bincount(choices.ravel()), graph.spacing)).argsort()
    uphill = choices[own, (depth[choices] < depth[:, None]).argmax(axis=1)]
    while (uphill[uphill] != uphill).any():
        uphill = uphill[uphill]
    return renumbered(uphill)


def smoothed(graph: Graph, labels: Rows) -> Rows:
    """Straighten ragged borders: each point takes the label that its neighbours favour."""
    voters = np.column_stack([labels, labels[graph.links]])
    weights = np.column_stack([np.ones(len(graph)) / 2, graph.shared])
    votes = np.einsum("ijk,ik->ij", voters[:, :, None] == voters[:, None, :], weights)
    return renumbered(voters[np.arange(len(graph)), votes.argmax(axis=1)])


def members(labels: Rows) -> list[Rows]:
    """The rows of each label."""
    order, ends = np.argsort(labels, kind="stable"), np.bincount(labels).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def renumbered(labels: Rows) -> Rows:
    """Numbered from 0 in order of first appearance, so that names decide no ties."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[inverse])


def _ties(graph: Graph, parts: Rows, within: Rows | None) -> dict[int, dict[int, float]]:
    """The summed weight of the links between each two parts. Short links in a crowd weigh most."""
    crossing = parts[graph.links] != parts[:, None]
    if within is not None:
        crossing &= within[graph.links] == within[:, None]
    row, rank = np.nonzero(crossing)
    weights = (graph.shared[row, rank] / (graph.lengths[row, rank] + 0.3 * graph.spacing[row])) ** 2
    count = int(parts.max()) + 1
    here, there = parts[row], parts[graph.links[row, rank]]
    keys = np.minimum(here, there) * count + np.maximum(here, there)
    pairs, inverse = np.unique(keys, return_inverse=True)
    ties: dict[int, dict[int, float]] = {part: {} for part in range(count)}
    for pair, tie in zip(pairs.tolist(), np.bincount(inverse, weights).tolist(), strict=True):
        first, second = divmod(pair, count)
        ties[first][second] = ties[second][first] = tie
    return ties
