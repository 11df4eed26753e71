"""Elkan's assignment. An object leaves its cluster only if its bounds let it look elsewhere, so
ties fall otherwise than in Lloyd's, and only the same bounds give the same labels.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.metrics import euclidean_distances

from smvgen.arrays import Codes, Rows
from smvgen.recorders.lloyd import lengths, sparse_squares


class Elkan:
    def __init__(self, points: Any, k: int) -> None:
        n = points.shape[0]
        self.points = points
        self.centres: Any = None
        self.labels = np.zeros(n, np.int32)
        self.upper = np.zeros(n, points.dtype)
        self.lower = np.zeros((k, n), points.dtype)

    def __call__(self, centres: Any) -> Codes:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            halves = euclidean_distances(centres) / 2
        before, self.centres = self.centres, centres
        if before is None:
            self._start(halves)
        else:
            shifts = lengths(centres - before)
            self.upper += shifts[self.labels]
            # A bound below zero rules out as little as zero does, until it is next replaced.
            self.lower -= shifts[:, None]
        self._reassign(halves)
        return self.labels

    def _start(self, halves: Any) -> None:
        self._tighten(np.arange(len(self.labels)))
        for cluster in range(1, len(halves)):
            self._offer(cluster, np.flatnonzero(self.upper > halves[self.labels, cluster]))

    def _reassign(self, halves: Any) -> None:
        safe_within = np.partition(halves, 1, axis=0)[1]
        # No bound is above an infinite one, so settled objects drop out of the test below.
        reach = np.where(self.upper > safe_within[self.labels], self.upper, -np.inf)
        loose = np.ones(len(reach), bool)
        for cluster, lower in enumerate(self.lower):
            rows = np.flatnonzero(reach > lower)
            own = self.labels[rows]
            rows = rows[(own != cluster) & (reach[rows] > halves[own, cluster])]
            if not len(rows):
                continue
            self._tighten(rows[loose[rows]])
            loose[rows] = False
            bound = np.minimum(np.maximum(lower[rows], 0), halves[self.labels[rows], cluster])
            self._offer(cluster, rows[self.upper[rows] > bound])
            reach[rows] = self.upper[rows]

    def _tighten(self, rows: Rows) -> None:
        own = self.labels[rows]
        self.upper[rows] = self.lower[own, rows] = self._distances(rows, own)

    def _offer(self, cluster: int, rows: Rows) -> None:
        distances = self._distances(rows, np.full(len(rows), cluster))
        self.lower[cluster, rows] = distances
        closer = distances < self.upper[rows]
        self.labels[rows[closer]] = cluster
        self.upper[rows[closer]] = distances[closer]

    def _distances(self, rows: Rows, clusters: Any) -> Any:
        if sparse.issparse(self.points):
            return np.sqrt(sparse_squares(self.points[rows], self.centres, clusters))
        return lengths(self.points.take(rows, axis=0) - self.centres.take(clusters, axis=0))
