"""Lloyd's assignment for long runs in few dimensions, at a fraction of the cost.

Hamerly's two bounds show that most objects cannot have moved. An object that is so near a border
that rounding could decide is left to scikit-learn, with the rest of its chunk.
"""

import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from smvgen.arrays import Codes, Flags, Floats
from smvgen.kernels import Kernel
from smvgen.recorders.lloyd import CHUNK, predicting

# In more dimensions the bounds rule out little, and a shorter run does not repay loading Numba.
MOST_FEATURES = 16
FEWEST_CLUSTERS = 10
FEWEST_DISTANCES = 5e8


def pays(points: Any, k: int, iterations: int) -> bool:
    n, features = points.shape
    suits = not sparse.issparse(points) and features <= MOST_FEATURES and k >= FEWEST_CLUSTERS
    return bool(suits and n * k * iterations >= FEWEST_DISTANCES)


class Shortcut:
    def __init__(self, fitted_kmeans: Any, points: Any) -> None:
        n, features = points.shape
        self.fitted_kmeans, self.points = fitted_kmeans, points
        self.centres: Floats | None = None
        self.labels = np.zeros(n, np.int32)
        self.upper, self.lower = np.full(n, np.inf), np.zeros(n)
        self.norms = np.sqrt(np.einsum("ij,ij->i", points, points, dtype=np.float64))
        # A squared distance by dot products is off by at most this times (norm + distance) ** 2.
        self.rounding = 3 * (features + 2) * float(np.finfo(points.dtype).eps)

    def __call__(self, centres: Any) -> Codes:
        now = centres.astype(np.float64)
        shifts = np.linalg.norm(now - (now if self.centres is None else self.centres), axis=1)
        self.centres = now
        spacings = KDTree(now).query(now, 2)[0][:, 1].copy()
        doubtful = np.zeros(len(self.labels) // CHUNK + 1, bool)
        _assign.sized(self.points.size * len(now))(
            self.points,
            self.norms,
            np.ascontiguousarray(now.T),
            shifts,
            spacings,
            self.rounding,
            self.labels,
            self.upper,
            self.lower,
            doubtful,
        )
        if doubtful.any():
            rows = (np.flatnonzero(doubtful)[:, None] * CHUNK + np.arange(CHUNK)).ravel()
            rows = rows[rows < len(self.labels)]
            self.labels[rows] = predicting(self.fitted_kmeans, self.points[rows])(centres)
        return self.labels


@Kernel
def _certain(upper: float, lower: float, norm: float, rounding: float) -> bool:
    errors = rounding * ((norm + upper) ** 2 + (norm + lower) ** 2)
    return lower > upper and lower**2 - upper**2 > errors


@Kernel
def _assign(
    points: Any,
    norms: Floats,
    coordinates: Floats,
    shifts: Floats,
    spacings: Floats,
    rounding: float,
    labels: Codes,
    upper: Floats,
    lower: Floats,
    doubtful: Flags,
) -> None:
    """`coordinates` is (features, clusters), and `spacings` each centre's distance to the next."""
    features, k = coordinates.shape
    longest = shifts.max()
    squares = np.empty(k)
    for i in range(len(points)):
        own = labels[i]
        upper[i] += shifts[own]
        lower[i] -= longest
        if _certain(upper[i], max(lower[i], spacings[own] - upper[i]), norms[i], rounding):
            continue
        first = 0.0
        for feature in range(features):
            first += (points[i, feature] - coordinates[feature, own]) ** 2
        upper[i] = math.sqrt(first)
        if _certain(upper[i], max(lower[i], spacings[own] - upper[i]), norms[i], rounding):
            continue
        squares[:] = 0
        for feature in range(features):
            value = points[i, feature]
            for cluster in range(k):
                squares[cluster] += (value - coordinates[feature, cluster]) ** 2
        first = second = math.inf
        for cluster in range(k):
            if squares[cluster] < first:
                first, second, labels[i] = squares[cluster], first, cluster
            elif squares[cluster] < second:
                second = squares[cluster]
        upper[i], lower[i] = math.sqrt(first), math.sqrt(second)
        if not _certain(upper[i], lower[i], norms[i], rounding):
            doubtful[i // CHUNK] = True
            # The label may yet change, and then the bounds would be another cluster's.
            upper[i], lower[i] = math.inf, 0
