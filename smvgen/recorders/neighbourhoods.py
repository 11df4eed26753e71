"""How far objects reach, and how much DBSCAN would hold, as a sample of them shows."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from smvgen.arrays import Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.distances import distances_in
from smvgen.geometry.space import Space

PROBES = 64
BLOCK_PAIRS = 2**22
# Without a tree, a sample is cut down to about this many distances.
SCANNED_PAIRS = 20_000_000


def sample_rows(space: Space, size: int) -> Rows:
    return np.random.default_rng(0).choice(len(space), min(size, len(space)), replace=False)


def reaches(space: Space, rows: Rows, count: int) -> Floats:
    """The radius that holds `count` objects, around each of the rows or of the first of them."""
    if straight := space.straight():
        index = NearestNeighbors(n_neighbors=count, p=straight.power).fit(straight.points)
        farthest = index.kneighbors(straight.points[rows], return_distance=False)[:, -1]
    else:
        rows, everyone = rows[: max(SCANNED_PAIRS // len(space), PROBES)], np.arange(len(space))
        blocks = chunks(len(rows), BLOCK_PAIRS // len(space))
        orders = (space.between(rows[b], everyone).argpartition(count - 1) for b in blocks)
        farthest = np.concatenate([order[:, count - 1].copy() for order in orders])
    return _exact(space, rows, farthest)


def usual_distance(space: Space) -> float:
    """Between two objects that differ. A few wild values do not move it. 0 if none was seen."""
    pairs = np.random.default_rng(0).integers(len(space), size=(2, 500))
    distances = _exact(space, *pairs)
    return float(np.median(distances[distances > 0])) if distances.any() else 0.0


def least_gap(space: Space, rows: Rows, negligible: float) -> float:
    """The usual distance from one of the rows to the nearest of them that differs from it."""
    distances = space.between(rows, rows)
    gaps = np.where(distances > negligible, distances, np.inf).min(axis=1)
    return float(np.median(gaps)) if np.isfinite(gaps).all() else 1.0


def crowded_radius(space: Space, neighbours: float) -> float:
    """The radius from which all neighbourhoods together hold more than this many neighbours."""
    n = len(space)
    if n * n <= neighbours:
        return np.inf
    probes = sample_rows(space, PROBES)
    allowed = int(neighbours / n * len(probes))
    lowest, radius = np.empty(0), np.inf
    for block in chunks(n, BLOCK_PAIRS // max(len(probes), min(space.points.shape[1], 1_000))):
        distances = space.between(probes, np.arange(block.start, block.stop))
        lowest = np.append(lowest, distances[distances < radius])
        if len(lowest) > allowed:
            lowest = np.partition(lowest, allowed)[: allowed + 1]
            radius = float(lowest[-1])
    return radius


def _exact(space: Space, first: Rows, second: Rows) -> Floats:
    """From direct differences, so that equal objects are at 0."""
    distances, as_distances = distances_in(space)
    return as_distances(distances.pairs(first, second))
