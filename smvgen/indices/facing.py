"""A shortcut in many dimensions: only the side of a cell that faces another can be near it.

Halving the objects gains little there, as each cut takes in one axis of hundreds. The line between
two cells' centres takes in most of the distance between them.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.blas import side_by_side
from smvgen.geometry.centres import cluster_means, nearest
from smvgen.geometry.coordinates import Coordinates

FEWEST_DIMENSIONS = 48
MOST_CELLS = 512
SAMPLED_A_CELL = 32
ROUNDS = 4


class Cells:
    def __init__(self, rows: Rows, space: Coordinates) -> None:
        self.rows, self.space = rows, space
        random = np.random.default_rng(0)
        count = min(math.isqrt(len(rows)), MOST_CELLS)
        sample = space.at(random.choice(rows, count * SAMPLED_A_CELL))
        centres = sample[:count]
        for _ in range(ROUNDS):
            homes = nearest(sample, centres)
            centres = cluster_means(sample, homes, count)[np.unique(homes)]
        shares = np.array_split(space.points, space.threads)
        homes = np.concatenate(
            side_by_side(partial(nearest, centres=centres), shares, space.threads)
        )
        used, self.homes = np.unique(homes[rows], return_inverse=True)
        self.centres = centres[used]
        order = np.argsort(self.homes, kind="stable")
        self.places = np.split(order, np.cumsum(np.bincount(self.homes))[:-1])
        """Of each cell's members, in `rows`."""

    @property
    def members(self) -> list[Rows]:
        return [self.rows[places] for places in self.places]

    def facing(self, reach: float) -> Flags:
        """(rows, cells): whether the object may be within `reach` of a member of the cell."""
        cells, threads = range(len(self.places)), self.space.threads
        # How far each cell extends towards each other one.
        fronts = np.array(
            side_by_side(lambda cell: self._heights(cell).max(axis=0), cells, threads)
        )
        margin = reach + 2 * self.space.slack(self.rows)
        near = np.empty((len(self.rows), len(fronts)), bool)

        def mark(cell: int) -> None:
            near[self.places[cell]] = -self._heights(cell) - fronts[:, cell] <= margin

        side_by_side(mark, cells, threads)
        return near

    def pairs_left(self, near: Flags) -> float:
        """The share of all pairs that `meetings` holds, roughly."""
        return float(near.mean(axis=0) @ np.bincount(self.homes) / len(self.rows))

    def meetings(self, near: Flags) -> Iterator[tuple[Rows, Rows]]:
        """For each cell, those of its members and those of earlier cells that may be near."""
        for cell, places in enumerate(self.places):
            visitors = np.flatnonzero(near[:, cell] & (self.homes < cell))
            hosts = places[near[places][:, np.unique(self.homes[visitors])].any(axis=1)]
            if len(hosts):
                yield self.rows[hosts], self.rows[visitors]

    def _heights(self, cell: int) -> Floats:
        """(members, cells): projections on the directions from this cell's centre to the others."""
        directions = self.space.directions(self.centres - self.centres[cell])
        return np.asarray(self.space.at(self.rows[self.places[cell]]) @ directions.T)
