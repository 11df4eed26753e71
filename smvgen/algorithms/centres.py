"""The two halves of a step of any algorithm that moves centres."""

from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Codes, Floats

# A block of this many distances stays in the processor's cache.
BLOCK = 2**16


def blocks(n_objects: int, width: int) -> list[slice]:
    size = max(BLOCK // width, 256)
    return [slice(start, start + size) for start in range(0, n_objects, size)]


def nearest(points: Floats, centres: Floats) -> Codes:
    # Measuring from the centres' mean keeps the digits of data far from the origin.
    origin = centres.mean(axis=0)
    offsets = centres - origin
    half_squares = (offsets**2).sum(axis=1) / 2
    labels = np.empty(len(points), np.int32)
    for block in blocks(len(points), max(centres.shape)):
        closeness = (points[block] - origin) @ offsets.T
        closeness -= half_squares
        labels[block] = closeness.argmax(axis=1)
    return labels


def cluster_sums(points: Any, weights: Any, labels: Any, k: int) -> tuple[Any, Any]:
    """Each cluster's weighted sum and its weight, added in row order and in the points' dtype."""
    n = len(labels)
    members = sparse.csc_array((weights, labels, np.arange(n + 1, dtype=labels.dtype)), (k, n))
    sums = (members.tocsr() @ points).toarray() if sparse.issparse(points) else members @ points
    return sums, members @ np.ones_like(weights)
