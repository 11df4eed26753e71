"""The largest distance between objects of one group, for every iteration at once.

A group is searched once, as the set of all the stays that objects ever made in it. A stay is
dropped as soon as the triangle inequality keeps it under the records of all its iterations.
"""

from typing import Any

import numpy as np

from smvgen import progress
from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.coordinates import CHUNK_VALUES, Coordinates, centre_of, lower_part
from smvgen.geometry.distances import BLOCK_SIDE, Distances, Tile, blocks, strips
from smvgen.indices.records import Limits, Records
from smvgen.indices.tracks import Tracks, ranges, run_starts

LEAF_SIDE = 320
OUTERMOST = 48
# Stays that cover less of their common time than this mostly miss each other.
BRIEF_SHARE = 0.25

Stays = Any
"""int32 (3, stays): the object, and the span [start, stop) that it spends in the group."""
OBJECT, START, STOP = range(3)


def diameters(distances: Distances, tracks: Tracks) -> Floats:
    """As scores."""
    search = _Search(Records(distances, tracks, together=True), distances.coordinates)
    stays, bounds = _stays_by_group(tracks)
    firsts = bounds[:-1]
    starts = np.minimum.reduceat(stays[START], firsts)
    stops = np.maximum.reduceat(stays[STOP], firsts)
    widths = _widths(stays[OBJECT], bounds, distances.coordinates)
    waiting = np.argsort(-widths)
    waiting = waiting[np.diff(bounds)[waiting] > 1]
    done = 0
    while len(waiting):
        # Batches grow, so that sifting many small groups costs little more than listing them.
        size = done + 1
        for group in waiting[:size]:
            search.group(stays[:, bounds[group] : bounds[group + 1]])
        waiting, done = waiting[size:], done + size
        waiting = waiting[-widths[waiting] < search.limits(starts[waiting], stops[waiting])]
    return search.records.scores


def _stays_by_group(tracks: Tracks) -> tuple[Stays, Rows]:
    """The stays of all objects, and where those of each group begin."""
    order = np.argsort(tracks.groups, kind="stable")
    sizes = np.bincount(tracks.track_of[tracks.rows])
    owners = tracks.owners[order]
    counts = sizes[owners]
    ends = np.cumsum(counts)
    stays = np.empty((3, ends[-1]), np.int32)
    stays[OBJECT] = tracks.rows.astype(np.int32)[ranges((np.cumsum(sizes) - sizes)[owners], counts)]
    stays[START] = np.repeat(tracks.starts[order].astype(np.int32), counts)
    stays[STOP] = np.repeat(tracks.stops[order].astype(np.int32), counts)
    return stays, np.append((ends - counts)[run_starts(tracks.groups[order])], ends[-1])


