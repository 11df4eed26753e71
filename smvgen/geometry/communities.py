"""Communities of a graph, by Louvain's method (Blondel et al., 2008).

Nodes move many at a time, so that a sweep is a few sparse products and no loop over nodes. As in
Leiden's method, a community that falls apart is divided, so every community is connected.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from smvgen.arrays import Codes, Floats, Rows
from smvgen.geometry.centres import membership

# Neighbours that all moved at once would swap places for ever, so they take turns.
TURNS = 8
MOST_SWEEPS = 12
# On a large graph the last few moves cost whole sweeps, and change little.
SETTLED_SHARE = 0.002


def communities(graph: Any, resolution: float, random: np.random.Generator) -> Codes:
    """A community for each node of a symmetric graph, the largest first.

    They raise modularity: the weight within communities, less `resolution` times what chance gives.
    """
    levels, parents = [sparse.csr_array(graph, dtype=np.float64)], []
    while True:
        nodes = np.arange(levels[-1].shape[0])
        groups = _improved(levels[-1], nodes, resolution, random)
        if groups.max() == nodes[-1]:
            break
        parents.append(groups)
        levels.append(_merged(levels[-1], groups))
    # An early merger may have put a node on the wrong side of a later border.
    for level, parent in zip(levels[-2::-1], parents[::-1], strict=True):
        groups = _improved(level, groups[parent], resolution, random)
    by_size = np.argsort(-np.bincount(groups), kind="stable")
    return np.argsort(by_size).astype(np.int32)[groups]


def _improved(graph: Any, start: Rows, resolution: float, random: np.random.Generator) -> Rows:
    """Moves each node to its best community, until few want to move."""
    n, groups = len(start), start.copy()
    degrees = graph.sum(axis=1)
    links = graph - sparse.diags_array(graph.diagonal())
    unsettled = np.diff(links.indptr) > 0
    for _ in range(MOST_SWEEPS):
        waiting = random.permutation(np.flatnonzero(unsettled))
        if len(waiting) <= SETTLED_SHARE * n:
            break
        for nodes in np.array_split(waiting, min(_turns(n), len(waiting))):
            best = _best_groups(links[nodes], nodes, groups, degrees, resolution)
            movers = nodes[best != groups[nodes]]
            groups[nodes], unsettled[nodes] = best, False
            unsettled[links[movers].indices] = True
    return _connected(links, groups)


def _turns(n_nodes: int) -> int:
    """A few heavy nodes decide a small graph's result, so there nearly each has its own turn."""
    return 4 * TURNS if n_nodes <= 200 else TURNS


def _best_groups(links: Any, nodes: Rows, groups: Rows, degrees: Floats, resolution: float) -> Rows:
    """For each node, the group of a neighbour that gains most by it, or else its own."""
    ties = links @ membership(groups, len(groups)).T
    starts, askers = ties.indptr[:-1], np.repeat(np.arange(len(nodes)), np.diff(ties.indptr))
    own, masses = groups[nodes], np.bincount(groups, degrees)
    chance = resolution * degrees[nodes] / degrees.sum()
    gains = ties.data - chance[askers] * masses[ties.indices]

    at_home = ties.indices == own[askers]
    staying = np.bincount(askers[at_home], ties.data[at_home], len(nodes))
    staying = staying - chance * (masses[own] - degrees[nodes])

    highest = np.maximum.reduceat(gains, starts)
    winners = np.where(gains == highest[askers], ties.indices, len(groups))
    better = highest > staying + 1e-12 * degrees[nodes]
    return np.where(better, np.minimum.reduceat(winners, starts), own)


def _connected(links: Any, groups: Rows) -> Rows:
    inner = links.copy()
    inner.data = np.repeat(groups, np.diff(links.indptr)) == groups[links.indices]
    inner.eliminate_zeros()
    return np.asarray(connected_components(inner, directed=False)[1], np.intp)


def _merged(graph: Any, groups: Rows) -> Any:
    """The graph that has a node for each group."""
    members = membership(groups, groups.max() + 1)
    return sparse.csr_array(members.tocsr() @ (graph @ members.T))
