"""The objects and the distance between them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np
from scipy import sparse

from smvgen import limits
from smvgen.errors import InputError

T = TypeVar("T")
METRICS = ("euclidean", "manhattan", "cosine", "precomputed")


@dataclass(frozen=True, eq=False)
class Space:
    points: Any
    """float64 (objects, features), dense or CSR; the distance matrix if precomputed."""
    metric: str = "euclidean"
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, data: Any, metric: str = "euclidean") -> "Space":
        """Validate the data and take a copy that the user's later edits cannot reach."""
        if metric not in METRICS:
            raise InputError(f"Unknown metric {metric!r}: use one of {', '.join(METRICS)}.")
        if sparse.issparse(data):
            points = sparse.csr_array(data, dtype=np.float64, copy=True)
        else:
            points = np.array(data, dtype=np.float64, order="C")
        limits.require_within(points.shape[0], limits.OBJECTS, "objects")
        return cls(points, metric)

    def __len__(self) -> int:
        return int(self.points.shape[0])

    def shared(self, key: Hashable, build: Callable[[], T]) -> T:
        """Work that depends on the data alone, done once for all runs on it."""
        if key not in self._shared:
            self._shared[key] = build()
        return cast("T", self._shared[key])
