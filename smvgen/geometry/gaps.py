"""Is there a gap between two sets of points?

Two measures are combined, because each is fooled where the other is not. The valley along a line
finds false gaps in curved shapes, and the neck, a count of cut links, finds them in thin ones.
"""

import hashlib
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.graph import Graph

CLEAN_SPACINGS = 5
FAR_SPACINGS = 10
ENOUGH_LINKS = 100
PRIOR_LINKS = 6
FINE_PRIOR = 8
PATCH = 150
PATCH_SHARE = 0.2
# Along the line, the two sides' medians are at 0 and 1.
BANDWIDTH = 0.1
STATIONS = np.linspace(-0.25, 1.25, 49)
FIRST_MEDIAN, SECOND_MEDIAN, VALLEY_REACH = 8, 40, 6


class Contact(NamedTuple):
    """Each is about 1 or more where a cloud was cut in two, and near 0 across a clean gap."""

    neck: float
    """The links between the sets, over those cut by halving one of them."""
    valley: float
    """The density between the sets over that of the lower peak, along a line."""
    fine: float
    """Links among the very nearest neighbours, over those that the farther ones predict."""

    @property
    def level(self) -> float:
        """The geometric mean of neck and valley, unless the fine links show a gap alone."""
        return float(np.sqrt(min(self.neck * self.valley, self.fine)))


