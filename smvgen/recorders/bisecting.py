"""Bisecting K-Means: an iteration is one split. The larger half stays, and the smaller moves."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state

from smvgen.arrays import Codes, Floats, Rows
from smvgen.progress import tell
from smvgen.recorders.job import Job, Run
from smvgen.recorders.kmeans import assignment
from smvgen.recorders.lloyd import Descent, Sample, squares_to_centres
from smvgen.traces import History, Step, aligned_history

# A later start has to beat the best by more than rounding.
BETTER = 1 - 1e-6


class Leaf(NamedTuple):
    code: int
    rows: Rows
    score: float


def record(job: Job) -> Run:
    job.require_seed()
    labels = job.plain().labels
    history = _replayed(job)
    if not np.array_equal(history.final, labels):
        # Rounding chose between two equal clusters. A fit with fewer clusters is the same run.
        whole = job.fit(verbose=0).labels
        if not np.array_equal(whole, labels):
            raise job.mismatch()
        earlier = (job.fit(n_clusters=k, verbose=0).labels for k in range(2, job.plan.n_clusters))
        history = aligned_history(chain(earlier, [whole]), len(labels))
    return Run(history, converged=True)


def _replayed(job: Job) -> History:
    plan, n = job.plan, len(job.space)
    sample = Sample.of(job.data, job.weights)
    random = check_random_state(deepcopy(plan.random_state))
    predictor = KMeans(1, init=sample.dense([0])).fit(sample.dense([0]))
    leaves = [Leaf(0, np.arange(n), 0)]
    leavers = []
    for new in range(1, plan.n_clusters):
        tell(f"Recording Bisecting K-Means: split {new} of {plan.n_clusters - 1}")
        place = int(np.argmax([leaf.score for leaf in leaves]))
        old, rows, _ = leaves[place]
        sides, inertias = _best(_splits(plan, sample.part(rows), predictor, random))
        sizes = np.bincount(sides, minlength=2)
        scores = inertias if plan.bisecting_strategy == "biggest_inertia" else sizes
        smaller = int(sizes[1] <= sizes[0])
        leaves[place : place + 1] = [
            Leaf(new if side == smaller else old, rows[sides == side], scores[side])
            for side in (0, 1)
        ]
        leavers.append(leaves[place + smaller].rows)
    # scikit-learn numbers the leaves from left to right.
    label_of = np.argsort([leaf.code for leaf in leaves]).astype(np.int32)
    first = np.full(n, label_of[0])
    steps = [Step(rows, np.full(len(rows), label_of[new])) for new, rows in enumerate(leavers, 1)]
    if steps:
        first[steps[0].rows] = steps[0].codes
    return History.of_steps(n, [Step(np.arange(n), first), *steps[1:]])


def _splits(plan: Any, part: Sample, predictor: Any, random: Any) -> Iterator[tuple[Codes, Floats]]:
    """For each start, the side of each object and the inertia of each side."""
    for _ in range(plan.n_init):
        assign = assignment(predictor, plan.algorithm, part.points, 2)
        descent = Descent(part, part.seeds(plan.init, 2, random), assign, plan.max_iter, plan.tol)
        for sides in descent:  # noqa: B007
            pass
        squares = squares_to_centres(part.points, descent.centres, sides)
        yield sides, np.bincount(sides, squares * part.weights, 2).astype(np.float64)


def _best(splits: Iterator[tuple[Codes, Floats]]) -> tuple[Codes, Floats]:
    best = next(splits)
    for split in splits:
        if split[1].sum() < best[1].sum() * BETTER:
            best = split
    return best
