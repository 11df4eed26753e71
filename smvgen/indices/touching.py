"""A shortcut in few dimensions: where clusters touch, the gap is among the closest of all pairs."""

import numpy as np
from scipy.spatial import KDTree

from smvgen.arrays import Flags, Rows
from smvgen.geometry.coordinates import Coordinates
from smvgen.indices.records import Records

MOST_DIMENSIONS = 3
CROWD = 24
FIRST_BATCH = 512


def settle_touching(records: Records, space: Coordinates, when: Flags) -> Flags:
    """Offers all pairs within a short radius. Returns the iterations whose gap lies beyond it."""
    rows = records.tracks.rows
    tree = KDTree(space.at(rows), CROWD, compact_nodes=False, balanced_tree=False)
    # A walk through the tree's leaves meets every group, by steps that are mostly short.
    walk = rows[tree.indices]
    _offer_across_tracks(records, walk[:-1], walk[1:], when)
    # Few crowds fit into this radius, which keeps the number of close pairs linear.
    crowds = records.distances.pairs(walk[:-CROWD:CROWD], walk[CROWD::CROWD])
    rank = int(np.sqrt(len(rows))) // CROWD
    bounds = records.scores[when]
    score = min(np.partition(crowds, rank)[rank], bounds.max())
    # A pile of equal objects has too many pairs, and groups far apart have none to find.
    if score == 0 or bounds.min() > 4**space.power * score:
        return when
    radius = score ** (1 / space.power) * (1 + space.rounding)
    a, b = rows[tree.query_pairs(radius, space.power, output_type="ndarray")].T
    _offer_across_tracks(records, a, b, when)
    return np.asarray(when & (records.scores > score))


def _offer_across_tracks(records: Records, a: Rows, b: Rows, when: Flags) -> None:
    track_of = records.tracks.track_of
    across = np.flatnonzero(track_of[a] != track_of[b])
    scores = records.distances.pairs(a[across], b[across])
    # The closest pairs go first, and usually leave the others no record to beat.
    order, done = np.argsort(scores), 0
    while done < len(order) and scores[order[done]] < records.scores[when].max():
        batch = order[done : 2 * done + FIRST_BATCH]
        records.offer(a[across[batch]], b[across[batch]], scores[batch], 0.0)
        done += len(batch)
