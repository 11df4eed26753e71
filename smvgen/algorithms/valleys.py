"""Counts clusters: cut the data into many small pieces, then join those with no valley between.

One cloud, Gaussian or uniform, has no valley along any line, so its pieces all join. The test
looks along a single line, so it keeps its power in many dimensions, where distances lose theirs.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.neighbors import NearestNeighbors

from smvgen.algorithms.centres import nearest
from smvgen.arrays import Flags, Floats, Rows
from smvgen.progress import tell

PIECES = 60
PIECES_A_CLUSTER = 4
MOST_PIECES = 800
ROUNDS = 6
SMALLEST_CLUSTER = 5
# A valley has at most this share of the lower peak's density, and is this many errors deep.
DEPTH = 0.7
SIGNIFICANCE = 3.0
# The halves of a uniform cloud are 3.5 deviations apart, and those of a few objects often more.
HALVES = 4.0
CHANCE = 22.0
# The share of the objects that may be strays, and how much wider than a cluster strays lie.
THIN = 0.05
SCATTERED = 1.5
# Fewer strays than this can clump by chance. A wide cluster is this many radii from the dense ones.
CLUMP = 7
APART = 4


class Valley(NamedTuple):
    """Counts in windows of one width, on the line through the centres of two groups."""

    peak: int
    """At the centre with fewer objects."""
    floor: int
    """At the emptiest place between the centres."""
    clear: bool
    """The groups are far apart for their spread, which shows even with too few objects to count."""

    @property
    def errors(self) -> float:
        """The depth in standard errors."""
        return (self.peak - self.floor) / math.sqrt(max(self.peak + self.floor, 1))

    @property
    def separates(self) -> bool:
        return self.floor <= DEPTH * self.peak and (self.clear or self.errors > SIGNIFICANCE)


@dataclass(frozen=True, eq=False)
class Group:
    points: Floats
    weights: Floats
    """Less than 1 in thin places, so that strays cannot drag a centre away."""
    rows: Rows
    centre: Floats

    @classmethod
    def of(cls, points: Floats, weights: Floats, rows: Rows) -> "Group":
        own, pulls = points[rows], weights[rows]
        return cls(own, pulls, rows, pulls @ own / pulls.sum())

    def positions(self, axis: Floats) -> Floats:
        """Each object's offset from the centre along an axis that points away from the group.

        The axis is fitted to these very objects, which in many dimensions would open a valley in
        any cloud. So each object is placed on the axis that it had no part in.
        """
        offsets = self.points - self.centre
        others = np.maximum(self.weights.sum() - self.weights, self.weights)
        own_pull = np.einsum("ij,ij->i", offsets, offsets) * self.weights / others
        return np.asarray(offsets @ axis + own_pull)

    def scatter(self, positions: Floats) -> float:
        """The weighted variance of the positions, times their number."""
        chances = self.weights / self.weights.sum()
        return float(chances @ (positions - chances @ positions) ** 2) * len(positions)

    @property
    def effective_size(self) -> float:
        return float(self.weights.sum() ** 2 / (self.weights @ self.weights))

    @property
    def radius(self) -> float:
        distances = np.linalg.norm(self.points - self.centre, axis=1)
        return float(np.average(distances, weights=self.weights))


def clusters(points: Floats, random: Any) -> list[Group]:
    """The clusters, largest first. Strays may be in none."""
    weights = _weights(points)
    thin = weights < 1
    # Cut apart from the rest, far strays cannot take all the pieces.
    fringe = _cut(points, np.flatnonzero(thin), int(thin.sum()) // 3 + 10, random)
    parts = [(np.flatnonzero(~thin), PIECES)]
    groups: list[Group] = []
    for attempt in range(1, ROUNDS + 1):
        tell(f"Pre-clustering: round {attempt}")
        pieces = [rows for part, count in parts for rows in _cut(points, part, count, random)]
        known, groups = len(groups), _joined(points, weights, pieces + fringe)
        groups = _without_strays(groups, thin)
        if len(groups) <= known or len(groups) * PIECES_A_CLUSTER > MOST_PIECES:
            break
        # A piece may have spanned two clusters, which a finer cut of each group shows.
        parts = _finer(points, groups, thin)
    return sorted(groups, key=lambda group: -len(group.rows))


def valley(one: Group, other: Group) -> Valley:
    axis = other.centre - one.centre
    length = axis @ axis
    if length == 0:
        return Valley(0, 0, clear=False)
    left, right = one.positions(axis) / length, 1 - other.positions(-axis) / length
    spread = math.sqrt((one.scatter(left) + other.scatter(right)) / (len(left) + len(right)))
    left.sort()
    right.sort()
    start, end = left[len(left) // 2], right[len(right) // 2]
    if end <= start:
        return Valley(0, 0, clear=False)
    middles, reach = start + (end - start) * np.arange(13) / 12, (end - start) / 6
    both = np.sort(np.concatenate([left, right]), kind="stable")
    counts = both.searchsorted(middles + reach) - both.searchsorted(middles - reach)
    fewer = min(len(left), len(right))
    clear = fewer >= SMALLEST_CLUSTER and end - start > spread * (HALVES + CHANCE / fewer)
    return Valley(int(min(counts[0], counts[-1])), int(counts[3:-3].min()), bool(clear))


def shallowest(groups: list[Group]) -> Valley:
    return min((valley(*pair) for pair in combinations(groups, 2)), key=lambda v: v.errors)


def _weights(points: Floats) -> Floats:
    if len(points) * THIN < 1:
        return np.ones(len(points))
    reaches = NearestNeighbors(n_neighbors=SMALLEST_CLUSTER - 1).fit(points).kneighbors()[0][:, -1]
    usual = np.quantile(reaches, 1 - THIN)
    ratios = np.divide(usual, reaches, out=np.ones(len(points)), where=reaches > usual)
    return np.asarray(np.maximum(ratios**4, 1e-100))


def _cut(points: Floats, rows: Rows, count: int, random: Any) -> list[Rows]:
    if len(rows) <= count:
        return list(rows[:, None])
    part = points[rows]
    seeds = np.unique(kmeans_plusplus(part, count, random_state=random)[0], axis=0)
    labels = KMeans(len(seeds), init=seeds, max_iter=10).fit(part).labels_
    return [rows[labels == label] for label in np.unique(labels)]


def _finer(points: Floats, groups: list[Group], thin: Flags) -> list[tuple[Rows, int]]:
    homes = nearest(points, np.array([group.centre for group in groups]))
    count = max(PIECES_A_CLUSTER, PIECES // len(groups))
    return [(np.flatnonzero((homes == home) & ~thin), count) for home in range(len(groups))]


def _joined(points: Floats, weights: Floats, pieces: list[Rows]) -> list[Group]:
    """Join the cheapest pair by Ward's measure that no valley separates, until there is none."""
    groups = {place: Group.of(points, weights, rows) for place, rows in enumerate(pieces)}
    centres = np.array([group.centre for group in groups.values()])
    inverse_sizes = 1 / np.array([len(rows) for rows in pieces])
    costs = cdist(centres, centres, "sqeuclidean") / np.add.outer(inverse_sizes, inverse_sizes)
    np.fill_diagonal(costs, np.inf)
    cheapest = costs.min(axis=1)
    while np.isfinite(cheapest[a := int(cheapest.argmin())]):
        b = int(costs[a].argmin())
        if valley(groups[a], groups[b]).separates:
            costs[a, b] = costs[b, a] = np.inf
            cheapest[[a, b]] = costs[[a, b]].min(axis=1)
            continue
        groups[a] = Group.of(points, weights, np.concatenate([groups[a].rows, groups.pop(b).rows]))
        centres[a], inverse_sizes[a] = groups[a].centre, 1 / len(groups[a].rows)
        inverse_sizes[b] = np.nan
        row = ((centres - centres[a]) ** 2).sum(axis=1) / (inverse_sizes + inverse_sizes[a])
        row[a] = np.nan
        costs[a] = costs[:, a] = np.where(np.isnan(row), np.inf, row)
        costs[b] = costs[:, b] = np.inf
        cheapest = costs.min(axis=1)
    return list(groups.values())


def _without_strays(groups: list[Group], thin: Flags) -> list[Group]:
    """A group in a thin place is a cluster if it is no wider than the others, or stands apart."""
    solid = [group for group in groups if thin[group.rows].mean() < 0.5] or groups
    widest = SCATTERED * max(group.radius for group in solid)

    def is_cluster(group: Group) -> bool:
        if group.radius <= widest:
            return group.effective_size >= CLUMP
        apart = min(np.linalg.norm(group.centre - other.centre) for other in solid)
        return group.effective_size >= 2 * CLUMP and bool(apart > APART * group.radius)

    return [group for group in groups if group in solid or is_cluster(group)]
