"""DBSCAN: an iteration grows one cluster.

Its own order follows the rows, and the verdict must not. So the clusters are revealed largest
first, and those of one size in the order of their least points.
"""

from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from smvgen import limits
from smvgen.arrays import NOISE, Rows
from smvgen.errors import LimitError
from smvgen.geometry.space import Space
from smvgen.recorders.job import Job, Run
from smvgen.recorders.measures import named_metric
from smvgen.recorders.neighbourhoods import crowded_radius
from smvgen.traces import History, Step

# DBSCAN holds every neighbourhood at once, at 8 bytes a neighbour, and as much again to walk them.
MOST_NEIGHBOURS = 400_000_000


def record(job: Job) -> Run:
    if not job.prefitted:
        _require_room(job)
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


def _require_room(job: Job) -> None:
    eps, space = job.plan.eps, job.space
    if len(space) ** 2 <= MOST_NEIGHBOURS or not isinstance(eps, Real):
        return
    own = named_metric(job.plan)
    if own and own != space.distance:
        space = Space.of(job.data, own)
    if float(eps) >= (crowded := crowded_radius(space, MOST_NEIGHBOURS)):
        remedy = f"Give an eps below {crowded:.2g}" if crowded else "Drop repeated rows"
        raise LimitError(
            f"With eps = {eps:g}, DBSCAN would hold more than the limit of {MOST_NEIGHBOURS:,} "
            f"neighbours in memory. {remedy}, or choose another algorithm."
        )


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
