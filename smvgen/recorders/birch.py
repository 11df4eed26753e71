"""BIRCH: an iteration inserts a batch, and the tree so far labels every object."""

from contextlib import suppress
from copy import copy
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering

from smvgen.progress import tell
from smvgen.recorders.job import Fit, Job, Run, refusals_of
from smvgen.traces import aligned_history

BATCHES = 10


class _Stage(NamedTuple):
    """The tree after a batch."""

    subclusters: Any
    nearest: Any
    """Each object's subcluster."""


class _Growth(NamedTuple):
    tree: Any
    stages: list[_Stage]


def record(job: Job) -> Run:
    tree, stages = _shared_growth(job)
    if job.result is None:
        job.result = _finished(job, tree, stages[-1])
    labels = (_grouped(stage.subclusters, job.plan.n_clusters)[stage.nearest] for stage in stages)
    return Run(aligned_history(labels, len(job.space)), converged=True, growing=True)


def _shared_growth(job: Job) -> _Growth:
    """The tree does not depend on the number of clusters, so the latest is kept for the next k."""
    latest: dict[tuple[Any, ...], _Growth] = job.space.shared("BIRCH's tree", dict)
    key = type(job.plan), repr(job.plan.threshold), repr(job.plan.branching_factor), job.data.dtype
    if (growth := latest.get(key)) is None:
        latest.clear()
        with refusals_of(job.plan):
            growth = latest[key] = _grown(job)
    return growth


def _grown(job: Job) -> _Growth:
    data = sparse.csr_matrix(job.data) if sparse.issparse(job.data) else job.data
    n = data.shape[0]
    batches, stages = min(BATCHES, n), []
    # Without a global step, the tree labels each object by its subcluster.
    tree = job.fresh(n_clusters=None, compute_labels=False)
    for batch, (start, end) in enumerate(pairwise(n * np.arange(batches + 1) // batches), 1):
        tell(f"Recording BIRCH: batch {batch} of {batches}")
        subclusters = tree.partial_fit(data[start:end].copy()).subcluster_centers_
        nearest = tree.predict(data).astype(np.min_scalar_type(len(subclusters)))
        stages.append(_Stage(subclusters, nearest))
    return _Growth(tree, stages)


def _finished(job: Job, tree: Any, last: _Stage) -> Fit:
    """What `fit` gives: it inserts the same objects in the same order, then groups the leaves."""
    fitted = copy(tree)
    fitted.n_clusters, fitted.compute_labels = job.fresh().n_clusters, job.plan.compute_labels
    with refusals_of(fitted):
        labels = fitted.partial_fit().subcluster_labels_[last.nearest]
    if fitted.compute_labels:
        fitted.labels_ = labels
    return Fit(fitted, labels)


def _grouped(subclusters: Any, grouping: Any) -> Any:
    """BIRCH's global step. Subclusters stay apart while they are too few to group."""
    if isinstance(grouping, Integral):
        grouping = AgglomerativeClustering(grouping)
    if grouping is not None:
        with suppress(ValueError):
            return clone(grouping).fit_predict(subclusters)
    return np.arange(len(subclusters))
