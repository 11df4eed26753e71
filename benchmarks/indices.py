"""Dunn and diam against the faster of permetrics and genieclust, and on long runs."""

import time
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from genieclust.cluster_validity import generalised_dunn_index
from permetrics import ClusteringMetric
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from benchmarks.harness import Row, cost, seconds, speedup
from smvgen.indices import dunn_score, index_curves
from smvgen.traces import History

PEERS = {
    "permetrics": lambda X, y: ClusteringMetric(X=X, y_pred=y).dunn_index(use_modified=False),
    "genieclust": lambda X, y: generalised_dunn_index(X, y, lowercase_d=1, uppercase_d=1),
}
TRIAL_ROWS = 2_000
SHAPES = [(2_000, 16), (50_000, 2), (50_000, 16), (10_000, 384)]


def blobs(n: int, d: int, k: int) -> np.ndarray:
    return make_blobs(n, d, centers=k, cluster_std=3, random_state=0)[0]


def uniform(n: int, d: int, k: int) -> np.ndarray:
    return np.random.default_rng(0).random((n, d))


def lloyd(X: np.ndarray, k: int) -> Iterator[np.ndarray]:
    """The assignments of K-Means from the first k rows, until they repeat."""
    centres, labels = X[:k], None
    while True:
        with warnings.catch_warnings(action="ignore"):  # a cluster may be empty for a while
            step = KMeans(k, init=centres, max_iter=1).fit(X)
        yield step.labels_
        if np.array_equal(labels, step.labels_):
            return
        centres, labels = step.cluster_centers_, step.labels_


def recorded(X: np.ndarray, k: int, most: int) -> History:
    return History.of_codes(islice(lloyd(X, k), most))


def fastest_peer(X: np.ndarray, labels: np.ndarray, ours: float) -> tuple[str, float]:
    """The peer that wins a small trial, and the time of one call. Its value must be ours."""
    # genieclust aborts the process if a cluster is empty.
    labels, few = (np.unique(y, return_inverse=True)[1] for y in (labels, labels[:TRIAL_ROWS]))
    times = {name: seconds(partial(dunn, X[:TRIAL_ROWS], few)) for name, dunn in PEERS.items()}
    name = min(times, key=times.__getitem__)
    start = time.perf_counter()
    theirs = PEERS[name](X, labels)
    taken = time.perf_counter() - start
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)
    return name, times[name] if len(X) <= TRIAL_ROWS else taken


def whole_runs() -> Iterator[Row]:
    for d, target in ((2, 200), (128, 50)):
        for data in (blobs, uniform):
            X = data(20_000, d, 20)
            history = np.array(list(islice(lloyd(X, 20), 30)))
            middle = len(history) // 2
            peer, theirs = fastest_peer(X, history[middle], index_curves(X, history).dunn[middle])
            yield speedup(
                f"`index_curves`, {len(history)} iterations, {data.__name__}, 20,000 x {d}, k = 20",
                seconds(partial(index_curves, X, history)),
                theirs * len(history),
                f"{peer} (one iteration timed, then scaled)",
                target,
            )


def single_scores() -> Iterator[Row]:
    for n, d in SHAPES:
        X = uniform(n, d, 10)  # with no gaps, the fewest pairs can be ruled out
        labels = recorded(X, 10, 5).final.copy()
        peer, theirs = fastest_peer(X, labels, dunn_score(X, labels))
        ours = seconds(partial(dunn_score, X, labels), 9 if n <= TRIAL_ROWS else 2)
        yield speedup(f"`dunn_score`, uniform, {n:,} x {d}, k = 10", ours, theirs, peer, 2)


def flickering(iterations: int) -> tuple[np.ndarray, np.ndarray]:
    """200 objects, of which one is in a random cluster in each iteration."""
    random = np.random.default_rng(0)
    X, labels = make_blobs(200, centers=4, random_state=0)
    history = np.tile(labels, (iterations, 1))
    strays = random.integers(200, size=iterations)
    history[np.arange(iterations), strays] = random.integers(4, size=iterations)
    return X, history


def long_runs() -> Iterator[Row]:
    long, short = (seconds(partial(index_curves, *flickering(n)), 1) for n in (100_000, 10_000))
    yield cost("`index_curves`, 100,000 iterations", long, short, "a tenth of them", 12)


def measure() -> Iterator[Row]:
    for topic in (whole_runs, single_scores, long_runs):
        yield from topic()
