"""The objects that samples are drawn from, in an order that owes nothing to that of the rows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import NOISE, Codes, Flags, Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.space import Space

_BLOCK_VALUES = 2**20


@dataclass(frozen=True, eq=False)
class Population:
    """Each entry stands for one or more equal objects of one cluster."""

    rows: Rows
    clusters: Codes
    """From 0 to below `n_clusters`, or NOISE."""
    counts: Rows
    """How many objects an entry stands for. Each is drawn on its own."""
    weights: Floats
    """Of each of those objects: 1, unless the user's weights are not counts."""
    n_clusters: int

    @classmethod
    def of(cls, space: Space, clusters: Codes, weights: Floats | None, merge: bool) -> "Population":
        """With `merge`, equal rows and one row with their count give the same Population."""
        given = np.ones(len(space)) if weights is None else weights
        rows, keys = _in_order(space, clusters, weights)
        starts = np.arange(len(rows))
        if merge:
            starts = starts[~_repeats(space.points, clusters, rows, keys)]
        totals = np.add.reduceat(given[rows], starts) if len(starts) < len(rows) else given[rows]
        are_counts = weights is None or np.array_equal(given, np.rint(given).clip(0, 2**32))
        counts = totals.astype(np.intp) if are_counts else np.diff(starts, append=len(rows))
        firsts = rows[starts]
        return cls(firsts, clusters[firsts], counts, totals / counts, int(clusters.max()) + 1)

    @property
    def sizes(self) -> Floats:
        """The objects in each cluster, and last those that are noise, so that NOISE indexes it."""
        return np.roll(np.bincount(self.clusters - NOISE, self.counts, self.n_clusters + 1), NOISE)


def _in_order(space: Space, clusters: Codes, weights: Floats | None) -> tuple[Rows, Floats]:
    """The rows that have any weight, sorted by their keys, and those keys."""
    if weights is None:
        weights = ones = np.ones(len(space))
        rows, keys = space.shared("rows by key", lambda: _by_key(space, ones))
    else:
        rows, keys = _by_key(space, weights)
    same_as_next = np.append(keys[1:] == keys[:-1], False)
    tied = np.flatnonzero(same_as_next | np.roll(same_as_next, 1))
    rows, among = rows.copy(), rows[tied]
    rows[tied] = among[np.lexsort((weights[among], clusters[among], keys[tied]))]
    return rows, keys


def _by_key(space: Space, weights: Floats) -> tuple[Rows, Floats]:
    rows, keys = np.flatnonzero(weights), _keys(space, weights)
    rows = rows[np.argsort(keys[rows])]
    return rows, keys[rows]


def _keys(space: Space, weights: Floats) -> Floats:
    """A number for each object that depends on its values alone.

    Unlike a hash, it keeps its rank when a scaler's sums round otherwise in another row order.
    einsum, unlike BLAS, rounds the same way in every row.
    """
    points = space.points
    if space.metric == "precomputed":
        # The columns follow the row order too. Roots make chance ties between sums rare.
        blocks = chunks(len(points), _BLOCK_VALUES // len(points))
        roots = (np.sqrt(points[block], dtype=np.float64) for block in blocks)
        return np.concatenate([np.einsum("ij,j->i", block, weights) for block in roots])
    direction = np.random.default_rng(0).normal(size=points.shape[1])
    if sparse.issparse(points):
        return np.asarray(points @ direction)
    if space.metric == "nan_euclidean":
        points = np.nan_to_num(points, nan=math.e)
    return np.asarray(np.einsum("ij,j->i", points, direction))


def _repeats(points: Any, clusters: Codes, rows: Rows, keys: Floats) -> Flags:
    """Which of the sorted rows equal the one before, in values and in cluster."""
    repeats = np.zeros(len(rows), bool)
    tied = np.flatnonzero(keys[1:] == keys[:-1]) + 1
    for block in chunks(len(tied), _BLOCK_VALUES // points.shape[1]):
        these, before = rows[tied[block]], rows[tied[block] - 1]
        differences = (points[these] != points[before]).sum(axis=1)
        repeats[tied[block]] = (differences == 0) & (clusters[these] == clusters[before])
    return repeats
