"""BIRCH: an iteration inserts a batch, and the tree so far labels every object."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering

from smvgen.progress import tell
from smvgen.recorders.job import Job, Run
from smvgen.traces import aligned_history

BATCHES = 10


def record(job: Job) -> Run:
    job.plain()
    history = aligned_history(_assignments(job), len(job.space))
    return Run(history, converged=True, growing=True)


def _assignments(job: Job) -> Iterator[Any]:
    data = sparse.csr_matrix(job.data) if sparse.issparse(job.data) else job.data
    n = data.shape[0]
    batches = min(BATCHES, n)
    # Without a global step, the tree labels each object by its subcluster.
    tree = job.fresh(n_clusters=None, compute_labels=False)
    for batch, (start, end) in enumerate(pairwise(n * np.arange(batches + 1) // batches), 1):
        tell(f"Recording BIRCH: batch {batch} of {batches}")
        tree.partial_fit(data[start:end].copy())
        yield _grouped(tree.subcluster_centers_, job.plan.n_clusters)[tree.predict(data)]


def _grouped(subclusters: Any, grouping: Any) -> Any:
    """BIRCH's global step. Subclusters stay apart while they are too few to group."""
    if isinstance(grouping, Integral):
        grouping = AgglomerativeClustering(grouping)
    if grouping is not None:
        with suppress(ValueError):
            return clone(grouping).fit_predict(subclusters)
    return np.arange(len(subclusters))
