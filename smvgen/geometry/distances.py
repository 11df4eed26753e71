"""Exact distances between chosen pairs, and fast estimates for whole tiles of pairs.

Both come as scores, which rise with the distance: its square wherever dot products can give it.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from smvgen.arrays import Floats, Rows
from smvgen.geometry.blas import blas_threads, side_by_side
from smvgen.geometry.blocks import chunks, dense
from smvgen.geometry.coordinates import CHUNK_VALUES, Coordinates
from smvgen.geometry.metrics import Metric
from smvgen.geometry.space import Space

BLOCK_SIDE = 2048
TILE_PAIRS = 2**19
# Above this share of non-zeros, dense products are faster and the memory is comparable.
DENSE_SHARE = 0.05
COMMON_SHARE = 0.04
SINGLE_PRECISION_SQUARES = (1e-20, 1e30)
# Smaller tiles take longer to prepare for a matrix product than to compute directly.
DIRECT_TILE_VALUES = 30_000
# The multiplications that repay starting a thread.
THREAD_WORK = 2**25


class Tile(NamedTuple):
    scores: Any
    """(rows, columns), which the caller may overwrite."""
    error: float
    """No score is further than this from the true one, but for the rounding of a direct sum."""


Tiles = Callable[[slice, slice], Tile]
"""Cuts a tile from the pairs of two sets of rows."""


class Distances(Protocol):
    @property
    def coordinates(self) -> Coordinates | None:
        """Set if geometry can rule pairs out."""

    def pairs(self, a: Rows, b: Rows) -> Floats:
        """The score of each (a[i], b[i]), from direct differences."""

    def tiles(self, a: Rows, b: Rows, *, precise: bool = False) -> Tiles: ...

    def ceiling(self) -> float:
        """A score that no pair exceeds."""


def distances_in(space: Space) -> tuple[Distances, Callable[[Floats], Floats]]:
    """And the function from their scores to distances."""
    straight = space.straight()
    if straight is None:
        return ScannedDistances(space), np.positive
    points, power = straight.points, straight.power
    if sparse.issparse(points) and points.nnz < DENSE_SHARE * points.shape[0] * points.shape[1]:
        return SparseDistances(points, power), straight.distances
    return DenseDistances(Coordinates(dense(points), power, blas_threads())), straight.distances


class DenseDistances:
    def __init__(self, coordinates: Coordinates) -> None:
        self.coordinates = coordinates

    def pairs(self, a: Rows, b: Rows) -> Floats:
        space = self.coordinates
        scores = np.empty(len(a))
        for part in chunks(len(a), CHUNK_VALUES // space.dimensions):
            scores[part] = space.scores(space.at(a[part]) - space.at(b[part]))
        return scores

    def tiles(self, a: Rows, b: Rows, *, precise: bool = False) -> Tiles:
        space = self.coordinates
        left, right = space.at(a), space.at(b)
        if space.power == 1 or len(a) * right.size < DIRECT_TILE_VALUES:
            metric = "cityblock" if space.power == 1 else "sqeuclidean"
            return lambda i, j: Tile(cdist(left[i], right[j], metric), 0.0)
        # The error grows with the squared lengths, so the origin moves among the points.
        origin = (left[len(a) // 2] + right[len(b) // 2]) / 2
        left -= origin
        right -= origin
        left_squares, right_squares = space.scores(left), space.scores(right)
        scale = float(left_squares.max() + right_squares.max())
        dtype = _precision(scale, precise)
        left, right = (
            _widened(left, left_squares, 1, dtype),
            _widened(right, 1, right_squares, dtype),
        )
        right[:, :-2] *= -2
        error = _product_error(space.dimensions, scale, dtype)
        return lambda i, j: Tile(_product(left[i], right[j], space.threads), error)

    def ceiling(self) -> float:
        points = self.coordinates.points
        return np.inf if points.min() < 0 else _ceiling(self.coordinates.scores(points))


class SparseDistances:
    coordinates = None

    def __init__(self, points: Any, power: int) -> None:
        # Products cost time for every column, used or not.
        used, columns = np.unique(points.indices, return_inverse=True)
        shape = (points.shape[0], max(len(used), 1))
        self.points = sparse.csr_array((points.data, columns, points.indptr), shape)
        self.power, self.threads = power, blas_threads()
        # A few columns, such as a text's common words, make most of a sparse product's work.
        is_common = np.bincount(columns, minlength=shape[1]) > COMMON_SHARE * shape[0]
        self.common, self.rare = self.points[:, is_common], self.points[:, ~is_common]
        self.lengths = self._scores(self.points)
        self.widest = max(int(np.diff(points.indptr).max()), 1)

    def pairs(self, a: Rows, b: Rows) -> Floats:
        scores = np.empty(len(a))
        for part in chunks(len(a), 16 * CHUNK_VALUES // self.widest):
            scores[part] = self._scores(self.points[a[part]] - self.points[b[part]])
        return scores

    def tiles(self, a: Rows, b: Rows, *, precise: bool = False) -> Tiles:
        if self.power == 1:
            measure = Metric("manhattan").between
            return lambda i, j: Tile(measure(self.points[a[i]], self.points[b[j]]), 0.0)
        scale = float(self.lengths[a].max() + self.lengths[b].max())
        dtype = _precision(scale, precise)
        left = _widened(self.common[a].toarray(), self.lengths[a], 1, dtype)
        right = _widened(-2 * self.common[b].toarray(), 1, self.lengths[b], dtype)
        left_rare = self.rare[a].astype(dtype)
        right_rare = (-2 * self.rare[b]).astype(dtype).T.tocsr()
        scores = np.empty((len(a), len(b)), dtype)

        def fill(strip: slice) -> None:
            np.matmul(left[strip], right.T, out=scores[strip])
            scores[strip] += (left_rare[strip] @ right_rare).toarray()

        side_by_side(fill, strips(len(a), len(b)), self.threads)
        error = _product_error(self.widest, scale, dtype)
        return lambda i, j: Tile(scores[i, j], error)

    def ceiling(self) -> float:
        return np.inf if self.points.min() < 0 else _ceiling(self.lengths)

    def _scores(self, differences: Any) -> Floats:
        return np.asarray(abs(differences).power(self.power).sum(axis=1))


class ScannedDistances:
    """Nothing is known of the metric, so every pair is measured or looked up."""

    coordinates = None

    def __init__(self, space: Space) -> None:
        self.space = space

    def pairs(self, a: Rows, b: Rows) -> Floats:
        if self.space.matrix is not None:
            return np.where(a == b, 0, self.space.matrix[a, b]).astype(np.float64)
        # In one order, so that a pair has one value however it was found.
        ends = np.sort([a, b], axis=0).T[:, :, None]
        return np.array([self.space.between(first, second)[0, 0] for first, second in ends])

    def tiles(self, a: Rows, b: Rows, *, precise: bool = False) -> Tiles:
        return lambda i, j: Tile(self.space.between(a[i], b[j]), 0.0)

    def ceiling(self) -> float:
        return np.inf


def blocks(height: int, width: int) -> Iterator[tuple[slice, slice]]:
    """Parts of a table of pairs, each small enough to prepare at once."""
    return product(chunks(height, BLOCK_SIDE), chunks(width, BLOCK_SIDE))


def strips(height: int, width: int) -> list[slice]:
    """The rows of each tile in a block."""
    return chunks(height, TILE_PAIRS // width)


def rounded_up(limits: Any, dtype: Any) -> Any:
    """Comparing in the tile's own precision saves converting the tile."""
    if dtype == np.float64:
        return limits
    with np.errstate(over="ignore"):
        return np.nextafter(np.asarray(limits, dtype), np.inf)