def _widths(objects: Any, bounds: Rows, space: Coordinates | None) -> Floats:
    """For each group, a score that no pair in it exceeds."""
    sizes = np.diff(bounds)
    if space is None:
        return np.full(len(sizes), np.inf)
    centres = np.zeros((len(sizes), space.dimensions))
    for share in range(8):
        centres += space.at(objects[bounds[:-1] + sizes * (2 * share + 1) // 16]) / 8
    groups = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    widths = np.zeros(len(sizes))
    for part in chunks(len(objects), CHUNK_VALUES // space.dimensions):
        offsets = space.at(objects[part]) - centres.take(groups[part], axis=0)
        np.maximum.at(widths, groups[part], space.scores(offsets))
    return np.asarray(widths * 2**space.power * (1 + space.rounding))


class _Search:
    def __init__(self, records: Records, space: Coordinates | None) -> None:
        self.records, self.space = records, space
        self.ceiling = records.distances.ceiling()

    def limits(self, starts: Any, stops: Any) -> Floats:
        """The cost to beat somewhere in each span."""
        limits = self.records.to_beat(self.records.best.highest(starts, stops))
        return np.where(limits < -self.ceiling, -np.inf, limits)

    def group(self, stays: Stays) -> None:
        progress.tell("Measuring the diameters of clusters")
        if self.space and stays.shape[1] > LEAF_SIDE:
            # The outermost objects set records that rule most of the others out.
            points = self.space.at(stays[OBJECT])
            radii = self.space.radii(points, centre_of(points))
            outermost = stays[:, np.argsort(-radii)[:OUTERMOST]]
            self.scan(outermost, outermost)
        self.within(stays)

    def within(self, stays: Stays) -> None:
        if self.space and stays.shape[1] > LEAF_SIDE:
            points = self.space.at(stays[OBJECT])
            radii = self.space.radii(points, centre_of(points))
            stays = self.promising(stays, radii + radii.max(), self.space)
        if stays.shape[1] <= LEAF_SIDE:
            self.scan(stays, stays)
            return
        halves = self.halves(stays)
        if halves is None:
            for part in chunks(stays.shape[1], BLOCK_SIDE):
                self.scan(stays[:, part], stays[:, part], mirrored=True)
                self.scan(stays[:, part], stays[:, : part.start])
            return
        self.between(*halves)
        for half in halves:
            self.within(half)

    def between(self, a: Stays, b: Stays) -> None:
        a = _clipped(a, b)
        if a.size == 0:
            return
        b = _clipped(b, a)
        if b.size == 0:
            return
        if self.space:
            left, right = self.space.at(a[OBJECT]), self.space.at(b[OBJECT])
            centre = (centre_of(left) + centre_of(right)) / 2
            radii_a, radii_b = self.space.radii(left, centre), self.space.radii(right, centre)
            a = self.promising(a, radii_a + radii_b.max(), self.space)
            b = self.promising(b, radii_b + radii_a.max(), self.space)
        if a.shape[1] < b.shape[1]:
            a, b = b, a
        halves = self.halves(a) if a.shape[1] * b.shape[1] > LEAF_SIDE**2 else None
        if halves is None:
            self.scan(a, b)
            return
        for half in halves:
            self.between(half, b)

    def promising(self, stays: Stays, farthest: Floats, space: Coordinates) -> Stays:
        keep = -(farthest**space.power) < self.limits(stays[START], stays[STOP])
        return stays.compress(keep, axis=1)

    def halves(self, stays: Stays) -> tuple[Stays, Stays] | None:
        """Cut in time or in space, unless neither would rule anything out."""
        starts, stops = stays[START], stays[STOP]
        if (stops - starts).mean() < BRIEF_SHARE * (stops.max() - starts.min()):
            lower = lower_part(starts + stops - (starts + stops).mean())
        elif self.space and not (split := self.space.split(self.space.at(stays[OBJECT]))).flat:
            lower = split.lower
        else:
            return None
        return stays.compress(lower, axis=1), stays.compress(~lower, axis=1)

    def scan(self, a: Stays, b: Stays, *, mirrored: bool = False) -> None:
        """Every pair, a tile at a time. If a and b are `mirrored`, half of the pairs are enough."""
        for top, left in blocks(a.shape[1], b.shape[1]):
            rows, columns = a[:, top], b[:, left]
            limit = self.records.to_beat(
                self.records.best.values[rows[START].min() : rows[STOP].max()].max()
            )
            if limit < -self.ceiling:
                continue
            tiles = self.records.distances.tiles(rows[OBJECT], columns[OBJECT])
            height, width = rows.shape[1], columns.shape[1]
            for strip in chunks(height, LEAF_SIDE) if mirrored else strips(height, width):
                partners = slice(strip.stop if mirrored else None)
                tile = tiles(strip, partners)
                if -float(tile.scores.max()) - tile.error < limit:
                    self.examine(rows[:, strip], columns[:, partners], tile)

    def examine(self, a: Stays, b: Stays, tile: Tile) -> None:
        def limits() -> Limits:
            return self.limits(a[START], a[STOP]), self.limits(b[START], b[STOP])

        def never_meet(live: Rows) -> Flags:
            return np.asarray((a[START, live, None] >= b[STOP]) | (a[STOP, live, None] <= b[START]))

        self.records.examine(a[OBJECT], b[OBJECT], tile, limits, never_meet)


def _clipped(stays: Stays, others: Stays) -> Stays:
    """The parts of the stays that fall in the time of the others."""
    start, stop = others[START].min(), others[STOP].max()
    stays = stays.compress((stays[START] < stop) & (stays[STOP] > start), axis=1)
    np.maximum(stays[START], start, out=stays[START])
    np.minimum(stays[STOP], stop, out=stays[STOP])
    return stays
