"""What a fuzzy membership matrix says about objects."""

from dataclasses import dataclass

import numpy as np

from smvgen.algorithms.checks import require_count, require_number
from smvgen.arrays import Floats, Rows
from smvgen.errors import InputError

THRESHOLD = 0.4
MARGIN = 0.2
TYPICAL = 3


@dataclass(frozen=True, eq=False)
class MembershipSummary:
    threshold: float
    margin: float
    clusters: tuple[Rows, ...]
    """Each cluster's objects with a membership of at least `threshold`. They may overlap."""
    shared: Rows
    """The objects that are in more than one of `clusters`."""
    unclaimed: Rows
    """The objects that are in none."""
    typical: tuple[Rows, ...]
    """Each cluster's own objects with the highest memberships, the most typical first."""
    ambiguous: Rows
    """The objects whose two highest memberships are within `margin`, the closest call first."""


def summarise(
    memberships: Floats,
    *,
    threshold: float = THRESHOLD,
    margin: float = MARGIN,
    typical: int = TYPICAL,
) -> MembershipSummary:
    """`memberships` has shape (objects, clusters), and `typical` objects are named a cluster."""
    require_count("typical", typical)
    for name, value in ("threshold", threshold), ("margin", margin):
        if require_number(name, value, 0, inclusive=True) > 1:
            raise InputError(f"{name} is a membership, so it must be from 0 to 1, not {value}.")
    inside = memberships >= threshold
    homes = inside.sum(axis=1)
    labels = memberships.argmax(axis=1)
    highest = memberships.max(axis=1)
    return MembershipSummary(
        threshold,
        margin,
        clusters=tuple(np.flatnonzero(column) for column in inside.T),
        shared=np.flatnonzero(homes > 1),
        unclaimed=np.flatnonzero(homes == 0),
        typical=tuple(
            _ranked(labels == cluster, -highest)[:typical] for cluster in range(inside.shape[1])
        ),
        ambiguous=_ambiguous(memberships, highest, margin),
    )


def _ambiguous(memberships: Floats, highest: Floats, margin: float) -> Rows:
    if memberships.shape[1] == 1:
        return np.empty(0, np.intp)
    lead = highest - np.partition(memberships, -2, axis=1)[:, -2]
    return _ranked(lead <= margin, lead)


def _ranked(chosen: np.ndarray, keys: Floats) -> Rows:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(keys[rows], kind="stable")]
