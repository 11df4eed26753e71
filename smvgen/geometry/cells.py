"""Each object's near neighbours under any metric, without measuring all pairs of many objects.

Pivots divide the objects into cells. An object is a candidate in the cells of its few nearest
pivots, and looks for its own neighbours among the candidates of the very nearest.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats, Rows
from smvgen.geometry.blocks import chunks, middle
from smvgen.geometry.space import Space
from smvgen.geometry.straight import Straight
from smvgen.progress import tell

EXACT_UP_TO = 10_000
TREE_DIMENSIONS = 6
CELLS_JOINED = 12
BLOCK_PAIRS = 2**20


Search = Callable[[Rows, Rows, int], Rows]
"""(queries, pool, count) -> (queries, count): objects of the pool, the nearest first."""


def close_neighbours(space: Space, count: int, random: np.random.Generator) -> Rows:
    """(objects, count + 1): each object, then its nearest others. Needs over `count` objects."""
    everyone, straight = np.arange(len(space)), space.straight()
    search: Search = partial(_by_library, straight) if straight else partial(_by_scan, space)
    has_tree = straight is not None and _suits_tree(straight.points)
    if len(space) <= EXACT_UP_TO or space.matrix is not None or has_tree:
        near = search(everyone, everyone, count + 1)
    else:
        near = np.empty((len(space), count + 1), np.intp)
        for members, candidates in _cells(len(space), search, random):
            pool = candidates if len(candidates) > count else everyone
            near[members] = search(members, pool, count + 1)
    # Among copies an object need not come first in its own list, or be in it at all.
    others_first = np.argsort(near == everyone[:, None], axis=1, kind="stable")
    return np.column_stack([everyone, np.take_along_axis(near, others_first, axis=1)[:, :count]])


def _suits_tree(points: Any) -> bool:
    return not sparse.issparse(points) and points.shape[1] <= TREE_DIMENSIONS


def _cells(n: int, search: Search, random: np.random.Generator) -> Iterator[tuple[Rows, Rows]]:
    """The members and the candidates of each cell."""
    pivots = random.choice(n, 4 * math.isqrt(n), replace=False)
    joined = search(np.arange(n), pivots, CELLS_JOINED)
    starts = np.arange(0, joined.size + 1, CELLS_JOINED)
    cells = sparse.csr_array((np.ones(joined.size, bool), joined.ravel(), starts), (n, n)).tocsc()
    for pivot in np.unique(joined[:, 0]):
        candidates = cells.indices[cells.indptr[pivot] : cells.indptr[pivot + 1]]
        yield candidates[joined[candidates, 0] == pivot], candidates


def _by_library(straight: Straight, queries: Rows, pool: Rows, count: int) -> Rows:
    from sklearn.neighbors import NearestNeighbors

    tell("Finding neighbours")
    asked, among = straight.points[queries], straight.points[pool]
    if not sparse.issparse(among):
        origin = middle(among)
        asked, among = asked - origin, among - origin
    algorithm = "kd_tree" if _suits_tree(among) else "brute"
    index = NearestNeighbors(algorithm=algorithm, p=straight.power).fit(among)
    return np.asarray(pool[index.kneighbors(asked, count, return_distance=False)])


def _by_scan(space: Space, queries: Rows, pool: Rows, count: int) -> Rows:
    found = np.empty((len(queries), count), np.intp)
    for block in chunks(len(queries), max(BLOCK_PAIRS // len(pool), 256)):
        tell("Finding neighbours")
        found[block] = pool[_lowest(space.between(queries[block], pool), count)]
    return found


def _lowest(values: Floats, count: int) -> Rows:
    places = np.argpartition(values, count - 1, axis=1)[:, :count]
    order = np.take_along_axis(values, places, axis=1).argsort(axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1)
