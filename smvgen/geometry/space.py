"""The objects and the distance between them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats, Rows
from smvgen.errors import InputError
from smvgen.geometry.validation import checked_distances, checked_features, require_directions

T = TypeVar("T")
METRICS = ("euclidean", "manhattan", "cosine", "precomputed")
ALIASES = {"l1": "manhattan", "cityblock": "manhattan", "l2": "euclidean"}


@dataclass(frozen=True, eq=False)
class Space:
    points: Any
    """float64 (objects, features), dense or CSR; the distance matrix if precomputed."""
    metric: str = "euclidean"
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, data: Any, metric: str = "euclidean") -> "Space":
        """Validate the data and take a copy that the user's later edits cannot reach.

        A float32 or float64 distance matrix is too large for that, and is used as it is.
        """
        if not isinstance(metric, str) or ALIASES.get(metric, metric) not in METRICS:
            raise InputError(f"Unknown metric {metric!r}: use one of {', '.join(METRICS)}.")
        if metric == "precomputed":
            return cls(checked_distances(data), metric)
        points = checked_features(data)
        if metric == "cosine":
            require_directions(points)
        return cls(points, ALIASES.get(metric, metric))

    def __len__(self) -> int:
        return int(self.points.shape[0])

    def __reduce__(self) -> tuple[Any, ...]:
        """Shared work stays behind: it can be larger than the data, and is rebuilt on demand."""
        return type(self), (self.points, self.metric)

    @property
    def has_coordinates(self) -> bool:
        """Whether straight lines and means among the points respect the metric."""
        return self.metric in ("euclidean", "manhattan", "cosine")

    def between(self, first: Rows, second: Rows) -> Floats:
        """(first, second): the distances between two sets of objects, which must fit in memory."""
        if self.metric == "precomputed":
            return np.asarray(self.points[np.ix_(first, second)], np.float64)
        from sklearn.metrics import pairwise_distances

        return np.asarray(pairwise_distances(self.points[first], self.points[second], self.metric))

    def shared(self, key: Hashable, build: Callable[[], T]) -> T:
        """Work that depends on the data alone, done once for all runs on it."""
        if key not in self._shared:
            # Threads may both build it, but all of them get the first result.
            self._shared.setdefault(key, build())
        return cast("T", self._shared[key])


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
