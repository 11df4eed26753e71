"""K-Means: an iteration is one assignment, from the one to the seeds up to the last.

scikit-learn has no hook, so the starts are replayed until one ends exactly as the plain fit did.
"""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state
from sklearn.utils.sparsefuncs import mean_variance_axis

from smvgen.arrays import Codes
from smvgen.progress import tell
from smvgen.recorders import shortcut
from smvgen.recorders.elkan import Elkan
from smvgen.recorders.job import Fit, Job, Run
from smvgen.recorders.lloyd import Assign, Descent, Sample, openmp, predicting, thread_count
from smvgen.traces import History

AUTO_STARTS = 10
# Refitting is quadratic in the iterations. This many multiplications take about a minute.
REFIT_BUDGET = 1e11
TWO_THREADS = (
    "On this data scikit-learn's result depends on the timing of its threads, "
    "so the fit was made on two, where it does not."
)


def record(job: Job) -> Run:
    if callable(job.plan.init) or isinstance(job.plan.init, str):
        job.require_seed()
    run = _attempt(job, _replayed)
    if run is None and not job.prefitted and thread_count() > 2:
        # Threads add their sums in the order that they finish, and only a + b equals b + a.
        job.result = None
        with openmp().limit(limits=2):
            run = _attempt(job, _replayed)
        run = run and replace(run, notes=(TWO_THREADS,))
    run = run or _attempt(job, _refitted)
    if run is None:
        raise job.mismatch()
    return run


def assignment(fitted_kmeans: Any, algorithm: str, points: Any, k: int) -> Assign:
    if algorithm == "elkan" and k > 1:
        return Elkan(points, k)
    if shortcut.pays(points, k, fitted_kmeans.n_iter_):
        return shortcut.Shortcut(fitted_kmeans, points)
    return predicting(fitted_kmeans, points)


def _attempt(job: Job, follow: Any) -> Run | None:
    drawn = _fit_noting_seeds(job) if callable(job.plan.init) and not job.prefitted else None
    job.plain()
    sample = Sample.of(job.data, job.weights)
    runs = (follow(job, sample, seeds) for seeds in drawn or _starts(job, sample))
    # A later start replaces an earlier one only if it is better, so the first match is the winner.
    return next(filter(None, runs), None)


def _fit_noting_seeds(job: Job) -> list[Any]:
    """The plain fit. A user's function may draw from anywhere, so it is not asked twice."""
    drawn = []

    def init(points: Any, k: int, random_state: Any) -> Any:
        seeds = job.plan.init(points, k, random_state=random_state)
        drawn.append(np.array(seeds, points.dtype, order="C"))
        return seeds

    job.result = job.fit(init=init)
    job.result.estimator.init = job.plan.init
    return drawn


def _starts(job: Job, sample: Sample) -> Iterator[Any]:
    init, count = job.plan.init, job.plan.n_init
    if not (callable(init) or isinstance(init, str)):
        count = 1
    elif count == "auto":
        count = 1 if init == "k-means++" else AUTO_STARTS
    random = check_random_state(deepcopy(job.plan.random_state))
    for _ in range(count):
        tell("Recording K-Means: seeds")
        yield sample.seeds(init, job.plan.n_clusters, random)


def _replayed(job: Job, sample: Sample, seeds: Any) -> Run | None:
    fitted = job.plain().estimator
    assign = assignment(fitted, fitted.algorithm, sample.points, len(seeds))
    # A start that outlasts the winner is not the winner.
    descent = Descent(sample, seeds, assign, fitted.n_iter_, _tolerance(job))
    history = History.of_codes(_telling(descent, fitted.n_iter_))
    stopped = descent.converged or fitted.n_iter_ == fitted.max_iter
    if stopped and _ends_alike(job, history.final, descent.centres + sample.mean, descent.updates):
        return Run(history, descent.converged)
    return None


def _refitted(job: Job, sample: Sample, seeds: Any) -> Run | None:
    """From fits cut short: slow, but right on a platform that rounds otherwise than the replay."""

    def fit(**changes: Any) -> Fit:
        return job.fit(init=lambda *_, **__: seeds.copy(), n_init=1, verbose=0, **changes)

    updates = job.plain().estimator.n_iter_
    if updates**2 / 2 * sample.points.size * len(seeds) > REFIT_BUDGET:
        return None
    fitted, labels = fit()
    if not _ends_alike(job, labels, fitted.cluster_centers_, fitted.n_iter_):
        return None
    first = assignment(fitted, fitted.algorithm, sample.points, len(seeds))(seeds)
    middle = (fit(max_iter=count).labels for count in range(1, updates))
    history = History.of_codes(chain([first], middle, [labels]))
    if not len(history.steps[-2].rows):  # the labels had already repeated, which ended the run
        history = replace(history, steps=history.steps[:-1])
    converged = fit(max_iter=updates + 1).estimator.n_iter_ == updates
    return Run(history, converged) if np.array_equal(history.final, labels) else None


def _ends_alike(job: Job, labels: Codes, centres: Any, updates: int) -> bool:
    fitted, wanted = job.plain()
    # Room for the order in which threads add their sums.
    slack = 100 * np.finfo(centres.dtype).eps * np.abs(centres).max()
    return (
        updates == fitted.n_iter_
        and np.array_equal(labels, wanted)
        and centres.shape == fitted.cluster_centers_.shape
        and bool(np.abs(centres - fitted.cluster_centers_).max() <= slack)
    )


def _tolerance(job: Job) -> Any:
    """`tol` is relative to the mean variance of the features."""
    dtype = np.float32 if job.data.dtype == np.float32 else np.float64
    if sparse.issparse(job.data):
        variances = mean_variance_axis(sparse.csr_matrix(job.data, dtype=dtype), axis=0)[1]
    else:
        variances = np.ascontiguousarray(job.data, dtype).var(axis=0)
    return variances.mean() * job.plan.tol


def _telling(assignments: Iterable[Codes], updates: int) -> Iterator[Codes]:
    for iteration, labels in enumerate(assignments, 1):
        tell(f"Recording K-Means: iteration {min(iteration, updates)} of {updates}")
        yield labels
