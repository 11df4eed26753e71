"""The objects and the distance between them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np

from smvgen import limits
from smvgen.arrays import Floats, Rows
from smvgen.errors import InputError
from smvgen.geometry.formulas import called
from smvgen.geometry.metrics import FUNCTION, Metric
from smvgen.geometry.straight import Straight, straightened, unit_rows
from smvgen.geometry.validation import checked_distances, checked_features

__all__ = ["Space", "unit_rows"]

T = TypeVar("T")
# A function is slow to call, so its distances are kept while they take no more than 200 MB.
KEPT_UP_TO = 5_000
STORED_UP_TO = 20_000
TRIAL_ROWS = 12


@dataclass(frozen=True, eq=False)
class Space:
    points: Any
    """float64 (objects, features), dense or CSR; the distance matrix if precomputed."""
    distance: Metric = field(default_factory=Metric)
    stored: Any = None
    """The distances by a function that is no longer at hand."""
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, data: Any, metric: Any = "euclidean") -> "Space":
        """Validate the data and take a copy that the user's later edits cannot reach.

        A float32 or float64 distance matrix is too large for that, and is used as it is.
        """
        distance = Metric.of(metric)
        if distance.name == "precomputed":
            return cls(checked_distances(data), distance)
        points = checked_features(data, gaps=distance.name == "nan_euclidean")
        if distance.function and distance.takes_table:
            # Its values may depend on every row, so it is called once, and then only looked up.
            return cls.restored(points, distance.name, called(distance.function, points.copy()))
        distance = distance.fitted(points)
        if distance.is_function or distance.options:
            _try_on(distance, points[:TRIAL_ROWS])
        return cls(points, distance)

    @classmethod
    def restored(cls, points: Any, metric: str, distances: Any = None) -> "Space":
        """From `distance.as_json()` and `stored_distances()`."""
        if not metric.startswith(FUNCTION):
            return cls.of(points, metric)
        space = cls(checked_features(points), Metric(metric), checked_distances(distances))
        if len(space.stored) != len(space):
            raise InputError(f"The {metric} did not give a distance for each pair of objects.")
        return space

    def __len__(self) -> int:
        return int(self.points.shape[0])

    def __reduce__(self) -> tuple[Any, ...]:
        """Shared work stays behind: it can be larger than the data, and is rebuilt on demand."""
        return type(self), (self.points, self.distance, self.stored)

    @property
    def metric(self) -> str:
        """The distance's name, for people and for comparing. `distance` is the thing itself."""
        return str(self.distance)

    @property
    def has_coordinates(self) -> bool:
        """Whether straight lines and means among the points respect the metric."""
        return self.metric in ("euclidean", "sqeuclidean", "manhattan", "cosine")

    @property
    def matrix(self) -> Any:
        """All the distances, if they are held, and otherwise None."""
        if self.distance.name == "precomputed":
            return self.points
        if self.distance.function and len(self) <= KEPT_UP_TO:
            return self.shared("matrix", lambda: self.distance.between(self.points, self.points))
        return self.stored

    def straight(self) -> Straight | None:
        """Coordinates whose plain distances rise with the metric's, if there are any."""
        return straightened(self.distance, self.points)

    def between(self, first: Rows, second: Rows) -> Floats:
        """(first, second): the distances between two sets of objects, which must fit in memory."""
        if not (len(first) and len(second)):
            return np.zeros((len(first), len(second)))
        if self.matrix is None:
            found = self.distance.between(self.points[first], self.points[second])
        else:
            found = np.asarray(self.matrix[np.ix_(first, second)], np.float64)
        # Products leave an object a rounding error away from itself, and Russell-Rao much more.
        twice = np.flatnonzero(np.isin(first, second))
        same = np.equal.outer(np.asarray(first)[twice], second)
        rows, columns = np.divmod(np.flatnonzero(same), len(second))
        found[twice[rows], columns] = 0
        return found

    def part(self, rows: Rows) -> "Space":
        """Some of the objects, as far from each other as they are here."""
        if self.distance.name == "precomputed":
            return Space(self.points[np.ix_(rows, rows)], self.distance)
        known = self._shared.get("matrix", self.stored)
        if known is None:
            return Space(self.points[rows], self.distance)
        among = known[np.ix_(rows, rows)]
        return Space(self.points[rows], self.distance, among, {"matrix": among})

    def stored_distances(self) -> Floats | None:
        """What a stored run holds in place of a function's code."""
        if not self.distance.is_function:
            return None
        if self.matrix is not None:
            return cast("Floats", self.matrix)
        what = "objects in a stored run whose metric is a function"
        limits.require_within(len(self), STORED_UP_TO, what)
        return self.distance.between(self.points, self.points)

    def shared(self, key: Hashable, build: Callable[[], T]) -> T:
        """Work that depends on the data alone, done once for all runs on it."""
        if key not in self._shared:
            # Threads may both build it, but all of them get the first result.
            self._shared.setdefault(key, build())
        return cast("T", self._shared[key])


def _try_on(distance: Metric, rows: Any) -> None:
    """Bad options show on a few rows, and so does a function that gives similarities."""
    matrix = distance.between(rows, rows.copy())
    if distance.is_function:
        try:
            checked_distances(matrix)
        except InputError as error:
            raise InputError(f"The {distance} is no distance on the first rows. {error}") from None
