"""What is refitted when only the labels are known: a method for round clusters, and one for any."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors

from smvgen.arrays import NOISE, Floats
from smvgen.geometry.embedding import embed
from smvgen.geometry.space import Space
from smvgen.stability.design import Design, Subsample
from smvgen.stability.matching import best_in_partition, best_in_tree

DESCRIPTION = (
    "K-Means and a tree of nearest neighbours stood in for it, and each cluster is measured by "
    "the one that finds it better."
)
_NEIGHBOURS = 10
_FOUND = 0.98
_STARTS = 3
# Values x clusters in a sample. Above it, K-Means gets one start.
_CHEAP_START = 200_000


@dataclass(frozen=True, eq=False)
class StandIn:
    points: Any
    """Coordinates in which straight lines follow the run's metric."""

    @classmethod
    def of(cls, space: Space, design: Design) -> "StandIn":
        straight = space.straight()
        if straight and straight.power == 2:
            return cls(straight.points)
        return cls(embed(space, design.draw(0, 0).rows))

    def matches(self, sample: Subsample) -> Floats:
        """(2, clusters): each cluster's Jaccard index with its best match, by each method."""
        points = self.points[sample.rows]
        by_centres = _by_centres(points, sample)
        if not (by_centres < _FOUND).any():  # the tree costs far more, and could add little
            return np.array([by_centres, by_centres])
        return np.array([by_centres, best_in_tree(sample, _merges(points))])


def _by_centres(points: Any, sample: Subsample) -> Floats:
    k = max(len(np.unique(sample.clusters[sample.clusters != NOISE])), 1)
    starts = _STARTS if points.size * k <= _CHEAP_START else 1
    means = KMeans(k, n_init=starts, random_state=sample.seed)
    return best_in_partition(sample, means.fit_predict(points, None, abs(sample.weights)))


def _merges(points: Any) -> Iterator[tuple[int, int]]:
    """Single linkage along the links to near neighbours, with the densest places first."""
    n = points.shape[0]
    if n <= _NEIGHBOURS:
        return
    tree = minimum_spanning_tree(_reachability(points)).tocoo()
    links = np.column_stack([tree.row, tree.col])[np.argsort(tree.data, kind="stable")]
    joined, branch_of = DisjointSet(range(n)), list(range(n))
    for branch, (first, second) in enumerate(links.tolist(), n):
        yield branch_of[joined[first]], branch_of[joined[second]]
        joined.merge(first, second)
        branch_of[joined[first]] = branch


def _reachability(points: Any) -> Any:
    """As in HDBSCAN, links are long where objects are sparse, so that strays build no bridges."""
    n = points.shape[0]
    lengths, near = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(points).kneighbors()
    spacing = lengths[:, 1]
    lengths = np.maximum(lengths, np.maximum(spacing[:, None], spacing[near]))
    lengths += np.finfo(float).tiny  # to SciPy, a length of 0 is no link
    starts = np.arange(n + 1) * _NEIGHBOURS
    return sparse.csr_matrix((lengths.ravel(), near.ravel(), starts), (n, n))
