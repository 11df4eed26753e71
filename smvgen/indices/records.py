"""The most extreme pair found so far for each iteration.

A pair that is offered counts in every iteration to which it applies. One search therefore serves
the whole run, and equal partitions end with the very same value.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.distances import Distances, Tile, rounded_up
from smvgen.indices.envelope import Envelope
from smvgen.indices.tracks import Tracks

# A pair must beat a record by this share to be sought, so that tied data is not searched for ever.
TIE = 4e-13
SPANS_AT_ONCE = 2**18
# Fewer pairs than this are quicker to offer than to thin out.
FEW = 64
# Two objects with more stays than this meet in many tiles, and are slow to offer again.
LONG_TRACKS = 64
MOST_REMEMBERED = 200_000

Limits = tuple[Floats, Floats]
"""The cost to beat for each row and for each column of a tile."""


class Records:
    """Costs are scores, negated when the far pairs are wanted, so that lower is always better."""

    def __init__(self, distances: Distances, tracks: Tracks, *, together: bool) -> None:
        """Either the farthest pair within a group, or the nearest pair across two."""
        self.distances, self.tracks, self.together = distances, tracks, together
        self.sign = -1 if together else 1
        self.best = Envelope(np.full(tracks.iterations, 0.0 if together else np.inf))
        self._offered: set[tuple[int, int]] = set()

    @property
    def scores(self) -> Floats:
        return abs(self.best.values)

    def to_beat(self, records: Any) -> Any:
        return records * (1 - self.sign * TIE)

    def offer(self, a: Rows, b: Rows, estimates: Floats, error: float) -> None:
        """Estimated costs save computing the pairs that cannot set a record."""
        if len(a) == 0:
            return
        tracks = self.tracks
        longest = int(tracks.lengths[tracks.track_of[np.stack([a, b])]].sum(axis=0).max())
        if longest > LONG_TRACKS:
            new = self._never_offered(a, b)
            a, b, estimates = a[new], b[new], estimates[new]
        left, right = tracks.track_of[a], tracks.track_of[b]
        for part in chunks(len(a), SPANS_AT_ONCE // longest):
            pairs, starts, stops = tracks.spans(left[part], right[part], together=self.together)
            wanted = np.zeros(part.stop - part.start, bool)
            if len(wanted) < FEW:
                wanted[pairs] = True
            else:
                costs = estimates[part][pairs]
                promised = self.best.lowered(starts, stops, costs + error)
                wanted[pairs[costs - error <= promised.highest(starts, stops)]] = True
            costs = np.full(len(wanted), np.inf)
            costs[wanted] = self.sign * self.distances.pairs(a[part][wanted], b[part][wanted])
            better = np.flatnonzero(costs[pairs] < self.best.highest(starts, stops))
            if len(better):
                self.best = self.best.lower(starts[better], stops[better], costs[pairs[better]])

    def examine(
        self,
        a: Rows,
        b: Rows,
        tile: Tile,
        limits: Callable[[], Limits],
        useless: Callable[[Rows], Flags],
    ) -> None:
        """Offers every pair of a tile that might set a record.

        `useless` marks, for some positions in `a`, the partners that apply to no iteration.
        """
        costs, error = tile
        if self.together:
            np.negative(costs, out=costs)
        bests = self._offer_best_of_rows(a, b, costs, error, limits()[0])
        bars = limits()
        live = np.flatnonzero(bests < bars[0] + error)
        if len(live) == 0:
            return
        costs = costs[live]
        np.copyto(costs, np.inf, where=useless(live))
        hits = _hits(costs, live, bars, error)

        def offer(some: Rows) -> None:
            i, j = np.divmod(some, len(b))
            self._offer_best_by_tracks(a[live[i]], b[j], costs[i, j].astype(np.float64), error)

        if len(hits) > 8 * FEW:
            # Some iterations still have poor records, which a sample of the hits will improve.
            offer(hits[:: len(hits) // (4 * FEW)])
            hits = _hits(costs, live, limits(), error)
        if error and costs.dtype == np.float32 and len(hits) > len(a) * len(b) // 32 + FEW:
            # So many hits are ties or rounding errors, which more digits tell apart.
            precise = self.distances.tiles(a, b, precise=True)(slice(None), slice(None))
            self.examine(a, b, precise, limits, useless)
        else:
            offer(hits)

    def _never_offered(self, a: Rows, b: Rows) -> Rows:
        """The places of the pairs that come up for the first time."""
        if len(self._offered) > MOST_REMEMBERED:
            self._offered.clear()
        pairs = zip(np.minimum(a, b).tolist(), np.maximum(a, b).tolist(), strict=True)
        new = {pair: place for place, pair in enumerate(pairs) if pair not in self._offered}
        self._offered.update(new)
        return np.fromiter(new.values(), np.intp)

    def _offer_best_of_rows(
        self, a: Rows, b: Rows, costs: Any, error: float, limits: Floats
    ) -> Floats:
        """Brings the records close to their final values. Strikes out what it has offered."""
        partners = costs.argmin(axis=1)
        bests = costs[np.arange(len(a)), partners].astype(np.float64)
        rows = np.flatnonzero(bests < limits + error)
        self.offer(a[rows], b[partners[rows]], bests[rows], error)
        costs[rows, partners[rows]] = np.inf
        return np.asarray(bests)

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


def _hits(costs: Any, rows: Rows, limits: Limits, error: float) -> Rows:
    """The flat positions of the costs that may beat both their limits."""
    row_limits, column_limits = limits[0][rows] + error, limits[1] + error
    hits = costs < rounded_up(row_limits, costs.dtype)[:, None]
    if column_limits.min() < row_limits.max():
        hits &= costs < rounded_up(column_limits, costs.dtype)
    return np.flatnonzero(hits)
