"""Mosorov's rule: force a split in two, and compare the mean distances within and across it."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist
from scipy.special import hyp1f1, poch

from smvgen.arrays import Floats

# A larger half is stood for by this many of its objects.
PAIRED = 3_000


class MeanDistances(NamedTuple):
    """The mean distance between two objects of the first half, the second, and their union."""

    d1: float
    d2: float
    d12: float

    @property
    def two_clusters(self) -> bool:
        return self.d12 > self.d1 + self.d2


def measured(first: Floats, second: Floats, random: Any) -> MeanDistances:
    """The published rule's distances."""
    one, other = (
        half if len(half) <= PAIRED else half[random.choice(len(half), PAIRED, replace=False)]
        for half in (first, second)
    )
    d1, d2 = (float(pdist(half).mean()) if len(half) > 1 else 0.0 for half in (one, other))
    return _united(len(first), len(second), d1, d2, float(cdist(one, other).mean()))


def modelled(first: Floats, second: Floats) -> MeanDistances:
    """The modified rule's: those of two round Gaussians with the halves' means and deviations."""
    features = first.shape[1]
    v1, v2 = (
        float(half.var(axis=0, ddof=1).mean()) if len(half) > 1 else 0.0 for half in (first, second)
    )
    gap = float(np.linalg.norm(first.mean(axis=0) - second.mean(axis=0)))
    d1, d2 = (gaussian_distance(0, 2 * variance, features) for variance in (v1, v2))
    return _united(len(first), len(second), d1, d2, gaussian_distance(gap, v1 + v2, features))


def gaussian_distance(gap: float, variance: float, features: int) -> float:
    """The mean length of a round Gaussian vector whose own mean has length `gap`.

    This is the mean of a non-central chi distribution. In the plane it is Rice's, and for two
    objects of one cluster it is the paper's k1 * sigma, with k1 = sqrt(pi).
    """
    mean_square = gap**2 + features * variance
    if mean_square >= 1e3 * variance:
        # The length hardly varies, so two terms of its series are exact to about 1e-6.
        spread = variance * (gap**2 + features * variance / 2)
        return math.sqrt(mean_square) - spread / (2 * mean_square**1.5) if mean_square else 0.0
    central = math.sqrt(2 * variance) * poch(features / 2, 0.5)
    return float(central * hyp1f1(-0.5, features / 2, -(gap**2) / (2 * variance)))


def _united(n1: int, n2: int, d1: float, d2: float, across: float) -> MeanDistances:
    total = math.comb(n1, 2) * d1 + math.comb(n2, 2) * d2 + n1 * n2 * across
    return MeanDistances(d1, d2, total / math.comb(n1 + n2, 2))
