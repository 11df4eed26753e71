"""The smallest distance between objects of different groups, for every iteration at once.

The objects are divided again and again. Two sets are dropped as soon as a projection shows them to
be further apart than the records of all the iterations in which they are not one group.
"""

import numpy as np
from scipy.spatial.distance import cdist

from smvgen import progress
from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.coordinates import Coordinates, centre_of
from smvgen.geometry.distances import Distances, chunks
from smvgen.indices.records import Records
from smvgen.indices.tracks import Tracks

TILE_SIDE = 1024
LEAF_SIDE = 384
MOST_PARTS = 64


def separations(distances: Distances, tracks: Tracks) -> Floats:
    """As scores. Infinite where there is only one group."""
    search = _Search(Records(distances, tracks, together=False))
    if distances.coordinates is None:
        search.scan_within(tracks.rows)
    else:
        search.within(tracks.rows, distances.coordinates)
    return search.records.scores


class _Search:
    """Every set of rows keeps the order of the tracks."""

    def __init__(self, records: Records) -> None:
        self.records, self.tracks = records, records.tracks
        self.unsettled = np.ones(self.tracks.iterations, bool)

    def limit(self, iterations: Flags) -> float:
        """The score that a pair must be under to matter in any of these iterations."""
        highest = self.records.best.values.max(initial=0, where=iterations & self.unsettled)
        return float(self.records.to_beat(highest))

    def reach(self, iterations: Flags, space: Coordinates) -> float:
        return float(self.limit(iterations) ** (1 / space.power))

    def within(self, rows: Rows, space: Coordinates) -> None:
        when = self.tracks.divided(rows)
        if self.limit(when) == 0:
            return
        if len(rows) <= LEAF_SIDE:
            self.scan(rows, rows, when)
            return
        parts = self.by_last_group(rows, space)
        if len(parts) > 1:
            self.among(parts, when, space)
        else:
            split = space.split(space.at(rows))
            if split.flat and split.heights.std() < self.reach(when, space):
                self.scan_within(rows)
                return
            parts = [rows[split.lower], rows[~split.lower]]
            self.between(parts[0], parts[1], space, split.direction)
        for part in parts:
            self.within(part, space)

    def by_last_group(self, rows: Rows, space: Coordinates) -> list[Rows]:
        """Parts that keep the last iteration's groups whole. Small groups join their neighbours."""
        groups = self.tracks.last_groups[self.tracks.track_of[rows]]
        present = np.flatnonzero(np.bincount(groups))
        if len(present) == 1:
            return [rows]
        examples = np.zeros(present[-1] + 1, np.intp)
        examples[groups] = rows
        count = min(len(present), len(rows) // LEAF_SIDE + 1, MOST_PARTS)
        part_of = np.zeros(len(examples), np.uint8)
        part_of[present] = _gathered(space.at(examples[present]), count)
        parts = part_of[groups]
        return np.split(rows[np.argsort(parts, kind="stable")], np.cumsum(np.bincount(parts))[:-1])

    def among(self, parts: list[Rows], when: Flags, space: Coordinates) -> None:
        """All pairs of parts, the nearest first."""
        centres = np.array([centre_of(space.at(part)) for part in parts])
        # How far each part extends towards each other one.
        fronts = np.array(
            [
                (space.directions(centres - centre) @ space.at(part).T).max(axis=1)
                + space.slack(part)
                for part, centre in zip(parts, centres, strict=True)
            ]
        )
        first, second = np.nonzero(np.tri(len(parts), k=-1, dtype=bool))
        gaps = -fronts[first, second] - fronts[second, first]
        for pair in np.argsort(gaps):
            if gaps[pair] > self.reach(when, space):
                break
            self.between(parts[first[pair]], parts[second[pair]], space)

    def between(
        self, a: Rows, b: Rows, space: Coordinates, direction: Floats | None = None
    ) -> None:
        """`direction` leads from a to b, if a cut across it has parted them."""
        when = self.tracks.divided(a, b)
        reach = self.reach(when, space)
        if reach == 0:
            return
        slack = space.slack(a) + space.slack(b)
        left, right = space.at(a), space.at(b)
        if direction is None:
            direction = space.directions(centre_of(right) - centre_of(left))
        near_a, near_b = _facing(left @ direction, right @ direction, reach + slack)
        a, b = a[near_a], b[near_b]
        if len(a) * len(b) <= LEAF_SIDE**2:
            self.scan(a, b, when)
            return
        if len(a) < len(b):
            a, b = b, a
        split = space.split(space.at(a))
        if split.flat and split.heights.std() < reach:
            self.scan(a, b, when)
            return
        heights = space.at(b) @ split.direction
        halves = [(split.lower, 1), (~split.lower, -1)]
        if heights.mean() > split.heights.mean():
            halves.reverse()
        for half, sign in halves:
            reach = self.reach(when, space) + slack
            near_a, near_b = _facing(sign * split.heights[half], sign * heights, reach)
            if near_b.any():
                self.between(a[half][near_a], b[near_b], space)

    def scan_within(self, rows: Rows) -> None:
        parts = chunks(len(rows), TILE_SIDE)
        for part in parts:
            self.scan(rows[part], rows[part], self.tracks.divided(rows[part]))
        when = self.tracks.divided(rows)
        for part in parts[1:]:
            self.scan(rows[part], rows[: part.start], when)

    def scan(self, a: Rows, b: Rows, when: Flags) -> None:
        """Every pair, a tile at a time."""
        for top in chunks(len(a), TILE_SIDE):
            for left in chunks(len(b), TILE_SIDE**2 // (top.stop - top.start)):
                if self.limit(when) > 0:
                    self.tile(a[top], b[left], when)

    def tile(self, a: Rows, b: Rows, when: Flags) -> None:
        left = self.tracks.track_of[a].astype(np.int32)
        right = self.tracks.track_of[b].astype(np.int32)
        if left[0] == left[-1] == right[0] == right[-1]:
            return

        def limits() -> tuple[Floats, Floats]:
            limit = self.limit(when)
            return np.full(len(a), limit), np.full(len(b), limit)

        progress.tell("Measuring the gaps between clusters")
        self.records.examine(a, b, limits, lambda live: left[live, None] == right)


def _facing(lower: Floats, upper: Floats, reach: float) -> tuple[Flags, Flags]:
    """Drops what lies more than `reach` below all of `upper`, or above all of `lower`."""
    return upper.min() - lower <= reach, upper - lower.max() <= reach


def _gathered(points: Floats, count: int) -> Rows:
    """A part for each point, by the nearest of `count` of them. No part is empty or nearly all."""
    leaders = np.arange(count) * len(points) // count
    parts: Rows = cdist(points, points[leaders], "sqeuclidean").argmin(axis=1)
    parts[leaders] = np.arange(count)
    if np.bincount(parts).max() > 0.9 * len(points):
        return np.arange(len(points)) * count // len(points)
    return parts
