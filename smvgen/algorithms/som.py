"""Kohonen's self-organising map, trained in batches."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from smvgen import limits
from smvgen.algorithms import checks
from smvgen.algorithms.stepwise import Stepwise
from smvgen.arrays import Codes, Floats
from smvgen.errors import InputError
from smvgen.geometry.blocks import cached_blocks
from smvgen.geometry.centres import cluster_sums, nearest
from smvgen.progress import tell

SEEDING_SAMPLE = 1_000


class SOM(Stepwise):
    """A rectangular map of units, in which neighbours stand for like objects.

    In each epoch every unit moves to the mean of all objects, weighted by a Gaussian of the
    distance on the map between it and the object's nearest unit. A cluster is a unit.

    Parameters
    ----------
    n_clusters : int
        The number of units, laid out as the squarest grid. Unused if `grid` is given.
    grid : (rows, columns) or None
    max_iter : int
        The number of epochs. All of them are run: completing the schedule is convergence.
    sigma, final_sigma : float
        The Gaussian's width in units, which shrinks geometrically from the first to the second.
        By default it starts at a quarter of the map's longer side.
    random_state : int, RandomState or None
        Draws the objects on which the units start.

    Attributes
    ----------
    grid_ : (rows, columns). Unit u is in row u // columns and column u % columns.
    labels_ : (objects,), the nearest unit
    cluster_centers_ : (units, features)
    quantization_error_ : the mean distance from an object to its unit
    n_iter_, converged_
    """

    def __init__(
        self,
        n_clusters: int | None = 4,
        *,
        grid: tuple[int, int] | None = None,
        max_iter: int = 20,
        sigma: float | None = None,
        final_sigma: float = 0.1,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.grid = grid
        self.max_iter = max_iter
        self.sigma = sigma
        self.final_sigma = final_sigma
        self.random_state = random_state

    def iterate(self, X: Any) -> Iterator[Codes]:
        grid = self._grid()
        units = math.prod(grid)
        limits.require_within(units, limits.CLUSTERS, "map units")
        widths = self._widths(grid)
        X = validate_data(self, X, dtype=np.float64, order="C")
        centres = starting_units(X, grid, check_random_state(self.random_state))
        labels = nearest(X, centres)
        for epoch, width in enumerate(widths, 1):
            tell(f"Self-organising map: epoch {epoch} of {len(widths)}")
            sums, masses = (_spread(part, grid, width) for part in cluster_sums(X, labels, units))
            # A unit that no weight reaches stays where it is.
            np.divide(sums, masses, out=centres, where=masses > 1e-200)
            labels = nearest(X, centres)
            yield labels
        self.grid_, self.cluster_centers_, self.labels_ = grid, centres, labels
        self.n_iter_, self.converged_ = len(widths), True
        self.quantization_error_ = sum(
            float(np.linalg.norm(X[block] - centres[labels[block]], axis=1).sum())
            for block in cached_blocks(*X.shape)
        ) / len(X)

    def predict(self, X: Any) -> Codes:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return nearest(X, self.cluster_centers_)

    def _grid(self) -> tuple[int, int]:
        if self.grid is None:
            return squarest_grid(checks.require_count("n_clusters", self.n_clusters))
        if np.shape(self.grid) != (2,):
            raise InputError(f"grid must be (rows, columns), not {self.grid!r}.")
        rows, columns = (checks.require_count("A side of grid", side) for side in self.grid)
        return rows, columns

    def _widths(self, grid: tuple[int, int]) -> Floats:
        epochs = checks.require_count("max_iter", self.max_iter)
        limits.require_within(epochs, limits.ITERATIONS, "epochs")
        last = checks.require_number("final_sigma", self.final_sigma, 0)
        first = max((max(grid) - 1) / 4, last) if self.sigma is None else self.sigma
        # Built from the end, so that a single epoch has the final width.
        return np.geomspace(last, checks.require_number("sigma", first, 0), epochs)[::-1]


def squarest_grid(units: int) -> tuple[int, int]:
    rows = max(side for side in range(1, math.isqrt(units) + 1) if units % side == 0)
    return rows, units // rows


def starting_units(X: Floats, grid: tuple[int, int], random: Any) -> Floats:
    """Objects far from each other, laid out by their principal axes to leave the map no twist."""
    units = math.prod(grid)
    size = max(min(len(X), max(SEEDING_SAMPLE, 5 * units)), units)
    sample = X[random.choice(len(X), size, replace=size > len(X))]
    seeds: Floats = sample[kmeans_plusplus(sample - sample[0], units, random_state=random)[1]]
    scores = np.linalg.svd(seeds - seeds.mean(axis=0), full_matrices=False)[0][:, :2]
    strips = scores[:, 0].argsort(kind="stable").reshape(max(grid), min(grid))
    strips = np.take_along_axis(strips, scores[strips, -1].argsort(axis=1, kind="stable"), axis=1)
    return seeds[(strips if grid[0] > grid[1] else strips.T).ravel()]


def _spread(values: Floats, grid: tuple[int, int], width: float) -> Floats:
    """Each unit's values blurred over the map, an axis at a time, as (units, values)."""
    down, across = (
        np.exp(-0.5 * (np.subtract.outer(range(side), range(side)) / width) ** 2) for side in grid
    )
    blurred = across @ (down @ values.reshape(grid[0], -1)).reshape(*grid, -1)
    return np.asarray(blurred.reshape(len(values), -1))
