"""A few Euclidean coordinates for any space, the same however the data was turned or scaled."""

from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats, Rows
from smvgen.geometry.distances import chunks
from smvgen.geometry.space import Space, unit_rows

DIMENSIONS = 32
EXACT_AXES_UP_TO = 256
LANDMARKS = 600
BLOCK_VALUES = 2**22
# Rounding to this grid removes the last digits, which would otherwise decide ties.
GRID = 2.0**-30


def embed(space: Space, sample: Rows) -> Floats:
    """Principal coordinates of all objects, on axes fitted to the sample, with median length 1."""
    if not space.has_coordinates:
        points = _from_distances(space, sample[:LANDMARKS])
    else:
        features = unit_rows(space.points) if space.metric == "cosine" else space.points
        points = _from_features(features, sample)
    seen = points[sample]
    lengths = np.linalg.norm(seen, axis=1)
    if not lengths.any():
        return np.zeros((len(space), 1))
    unit = np.median(lengths[lengths > GRID * lengths.max()])
    skew = ((seen / lengths.max()) ** 3).sum(axis=0)
    points *= np.where(skew < 0, -1, 1) / (unit * GRID)
    np.rint(points, out=points)
    points *= GRID
    used = points.any(axis=0)
    return points if used.all() else np.ascontiguousarray(points[:, used])


def _from_features(features: Any, sample: Rows) -> Floats:
    seen = features[sample]
    if sparse.issparse(features):
        centre = seen.mean(axis=0)
        axes = _principal_axes(seen, centre)
        return np.asarray(features @ axes - centre @ axes)
    # Taking away a real row first keeps a constant column exactly zero.
    centre = seen[0] + (seen - seen[0]).mean(axis=0)
    axes = _principal_axes(seen - centre, np.zeros_like(centre))
    blocks = chunks(len(features), BLOCK_VALUES // features.shape[1])
    return np.concatenate([(features[block] - centre) @ axes for block in blocks])


def _principal_axes(rows: Any, centre: Floats) -> Floats:
    if rows.shape[1] <= EXACT_AXES_UP_TO:
        basis = np.eye(rows.shape[1])
    else:
        # Subspace iteration. It starts from mixtures of rows, so it turns with the data.
        scores = np.random.default_rng(0).normal(size=(rows.shape[0], 2 * DIMENSIONS))
        for _ in range(3):
            basis = np.linalg.qr(rows.T @ scores - np.outer(centre, scores.sum(axis=0)))[0]
            scores = rows @ basis - centre @ basis
    scores = rows @ basis - centre @ basis
    return np.asarray(basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :DIMENSIONS])


def _from_distances(space: Space, landmarks: Rows) -> Floats:
    products = -0.5 * space.between(np.arange(len(space)), landmarks) ** 2
    spreads, axes = classical_scaling(products, landmarks)
    kept = np.flatnonzero(spreads > 1e-10 * abs(spreads).max())[::-1][:DIMENSIONS]
    return np.asarray(products @ (axes[:, kept] / np.sqrt(spreads[kept])))


def classical_scaling(products: Floats, landmarks: Rows) -> tuple[Floats, Floats]:
    """The landmarks' spreads, in rising order, and their axes.

    `products` holds each object's inner product with each landmark, and is centred in place. An
    object's coordinate is then its row times an axis, over the root of that axis's spread.
    """
    products -= products[landmarks].mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    return np.linalg.eigh(products[landmarks])
