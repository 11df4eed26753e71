"""Bisecting K-Means: an iteration is one split. The larger half stays, and the smaller moves."""

from itertools import chain
from typing import Any

import numpy as np

from smvgen.arrays import Rows
from smvgen.progress import tell
from smvgen.recorders.job import Fit, Job, Run
from smvgen.traces import History, Step, aligned_history


def record(job: Job) -> Run:
    job.require_seed()
    fit, leavers = _watched(job)
    if job.result is None:
        job.result = fit
    elif not np.array_equal(fit.labels, job.result.labels):
        raise job.mismatch()
    k = job.plan.n_clusters
    if len(leavers) == k - 1:
        return Run(_history(leavers, fit.labels), converged=True)
    # The splits were not seen. A fit with fewer clusters is the same run.
    earlier = (job.fit(n_clusters=count, verbose=0).labels for count in range(2, k))
    return Run(aligned_history(chain(earlier, [fit.labels]), len(fit.labels)), converged=True)


def _watched(job: Job) -> tuple[Fit, list[Rows]]:
    """A real fit, and the smaller half of each split. It relies on private names."""
    estimator, leavers = job.fresh(), []

    def bisect(*args: Any) -> None:
        type(estimator)._bisect(estimator, *args)
        halves = [getattr(args[-1], side, None) for side in ("right", "left")]
        if all(hasattr(half, "indices") for half in halves):
            leavers.append(min((half.indices for half in halves if half), key=len))
        tell(f"Fitting Bisecting K-Means: split {len(leavers)} of {estimator.n_clusters - 1}")

    estimator._bisect = bisect
    fit = job.run(estimator)
    del estimator._bisect
    return fit, leavers


def _history(leavers: list[Rows], labels: Any) -> History:
    """A cluster bears, from its birth, the final label of the objects that never leave it."""
    born_in = np.zeros(len(labels), np.intp)
    for split, rows in enumerate(leavers, 1):
        born_in[rows] = split
    label_of = np.zeros(len(leavers) + 1, np.int32)
    label_of[born_in] = labels
    steps = [Step(rows, np.full(len(rows), label_of[new])) for new, rows in enumerate(leavers, 1)]
    first = np.full(len(labels), label_of[0])
    if steps:
        first[steps[0].rows] = steps[0].codes
    return History.of_steps(len(labels), [Step(np.arange(len(labels)), first), *steps[1:]])
