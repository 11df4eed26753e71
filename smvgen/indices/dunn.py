"""Dunn's index and the largest cluster diameter, exactly, for each iteration of a run."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from smvgen.arrays import Floats
from smvgen.geometry.space import Space
from smvgen.traces import History, Trace


class Curves(NamedTuple):
    """A value for each iteration. nan is undefined."""

    dunn: Floats
    diam: Floats


def curves(space: Space, history: History) -> Curves:
    rows = np.flatnonzero(history.counted)
    X = space.points.toarray() if sparse.issparse(space.points) else space.points
    metric = space.metric.replace("manhattan", "cityblock")
    gap, diam = np.full(len(history), np.inf), np.zeros(len(history))
    for block in np.array_split(rows, len(rows) // 256 + 1) if len(rows) else []:
        d = X[np.ix_(block, rows)] if metric == "precomputed" else cdist(X[block], X[rows], metric)
        for t, codes in enumerate(history.assignments()):
            same = np.maximum(codes[block], -1)[:, None] == np.maximum(codes[rows], -1)
            gap[t] = min(gap[t], d[~same].min(initial=np.inf))
            diam[t] = max(diam[t], d[same].max())
    with np.errstate(divide="ignore", invalid="ignore"):
        dunn = np.where(gap == np.inf, np.nan, np.where(gap == 0, 0, gap / diam))
    return Curves(dunn, diam if len(rows) else diam * np.nan)


def index_curves(X: Any, history: Any, *, metric: str = "euclidean") -> Curves:
    trace = Trace.from_labels(history, X, metric=metric)
    return curves(trace.space, trace.history)


def dunn_score(X: Any, labels: Any, *, metric: str = "euclidean") -> float:
    return float(index_curves(X, [labels], metric=metric).dunn[0])
