"""The indices that Huang et al. (2014) compare their verdict with. nan is undefined."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log, nan, prod, sqrt
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from smvgen.arrays import NOISE, PENDING, Codes, Floats, Rows
from smvgen.errors import InputError
from smvgen.geometry.blocks import cached_blocks
from smvgen.geometry.centres import cluster_sums
from smvgen.geometry.space import Space, unit_rows
from smvgen.traces.spelling import encode_classes

BLOCK_VALUES = 2**18
DENSE_VALUES = 2**24


@dataclass(frozen=True)
class Threshold:
    direction: Literal["above", "below"]
    limit: float

    def passes(self, value: float) -> bool:
        """Strictly, as in the paper. An undefined value never passes."""
        return bool(value > self.limit if self.direction == "above" else value < self.limit)

    def __str__(self) -> str:
        return f"{self.direction} {self.limit:g}"


THRESHOLDS: Mapping[str, Threshold] = MappingProxyType(
    {
        "purity": Threshold("above", 0.8),
        "entropy": Threshold("below", 0.25),
        "rand": Threshold("above", 0.7),
        "jaccard": Threshold("above", 0.7),
    }
)


def external_indices(truth: Any, codes: Codes) -> dict[str, float]:
    """How well the clusters match known classes.

    Noise is one more cluster, and so are pending objects: leaving objects out cannot raise a score.
    """
    classes = encode_classes(truth)
    n = len(codes)
    if len(classes) != n:
        raise InputError(f"There are {len(classes):,} true classes for {n:,} objects.")
    table = sparse.csr_array((np.ones(n, np.int64), (codes - PENDING, classes)))
    sizes, class_sizes = table.sum(axis=1), table.sum(axis=0)
    entropy = table.data @ np.log(np.repeat(sizes, np.diff(table.indptr)) / table.data) / n
    n_classes = np.count_nonzero(class_sizes)
    # Python's integers, because products of pair counts overflow int64.
    both, clustered, classed = (int(c @ (c - 1)) // 2 for c in (table.data, sizes, class_sizes))
    pairs = n * (n - 1) // 2
    chance = 2 * clustered * classed
    return {
        "purity": float(table.max(axis=1).sum() / n),
        "entropy": float(entropy / log(n_classes)) if n_classes > 1 else 0.0,
        "rand": _agreement(pairs + 2 * both - clustered - classed, pairs),
        "jaccard": _agreement(both, clustered + classed - both),
        "adjusted_rand": _agreement(
            2 * both * pairs - chance, (clustered + classed) * pairs - chance
        ),
    }


def _agreement(part: int, whole: int) -> float:
    """Each denominator is 0 only if the two partitions are the same."""
    return part / whole if whole else 1.0


def internal_indices(space: Space, codes: Codes) -> dict[str, float]:
    """Davies-Bouldin and RMSSTD, without noise.

    Both are defined by means and Euclidean distances, which under cosine are of unit vectors.
    """
    rows = np.flatnonzero(codes != NOISE)
    if not space.has_coordinates or len(rows) == 0:
        return {"davies_bouldin": nan, "rmsstd": nan}
    points = unit_rows(space.points) if space.metric == "cosine" else space.points
    points = points[rows]
    if not sparse.issparse(points):
        points -= points[0].copy()  # means lose digits far from the origin
    present = np.bincount(codes[rows] - PENDING) > 0
    clusters = (np.cumsum(present) - 1)[codes[rows] - PENDING]
    sums, sizes = cluster_sums(points, clusters, int(present.sum()))
    centres = sparse.diags_array(1 / sizes) @ sums
    squares = _squares_to_centres(points, centres, clusters)
    freedom = (len(rows) - len(sizes)) * points.shape[1]
    return {
        "davies_bouldin": _davies_bouldin(centres, np.bincount(clusters, np.sqrt(squares)) / sizes),
        "rmsstd": sqrt(squares.sum() / freedom) if freedom else nan,
    }


def _squares_to_centres(points: Any, centres: Any, clusters: Rows) -> Floats:
    if not sparse.issparse(points):
        for block in cached_blocks(*points.shape):
            points[block] -= centres[clusters[block]]
        return np.asarray(np.einsum("ij,ij->i", points, points))
    # A row of zeros is as far from its centre as the origin is; each entry corrects that.
    entries = points.tocoo()
    squares = centres.power(2).sum(axis=1)[clusters]
    if entries.nnz:
        # Looking entries up is many times quicker in a dense table.
        centres = (
            centres.toarray() if prod(centres.shape) <= DENSE_VALUES else centres.sorted_indices()
        )
        change = entries.data * (entries.data - 2 * centres[clusters[entries.row], entries.col])
        squares += np.bincount(entries.row, change, len(clusters))
    return np.asarray(np.maximum(squares, 0))


def _davies_bouldin(centres: Any, spreads: Floats) -> float:
    k = len(spreads)
    if k < 2:
        return nan
    worst = np.zeros(k)
    height = max(1, BLOCK_VALUES // k)
    for top in range(0, k, height):
        block = slice(top, top + height)
        apart = _centre_distances(centres[block], centres[top:])
        np.fill_diagonal(apart, np.inf)
        if not apart.all():
            return np.inf
        ratios = np.divide(spreads[block, None] + spreads[top:], apart, out=apart)
        worst[block] = np.maximum(worst[block], ratios.max(axis=1))
        worst[top:] = np.maximum(worst[top:], ratios.max(axis=0))
    return float(worst.mean())


def _centre_distances(a: Any, b: Any) -> Any:
    if not sparse.issparse(a):
        return cdist(a, b)
    norms = a.power(2).sum(axis=1)[:, None] + b.power(2).sum(axis=1)
    return np.sqrt(np.maximum(norms - 2 * (b @ a.T).toarray().T, 0))
