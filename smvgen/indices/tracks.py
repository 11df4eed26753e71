"""A run seen from the objects: which cluster each one stays in, from when until when.

Objects that are together in every iteration share one track, so most of the work here depends on
how much moved and not on the number of objects or iterations.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from smvgen.arrays import NOISE, PENDING, Flags, Rows
from smvgen.traces import History

PROVISIONAL = 0
"""The group of pending objects and passing noise. A cluster's group is its code plus 1."""


class Spans(NamedTuple):
    """Runs of iterations [start, stop), each belonging to one of the pairs asked about."""

    pairs: Rows
    starts: Rows
    stops: Rows


@dataclass(frozen=True, eq=False)
class Tracks:
    iterations: int
    rows: Rows
    """The counted objects, in the order of their tracks."""
    track_of: Rows
    """For each object, counted or not."""
    bounds: Rows
    """Track i consists of the stays from bounds[i] up to bounds[i + 1], in order of time."""
    groups: Rows
    starts: Rows
    stops: Rows
    """The last three hold a value for each stay."""

    @classmethod
    def of(cls, history: History) -> "Tracks":
        """At least one object must be counted."""
        changes = _changes(history)
        rows = np.flatnonzero(history.counted)
        ids = _track_ids(changes, len(history))[rows]
        order = np.argsort(ids)
        rows, first = rows[order], run_starts(ids[order])
        track_of = np.zeros(history.n_objects, np.intp)
        track_of[rows] = np.cumsum(first) - 1
        examples = rows[first]
        counts = changes.indptr[examples + 1] - changes.indptr[examples]
        stays = ranges(changes.indptr[examples], counts)
        starts = changes.indices[stays].astype(np.intp)
        stops = np.append(starts[1:], 0)
        stops[stops == 0] = len(history)
        bounds = np.append(0, np.cumsum(counts))
        groups = changes.data[stays].astype(np.intp)
        return cls(len(history), rows, track_of, bounds, groups, starts, stops)

    @cached_property
    def lengths(self) -> Rows:
        return np.diff(self.bounds)

    @cached_property
    def owners(self) -> Rows:
        """The track of each stay."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def last_groups(self) -> Rows:
        return self.groups[self.bounds[1:] - 1]

    @cached_property
    def _keys(self) -> Rows:
        return self.owners * self.iterations + self.starts

    def spans(self, a: Rows, b: Rows, *, together: bool) -> Spans:
        """When the tracks a[i] and b[i] are in one group, or else in two. Spans may repeat."""
        # Wherever one track starts a stay, look up the stay of the other.
        own, other = np.concatenate([a, b]), np.concatenate([b, a])
        counts = self.lengths[own]
        stays = ranges(self.bounds[own], counts)
        asked = np.repeat(np.arange(len(own)), counts)
        moments = other[asked] * self.iterations + self.starts[stays]
        met = np.searchsorted(self._keys, moments, "right") - 1
        keep = np.flatnonzero((self.groups[stays] == self.groups[met]) == together)
        stays, met = stays[keep], met[keep]
        stops = np.minimum(self.stops[stays], self.stops[met])
        return Spans(asked[keep] % len(a), self.starts[stays], stops)

    def divided(self, *sets: Rows) -> Flags:
        """The iterations in which these objects are not all in one group."""
        tracks = self.track_of[np.concatenate(sets)]
        tracks = tracks[run_starts(tracks)]
        stays = ranges(self.bounds[tracks], self.lengths[tracks])
        starts, stops, groups = self.starts[stays], self.stops[stays], self.groups[stays]
        # Whole numbers are all equal if their sum and their sum of squares say so.
        sums = np.zeros((2, self.iterations + 1), np.int64)
        for changes, values in zip(sums, (groups, groups * groups), strict=True):
            np.add.at(changes, starts, values)
            np.subtract.at(changes, stops, values)
        total, squares = sums[:, :-1].cumsum(axis=1)
        return np.asarray(squares != total // len(tracks) * total)


def ranges(firsts: Any, counts: Any) -> Rows:
    """range(first, first + count) for each first and count, joined."""
    ends = np.cumsum(counts)
    positions = np.repeat(firsts - ends + counts, counts)
    return np.asarray(positions + np.arange(len(positions)))


def run_starts(values: Any) -> Flags:
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def _changes(history: History) -> Any:
    """CSR (objects, iterations): the group that an object enters, always set in iteration 0."""
    first, *later = history.steps
    initial = np.full(history.n_objects, PENDING, np.int32)
    initial[first.rows] = first.codes
    rows = [np.arange(history.n_objects), *(step.rows for step in later)]
    groups = np.concatenate([initial, *(step.codes for step in later)])
    np.maximum(groups, NOISE, out=groups)
    groups += PROVISIONAL - NOISE
    columns = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    shape = (history.n_objects, len(history))
    return sparse.csc_array((groups, np.concatenate(rows, dtype=np.int32), columns), shape).tocsr()


def _track_ids(changes: Any, iterations: int) -> Rows:
    """Equal ids for equal rows, found by telling rows apart by one more change in each round."""
    n_groups = int(changes.data.max()) + 1
    ids = changes.data[changes.indptr[:-1]].astype(np.intp)
    counts, used, depth = np.diff(changes.indptr), n_groups, 1
    rows = np.flatnonzero(counts > depth)
    while len(rows):
        entries = changes.indptr[rows] + depth
        keys = (ids[rows] * iterations + changes.indices[entries]) * n_groups
        keys += changes.data[entries]
        order = np.argsort(keys)
        fresh = used + np.cumsum(run_starts(keys[order]))
        ids[rows[order]], used, depth = fresh, int(fresh[-1]), depth + 1
        rows = rows[counts[rows] > depth]
    return np.asarray(ids)
