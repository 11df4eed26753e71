"""Many metrics are a Euclidean or Manhattan distance in other coordinates, and quicker there."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats
from smvgen.geometry.blocks import middle
from smvgen.geometry.formulas import radians
from smvgen.geometry.metrics import Metric


class Straight(NamedTuple):
    points: Any
    power: int
    """1 for Manhattan, 2 for Euclidean. A score is the distance among `points` to this power."""
    finish: Callable[[Floats], Floats] | None = None
    """From scores to the metric's distances, if those are not the distances among `points`."""

    def distances(self, scores: Floats) -> Floats:
        if self.finish:
            return self.finish(scores)
        return np.sqrt(scores) if self.power == 2 else scores


def straightened(metric: Metric, points: Any) -> Straight | None:
    name, options = metric.name, metric.options
    if "shares" in options:
        return _of_mixed(metric, points)
    if name in ("euclidean", "manhattan", "minkowski", "seuclidean"):
        power = options.get("p", 1 if name == "manhattan" else 2)
        weights = 1 / np.array(options["V"]) if "V" in options else options.get("w")
        return Straight(_weighted(points, weights, power), int(power)) if power in (1, 2) else None
    if "w" in options:
        return None
    if name == "sqeuclidean":
        return Straight(points, 2, np.positive)
    if name == "cosine":
        return Straight(unit_rows(points), 2, _halved)
    if sparse.issparse(points):
        return None
    if name == "correlation":
        return Straight(unit_rows(points - points.mean(axis=1, keepdims=True)), 2, _halved)
    if name == "mahalanobis":
        return Straight(_whitened(points, np.array(options["VI"])), 2)
    if name == "haversine":
        return Straight(_on_sphere(radians(points, options)), 2, _arcs)
    return None


def unit_rows(points: Any) -> Any:
    """A copy with rows of length 1, between which cosine distance is half the squared distance."""
    # Dividing by the largest entry first gives exact multiples of a row the very same result.
    if not sparse.issparse(points):
        scaled = points / abs(points).max(axis=1, keepdims=True)
        scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled))[:, None]
        return scaled
    starts, counts = points.indptr[:-1], np.diff(points.indptr)
    scaled = points.copy()
    scaled.data /= np.repeat(np.maximum.reduceat(abs(scaled.data), starts), counts)
    scaled.data /= np.repeat(np.sqrt(np.add.reduceat(scaled.data**2, starts)), counts)
    return scaled


def _of_mixed(metric: Metric, points: Any) -> Straight | None:
    """Between 0 and 1, being unequal is a difference of 1."""
    categories, shares = points[:, metric.options["categorical"]], metric.options["shares"]
    values = categories.data if sparse.issparse(categories) else categories
    if not ((values == 0) | (values == 1)).all():
        return None
    if metric.name == "gower":
        return Straight(_weighted(points, shares, 1), 1)
    finish = np.positive if metric.name == "hamming" else None
    return Straight(_weighted(points, shares, 2), 2, finish)


def _weighted(points: Any, weights: Any, power: float) -> Any:
    if weights is None:
        return points
    factors = np.power(weights, 1 / power)
    if sparse.issparse(points):
        return sparse.csr_array(points * factors)
    return (points - middle(points)) * factors


def _whitened(points: Floats, inverse: Floats) -> Floats:
    units = np.sqrt(np.where(inverse.diagonal() > 0, inverse.diagonal(), 1))
    spreads, axes = np.linalg.eigh((inverse + inverse.T) / 2 / np.outer(units, units))
    transform = units[:, None] * axes * np.sqrt(np.maximum(spreads, 0))
    # Unlike BLAS, einsum gives equal rows the very same result.
    return np.asarray(np.einsum("ij,jk->ik", points - middle(points), transform))


def _on_sphere(places: Floats) -> Floats:
    latitudes, longitudes = places.T
    rings = np.cos(latitudes)
    return np.stack([rings * np.cos(longitudes), rings * np.sin(longitudes), np.sin(latitudes)], 1)


def _arcs(squared_chords: Floats) -> Floats:
    arcs = 2 * np.arcsin(np.minimum(np.sqrt(squared_chords) / 2, 1))
    return np.where(np.isinf(squared_chords), np.inf, arcs)


def _halved(scores: Floats) -> Floats:
    return scores / 2
