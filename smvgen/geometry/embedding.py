"""A few Euclidean coordinates for any space, the same however the data was turned or scaled."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse

from smvgen.arrays import Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.space import Space

DIMENSIONS = 40
EXACT_AXES_UP_TO = 256
LANDMARKS = 600
BLOCK_VALUES = 2**22
FARTHEST = 100
# Rounding to this grid removes the last digits, which would otherwise decide ties.
GRID = 2.0**-30


def embed(space: Space, sample: Rows) -> Floats:
    """Principal coordinates of all objects, on axes fitted to the sample, with median length 1."""
    features = features_of(space)
    if features is None:
        landmarks = sample[:: len(sample) // LANDMARKS + 1]
        return coordinates_from(lambda rows: space.between(rows, landmarks), len(space), landmarks)
    return principal_coordinates(features, sample)


def features_of(space: Space) -> Any:
    """Dense or sparse rows whose straight distances follow the metric, or None."""
    straight = space.shared("straight", space.straight)
    return straight and straight.points


def principal_coordinates(features: Any, sample: Rows) -> Floats:
    seen = features[sample]
    if sparse.issparse(features):
        limit = _limit(abs(seen).max(axis=1).toarray())
        features = features.minimum(limit).maximum(-limit) if limit else features
        centre = features[sample].mean(axis=0)
        axes = _principal_axes(features[sample], centre)
        return _standardised(np.asarray(features @ axes - centre @ axes), sample)
    middle = np.median(seen[:: len(seen) // LANDMARKS + 1], axis=0)
    # In place, as a sample of wide rows takes hundreds of megabytes.
    seen -= middle
    limit = _limit(np.maximum(seen.max(axis=1), -seen.min(axis=1)))
    centre = seen.clip(-limit, limit, out=seen).mean(axis=0)
    seen -= centre
    axes = _principal_axes(seen, np.zeros_like(centre))
    blocks = chunks(len(features), BLOCK_VALUES // features.shape[1])
    points = [(features[block] - middle).clip(-limit, limit) @ axes for block in blocks]
    return _standardised(np.concatenate(points) - centre @ axes, sample)


def _limit(extents: Floats) -> float:
    """Values are drawn in to this, so that one huge value cannot take every axis and digit."""
    extents = extents[extents > 0]
    return FARTHEST * float(np.quantile(extents, 0.9, method="lower")) if len(extents) else 0.0


def _standardised(points: Floats, sample: Rows) -> Floats:
    lengths = np.linalg.norm(points[sample], axis=1)
    if not lengths.any():
        return np.zeros((len(points), 1))
    points /= np.median(lengths[lengths > GRID * lengths.max()]) * GRID
    np.rint(points, out=points)
    points *= GRID
    used = points.any(axis=0)
    return points if used.all() else np.ascontiguousarray(points[:, used])


def _principal_axes(rows: Any, centre: Floats) -> Floats:
    if rows.shape[1] <= EXACT_AXES_UP_TO:
        basis = np.eye(rows.shape[1])
    else:
        # Subspace iteration. It starts from mixtures of rows, so it turns with the data.
        scores = np.random.default_rng(0).normal(size=(rows.shape[0], 2 * DIMENSIONS))
        for _ in range(3):
            mixtures = (scores.T @ rows).T - np.outer(centre, scores.sum(axis=0))
            basis = linalg.qr(mixtures, overwrite_a=True, mode="economic", check_finite=False)[0]
            scores = rows @ basis - centre @ basis
    scores = rows @ basis - centre @ basis
    return np.asarray(basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :DIMENSIONS])


def coordinates_from(distances: Callable[[Rows], Floats], count: int, landmarks: Rows) -> Floats:
    """For `count` objects. `distances` leads from some of them to each landmark."""
    own = distances(landmarks)
    limit = _limit(own.ravel())
    products = -0.5 * np.minimum(own, limit) ** 2
    means = products.mean(axis=0)
    spreads, axes = classical_scaling(products, np.arange(len(landmarks)))
    # Negative spreads show how far the distances are from straight ones. Smaller axes are that too.
    distortion = max(-spreads.min(), 1e-10 * spreads.max())
    kept = np.flatnonzero(spreads > min(distortion, spreads.max() / 2))[::-1][:DIMENSIONS]
    axes = axes[:, kept] / np.sqrt(spreads[kept])
    blocks = (np.arange(count)[block] for block in chunks(count, BLOCK_VALUES // len(landmarks)))
    points = [(-0.5 * np.minimum(distances(rows), limit) ** 2 - means) @ axes for rows in blocks]
    return _standardised(np.concatenate(points), landmarks)


def classical_scaling(products: Floats, landmarks: Rows) -> tuple[Floats, Floats]:
    """The landmarks' spreads, in rising order, and their axes.

    `products` holds each object's inner product with each landmark, and is centred in place. An
    object's coordinate is then its row times an axis, over the root of that axis's spread.
    """
    products -= products[landmarks].mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    return np.linalg.eigh(products[landmarks])
