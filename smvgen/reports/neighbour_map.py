"""A plane on which near objects stay near, for data that no straight view shows well.

The forces are those of UMAP (McInnes et al., 2018). The labels have no say, so the map cannot show
a gap only because the clustering drew a border there.
"""

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats
from smvgen.geometry.graph import Graph

NEIGHBOURS = 10
STRANGERS = 4
STEPS = 800
LONGEST_PUSH = 2
# Neighbours this close pull no more, so that an island is wide enough to look into.
ELBOW_ROOM = 0.35


def neighbour_map(points: Floats) -> Floats:
    """(objects, principal coordinates) -> (objects, 2)."""
    count, rng = len(points), np.random.default_rng(0)
    near = Graph.of(points).near[:, :NEIGHBOURS]
    ends = np.repeat(np.arange(count), NEIGHBOURS), near.ravel()
    links = sparse.csr_array((np.ones(near.size), ends), (count, count))
    links = (links + links.T).tocsr()
    starts, degrees = links.indptr[:-1], np.diff(links.indptr)

    # A place is a complex number. Starting from the principal plane keeps the broad layout.
    start = 4 * points[:, :2] / points[:, 0].std() + rng.normal(0, 0.01, (count, 2))
    places = (start @ [1, 1j]).astype(np.complex64)
    for rate in np.linspace(1, 0, STEPS, endpoint=False).tolist():
        neighbours = links.indices[starts + (rng.random(count) * degrees).astype(np.intp)]
        towards = places[neighbours] - places
        lengths = abs(towards) + 1e-3
        slack = np.maximum(lengths - ELBOW_ROOM, 0)
        pull = towards * (2 * slack / (lengths * (1 + slack**2)))
        away = places - places[rng.integers(0, count, (STRANGERS, count))]
        distances = abs(away) + 1e-3
        strength = np.minimum(2 / (distances * (1 + distances**2)), LONGEST_PUSH)
        push = (away * (strength / distances)).sum(axis=0)
        places += rate * (pull + push / 2)
    return np.column_stack([places.real, places.imag]).astype(np.float64)
