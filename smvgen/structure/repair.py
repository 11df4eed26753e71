"""The partition closest to the run's that fits the data: cut at gaps, joined where none is.

The run has the benefit of the doubt. It takes a clear gap to cut one of its clusters, but only a
faint one to uphold one of its borders.
"""

from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.gaps import contact, long_axis
from smvgen.geometry.neighbours import Graph
from smvgen.structure.cautions import is_one_lump
from smvgen.structure.grouping import agglomerate, members, renumbered
from smvgen.structure.survey import Survey, smallest_group
from smvgen.structure.thresholds import Thresholds

SMALLEST_HALF = 30
NEARLY_ALL = 0.85
MOST = 0.7
TOO_FEW_TO_TELL = 80
HOPELESS = 1.5


@dataclass(frozen=True, eq=False)
class Repair:
    groups: Rows
    """A label for every point, noise too."""
    doubtful: tuple[int, ...]
    """Two clusters that were left apart only because they are too small to tell, or none."""


def repair(survey: Survey, labels: Rows, thresholds: Thresholds) -> Repair:
    """`labels` count from 0, with noise negative."""
    graph, smallest = survey.graph, smallest_group(survey.graph)
    filled = _without_noise(survey, labels)
    sizes = np.bincount(filled)
    natural = _redrawn(graph, survey.groups, filled)
    pieces, cut = _cut_straight(graph, renumbered(filled * len(graph) + natural), thresholds)
    doubts: list[tuple[Rows, Rows]] = []

    def is_cluster(rows: Rows) -> bool:
        counts = np.bincount(filled[rows])
        whole = counts.max() >= max(NEARLY_ALL * len(rows), MOST * sizes[counts.argmax()])
        # A run that leaves noise puts its borders at chance gaps, so they prove less.
        return bool(whole and (labels[rows] < 0).mean() < 0.02)

    def apart(first: Rows, second: Rows) -> bool:
        smaller = min(len(first), len(second))
        own_border = smaller >= min(3, smallest) and is_cluster(first) and is_cluster(second)
        if smaller < smallest:
            return own_border and contact(graph, first, second).is_gap(thresholds.clear_gap)
        measured = contact(graph, first, second)
        if not own_border:
            halves = cut[first].any() and cut[second].any()
            return measured.is_gap(thresholds.straight_gap if halves else thresholds.clear_gap)
        upheld = measured.is_gap(thresholds.faint_gap)
        if not upheld and measured.level < HOPELESS:
            doubts.append((first, second))
        return upheld

    groups = agglomerate(graph, pieces, apart, within=natural).groups()
    # One unproven border is let stand, if it is all that is wrong and the data does have gaps.
    has_gaps = not is_one_lump(np.bincount(survey.groups))
    if has_gaps and len(doubts) == 1 and groups.max() + 1 == labels.max():
        first, second = doubts[0]
        if _could_be_two(graph.points[first], graph.points[second]):
            groups[first] = groups.max() + 1
            pair = tuple(int(np.bincount(filled[side]).argmax()) for side in (first, second))
            return Repair(renumbered(groups), pair)
    return Repair(groups, ())


def _without_noise(survey: Survey, labels: Rows) -> Rows:
    """Clusters spread over the noise and singletons of their group. The rest goes by group."""
    links = survey.graph.links
    filled = np.where(np.bincount(labels + 1)[labels + 1] > 1, labels, -1)
    while len(noise := np.flatnonzero(filled < 0)):
        near = links[noise]
        usable = (filled[near] >= 0) & (survey.groups[near] == survey.groups[noise, None])
        reached = usable.any(axis=1)
        if not reached.any():
            break
        filled[noise[reached]] = filled[near[reached, usable[reached].argmax(axis=1)]]
    return np.where(filled < 0, labels.max() + 1 + survey.groups, filled)


def _redrawn(graph: Graph, groups: Rows, labels: Rows) -> Rows:
    """Where a cluster's border cuts fewer links than a natural group's, take the cluster's."""
    home = np.array([np.bincount(groups[rows], minlength=1).argmax() for rows in members(labels)])
    pieces = renumbered(labels * len(graph) + groups)
    same_label = labels[graph.links] == labels[:, None]
    theirs = groups[graph.links]
    homeward = same_label & (theirs == home[labels, None])
    holding = ~same_label & (theirs == groups[:, None])
    pull = np.bincount(pieces, homeward.sum(axis=1) - holding.sum(axis=1))
    held = np.bincount(pieces, holding.sum(axis=1)) > 0
    return np.where((held & (pull > 0))[pieces], home[labels], groups)


def _cut_straight(graph: Graph, pieces: Rows, thresholds: Thresholds) -> tuple[Rows, Flags]:
    """Halve pieces that hold two overlapping clouds, which a ragged cut cannot tell apart."""
    pieces, cut = pieces.copy(), np.zeros(len(graph), dtype=bool)
    waiting = members(pieces)
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * SMALLEST_HALF:
            continue
        side = _two_means(graph.points[rows])
        first, second = rows[side], rows[~side]
        if min(len(first), len(second)) < SMALLEST_HALF:
            continue
        measured = contact(graph, first, second)
        # Rings and combs show a gap to one measure only.
        both = max(measured.neck, measured.valley) < thresholds.faint_gap
        if both and measured.is_gap(thresholds.straight_gap):
            pieces[first], cut[rows] = pieces.max() + 1, True
            waiting += [first, second]
    return pieces, cut


def _two_means(points: Floats) -> Flags:
    side = long_axis(points) > 0
    for _ in range(8):
        if side.all() or not side.any():
            break
        first, second = side @ points / side.sum(), ~side @ points / (~side).sum()
        side, before = (points - (first + second) / 2) @ (first - second) > 0, side
        if (side == before).all():
            break
    return side


def _could_be_two(first: Floats, second: Floats) -> bool:
    """Small, and shaped like two balls side by side, not like the halves of one."""
    radii = sum(np.sqrt(side.var(axis=0).sum()) for side in (first, second))
    distance = np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))
    return min(len(first), len(second)) < TOO_FEW_TO_TELL and bool(radii < 1.15 * distance)
