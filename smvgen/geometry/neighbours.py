"""Nearest neighbours among Euclidean points."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from smvgen.arrays import Floats, Rows
from smvgen.geometry.distances import chunks

KEPT = 24
LINKED = 12
TREE_DIMENSIONS = 5
TREE_POINTS = 500
BLOCK_PAIRS = 2**20


@dataclass(frozen=True, eq=False)
class Graph:
    points: Floats
    near: Rows
    """(points, up to KEPT): the other points, the nearest first."""
    lengths: Floats
    links: Rows
    """The first columns of `near`: the edges of the graph."""
    shared: Floats
    """For each link, the share of neighbours that its two ends have in common."""
    spacing: Floats
    """The mean length of each point's links."""

    @classmethod
    def of(cls, points: Floats) -> "Graph":
        """Needs at least two points."""
        near, lengths = neighbours(points, KEPT)
        linked = min(LINKED, max(len(points) // 6, min((len(points) - 1) // 2, 4), 1))
        circle = np.column_stack([np.arange(len(points)), near[:, :linked]]).astype(np.int32)
        theirs = circle[circle[:, 1:]]
        common = np.zeros(theirs.shape, dtype=bool)
        for member in circle.T:
            common |= theirs == member[:, None, None]
        spacing = lengths[:, :linked].mean(axis=1) + 1e-12
        return cls(points, near, lengths, near[:, :linked], common.mean(axis=2), spacing)

    def __len__(self) -> int:
        return len(self.points)


def neighbours(points: Floats, count: int) -> tuple[Rows, Floats]:
    """Each point's nearest other points and their distances, the nearest first."""
    count = min(count, len(points) - 1)
    if _suits_tree(points):
        lengths, near = KDTree(points).query(points, count + 1)
    else:
        squares = np.einsum("ij,ij->i", points, points)
        near = np.empty((len(points), count + 1), dtype=np.intp)
        lengths = np.empty(near.shape)
        for block in chunks(len(points), BLOCK_PAIRS // len(points)):
            scores = (-2 * points[block]) @ points.T
            scores += squares
            near[block] = np.argpartition(scores, count, axis=1)[:, : count + 1]
            lengths[block] = np.linalg.norm(points[near[block]] - points[block, None], axis=2)
    # Among duplicates a point need not come first in its own list, or be in it at all.
    itself = near == np.arange(len(points))[:, None]
    order = np.argsort(np.where(itself, -1, lengths), axis=1, kind="stable")[:, 1:]
    return np.take_along_axis(near, order, axis=1), np.take_along_axis(lengths, order, axis=1)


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


def _suits_tree(points: Floats) -> bool:
    return points.shape[1] <= TREE_DIMENSIONS or len(points) <= TREE_POINTS
