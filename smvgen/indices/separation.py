"""The smallest distance between objects of different groups, for every iteration at once.

The objects are divided again and again. Two sets are dropped as soon as a projection shows them to
be further apart than the records of all the iterations in which they are not one group.
"""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from smvgen import progress
from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.coordinates import Coordinates, centre_of
from smvgen.geometry.distances import Distances, Tile, blocks, strips
from smvgen.indices.facing import FEWEST_DIMENSIONS, Cells
from smvgen.indices.records import Limits, Records
from smvgen.indices.shadows import Shadows
from smvgen.indices.touching import MOST_DIMENSIONS, settle_touching
from smvgen.indices.tracks import Tracks

# Sets up to these sizes are quicker to scan than to divide.
LEAF_SIDE = 2048
LEAF_PAIRS = 2**17
STRIP_ROWS = 96
PART_SIZE = 512
MOST_PARTS = 64
# Wide parts are slow to gather, so past this many pairs of them cells are quicker.
MOST_MEETINGS = 150
MOST_PAIRS_LEFT = 0.5
# By this many pairs, scanning has taken as long as casting shadows does.
SHADOWS_FROM_PAIRS = 2**24


def separations(distances: Distances, tracks: Tracks) -> Floats:
    """As scores. Infinite where there is only one group."""
    records = Records(distances, tracks, together=False)
    rows, space = tracks.rows, distances.coordinates
    unsettled = tracks.divided(rows)
    if space and space.dimensions <= MOST_DIMENSIONS and len(rows) > LEAF_SIDE and unsettled.any():
        unsettled = settle_touching(records, space, unsettled)
    search = _Search(records, unsettled)
    if space:
        search.within(rows, space)
    else:
        search.scan_within(rows, unsettled)
    return records.scores


