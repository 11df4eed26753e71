"""The planes on which objects can be drawn, and which of them shows the clusters best."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from smvgen.arrays import Codes, Floats, Rows
from smvgen.geometry.embedding import embed
from smvgen.profiles import meaningful_columns
from smvgen.reports.axes import Axis
from smvgen.reports.neighbour_map import neighbour_map
from smvgen.tables import Original
from smvgen.traces import Trace

CELLS = 150_000
"""Columns times objects. It bounds the size of a page."""
MOST_COLUMNS = 200
PAIRED_COLUMNS = 4
FEWEST_TO_MAP = 100
# A plane that is harder to read has to part the clusters this much better.
WORTH_A_CHANGE = 0.03
# A picture that is longer than this, for its width, would be a line.
LONGEST_TO_SCALE = 4

COLUMNS, OVERVIEW, MAP = "Two columns", "Widest spread", "Neighbour map"
_NOTES = {
    OVERVIEW: "These are the two directions in which the data varies most, its principal "
    "components. Clusters that overlap here may lie apart in others.",
    MAP: "The map keeps similar objects together, and was made without the clusters. "
    "Sizes, and distances between its islands, mean little.",
}
_ONE_COLUMN = "The data has one column: heights are random, to keep the objects apart."


class Plane(NamedTuple):
    name: str
    across: Axis
    up: Axis
    to_scale: bool = False
    """Whether to draw both axes on one scale, as the distances see them."""

    @property
    def note(self) -> str:
        return _NOTES.get(self.name, "") if self.up.name else _ONE_COLUMN

    def separation(self, codes: Codes) -> float:
        """The share of the objects whose nearest neighbour here is in their own cluster."""
        points = np.column_stack([self.across.places, self.up.places])
        pairs = KDTree(points).query(points, min(2, len(points)))[1].reshape(len(points), -1)
        return float(np.mean(codes[pairs[:, -1]] == codes))


@dataclass(frozen=True, eq=False)
class Projection:
    columns: list[Axis]
    """The user's own, in their order. Of very many, those that tell the clusters apart best."""
    telling: list[float]
    """For each column, the share of its variance that lies between the clusters."""
    planes: list[Plane]
    best: Plane


def project(trace: Trace, rows: Rows) -> Projection:
    codes = trace.history.final[rows]
    columns, telling = _columns(trace, rows)
    planes = [_best_pair(trace, columns, telling, codes)] if columns else []
    if len(columns) not in (1, 2):
        points = _principal_coordinates(trace, rows)
        planes.append(_computed(OVERVIEW, points))
        is_unclear = max(plane.separation(codes) for plane in planes) < 1 - WORTH_A_CHANGE
        if is_unclear and points.shape[1] > 2 and len(rows) >= FEWEST_TO_MAP:
            planes.append(_computed(MAP, neighbour_map(points)))
    separations = np.array([plane.separation(codes) for plane in planes])
    plainest = int(np.argmax(separations >= separations.max() - WORTH_A_CHANGE))
    return Projection(columns, telling, planes, planes[plainest])


def _columns(trace: Trace, rows: Rows) -> tuple[list[Axis], list[float]]:
    preparation = trace.source.preparation
    logarithm = bool(preparation and preparation.logarithm)

    def axis(place: int, column: Original) -> Axis:
        categories = tuple(map(str, column.categories))
        values = column.values.astype(np.float64)
        return Axis(column.name, values, categories, logarithm and not categories, seed=place)

    columns = [axis(*numbered) for numbered in enumerate(meaningful_columns(trace, rows))]
    groups = np.unique(trace.history.final[rows], return_inverse=True)[1]
    telling = np.array([_share_between(groups, column) for column in columns])
    kept = np.sort(np.argsort(-telling, kind="stable")[: min(CELLS // len(rows), MOST_COLUMNS)])
    return [columns[place] for place in kept], telling[kept].tolist()


def _share_between(groups: Rows, column: Axis) -> float:
    """Categories count as a 0/1 column each."""
    count, sizes = len(groups), np.bincount(groups)
    if column.categories:
        values, places = np.ones(count), column.values.astype(np.intp)
    else:
        values, places = np.nan_to_num(column.place_of(column.values)).clip(0, 1), 0 * groups
    sums = sparse.csr_array((values, (groups, places)))
    of_mean = (sums.sum(axis=0) ** 2).sum() / count
    between, total = (sums.power(2).sum(axis=1) / sizes).sum() - of_mean, values @ values - of_mean
    return max(float(between / total), 0.0) if total > 1e-9 * count else 0.0


def _best_pair(
    trace: Trace, columns: Sequence[Axis], telling: Sequence[float], codes: Codes
) -> Plane:
    if len(columns) == 1:
        return Plane(COLUMNS, columns[0], Axis("", np.zeros(len(codes)), ("",), seed=1))
    likeliest = np.sort(np.argsort(telling, kind="stable")[-PAIRED_COLUMNS:])
    pairs = [Plane(COLUMNS, columns[x], columns[y]) for x, y in combinations(likeliest, 2)]
    best = max(pairs, key=lambda plane: plane.separation(codes))
    is_the_data = np.shape(trace.space.points)[1] == 2 and trace.source.scaling == "none"
    return best._replace(to_scale=is_the_data and _fits_one_scale(best.across, best.up))


def _principal_coordinates(trace: Trace, rows: Rows) -> Floats:
    points = embed(trace.space.part(rows), np.arange(len(rows)))
    points = np.pad(points, ((0, 0), (0, max(2 - points.shape[1], 0))))
    # LAPACK builds differ in the sign of an axis.
    return np.asarray(points * np.where((points**3).sum(axis=0) < 0, -1, 1))


def _computed(name: str, points: Floats) -> Plane:
    across, up = (Axis(f"direction {at + 1}", points[:, at], seed=at) for at in (0, 1))
    return Plane(name, across, up, name == OVERVIEW and _fits_one_scale(across, up))


def _fits_one_scale(*axes: Axis) -> bool:
    spans = [high - low for low, high in (axis.limits for axis in axes)]
    return max(spans) <= LONGEST_TO_SCALE * min(spans)
