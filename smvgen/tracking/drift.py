"""Whether a cluster's objects have moved, by more than sampling or a new border explains."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from smvgen.arrays import Codes, Flags, Floats, Rows
from smvgen.geometry.blocks import chunks, dense
from smvgen.tracking.likeness import BLOCK_PAIRS
from smvgen.tracking.pool import Pool

# In the cluster's own standard deviations.
LEAST_SHIFT = 0.5
# The chance that noise alone passes the test, in any column of any cluster of a period.
FALSE_ALARMS = 0.01
# A variance from few objects leans on that of all clusters, as if this many came from there.
BORROWED_OBJECTS = 3
# This share of a move must show among all the objects of the cluster's region, unless the
# region's share of the objects has changed by this many standard errors.
IN_THE_DATA = 0.4
FILLED_ERRORS = 3
# Below this echo, a cluster has left its place or come to an empty one: no border does that.
VACATED = 0.2
LISTED = 10


class Shift(NamedTuple):
    column: str
    before: float
    """The cluster's mean in the user's units, or the share of a category."""
    after: float
    deviations: float
    """The distance between them, in the cluster's own standard deviations."""


class Drift:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.counts = np.bincount(pool.codes)
        self.means, self.variances = pool.moments
        self.usual = np.average(self.variances, axis=0, weights=self.counts)
        self.n_tests = (len(self.counts) - pool.n_before) * max(int((self.usual > 0).sum()), 1)

    def shifts(self, before: int, after: int) -> tuple[Shift, ...]:
        """The columns in which the cluster moved, the farthest first. Codes are each period's."""
        pool, pair = self.pool, [before, self.pool.n_before + after]
        counts, moves = self.counts[pair], self.means[pair[1]] - self.means[pair[0]]
        # So few objects would fall apart like this too often, even if they were dealt by lot.
        if special.binom(counts.sum(), counts[0]) < 1 / FALSE_ALARMS:
            return ()
        squares = counts @ self.variances[pair] + BORROWED_OBJECTS * self.usual
        freedom = counts.sum() - 2 + BORROWED_OBJECTS
        # The floor keeps the rounding errors of a constant column from counting as a move.
        floor = 1e-6 * np.abs(self.means).max(axis=0) * (self.usual < 1e-12) + 1e-12
        deviations = moves / np.maximum(np.sqrt(squares / freedom), floor)
        noise = np.sqrt((1 / counts).sum())
        least = max(LEAST_SHIFT, -special.stdtrit(freedom, FALSE_ALARMS / self.n_tests / 2) * noise)
        moved = np.flatnonzero(np.abs(deviations) >= least)
        if len(moved) and pool.echoes[pair].min() >= VACATED:
            moved = moved[self._in_the_data(pair[1], moved, moves[moved])]
        moved = moved[np.argsort(-np.abs(deviations[moved]), kind="stable")][:LISTED]
        old, new = pool.means[pair]
        return tuple(
            Shift(pool.features[at], float(old[at]), float(new[at]), float(deviations[at]))
            for at in moved
        )

    @cached_property
    def _regions(self) -> Codes:
        """For the objects of both periods alike, the cluster of the nearest other later object."""
        pool, everyone = self.pool, np.arange(len(self.pool.codes))
        later, regions = np.flatnonzero(pool.codes >= pool.n_before), np.empty_like(pool.codes)
        for block in chunks(len(everyone), BLOCK_PAIRS // len(later)):
            distances = pool.space.between(everyone[block], later)
            distances[everyone[block, None] == later] = np.inf
            regions[block] = pool.codes[later[distances.argmin(axis=1)]]
        return regions

    def _in_the_data(self, code: int, columns: Rows, moves: Floats) -> Flags:
        """A refit that only moves a border moves the mean too, but leaves a fixed region alone."""
        pool, inside = self.pool, self._regions == code
        weights = (pool.sizes / self.counts)[pool.codes]
        means, shares, variance = [], [], 0.0
        for period in (pool.codes < pool.n_before, pool.codes >= pool.n_before):
            if np.count_nonzero(rows := inside & period) < 2:
                return np.ones(len(columns), bool)
            values = dense(pool.space.points[rows][:, columns])
            means.append(np.average(values, axis=0, weights=weights[rows]))
            shares.append(weights[rows].sum() / weights[period].sum())
            variance += shares[-1] * (1 - shares[-1]) / np.count_nonzero(period)
        filled = abs(shares[1] - shares[0]) > FILLED_ERRORS * np.sqrt(max(variance, 0))
        return np.asarray(filled | (np.abs(means[1] - means[0]) >= np.abs(moves) * IN_THE_DATA))
