"""The cost of recording a run, which includes the plain fit, against the plain fit alone."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import DBSCAN, Birch, BisectingKMeans, KMeans, MiniBatchKMeans
from sklearn.datasets import make_blobs

from benchmarks.harness import Row, cost, seconds
from smvgen.recorders import record

N = 100_000


def blobs(n: int, features: int, centres: int) -> Any:
    return make_blobs(n, features, centers=centres, cluster_std=2, random_state=0)[0]


def measure() -> Iterator[Row]:
    random = np.random.default_rng(0)
    plane, wide = blobs(N, 2, 20), blobs(N, 64, 50)
    embeddings = random.normal(size=(N // 5, 384)).astype(np.float32)
    words = sparse.random(N, 2_000, 0.005, "csr", random_state=random)
    for work, estimator, X, limit in [
        ("K-Means, 100,000 x 2, k = 20", KMeans(20), plane, 1.2),
        ("K-Means, 100,000 x 64, k = 50", KMeans(50), wide, 1.2),
        ("K-Means, 100,000 x 2,000 sparse", KMeans(20, max_iter=30), words, 1.2),
        ("K-Means, 20,000 x 384 float32", KMeans(20, max_iter=50), embeddings, 1.2),
        ("DBSCAN, 100,000 x 2", DBSCAN(eps=0.1), plane, 1.5),
        ("MiniBatch K-Means, 100,000 x 2", MiniBatchKMeans(20), plane, None),
        ("Bisecting K-Means, 100,000 x 2", BisectingKMeans(20), plane, 1.2),
        ("BIRCH, 20,000 x 2", Birch(n_clusters=20), plane[: N // 5], None),
    ]:
        yield compared(work, estimator, X, limit)


def compared(work: str, estimator: Any, X: Any, limit: float | None) -> Row:
    if hasattr(estimator, "random_state"):
        estimator.random_state = 0

    def recorded() -> None:
        assert not record(estimator, X).origin.final_only

    plain = seconds(lambda: clone(estimator).fit(X), 5)
    return cost(f"recording {work}", seconds(recorded, 5), plain, "plain fit", limit)
