"""Samples in which no cluster is lost, and what a cluster's rows add up to."""

from typing import Any

import numpy as np
from scipy import sparse

from smvgen.arrays import NOISE, Codes, Floats, Rows
from smvgen.geometry.centres import cluster_means
from smvgen.geometry.population import Population
from smvgen.traces import Trace


def object_counts(trace: Trace) -> Rows | None:
    """How many objects each row stands for. None if the run has no weights."""
    if trace.sample_weight is None:
        return None
    clusters = np.maximum(trace.history.final, NOISE)
    population = Population.of(trace.space, clusters, trace.sample_weight, merge=False)
    counts = np.zeros(len(clusters), np.intp)
    counts[population.rows] = population.counts
    return counts


def from_each_cluster(codes: Codes, most: Any) -> Rows:
    """Up to `most` objects of each cluster, in rising order and always the same. No noise.

    `most` is one number, or one for each code.
    """
    sizes = np.bincount(codes[codes >= 0], minlength=np.size(most))
    draws = np.random.default_rng(0).random(len(codes))
    # A generous first draw leaves few objects to sort. The negative codes index from the end.
    chances = np.append((1.2 * most + 30) / np.maximum(sizes, 1), [0, 0])
    drawn = np.flatnonzero(draws < chances[codes])
    drawn = drawn[np.lexsort((draws[drawn], codes[drawn]))]
    theirs = codes[drawn]
    ranks = np.arange(len(drawn)) - np.searchsorted(theirs, theirs)
    return np.sort(drawn[ranks < np.broadcast_to(most, sizes.shape)[theirs]])


def cluster_moments(values: Any, codes: Codes, k: int) -> tuple[Floats, Floats]:
    """The mean and the variance of each column in each cluster, both (k, columns)."""
    means = cluster_means(values, codes, k)
    if sparse.issparse(values):
        return means, np.maximum(cluster_means(values * values, codes, k) - means**2, 0)
    squares = means[np.maximum(codes, 0)]
    squares -= values
    squares **= 2
    return means, cluster_means(squares, codes, k)
