"""From the measures to trust and kinds. `python -m benchmarks.accuracy` fits the weights."""

from enum import StrEnum

import numpy as np
from scipy.special import expit

from smvgen.arrays import Floats
from smvgen.structure.measures import Measures

WEIGHTS = {
    "recurrence": 2.2,
    "confirmation": 2.9,
    "company": 1.5,
    "contact": -2.0,
    "cohesion": 1.3,
    "smallness": -3.0,
}
BASELINE = -4.3
LOWEST = 0.01

TRUSTED = 0.8
"""A cluster with this much trust is one to build on."""
LIKELY = 0.6
"""From here on a cluster is natural, and a partition valid."""
UNLIKELY = 0.5
"""Below this a partition with a fault to show is invalid."""
TOUCHING = 0.5
"""Contact from here on shows no gap."""
PARTED = 0.06
"""Contact below this leaves no doubt of one."""


class Kind(StrEnum):
    NATURAL = "natural"
    MIXED = "mixed"
    PART = "part"
    UNCLEAR = "unclear"

    def __repr__(self) -> str:
        return repr(self.value)


def terms(measures: Measures, shares: Floats) -> Floats:
    """(clusters, WEIGHTS). `shares` are of all objects."""
    below_average = -np.log(np.clip(shares * len(shares), LOWEST, 1))
    # A small cluster is most often a chip off a large one, unless it keeps recurring.
    columns = vars(measures) | {"smallness": below_average * (1 - measures.recurrence)}
    return np.column_stack([columns[name] for name in WEIGHTS])


def of_clusters(measures: Measures, shares: Floats) -> Floats:
    """The chance that each cluster is one whole class, with a Jaccard index of 0.75 or more."""
    trust = expit(terms(measures, shares) @ list(WEIGHTS.values()) + BASELINE)
    # With a clean gap inside, it is certainly more than one group.
    return np.asarray(np.where(measures.broken > 0, trust / 4, trust))


def of_partition(trust: Floats, shares: Floats, lost: float) -> float:
    """A geometric mean over the objects, so that sound clusters do not make up for wrong ones.

    `lost` is the share of objects that are noise although they lie in a crowd.
    """
    if not shares.any():
        return 0.0
    return float(np.exp(np.average(np.log(np.maximum(trust, LOWEST)), weights=shares)) * (1 - lost))


def kinds(measures: Measures, trust: Floats) -> list[Kind]:
    def kind(trust: float, contact: float, cohesion: float, broken: float) -> Kind:
        if broken or (trust < TRUSTED and cohesion < TOUCHING):
            return Kind.MIXED
        if trust >= LIKELY:
            return Kind.NATURAL
        return Kind.PART if contact >= TOUCHING and trust < UNLIKELY else Kind.UNCLEAR

    return list(map(kind, trust, measures.contact, measures.cohesion, measures.broken))
