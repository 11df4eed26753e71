"""A shortcut in many dimensions: no two objects are closer than their shadows on a few axes.

Where those axes hold most of the variance, as in embeddings, the shadows of nearly all pairs are
already too far apart, and they cost a fraction as much to compare.
"""

import numpy as np

from smvgen.arrays import Floats, Rows
from smvgen.geometry.coordinates import Coordinates
from smvgen.geometry.distances import DenseDistances, rounded_up, strips

# Outside these, finding the axes takes longer than they save.
FEWEST_FEATURES, MOST_FEATURES = 96, 2_048
SAMPLE = 4_000
VARIANCE_KEPT = 0.8
MOST_AXES_KEPT = 0.5
# Fewer axes would be no quicker.
FEWEST_AXES = 32
# Measuring one chosen pair costs as much as this many in a matrix product.
DIRECT_COST = 64


class Shadows:
    def __init__(self, space: Coordinates, axes: Floats) -> None:
        """`axes` is (features, fewer), and orthonormal."""
        self.distances = DenseDistances(Coordinates(space.points @ axes, 2, space.threads))
        self.slack = 2 * axes.shape[1] * space.slack(np.arange(len(space.points)))

    @classmethod
    def of(cls, space: Coordinates) -> "Shadows | None":
        """None unless a few axes hold most of the variance."""
        if space.power != 2 or not FEWEST_FEATURES <= space.dimensions <= MOST_FEATURES:
            return None
        sample = space.points[:: len(space.points) // SAMPLE + 1]
        sample = sample - sample.mean(axis=0)
        variances, axes = np.linalg.eigh(sample.T @ sample)
        held = np.cumsum(variances[::-1])
        count = int(np.argmax(held >= VARIANCE_KEPT * held[-1])) + 1
        if count > MOST_AXES_KEPT * space.dimensions:
            return None
        return cls(space, axes[:, -max(count, FEWEST_AXES) :])

    def near(self, a: Rows, b: Rows, reach: float) -> tuple[Rows, Rows] | None:
        """The pairs that may be within reach, or None if they are too many to measure singly."""
        tiles, found = self.distances.tiles(a, b), []
        allowed = len(a) * len(b) // DIRECT_COST
        for strip in strips(len(a), len(b)):
            scores, error = tiles(strip, slice(None))
            limit = rounded_up((reach + self.slack) ** 2 + error, scores.dtype)
            hits = np.flatnonzero(scores <= limit)
            if (allowed := allowed - len(hits)) < 0:
                return None
            found.append(hits + strip.start * len(b))
        rows, columns = np.divmod(np.concatenate(found), len(b))
        return a[rows], b[columns]
