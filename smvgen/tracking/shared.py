"""Which clusters of two periods are the same, judged by the objects that are in both."""

import numpy as np

from smvgen.arrays import Codes, Floats
from smvgen.tracking.places import OVERLAPPING
from smvgen.tracking.pool import Group, mutual_best

MAJORITY = 0.5
LEAST_SHARED = 3
# Below this share of what chance does not explain, the ids are not those of lasting objects.
LEAST_AGREEMENT = 0.2


def groups_by_ids(before: Codes, after: Codes, sizes: Floats, n_before: int) -> list[Group]:
    """`before` and `after` are the clusters of the shared objects. Leaves out what is in doubt."""
    both = (before >= 0) & (after >= 0)
    n_after = len(sizes) - n_before
    shared = np.bincount(before[both] * n_after + after[both], minlength=n_before * n_after)
    table = shared.reshape(n_before, n_after).astype(np.float64)
    if _agreement(table) < LEAST_AGREEMENT:
        return []
    # What each cluster would have in common with its partner, if it just went on.
    expected = [part * table.sum() / part.sum() for part in np.split(sizes, [n_before])]
    smaller = np.minimum.outer(sizes[:n_before], sizes[n_before:])
    table[table < np.minimum(smaller, LEAST_SHARED)] = 0
    cosines = table / np.sqrt(np.outer(*expected))
    pairs = [pair for pair in mutual_best(cosines) if cosines[pair] >= OVERLAPPING]
    groups = [Group([row], [n_before + column]) for row, column in pairs]
    for side, (counts, first) in enumerate([(table, 0), (table.T, n_before)]):
        paired = {pair[side] for pair in pairs}
        group_of = {pair[1 - side]: group for pair, group in zip(pairs, groups, strict=True)}
        for piece, theirs in enumerate(counts):
            home = int(theirs.argmax())
            mostly = theirs[home] > MAJORITY * max(expected[side][piece], theirs.sum())
            if piece not in paired and mostly and home in group_of:
                group_of[home][side].append(first + piece)
    return groups


def _agreement(table: Floats) -> float:
    """The adjusted Rand index, and 0 where it is undefined."""
    together, before, after, every = (
        float((counts * (counts - 1)).sum())
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    chance = before * after / max(every, 1)
    return (together - chance) / max((before + after) / 2 - chance, 1e-9)