class _Search:
    """Every set of rows keeps the order of the tracks."""

    def __init__(self, records: Records, unsettled: Flags) -> None:
        self.records, self.tracks, self.unsettled = records, records.tracks, unsettled
        self.scanned = 0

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
            self.scan_within(rows, when)
            return
        parts = self.by_last_group(rows, space)
        if len(parts) > 1 and self.among(parts, when, space):
            return
        if self.suits_cells(rows, space) and self.by_cells(rows, space):
            return
        split = space.split(space.at(rows))
        if split.flat and split.heights.std() < self.reach(when, space):
            self.scan_within(rows, when)
            return
        lower, upper = rows[split.lower], rows[~split.lower]
        self.within(lower, space)
        self.within(upper, space)
        self.between(lower, upper, space, split.direction)

    def by_last_group(self, rows: Rows, space: Coordinates) -> list[Rows]:
        """Parts that keep the last iteration's groups whole. Small groups join their neighbours."""
        groups = self.tracks.last_groups[self.tracks.track_of[rows]]
        present = np.flatnonzero(np.bincount(groups))
        if len(present) == 1:
            return [rows]
        examples = np.zeros(present[-1] + 1, np.intp)
        examples[groups] = rows
        count = min(len(present), len(rows) // PART_SIZE + 1, MOST_PARTS)
        part_of = np.zeros(len(examples), np.uint8)
        part_of[present] = _gathered(space.at(examples[present]), count)
        parts = part_of[groups]
        return np.split(rows[np.argsort(parts, kind="stable")], np.cumsum(np.bincount(parts))[:-1])

    def among(self, parts: list[Rows], when: Flags, space: Coordinates) -> bool:
        """Searches the parts and their pairs, unless they overlap too much for that to pay."""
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
        if len(parts) > 4 and np.median(gaps) < 0:
            return False
        suits_cells = self.suits_cells(np.concatenate(parts), space)
        for pair in np.argsort(gaps):
            if gaps[pair] > self.reach(when, space):
                break
            self.between(parts[first[pair]], parts[second[pair]], space)
            if suits_cells and np.count_nonzero(gaps < self.reach(when, space)) > MOST_MEETINGS:
                return False
        for part in parts:
            self.within(part, space)
        return True

    def suits_cells(self, rows: Rows, space: Coordinates) -> bool:
        """They are tried once, on all the objects."""
        is_wide = space.power == 2 and space.dimensions >= FEWEST_DIMENSIONS
        return is_wide and len(rows) == len(self.tracks.rows) > 2 * LEAF_SIDE

    def by_cells(self, rows: Rows, space: Coordinates) -> bool:
        """Searches the rows, unless cells would leave too many pairs for that to pay."""
        cells = Cells(rows, space)
        for members in cells.members:
            self.scan_within(members, self.unsettled)
        near = cells.facing(self.reach(self.unsettled, space))
        if cells.pairs_left(near) > MOST_PAIRS_LEFT:
            return False
        for hosts, visitors in cells.meetings(near):
            self.scan(hosts, visitors, self.unsettled)
        return True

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
        if len(a) * len(b) <= LEAF_PAIRS:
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

    def scan_within(self, rows: Rows, when: Flags) -> None:
        """Every pair on two tracks."""
        parts = [rows[part] for part in chunks(len(rows), LEAF_SIDE)]
        for part in parts:
            tracks = self.tracks.track_of[part]
            tiles = self.records.distances.tiles(part, part)
            for strip in chunks(int(np.searchsorted(tracks, tracks[-1])), STRIP_ROWS):
                # Only the columns from `first` to `last` can share a track with the strip.
                first, last = np.searchsorted(
                    tracks, tracks[[strip.start, strip.stop - 1]], "right"
                )
                tile = tiles(strip, slice(first, None))
                met = tracks[strip, None] >= tracks[first:last]
                np.copyto(tile.scores[:, : last - first], np.inf, where=met)
                self.examine(part[strip], part[first:], tile, when)
        for done, part in enumerate(parts[1:], 1):
            self.scan(part, np.concatenate(parts[:done]), when)

    def scan(self, a: Rows, b: Rows, when: Flags) -> None:
        """Every pair, a tile at a time."""
        for top, left in blocks(len(a), len(b)):
            rows, columns = a[top], b[left]
            tracks = self.tracks.track_of[np.concatenate([rows, columns])]
            if self.limit(when) == 0 or tracks.min() == tracks.max():
                continue
            if not self.by_shadows(rows, columns, when):
                tiles = self.records.distances.tiles(rows, columns)
                for strip in strips(len(rows), len(columns)):
                    self.examine(rows[strip], columns, tiles(strip, slice(None)), when)

    def by_shadows(self, a: Rows, b: Rows, when: Flags) -> bool:
        """Searches the pairs, unless their shadows rule too few of them out."""
        self.scanned += len(a) * len(b)
        if self.scanned < SHADOWS_FROM_PAIRS or self.shadows is None:
            return False
        progress.tell("Measuring the gaps between clusters")
        limit = self.limit(when)
        if (near := self.shadows.near(a, b, limit**0.5)) is None:
            return False
        across = self.tracks.track_of[near[0]] != self.tracks.track_of[near[1]]
        first, second = near[0][across], near[1][across]
        scores = self.records.distances.pairs(first, second)
        close = scores < limit
        self.records.offer(first[close], second[close], scores[close], 0.0)
        return True

    @cached_property
    def shadows(self) -> Shadows | None:
        space = self.records.distances.coordinates
        return Shadows.of(space) if space else None

    def examine(self, a: Rows, b: Rows, tile: Tile, when: Flags) -> None:
        def limits() -> Limits:
            limit = self.limit(when)
            return np.full(len(a), limit), np.full(len(b), limit)

        def one_track(live: Rows) -> Flags:
            return np.asarray(self.tracks.track_of[a[live], None] == self.tracks.track_of[b])

        progress.tell("Measuring the gaps between clusters")
        if max(float(tile.scores.min()) - tile.error, 0) < self.limit(when):
            self.records.examine(a, b, tile, limits, one_track)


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
