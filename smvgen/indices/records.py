"""The most extreme pair found so far for each iteration.

A pair that is offered counts in every iteration to which it applies. One search therefore serves
the whole run, and equal partitions end with the very same value.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.distances import Distances, chunks
from smvgen.indices.envelope import Envelope
from smvgen.indices.tracks import Tracks

# A pair must beat a record by this share to be sought, so that tied data is not searched for ever.
TIE = 4e-13
SPANS_AT_ONCE = 2**18
# Fewer pairs than this are quicker to offer than to thin out.
FEW = 64


class Records:
    """Costs are scores, negated when the far pairs are wanted, so that lower is always better."""

    def __init__(self, distances: Distances, tracks: Tracks, *, together: bool) -> None:
        """Either the farthest pair within a group, or the nearest pair across two."""
        self.distances, self.tracks, self.together = distances, tracks, together
        self.sign = -1 if together else 1
        self.best = Envelope(np.full(tracks.iterations, 0.0 if together else np.inf))

    @property
    def scores(self) -> Floats:
        return abs(self.best.values)

    def to_beat(self, records: Any) -> Any:
        return records * (1 - self.sign * TIE)

    def offer(self, a: Rows, b: Rows, estimates: Any = None, error: float = 0.0) -> None:
        """Estimated costs save computing the pairs that cannot set a record."""
        tracks = self.tracks
        left, right = tracks.track_of[a], tracks.track_of[b]
        longest = int((tracks.lengths[left] + tracks.lengths[right]).max(initial=1))
        for part in chunks(len(a), SPANS_AT_ONCE // longest):
            pairs, starts, stops = tracks.spans(left[part], right[part], together=self.together)
            wanted = np.zeros(part.stop - part.start, bool)
            if estimates is None or len(wanted) < FEW:
                wanted[pairs] = True
            else:
                costs = estimates[part][pairs].astype(np.float64)
                promised = self.best.lowered(starts, stops, costs + error)
                wanted[pairs[costs - error <= promised.highest(starts, stops)]] = True
            costs = np.full(len(wanted), np.inf)
            costs[wanted] = self.sign * self.distances.pairs(a[part][wanted], b[part][wanted])
            better = np.flatnonzero(costs[pairs] < self.best.highest(starts, stops))
            if len(better):
                self.best = self.best.lowered(starts[better], stops[better], costs[pairs[better]])

    def examine(
        self,
        a: Rows,
        b: Rows,
        limits: Callable[[], tuple[Floats, Floats]],
        useless: Callable[[Rows], Flags],
    ) -> None:
        """Offers every pair of a tile that might set a record.

        `limits` gives the present cost to beat for each of `a` and each of `b`. `useless` marks,
        for some positions in `a`, the partners in `b` that apply to no iteration.
        """
        for precise in (False, True):
            costs, error = self.distances.tile(a, b, precise)
            if self.together:
                np.negative(costs, out=costs)
            row_limits, column_limits = limits()
            live = np.flatnonzero(costs.min(axis=1) < row_limits + error)
            if len(live) == 0:
                return
            if len(live) < len(a):
                costs = costs[live]
            np.copyto(costs, np.inf, where=useless(live))
            hits = _below(costs, row_limits[live] + error, column_limits + error)
            if np.count_nonzero(hits) > len(a) + FEW:
                # The best partner of each row brings the records close to their final values.
                partners = costs.argmin(axis=1)
                self.offer(a[live], b[partners], costs[np.arange(len(live)), partners], error)
                row_limits, column_limits = limits()
                hits = _below(costs, row_limits[live] + error, column_limits + error)
            # Many hits are ties or rounding errors, which more digits tell apart.
            if costs.dtype == np.float64 or np.count_nonzero(hits) <= len(a) * len(b) // 32 + FEW:
                break
        i, j = np.divmod(np.flatnonzero(hits), len(b))
        self._offer_best_by_tracks(a[live[i]], b[j], costs[i, j].astype(np.float64), error)

    def _offer_best_by_tracks(self, a: Rows, b: Rows, costs: Floats, error: float) -> None:
        """Pairs on the same two tracks apply to the same iterations, so only the best matter."""
        if len(a) > 4 * FEW:
            track_of = self.tracks.track_of
            keys = track_of[a] * len(track_of) + track_of[b]
            kinds, kind = np.unique(keys, return_inverse=True)
            lowest = np.full(len(kinds), np.inf)
            np.minimum.at(lowest, kind, costs)
            keep = costs <= lowest[kind] + 2 * error
            a, b, costs = a[keep], b[keep], costs[keep]
        self.offer(a, b, costs, error)


def _below(costs: Any, row_limits: Floats, column_limits: Floats) -> Flags:
    hits = costs < _rounded_up(row_limits, costs.dtype)[:, None]
    if column_limits.min() < row_limits.max():
        hits &= costs < _rounded_up(column_limits, costs.dtype)
    return np.asarray(hits)


def _rounded_up(limits: Floats, dtype: Any) -> Any:
    """Comparing in the tile's own precision saves converting the tile."""
    if dtype == np.float64:
        return limits
    largest = np.finfo(dtype).max
    rounded = np.clip(limits, -largest, largest).astype(dtype)
    return np.nextafter(
        rounded, np.inf, out=rounded, where=(rounded < limits) & (rounded < largest)
    )
