"""DBSCAN: an iteration grows one cluster.

Its own order follows the rows, and the verdict must not. So the clusters are revealed largest
first, and those of one size in the order of their least points.
"""

from typing import Any

import numpy as np
from scipy import sparse

from smvgen import limits
from smvgen.arrays import NOISE, Rows
from smvgen.geometry.space import Space
from smvgen.recorders.job import Job, Run
from smvgen.traces import History, Step


def record(job: Job) -> Run:
    labels = job.plain().labels.astype(np.int32)
    if job.prefitted and not np.array_equal(job.fit().labels, labels):
        raise job.mismatch()
    sizes = np.bincount(labels[labels != NOISE], minlength=1)
    limits.require_within(len(sizes), limits.CLUSTERS, "clusters")
    order = np.lexsort((_tie_breaks(job.space, labels, sizes), -sizes))
    turns = np.argsort(order)
    # Noise is known only when no cluster is left to grow. Its label indexes from the end.
    turn_of = np.append(turns, len(sizes) - 1)[labels]
    pieces = np.split(np.argsort(turn_of, kind="stable"), np.cumsum(np.bincount(turn_of))[:-1])
    steps = [Step(rows, labels[rows]) for rows in pieces]
    return Run(History.of_steps(len(labels), steps), converged=True, growing=True)


def _tie_breaks(space: Space, labels: Any, sizes: Rows) -> Rows:
    """For each cluster that shares its size, the rank of its least point."""
    shares_size = np.bincount(sizes)[sizes] > 1
    rows = np.flatnonzero(np.append(shares_size, False)[labels])
    clusters, first = np.unique(labels[_by_value(space, rows)], return_index=True)
    ranks = np.zeros(len(sizes), np.intp)
    ranks[clusters] = first
    return ranks


def _by_value(space: Space, rows: Rows) -> Rows:
    points = space.points[rows]
    if sparse.issparse(points):
        points.eliminate_zeros()
        points.sort_indices()
        listed = points.tolil()
        return rows[sorted(range(len(rows)), key=lambda i: (listed.rows[i], listed.data[i]))]
    if space.metric == "precomputed":
        # The columns follow the row order too.
        points.sort(axis=1)
    return rows[np.lexsort(points.T[::-1])]
