"""The graph of nearest neighbours, on which gaps are sought."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from smvgen.arrays import Flags, Floats, Rows

KEPT = 30
LINKED = 15
# A neighbour that is this many times as far as the one before it lies beyond a gap.
JUMP = 3
CHAINED = 3
SMALLEST_GROUP = 5


@dataclass(frozen=True, eq=False)
class Graph:
    points: Floats
    near: Rows
    """(points, up to KEPT): the other points, the nearest first."""
    lengths: Floats
    inner_cuts: dict[bytes, Rows] = field(default_factory=dict, repr=False)
    """Kept by `gaps`, since a set meets each of its neighbours in turn."""

    @classmethod
    def of(cls, points: Floats, distances: Floats | None = None) -> "Graph":
        """`distances` among the points, if given, overrule the coordinates."""
        from sklearn.neighbors import NearestNeighbors

        if len(points) == 1:
            return cls(points, np.zeros((1, 1), np.intp), np.zeros((1, 1)))
        search = NearestNeighbors(n_neighbors=min(KEPT, len(points) - 1))
        if distances is None:
            search.set_params(algorithm="kd_tree" if points.shape[1] <= 5 else "brute").fit(points)
        else:
            search.set_params(metric="precomputed").fit(distances)
        lengths, near = search.kneighbors()
        return cls(points, near, lengths)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def linked(self) -> int:
        """How many links a point has. In small data, more would reach past every group."""
        return min(LINKED, max(len(self) // 6, min((len(self) - 1) // 2, 4), 1))

    @cached_property
    def spacing(self) -> Floats:
        """The mean distance from each point to its nearest neighbours."""
        return np.asarray(self.lengths[:, : self.linked].mean(axis=1) + 1e-12)

    @cached_property
    def clump_sizes(self) -> Rows:
        """How many neighbours of each point come before the last jump in distance, or 0."""
        jumps = self.lengths[:, 1:] > JUMP * self.lengths[:, :-1]
        return np.asarray((jumps * np.arange(1, self.near.shape[1])).max(axis=1, initial=0))

    @cached_property
    def weights(self) -> Any:
        """Symmetric and sparse. A short link whose ends share their neighbours weighs most."""
        links, lengths = self.near[:, : self.linked], self.lengths[:, : self.linked]
        circles = np.column_stack([np.arange(len(self)), links]).astype(np.int32)
        theirs = circles[links]
        common = np.zeros(theirs.shape, dtype=bool)
        for member in circles.T:
            common |= theirs == member[:, None, None]
        # Long links, for their place, are what joins thin curves that run side by side.
        local = self.lengths[:, :SMALLEST_GROUP].mean(axis=1, keepdims=True) + 1e-12
        shortness = np.exp(-2 * np.minimum(lengths / local, 20))
        # Capped, so that a pile of equal points does not outweigh everything else.
        crowding = np.minimum(np.median(self.spacing) / self.spacing, 10)[:, None]
        weights = common.mean(axis=2) ** 2 * shortness * crowding * ~self._beyond_gap()
        weights[self._side_by_side(links)] = 0
        starts = np.arange(len(self) + 1) * self.linked
        directed = sparse.csr_array((weights.ravel(), links.ravel(), starts), (len(self),) * 2)
        return directed + directed.T

    def _side_by_side(self, links: Rows) -> Flags:
        """Links between curves that the very nearest neighbours never join, over a long way."""
        chained = self.near[:, :CHAINED]
        starts = np.arange(len(self) + 1) * chained.shape[1]
        steps = sparse.csr_array((np.ones(chained.size), chained.ravel(), starts), (len(self),) * 2)
        chains = connected_components(steps, directed=False)[1].astype(np.intp)
        own, theirs = chains[:, None], chains[links]
        long = np.bincount(chains) >= KEPT
        between = (own != theirs) & long[own] & long[theirs]
        pairs = (np.minimum(own, theirs) * len(self) + np.maximum(own, theirs))[between]
        _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        # Where a chance gap breaks one curve, only the links of its two ends cross it.
        between[between.copy()] = counts[pair] > LINKED**2
        return np.asarray(between)

    def _beyond_gap(self) -> Flags:
        clump = self.clump_sizes[:, None]
        return np.asarray((clump >= SMALLEST_GROUP - 1) & (np.arange(self.linked) >= clump))
