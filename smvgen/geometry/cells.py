"""Each object's near neighbours under any metric, without measuring all pairs of many objects.

Pivots divide the objects into cells. An object is a candidate in the cells of its few nearest
pivots, and looks for its own neighbours among the candidates of the very nearest.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from smvgen.arrays import Floats, Rows
from smvgen.geometry.distances import chunks
from smvgen.geometry.space import Space
from smvgen.progress import tell

EXACT_UP_TO = 10_000
TREE_DIMENSIONS = 6
CELLS_JOINED = 12
BLOCK_PAIRS = 2**20


def close_neighbours(space: Space, count: int, random: np.random.Generator) -> Rows:
    """(objects, count + 1): each object, then its nearest others. Needs over `count` objects."""
    everyone = np.arange(len(space))
    if _suits_tree(space):
        near = KDTree(space.points).query(space.points, range(1, count + 2), workers=-1)[1]
    elif len(space) <= EXACT_UP_TO or space.metric == "precomputed":
        near = _nearest_among(space, everyone, everyone, count + 1)
    else:
        near = np.empty((len(space), count + 1), np.intp)
        for members, candidates in _cells(space, random):
            enough = len(candidates) > count
            pool = candidates if enough else everyone
            near[members] = _nearest_among(space, members, pool, count + 1)
    # Among copies an object need not come first in its own list, or be in it at all.
    others_first = np.argsort(near == everyone[:, None], axis=1, kind="stable")
    return np.column_stack([everyone, np.take_along_axis(near, others_first, axis=1)[:, :count]])


def _suits_tree(space: Space) -> bool:
    dense = not sparse.issparse(space.points)
    return space.metric == "euclidean" and dense and space.points.shape[1] <= TREE_DIMENSIONS


def _cells(space: Space, random: np.random.Generator) -> Iterator[tuple[Rows, Rows]]:
    """The members and the candidates of each cell."""
    n = len(space)
    pivots = random.choice(n, 4 * math.isqrt(n), replace=False)
    joined = _nearest_among(space, np.arange(n), pivots, CELLS_JOINED)
    starts = np.arange(0, joined.size + 1, CELLS_JOINED)
    cells = sparse.csr_array((np.ones(joined.size, bool), joined.ravel(), starts), (n, n)).tocsc()
    for pivot in np.unique(joined[:, 0]):
        candidates = cells.indices[cells.indptr[pivot] : cells.indptr[pivot + 1]]
        yield candidates[joined[candidates, 0] == pivot], candidates


def _nearest_among(space: Space, queries: Rows, pool: Rows, count: int) -> Rows:
    """(queries, count): objects of the pool, the nearest first."""
    found = np.empty((len(queries), count), np.intp)
    for block in chunks(len(queries), max(BLOCK_PAIRS // len(pool), 256)):
        tell("Finding neighbours")
        found[block] = pool[_lowest(space.between(queries[block], pool), count)]
    return found


def _lowest(values: Floats, count: int) -> Rows:
    places = np.argpartition(values, count - 1, axis=1)[:, :count]
    order = np.take_along_axis(values, places, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1)
