"""Each cluster's Jaccard index with its best match among what a refit found."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import NOISE, Floats
from smvgen.stability.design import Subsample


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
    weights, sizes = abs(sample.weights).tolist(), _sizes(sample)
    size_of, best = sizes.tolist(), [0.0] * sample.n_clusters
    contents: list[dict[int, float]] = [
        {} if cluster == NOISE else {cluster: weight}
        for cluster, weight in zip(sample.clusters.tolist(), weights, strict=True)
    ]
    for leaf in contents:
        for cluster, weight in leaf.items():
            best[cluster] = max(best[cluster], weight / size_of[cluster])
    for first, second in merges:
        fewer, more = sorted((contents[first], contents[second]), key=len)
        total = weights[first] + weights[second]
        # A cluster that is on one side alone can only match the merged branch less well.
        for cluster, weight in fewer.items():
            common = more[cluster] = more.get(cluster, 0) + weight
            best[cluster] = max(best[cluster], common / (size_of[cluster] + total - common))
        contents.append(more)
        weights.append(total)
    return _where_drawn(np.array(best), sizes)


def _sizes(sample: Subsample) -> Floats:
    sizes = np.bincount(sample.clusters - NOISE, abs(sample.weights), sample.n_clusters + 1)
    return np.asarray(sizes[1:], np.float64)


def _where_drawn(best: Floats, sizes: Floats) -> Floats:
    # Sums of weights in two orders can put a perfect match a rounding error away from 1.
    return np.where(sizes > 0, best.round(12), np.nan)
