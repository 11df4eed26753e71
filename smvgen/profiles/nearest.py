"""Searches from new rows to a run's points."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.centres import nearest
from smvgen.geometry.space import Space

# A block of this many scores stays in the processor's cache.
BLOCK = 2**16
MEASURED_BLOCK = 2**21


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Some objects of a run, among which new rows find their nearest."""

    space: Space
    rows: Rows

    def nearest(self, features: Any) -> tuple[Rows, Floats]:
        """For each new row, an object and its distance."""
        found, distances = np.empty(features.shape[0], np.intp), np.empty(features.shape[0])
        width = features.shape[1] if self._is_plain else max(len(self.rows), features.shape[1])
        for block in chunks(
            len(found), max(MEASURED_BLOCK // width, len(self.rows) * self._is_plain, 1)
        ):
            found[block], distances[block] = self._nearest(features[block])
        return self.rows[found], distances

    def within(self, features: Any, reaches: Floats) -> Flags:
        """For each new row, whether some landmark has it within its own reach."""
        near = np.empty(features.shape[0], bool)
        if not self._is_plain:
            for block in chunks(len(near), max(MEASURED_BLOCK // len(self.rows), 1)):
                near[block] = (self.between(features[block]) <= reaches).any(axis=1)
            return near
        origin = self._points.mean(axis=0)
        offsets = self._points - origin
        thresholds = ((offsets**2).sum(axis=1) - reaches**2)[:, None] / 2
        for block in chunks(len(near), max(BLOCK // len(self.rows), 64)):
            rows = features[block] - origin
            closeness = offsets @ rows.T
            closeness -= thresholds
            near[block] = closeness.max(axis=0) >= np.einsum("ij,ij->i", rows, rows) / 2
        return near

    def between(self, features: Any) -> Floats:
        """(new rows, landmarks)."""
        if self.space.metric == "precomputed":
            return np.asarray(features[:, self.rows], np.float64)
        return self.space.distance.between(features, self._points)

    def _nearest(self, features: Any) -> tuple[Rows, Floats]:
        if not self._is_plain:
            distances = self.between(features)
            return distances.argmin(axis=1), distances.min(axis=1)
        found = nearest(features, self._points).astype(np.intp)
        offsets = self._points[found]
        offsets -= features
        return found, np.sqrt(np.einsum("ij,ij->i", offsets, offsets))

    @property
    def _is_plain(self) -> bool:
        return self.space.metric == "euclidean" and not sparse.issparse(self.space.points)

    @cached_property
    def _points(self) -> Any:
        return self.space.points[self.rows]


class Recogniser:
    """Finds the run's own objects among new rows, by where they fall on three random axes."""

    def __init__(self, space: Space, rows: Rows) -> None:
        self.axes = np.random.default_rng(0).normal(size=(space.points.shape[1], 3))
        keys = np.nan_to_num(space.points @ self.axes)
        # A Pipeline need not give the last digits again, above all in single precision.
        self.tolerance = 1e-6 * keys.std(axis=0).max() + 1e-13 * np.abs(keys).max()
        self.rows = rows[keys[rows, 0].argsort(kind="stable")]
        self.keys = keys[self.rows]

    def find(self, features: Any) -> tuple[Flags, Rows]:
        """Which of the rows are objects of the run, and for those, which objects."""
        keys, firsts = features @ self.axes, self.keys[:, 0]
        closest = np.searchsorted(firsts[:-1] / 2 + firsts[1:] / 2, keys[:, 0])
        known = np.abs(firsts[closest] - keys[:, 0]) <= self.tolerance
        known[known] = (np.abs(self.keys[closest[known]] - keys[known]) <= self.tolerance).all(1)
        return known, self.rows[closest[known]]
