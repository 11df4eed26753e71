"""The two halves of any step that moves centres: the nearest one, and each cluster's sum."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from smvgen.arrays import Codes, Floats
from smvgen.geometry.blocks import cached_blocks, dense, middle

FEW_CENTRES = 128
# A tree is quicker than products from this many centres for each feature, in few dimensions.
TREE_CENTRES, TREE_DIMENSIONS = 250, 5


def nearest(points: Any, centres: Any) -> Codes:
    """For each point, dense or sparse, the nearest centre by Euclidean distance.

    Among many centres it is twice as quick if both are float32.
    """
    width, is_dense = centres.shape[1], not sparse.issparse(points)
    if is_dense and width <= TREE_DIMENSIONS and len(centres) >= TREE_CENTRES * width:
        return np.asarray(KDTree(centres).query(points, workers=-1)[1], np.int32)
    origin = middle(centres)
    offsets = centres - origin
    thresholds = (offsets**2).sum(axis=1) / 2
    # Moving every point is slow, and only those far from 0 need it to keep their digits.
    moved = is_dense and origin @ origin > 100 * np.median(thresholds)
    if not moved:
        thresholds += offsets @ origin
    found = np.empty(points.shape[0], np.int32)
    for block in cached_blocks(len(found), max(len(centres), width * is_dense)):
        rows = points[block] - origin if moved else points[block]
        if len(centres) <= FEW_CENTRES:
            found[block] = highest(offsets @ rows.T - thresholds[:, None])
        else:
            closeness = rows @ offsets.T
            closeness -= thresholds
            found[block] = closeness.argmax(axis=1)
    return found


def highest(scores: Floats) -> Any:
    """`argmax` over the first axis, in a fraction of its time when that axis is short."""
    ranks = np.arange(len(scores), 0, -1, dtype=np.min_scalar_type(len(scores)))
    return len(scores) - ((scores == scores.max(axis=0)) * ranks[:, None]).max(axis=0)


def membership(codes: Any, k: int) -> Any:
    """Sparse (k, objects): 1 where the object is in the cluster. Noise is in none."""
    if codes.max(initial=-1) >= k:  # SciPy would write past the end of its arrays
        raise ValueError(f"A code is not below {k}.")
    inside = codes >= 0
    starts = np.append(0, np.cumsum(inside))
    return sparse.csc_array((np.ones(starts[-1]), codes[inside], starts), (k, len(codes)))


def cluster_sums(values: Any, codes: Any, k: int) -> tuple[Any, Floats]:
    """(k, columns), sparse if the values are, and each cluster's size. Noise is left out."""
    members = membership(codes, k)
    sizes = np.bincount(members.indices, minlength=k).astype(np.float64)
    return (members.tocsr() if sparse.issparse(values) else members) @ values, sizes


def cluster_means(values: Any, codes: Any, k: int) -> Floats:
    """Dense (k, columns). An empty cluster gets zeros."""
    sums, sizes = cluster_sums(values, codes, k)
    return np.asarray(dense(sums) / np.maximum(sizes, 1)[:, None])
