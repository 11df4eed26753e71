"""Each cluster's Jaccard index with its best match among what a refit found."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import NOISE, Floats
from smvgen.stability.design import Subsample

# A tree has so many twigs that one of them would match any handful of neighbours.
SMALLEST_BRANCH = 8


class _Branch(NamedTuple):
    rows: int
    weight: float
    contents: dict[int, float]
    """The weight of each cluster in it."""


def best_in_partition(sample: Subsample, labels: NDArray[Any]) -> Floats:
    """`labels` are whole numbers. Negative ones are noise, which matches no cluster."""
    weights, sizes = abs(sample.weights), _sizes(sample)
    found = labels >= 0
    groups = np.unique(labels[found], return_inverse=True)[1]
    group_sizes = np.bincount(groups, weights[found])
    members = sample.clusters[found] != NOISE
    cells, cell_of = np.unique(
        groups[members] * sample.n_clusters + sample.clusters[found][members], return_inverse=True
    )
    common = np.bincount(cell_of, weights[found][members])
    group, cluster = np.divmod(cells, sample.n_clusters)
    best = np.zeros(sample.n_clusters)
    np.maximum.at(best, cluster, common / (sizes[cluster] + group_sizes[group] - common))
    return _where_drawn(best, sizes)


def best_in_tree(sample: Subsample, merges: Iterable[tuple[int, int]]) -> Floats:
    """The match may be any branch. As in SciPy, merge i makes the node len(rows) + i."""
    sizes = _sizes(sample)
    size_of, best = sizes.tolist(), [0.0] * sample.n_clusters
    branches = [
        _Branch(1, weight, {} if cluster == NOISE else {cluster: weight})
        for cluster, weight in zip(
            sample.clusters.tolist(), abs(sample.weights).tolist(), strict=True
        )
    ]
    for first, second in merges:
        small, large = sorted((branches[first], branches[second]), key=lambda side: side.rows)
        merged = _Branch(small.rows + large.rows, small.weight + large.weight, large.contents)
        for cluster, weight in small.contents.items():
            merged.contents[cluster] = merged.contents.get(cluster, 0) + weight
        branches.append(merged)
        if merged.rows < SMALLEST_BRANCH:
            continue
        # A cluster that gained nothing matches the merged branch less well than it did the side.
        for cluster in (small if large.rows >= SMALLEST_BRANCH else merged).contents:
            common = merged.contents[cluster]
            best[cluster] = max(best[cluster], common / (size_of[cluster] + merged.weight - common))
    return _where_drawn(np.array(best), sizes)


def _sizes(sample: Subsample) -> Floats:
    sizes = np.bincount(sample.clusters - NOISE, abs(sample.weights), sample.n_clusters + 1)
    return np.asarray(sizes[1:], np.float64)


def _where_drawn(best: Floats, sizes: Floats) -> Floats:
    # Sums of weights in two orders can put a perfect match a rounding error away from 1.
    return np.where(sizes > 0, best.round(12), np.nan)
