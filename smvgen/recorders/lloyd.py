"""One start of K-Means, step by step, rounded as scikit-learn rounds it.

A last digit decides a tie, and in float32 one object that goes the other way changes the rest of
the run. So the sums here keep scikit-learn's dtype and order of addition.
"""

import os
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from joblib import cpu_count
from scipy import sparse
from sklearn import config_context
from sklearn.cluster import kmeans_plusplus
from sklearn.utils import check_array
from threadpoolctl import ThreadpoolController

from smvgen.algorithms.centres import cluster_sums
from smvgen.arrays import Codes, Floats

# scikit-learn deals the rows to its threads in chunks of this many.
CHUNK = 256

Assign = Callable[[Any], Codes]
"""From centres to labels. It is called once an iteration, and may reuse its array."""


@dataclass(frozen=True, eq=False)
class Sample:
    """The data as K-Means works on it: float32 or float64, and centred unless sparse."""

    points: Any
    weights: Any
    mean: Any

    @classmethod
    def of(cls, data: Any, weights: Floats | None) -> "Sample":
        dtype = np.float32 if data.dtype == np.float32 else np.float64
        if sparse.issparse(data):
            points, mean = sparse.csr_matrix(data, dtype=dtype), np.zeros(data.shape[1], dtype)
        else:
            points = np.array(data, dtype, order="C")
            mean = points.mean(axis=0)
            points -= mean
        given = np.ones(data.shape[0]) if weights is None else weights
        return cls(points, given.astype(dtype), mean)

    def part(self, rows: Any) -> "Sample":
        return Sample(self.points[rows], self.weights[rows], self.mean)

    def dense(self, rows: Any) -> Any:
        return self.points[rows].toarray() if sparse.issparse(self.points) else self.points[rows]

    def seeds(self, init: Any, k: int, random: np.random.RandomState) -> Any:
        dtype = self.points.dtype
        if callable(init):
            return check_array(init(self.points, k, random_state=random), dtype=dtype, order="C")
        if not isinstance(init, str):
            return np.array(init, dtype, order="C") - self.mean
        if init == "k-means++":
            seeds, _ = kmeans_plusplus(
                self.points, k, sample_weight=self.weights, random_state=random
            )
            return seeds
        chances = self.weights / self.weights.sum()
        return self.dense(random.choice(len(chances), k, replace=False, p=chances))

    @cached_property
    def shares(self) -> list[tuple[slice, "Sample"]]:
        """The rows that each of scikit-learn's threads adds up."""
        chunks = -(-len(self.weights) // CHUNK)
        if chunks == 1:
            return [(slice(None), self)]
        count = min(thread_count(), chunks)
        each, extra = divmod(chunks, count)
        edges = [CHUNK * (each * thread + min(thread, extra)) for thread in range(count + 1)]
        return [(slice(*ends), self.part(slice(*ends))) for ends in pairwise(edges)]


class Descent:
    """Iterating yields each assignment. Afterwards the attributes tell how the start ended."""

    def __init__(self, sample: Sample, seeds: Any, assign: Assign, max_iter: int, tol: float):
        self.sample, self.assign, self.max_iter, self.tol = sample, assign, max_iter, tol
        self.centres = seeds
        self.updates = 0
        self.converged = False

    def __iter__(self) -> Iterator[Codes]:
        previous = None
        while self.updates < self.max_iter and not self.converged:
            labels = self.assign(self.centres)
            yield labels
            before, self.centres = self.centres, _means(self.sample, labels, self.centres)
            self.updates += 1
            if previous is not None and np.array_equal(labels, previous):
                self.converged = True
                return
            self.converged = bool((lengths(self.centres - before) ** 2).sum() <= self.tol)
            previous = labels.copy()
        yield self.assign(self.centres)


def predicting(fitted_kmeans: Any, points: Any) -> Assign:
    """Lloyd's assignment by `predict`, which runs the very code that `fit` does."""
    predictor = copy(fitted_kmeans)

    def assign(centres: Any) -> Codes:
        predictor.cluster_centers_ = centres
        with config_context(assume_finite=True):
            labels: Codes = predictor.predict(points)
        return labels

    return assign


def lengths(vectors: Any) -> Any:
    """Euclidean lengths, with the squares added four at a time."""
    squares = np.square(vectors.T, order="C")
    grouped = len(squares) - len(squares) % 4
    fours = squares[0:grouped:4] + squares[1:grouped:4] + squares[2:grouped:4]
    terms = np.concatenate([fours + squares[3:grouped:4], squares[grouped:]])
    # Unlike sum, cumsum always adds in order.
    return np.sqrt(terms.cumsum(axis=0)[-1])


def sparse_squares(points: Any, centres: Any, labels: Any) -> Any:
    """The squared distance from each sparse row to its centre."""
    facing = centres[np.repeat(labels, np.diff(points.indptr)), points.indices]
    terms = (points.data - facing) ** 2 - facing**2
    stored = sparse.csr_array((terms, points.indices, points.indptr), points.shape)
    squares = np.einsum("ij,ij->i", centres, centres)[labels]
    return np.maximum(stored @ np.ones(points.shape[1], points.dtype) + squares, 0)


def squares_to_centres(points: Any, centres: Any, labels: Codes) -> Any:
    if sparse.issparse(points):
        return sparse_squares(points, centres, labels)
    return ((points - centres[labels]) ** 2).sum(axis=1)


@cache
def openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


def thread_count() -> int:
    """As scikit-learn's manual describes it: OpenMP's limit, and by default a thread a core."""
    allowed = min((pool["num_threads"] for pool in openmp().info()), default=1)
    return int(allowed if os.getenv("OMP_NUM_THREADS") else min(allowed, _cores()))


@cache
def _cores() -> int:
    return int(cpu_count(only_physical_cores=True))


def _means(sample: Sample, labels: Codes, centres: Any) -> Any:
    sums, masses = np.zeros_like(centres), np.zeros(len(centres), centres.dtype)
    for rows, share in sample.shares:
        share_sums, share_masses = cluster_sums(
            share.points, share.weights, labels[rows], len(centres)
        )
        sums += share_sums
        masses += share_masses
    if not masses.all():
        _refill(sample, labels, centres, sums, masses)
    filled = masses > 0
    means = sums.copy()
    means[filled] *= (1 / masses[filled].astype(np.float64)).astype(sums.dtype)[:, None]
    # A cluster that is still empty copies the heaviest, whose sum is divided only in its turn.
    heaviest = masses.argmax()
    for cluster in np.flatnonzero(~filled):
        means[cluster] = (sums if cluster < heaviest else means)[heaviest]
    return means


def _refill(sample: Sample, labels: Codes, centres: Any, sums: Any, masses: Any) -> None:
    """Each empty cluster takes one of the objects that are farthest from their centres."""
    squares = squares_to_centres(sample.points, centres, labels)
    if not squares.any():
        return
    empty = np.flatnonzero(masses == 0)
    farthest = np.argpartition(squares, -len(empty))[::-1][: len(empty)]
    for cluster, row, point in zip(empty, farthest, sample.dense(farthest), strict=True):
        weight = sample.weights[row]
        sums[labels[row]] -= point * weight
        sums[cluster] = point * weight
        masses[cluster] = weight
        masses[labels[row]] -= weight