def contact(graph: Graph, first: Rows, second: Rows) -> Contact:
    """Measured where the two sets of rows touch most closely."""
    first, second = _without_strays(graph, first), _without_strays(graph, second)
    smaller = min(len(first), len(second))
    most = max(2, min(graph.near.shape[1], smaller // 8), min(graph.linked, smaller // 2))
    inside = np.minimum(_inner_cut(graph, first, most), _inner_cut(graph, second, most))
    # Thin shapes have few links across any cut, so they are judged on more neighbours.
    used = min(len(inside), max(10, int(np.searchsorted(inside, ENOUGH_LINKS)) + 1))

    both = np.concatenate([first, second])
    row, rank = np.nonzero(_crossing(graph, both, np.arange(len(both)) < len(first), None))
    if not len(row):
        return Contact(0.0, 0.0, 0.0)
    fine = _fine_links(rank, min(graph.near.shape[1], max(smaller // 2, 1)))
    cut = rank < used
    # Chance gaps in a thin shape cut few links too, so a low count alone must not prove much.
    prior = max(PRIOR_LINKS, used**2 / 30)
    neck = (cut.sum() + prior) / (inside[used - 1] + prior)
    if cut.any():
        row, rank = row[cut], rank[cut]
    reach = max(_median(graph.lengths[side, used - 1]) for side in (first, second))
    place = _busiest_place(graph, both[row], rank, reach)
    patch = max(PATCH, int(PATCH_SHARE * smaller))
    patches = (_closest(graph.points[side], place, patch) for side in (first, second))
    left, right = (np.sort(places) for places in _discriminant(*patches))
    return Contact(float(neck), _valley(left, right), fine)


def _without_strays(graph: Graph, rows: Rows) -> Rows:
    """One far stray would turn the line along which the valley is sought."""
    spacing = graph.spacing[rows]
    return rows[spacing <= FAR_SPACINGS * _median(spacing)]


def _valley(left: Floats, right: Floats) -> float:
    """The density between two sorted sets of places, over that of the lower peak."""
    start, end = left[len(left) // 2], right[len(right) // 2]
    if end <= start:
        return 2.0
    places = (np.concatenate([left, right]) - start) / (end - start)
    offsets = (places[:, None] - STATIONS) / BANDWIDTH
    # Scaled to vary as a Poisson count does, whose square root has a standard error of 1/2.
    counts = np.sqrt(2) * np.exp(-0.5 * np.minimum(offsets**2, 50)).sum(axis=0) + 0.4
    border = (left[-1 - len(left) // 50] + right[len(right) // 50]) / 2
    border = min(max((border - start) / (end - start), 0.1), 0.9)
    floor = np.flatnonzero(abs(STATIONS - border) < 0.2)
    before = np.maximum.accumulate(counts)[np.maximum(floor - VALLEY_REACH, 0)]
    mirrored = len(STATIONS) - 1 - floor
    after = np.maximum.accumulate(counts[::-1])[np.maximum(mirrored - VALLEY_REACH, 0)]
    peak = np.minimum(
        np.maximum(before, counts[FIRST_MEDIAN]), np.maximum(after, counts[SECOND_MEDIAN])
    )
    # One standard error is added to the floor, so that few points make a shallow valley.
    return min(2.0, float(((np.sqrt(counts[floor]) + 0.5) ** 2 / peak).min()))


def long_axis(points: Floats) -> Floats:
    """Each point's place along the direction of greatest spread, from the mean."""
    centred = points - points.mean(axis=0)
    return np.asarray(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1])


def _discriminant(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Places on Fisher's line, each found as if its point had not been in its side's mean.

    Otherwise any two sets would look apart in many dimensions.
    """
    origin, other = first.mean(axis=0), second.mean(axis=0)
    left, right = first - origin, second - other
    scatter = left.T @ left / len(left) + right.T @ right / len(right)
    size = len(scatter)
    shrinkage = 0.02 + 3 * size / min(len(left), len(right))
    inverse = np.linalg.inv(scatter + np.eye(size) * (shrinkage * scatter.trace() / size + 1e-24))
    line = inverse @ (other - origin)
    own_left, own_right = (
        (side @ inverse * side).sum(axis=1) / max(len(side) - 1, 1) for side in (left, right)
    )
    return left @ line + own_left, (second - origin) @ line - own_right


def _fine_links(ranks: Rows, most: int) -> float:
    """Finds a narrow gap that runs a long way, as between the arms of a spiral.

    Across a cut with no gap, the links grow at most as the square of the number of neighbours.
    """
    cut = np.bincount(ranks, minlength=most)[:most].cumsum()
    expected = cut[-1] * (np.arange(1, most + 1) / most) ** 2
    ratio = float(((cut + FINE_PRIOR) / (expected + FINE_PRIOR)).min())
    return ratio if ratio < 0.5 else np.inf


def _inner_cut(graph: Graph, rows: Rows, most: int) -> Rows:
    """The links cut by halving the set, if each point has 1, 2, ... `most` links."""
    key = hashlib.sha256(rows.tobytes()).digest()
    if key not in graph.inner_cuts:
        places = long_axis(graph.points[rows])
        crossing = _crossing(graph, rows, places >= _median(places), None)
        graph.inner_cuts[key] = crossing.sum(axis=0).cumsum()
    return graph.inner_cuts[key][:most]


def _crossing(graph: Graph, rows: Rows, side: Flags, most: int | None) -> Flags:
    """Which neighbours of these rows are among the rows of the other side."""
    sign = np.zeros(len(graph), dtype=np.int8)
    sign[rows] = np.where(side, 1, -1)
    return np.asarray(sign[graph.near[rows, :most]] == -sign[rows, None])


def _busiest_place(graph: Graph, rows: Rows, ranks: Rows, reach: float) -> Floats:
    """The middle of the link whose two ends have the most short links to the other side."""
    ends = graph.near[rows, ranks]
    weights = np.exp(-2 * np.minimum(graph.lengths[rows, ranks] / (reach + 1e-12), 15) ** 2)
    load = np.bincount(rows, weights, len(graph)) + np.bincount(ends, weights, len(graph))
    busiest = np.minimum(load[rows], load[ends]).argmax()
    return np.asarray((graph.points[rows[busiest]] + graph.points[ends[busiest]]) / 2)


def _closest(points: Floats, place: Floats, count: int) -> Floats:
    if len(points) <= count:
        return points
    return points[np.argpartition(((points - place) ** 2).sum(axis=1), count)[:count]]


def _median(values: Floats) -> float:
    """The upper median, at a tenth of the fixed cost of NumPy's."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def is_clean_gap(graph: Graph, first: Rows, second: Rows) -> bool:
    """Is there empty space between the sets: wider than both radii, or than many spacings?"""
    one, other = graph.points[first], graph.points[second]
    line = other.mean(axis=0) - one.mean(axis=0)
    radii = sum(np.sqrt(side.var(axis=0).sum()) for side in (one, other))
    if (other @ line).min() - (one @ line).max() > radii * np.linalg.norm(line):
        return True
    spacing = max(_median(graph.spacing[side]) for side in (first, second))
    width = KDTree(one).query(other[:: len(other) // 500 + 1])[0].min()
    return bool(width > CLEAN_SPACINGS * spacing)


def two_means(points: Floats) -> Flags:
    """One side of the straight cut that K-Means would make."""
    side = long_axis(points) > 0
    for _ in range(8):
        if side.all() or not side.any():
            break
        first, second = side @ points / side.sum(), ~side @ points / (~side).sum()
        side, before = (points - (first + second) / 2) @ (first - second) > 0, side
        if (side == before).all():
            break
    return side
