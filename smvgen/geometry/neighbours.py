"""Nearest neighbours among Euclidean points."""

import numpy as np
from scipy.spatial import KDTree

from smvgen.arrays import Floats, Rows
from smvgen.geometry.distances import chunks

TREE_DIMENSIONS = 5
BLOCK_PAIRS = 2**20


def nearest(targets: Floats, queries: Floats) -> Rows:
    """For each query, the nearest target, or one as near to within single precision."""
    if targets.shape[1] <= TREE_DIMENSIONS:
        return np.asarray(KDTree(targets).query(queries, workers=-1)[1])
    # One more column lets the product add the targets' squared lengths too.
    wide = np.vstack([-2 * targets.T, (targets**2).sum(axis=1)]).clip(-1e18, 1e18).astype("f4")
    found = np.empty(len(queries), dtype=np.intp)
    for block in chunks(len(queries), BLOCK_PAIRS // len(targets)):
        rows = np.ones((block.stop - block.start, len(wide)), dtype="f4")
        rows[:, :-1] = queries[block].clip(-1e9, 1e9)
        found[block] = (rows @ wide).argmin(axis=1)
    return found
