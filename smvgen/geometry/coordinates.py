"""Dense points under the Manhattan or Euclidean norm, and the bounds that rule pairs out."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from smvgen.arrays import Flags, Floats, Rows

CHUNK_VALUES = 2**16
SAMPLE = 48
# Along an axis that holds less of the variance than this, halves are no smaller than the whole.
FLAT_SHARE = 0.1


class Split(NamedTuple):
    direction: Floats
    heights: Floats
    """Each point's projection on the direction."""
    lower: Flags
    """One side of a cut across the direction. Each side has at least an eighth of the points."""
    flat: bool
    """The points spread over so many dimensions that the cut separates little."""


class Coordinates:
    def __init__(self, points: Floats, power: int, threads: int = 1) -> None:
        self.points, self.threads = points, threads
        self.power = power
        """1 for Manhattan, 2 for Euclidean. A score is the distance to this power."""
        self.dimensions: int = points.shape[1]
        self.rounding = (self.dimensions + 8) * float(np.finfo(np.float64).eps)

    def at(self, rows: Any) -> Floats:
        """A copy."""
        return np.asarray(self.points.take(rows, axis=0))

    def scores(self, vectors: Floats) -> Floats:
        if self.power == 1:
            return np.asarray(np.einsum("ij->i", abs(vectors)))
        return np.asarray(np.einsum("ij,ij->i", vectors, vectors))

    def radii(self, points: Floats, centre: Floats) -> Floats:
        """Distances from the centre, rounded up. No pair is further apart than its two radii."""
        metric = "cityblock" if self.power == 1 else "euclidean"
        return np.asarray(cdist(centre[None], points, metric)[0] * (1 + self.rounding))

    def directions(self, vectors: Floats) -> Floats:
        """The nearest vectors on which no projection is longer than the distance it comes from."""
        if self.power == 1:
            return np.sign(vectors)
        lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
        # The floor keeps a length that lost digits to underflow from stretching its vector.
        return np.asarray(vectors / np.maximum(lengths, 1e-150))

    def slack(self, rows: Rows) -> float:
        """Twice what rounding can add to the projection of any of these rows."""
        return float(self._lengths[rows].max() * 2 * self.rounding)

    @cached_property
    def _lengths(self) -> Floats:
        return self.radii(self.points, np.zeros(self.dimensions))

    def split(self, points: Floats) -> Split:
        """Cuts across a rough principal axis, at the mean, which tends to fall between clumps."""
        sample = points[:: len(points) // SAMPLE + 1]
        sample = sample - centre_of(sample)
        squares = np.einsum("ij,ij->i", sample, sample)
        axis = sample[squares.argmax()]
        for _ in range(2):
            axis = np.sign(sample @ axis) @ sample
        direction = self.directions(axis)
        heights = points @ direction
        offsets = heights - heights.sum() / len(points)
        variance = offsets @ offsets / len(points)
        flat = variance <= FLAT_SHARE * squares.sum() / len(sample) * (direction @ direction)
        return Split(direction, heights, lower_part(offsets), bool(flat))


def centre_of(points: Floats) -> Floats:
    return np.asarray(np.full(len(points), 1 / len(points)) @ points)


def lower_part(offsets: Floats) -> Flags:
    """The negative offsets, or the lowest half if that would leave one side nearly empty."""
    lower = offsets < 0
    if not len(lower) // 8 < np.count_nonzero(lower) < len(lower) - len(lower) // 8:
        lower[:] = False
        lower[np.argpartition(offsets, len(lower) // 2)[: len(lower) // 2]] = True
    return lower
