"""K-Means: an iteration is one assignment, from the one to the seeds up to the last."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from smvgen.recorders import watching
from smvgen.recorders.job import Fit, Job, NotReplayable, Run
from smvgen.traces import History

AUTO_STARTS = 10
# Refitting is quadratic in the iterations. This many multiplications take about a minute.
REFIT_BUDGET = 1e11
REFITTED = (
    "This scikit-learn's fit could not be watched, so the run was rebuilt from fits cut short. "
    "It begins after the first update of the centres."
)


def record(job: Job) -> Run:
    if callable(job.plan.init) or isinstance(job.plan.init, str):
        job.require_seed()
    try:
        fit, run = watching.watched(job)
    except watching.CannotWatch:
        return _refitted(job)
    if job.result is None:
        job.result = fit
    elif not _alike(fit, job.result):
        raise job.mismatch()
    return run


def _refitted(job: Job) -> Run:
    """Through the public interface alone."""
    plain = job.plain()
    updates = plain.estimator.n_iter_
    if updates**2 / 2 * job.data.size * job.plan.n_clusters > REFIT_BUDGET:
        raise NotReplayable(
            "This scikit-learn's fit cannot be watched, and is too long to rebuild."
        )
    # A later start replaces an earlier one only if it is better, so the first match is the winner.
    state = next((state for state, fit in _starts(job) if _alike(fit, plain)), None)
    if state is None:
        raise job.mismatch()

    def cut_short(max_iter: int) -> Fit:
        return job.fit(n_init=1, max_iter=max_iter, random_state=deepcopy(state), verbose=0)

    earlier = (cut_short(count).labels for count in range(1, updates))
    history = History.of_codes(chain(earlier, [plain.labels]))
    if updates > 2 and not len(history.steps[-2].rows):  # that repeat had already ended the run
        history = replace(history, steps=history.steps[:-1])
    converged = cut_short(updates + 1).estimator.n_iter_ == updates
    return Run(history, converged, notes=(REFITTED,))


def _starts(job: Job) -> Iterator[tuple[Any, Fit]]:
    """Each start as a fit of its own, with the state of the generator that it began from."""
    count = AUTO_STARTS if job.plan.n_init == "auto" else job.plan.n_init
    random = check_random_state(deepcopy(job.plan.random_state))
    for _ in range(count):
        yield deepcopy(random), job.fit(n_init=1, random_state=random, verbose=0)


def _alike(fit: Fit, other: Fit) -> bool:
    centres, wanted = fit.estimator.cluster_centers_, other.estimator.cluster_centers_
    # Room for the order in which threads add their sums.
    slack = 100 * np.finfo(centres.dtype).eps * np.abs(centres).max()
    return (
        fit.estimator.n_iter_ == other.estimator.n_iter_
        and np.array_equal(fit.labels, other.labels)
        and centres.shape == wanted.shape
        and bool(np.abs(centres - wanted).max() <= slack)
    )
