"""The parameters that must change if an estimator is to do on a sample what it did on all rows."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from smvgen.arrays import Rows
from smvgen.stability.design import HALF, Subsample

# Numbers of objects that stand for a density or a size, and the least that each may become.
# With clusters of under five objects, HDBSCAN finds groups in any chance clump.
_COUNTS = {"min_samples": 2, "min_cluster_size": 5, "max_cluster_size": 2, "min_bin_freq": 1}
# A density that is estimated from fewer neighbours than this is mostly chance.
_FEWEST_NEIGHBOURS = 10
# With fewer links from each object, a neighbour graph falls apart by chance.
_FEWEST_LINKS = 7
_STARTS = ("init", "means_init", "weights_init", "precisions_init")


def least_share(parameters: Mapping[str, Any]) -> float:
    """How far the data can be thinned before the estimator's idea of "near" stops working."""
    if parameters.get("linkage") == "single" and parameters.get("distance_threshold"):
        return HALF
    counts = [parameters.get(name) for name in ("min_samples", "min_cluster_size")]
    return max((_FEWEST_NEIGHBOURS / int(n) for n in counts if isinstance(n, Integral)), default=0)


def without_given_start(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Refits that all began at the same centres would stay near them, even in a plain cloud."""
    given = [name for name in _STARTS if np.ndim(parameters.get(name, 0))]
    return {name: "k-means++" if name == "init" else None for name in given}


def for_sample(parameters: Mapping[str, Any], sample: Subsample) -> dict[str, Any]:
    """The changes to the parameters, which are known by the names that scikit-learn gives them."""
    changes: dict[str, Any] = {}
    size = len(sample.rows)
    for name, value in parameters.items():
        if name.split("__")[-1] == "random_state":
            changes[name] = sample.seed
        elif name in _COUNTS and isinstance(value, Integral):
            changes[name] = _thinned(int(value), sample.share, _COUNTS[name])
        elif name in ("n_clusters", "n_components") and isinstance(value, Integral):
            changes[name] = min(int(value), size)
        elif name == "n_neighbors" and isinstance(value, Integral):
            changes[name] = min(_thinned(int(value), sample.share, _FEWEST_LINKS), size - 1)
        elif name == "connectivity" and np.ndim(value) == 2:
            changes[name] = _contracted(value, sample.rows)
        elif name == "preference" and value is not None:
            # An exemplar's price is weighed against a sum over its members.
            own = value if isinstance(value, Real) else np.asarray(value)[sample.rows]
            changes[name] = own * sample.share
        elif name == "distance_threshold" and value and parameters.get("linkage") == "ward":
            # Ward's distance between two clusters grows with the root of their sizes.
            changes[name] = value * math.sqrt(sample.share)
    return changes


def _thinned(count: int, share: float, least: int) -> int:
    """An object counts itself, and it is always there."""
    return min(count, max(least, 1 + round((count - 1) * share)))


def _contracted(connectivity: Any, rows: Rows) -> Any:
    """The graph on `rows`. Each other object joins the nearest of them and brings its links.

    Only keeping the links among `rows` would break the graph into crumbs.
    """
    graph = sparse.csr_matrix(connectivity) != 0
    *_, nearest = dijkstra(
        graph, False, rows, return_predecessors=True, unweighted=True, min_only=True
    )
    position = np.zeros(graph.shape[0], np.int32)
    position[rows] = np.arange(len(rows))
    ends = nearest[np.array(graph.nonzero())]
    first, second = position[ends[:, (ends >= 0).all(axis=0)]]
    return sparse.csr_matrix((np.ones(len(first)), (first, second)), (len(rows), len(rows)))