def _product(left: Any, right: Any, threads: int) -> Any:
    scores = np.empty((len(left), len(right)), left.dtype)

    def fill(columns: slice) -> None:
        np.matmul(left, right[columns].T, out=scores[:, columns])

    count = max(min(threads, len(left) * right.size // THREAD_WORK), 1)
    side_by_side(fill, chunks(len(right), -(-len(right) // count)), threads)
    return scores


def _ceiling(lengths: Floats) -> float:
    """For non-negative rows. Any two with no column in common reach it in text or one-hot data."""
    return 2 * float(lengths.max())


def _precision(scale: float, precise: bool) -> Any:
    low, high = SINGLE_PRECISION_SQUARES
    return np.float32 if not precise and low < scale < high else np.float64


def _widened(points: Floats, first: Any, second: Any, dtype: Any) -> Any:
    """Two more columns let one product add the squared lengths too."""
    wide = np.empty((len(points), points.shape[1] + 2), dtype)
    wide[:, :-2], wide[:, -2], wide[:, -1] = points, first, second
    return wide


def _product_error(terms: int, scale: float, dtype: Any) -> float:
    """The worst rounding of |a|^2 + |b|^2 - 2ab in any order, where |a|^2 + |b|^2 <= scale."""
    return 1.5 * (terms + 4) * float(np.finfo(dtype).eps) * scale
