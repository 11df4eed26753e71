"""Which clusters of two periods are the same, judged by where their objects lie."""

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats
from smvgen.geometry.space import Space
from smvgen.tracking.likeness import Likeness
from smvgen.tracking.pool import Group, Pool, mutual_best

# Cosines: below the first, clusters lie apart; above the second, they have the same shape.
OVERLAPPING = 0.3
SAME_SHAPE = 0.7
PRESENT = 0.4
# How far a cluster may jump and still be itself: in diameters, or in distances to the next one.
JUMP_DIAMETERS = 0.6
STRAIGHT_DIAMETERS = 2.5
JUMP_GAPS = 0.5
STRAIGHT = 0.9
# How near to a cluster's old place the mean of far pieces must be, in their distances from it.
BALANCED = 0.25


def groups_by_place(pool: Pool, known: list[Group]) -> list[Group]:
    """The `known` groups, which may gain pieces, and those among the other clusters."""
    if not any(pool.left_out_of(known)):
        return known
    staying = closest_pairs(pool, pool.left_out_of(known), 0)
    staying += closest_pairs(pool, pool.left_out_of(known + staying), OVERLAPPING)
    # Before pieces are attached, or a neighbour would claim what a moving cluster left behind.
    moving = _moved(pool, known + staying)
    _attach_pieces(pool, known + staying, pool.left_out_of(known + staying + moving))
    staying = [group for group in staying if pool.likeness.cosine(*group) >= OVERLAPPING]
    groups = known + staying + moving
    while more := closest_pairs(pool, pool.left_out_of(groups), OVERLAPPING):
        groups += more
    return groups + _moved(pool, groups)


def _moved(pool: Pool, settled: list[Group]) -> list[Group]:
    everyone = pool.left_out_of([])
    spread = _spread_out(pool, pool.left_out_of(settled), everyone, JUMP_GAPS)
    free = pool.left_out_of(settled + spread)
    spread += _spread_out(pool, free, free, BALANCED)
    return spread + _jumped(pool, pool.left_out_of(settled + spread))


def closest_pairs(pool: Pool, free: Group, least: float) -> list[Group]:
    cosines = pool.likeness.cosines[np.ix_(free.before, free.after)]
    return [
        Group([free.before[row]], [free.after[column]])
        for row, column in mutual_best(cosines)
        if cosines[row, column] > least
    ]


def _attach_pieces(pool: Pool, groups: list[Group], free: Group) -> None:
    """A cluster with no partner split off, or merged in, if the other period has its objects."""
    for side, pieces in enumerate(free):
        for piece in pieces:
            links = pool.likeness.cosines[piece]
            touched = [group for group in groups if links[group[1 - side]].any()]
            shares = [pool.likeness.presence(piece, g[side], g[1 - side]) for g in touched]
            # A new cluster may be cut from the edges of several old ones.
            if max(shares, default=0) >= PRESENT or sum(sorted(shares)[-4:]) >= 2 * PRESENT:
                touched[int(np.argmax(shares))][side].append(piece)


def _spread_out(pool: Pool, free: Group, homes_among: Group, off_centre: float) -> list[Group]:
    """Splits whose pieces have all left the old place, to either side of it; and such merges."""
    centres, groups = pool.moments[0], list[Group]()
    for side in (0, 1):
        if not (others := homes_among[side]):
            continue
        homes = {
            piece: others[_lengths(centres[others] - centres[piece]).argmin()]
            for piece in free[1 - side]
        }
        for whole in free[side]:
            pieces = [piece for piece, home in homes.items() if home == whole]
            taken = {code for group in groups for code in (*group.before, *group.after)}
            if len(pieces) < 2 or taken & {whole, *pieces}:
                continue
            offsets = centres[pieces] - centres[whole]
            together = np.average(offsets, axis=0, weights=pool.sizes[pieces])
            if _lengths(together) < off_centre * _lengths(offsets).min():
                groups.append(Group(pieces, [whole]) if side else Group([whole], pieces))
    return groups


def _jumped(pool: Pool, free: Group) -> list[Group]:
    """Clusters that moved clear of their old place, yet cannot be taken for any other."""
    centres, variances = pool.moments
    radii = np.sqrt(variances.sum(axis=1))
    jumps = np.array([_lengths(centres[free.after] - centres[code]) for code in free.before])
    groups = []
    for row, column in mutual_best(-jumps):
        pair, jump = [free.before[row], free.after[column]], jumps[row, column]
        others = np.delete(centres, pair, axis=0)
        gap = min(_lengths(others - centres[code]).min() for code in pair) if len(others) else 0
        # Two unrelated groups seldom differ in one column alone.
        straight = np.ptp(centres[pair], axis=0).max() >= STRAIGHT * jump
        near = jump <= (STRAIGHT_DIAMETERS if straight else JUMP_DIAMETERS) * radii[pair].sum()
        if jump < JUMP_GAPS * gap or (near and _same_shape(pool, pair)):
            groups.append(Group(pair[:1], pair[1:]))
    return groups


def _same_shape(pool: Pool, pair: list[int]) -> bool:
    if sparse.issparse(pool.space.points):
        return False
    rows = np.flatnonzero(np.isin(pool.codes, pair))
    codes = (pool.codes[rows] == pair[1]).astype(np.int32)
    centred = pool.space.points[rows] - pool.moments[0][pool.codes[rows]]
    return Likeness.of(Space(centred), codes, pool.sizes[pair]).cosine([0], [1]) >= SAME_SHAPE


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1))
