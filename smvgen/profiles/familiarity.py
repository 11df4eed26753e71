"""Which new rows are unlike anything in a run."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import Codes, Flags, Floats
from smvgen.geometry.blocks import chunks
from smvgen.geometry.space import Space
from smvgen.profiles.clusterwise import from_each_cluster
from smvgen.profiles.nearest import BLOCK, Landmarks, Recogniser
from smvgen.profiles.typical import typical_objects

LANDMARKS = 2_000
LEAST_IN_A_CLUSTER = 10
# Most rows are near one of a few landmarks, and need not be measured against the others.
FIRST_TRIES = (24, 200)
LEAST_MARGIN = 0.05
# In many dimensions a neighbour is not much nearer than any other object. So a reach goes at most
# this share of the way from the widest usual gap to the usual distance between two objects.
MOST_MARGIN = 0.25
PAIRED = 300


class Familiarity:
    """A row is unfamiliar if it is far from every object, or far outside a column's range."""

    def __init__(self, space: Space, codes: Codes) -> None:
        self.space, self.groups = space, np.maximum(codes, -1) + 1
        quotas = np.bincount(self.groups) * LANDMARKS / len(codes)
        rows = from_each_cluster(self.groups, np.maximum(quotas, LEAST_IN_A_CLUSTER))
        # Typical objects go first, because they have the most rows within reach.
        typical = np.concatenate(typical_objects(space, self.groups, len(quotas), 2))
        others = np.random.default_rng(0).permutation(np.setdiff1d(rows, typical))
        self.rows = np.concatenate([typical, others])

    def unfamiliar(self, features: Any) -> Flags:
        far = np.arange(features.shape[0])
        for count in (*FIRST_TRIES, len(self.space)):
            rows = self.rows[:count]
            doubtful = features if len(far) == features.shape[0] else features[far]
            far = far[
                ~Landmarks(self.space, rows).within(doubtful, self._reaches[self.groups[rows]])
            ]
        if len(far):
            far = far[~self._recogniser.find(features[far])[0]]
        flags = self._out_of_range(features)
        flags[far] = True
        return flags

    @cached_property
    def _reaches(self) -> Floats:
        """For noise and each cluster: how far from its landmarks a row like its own may lie."""
        rows = self.rows
        blocks = chunks(len(rows), max(16 * BLOCK // len(rows), 1))
        gaps = np.concatenate([_gaps(self.space.between(rows[block], rows)) for block in blocks])
        theirs, some = self.groups[rows], rows[-PAIRED:]
        apart = float(np.median(self.space.between(some, some)))
        reaches = np.full(self.groups.max() + 1, _fence(gaps[theirs > 0], apart))
        # A sparse cluster reaches further. Noise does not, or an outlier would vouch for others.
        for group in np.flatnonzero(np.bincount(theirs)[1:] >= LEAST_IN_A_CLUSTER) + 1:
            reaches[group] = max(reaches[group], _fence(gaps[theirs == group], apart))
        return reaches

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self.space, np.arange(len(self.space)))

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        low, high = self.space.points.min(axis=0), self.space.points.max(axis=0)
        # The last term keeps rounding errors in a constant column from counting.
        margin = high - low + 1e-6 * np.abs(high) + 1e-9 * (high - low).max()
        return low - margin, high + margin

    def _out_of_range(self, features: Any) -> Flags:
        """Distances miss an age of 500 beside an income."""
        flags = np.zeros(features.shape[0], bool)
        # Among thousands of thin columns some are always new, and cosine ignores a row's length.
        if sparse.issparse(features) or self.space.metric in ("precomputed", "cosine"):
            return flags
        low, high = self._bounds
        narrow = np.arange(len(low))
        if self.space.metric == "euclidean":
            # A row that is far out in a wider column is out of every landmark's reach anyway.
            narrow = np.flatnonzero((high - low) / 3 < self._reaches.max())
        for block in chunks(len(flags) * bool(len(narrow)), max(BLOCK // len(low), 1)):
            values = features[block].T[narrow]
            flags[block] = ((values < low[narrow, None]) | (values > high[narrow, None])).any(
                axis=0
            )
        return flags


def _gaps(distances: Floats) -> Floats:
    """From each row to the nearest one that is no copy of it."""
    copies = distances <= 1e-6 * np.median(distances[:, ::16], axis=1, keepdims=True)
    return np.asarray(np.where(copies, np.inf, distances).min(axis=1))


def _fence(gaps: Floats, apart: float) -> float:
    """As far beyond the widest usual gap as that is beyond the middle one."""
    if not len(gaps := gaps[np.isfinite(gaps)]):
        return 0.0
    middle, wide = np.quantile(gaps, [0.5, 0.99])
    margin = min(wide - middle, MOST_MARGIN * (apart - wide))
    return float(wide + max(margin, LEAST_MARGIN * wide))
