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
from smvgen.geometry.space import Space, unit_rows
from smvgen.stability.design import Design, Subsample
from smvgen.stability.matching import best_in_partition, best_in_tree

DESCRIPTION = (
    "K-Means and a tree of nearest neighbours stood in for it, and each cluster is measured by "
    "the one that finds it better."
)
_NEIGHBOURS = 10
_STARTS = 3


@dataclass(frozen=True, eq=False)
class StandIn:
    points: Any
    """Coordinates in which straight lines follow the run's metric."""

    @classmethod
    def of(cls, space: Space, design: Design) -> "StandIn":
        if space.metric == "euclidean":
            return cls(space.points)
        if space.metric == "cosine":
            return cls(unit_rows(space.points))
        return cls(embed(space, design.draw(0, 0).rows))

    def matches(self, sample: Subsample) -> Floats:
        """(2, clusters): each cluster's Jaccard index with its best match, by each method."""
        points = self.points[sample.rows]
        return np.array([_by_centres(points, sample), best_in_tree(sample, _merges(points))])


def _by_centres(points: Any, sample: Subsample) -> Floats:
    """K-Means has no noise, so it is spared the objects that the labels call so."""
    members = sample.clusters != NOISE
    labels = np.full(len(members), NOISE)
    if k := len(np.unique(sample.clusters[members])):
        means = KMeans(k, n_init=_STARTS, random_state=sample.seed)
        labels[members] = means.fit_predict(points[members], None, abs(sample.weights[members]))
    return best_in_partition(sample, labels)


def _merges(points: Any) -> Iterator[tuple[int, int]]:
    n = points.shape[0]
    if n < 2:
        return
    lengths, near = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, n - 1)).fit(points).kneighbors()
    reach = lengths[:, min(1, n - 2)]
    lengths = np.maximum(lengths, np.maximum(reach[:, None], reach[near])) + 1e-300
    starts = np.arange(n + 1) * near.shape[1]
    tree = minimum_spanning_tree(
        sparse.csr_matrix((lengths.ravel(), near.ravel(), starts), (n, n))
    ).tocoo()
    order = np.argsort(tree.data, kind="stable")
    sets, node = DisjointSet(range(n)), list(range(n))
    for made, (a, b) in enumerate(
        zip(tree.row[order].tolist(), tree.col[order].tolist(), strict=True), n
    ):
        yield node[sets[a]], node[sets[b]]
        sets.merge(a, b)
        node[sets[a]] = made
