"""`verify` over the plain K-Means fit, each as the first call of a new process.

python -m benchmarks.overhead [FILE.npz] takes real embeddings: arrays `X` and `classes`.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

import smvgen
from benchmarks.harness import Row, first_call


def million() -> Any:
    return make_blobs(1_000_000, 2, centers=100, center_box=(-50, 50), random_state=7)[0]


def documents(n: int = 50_000, words: int = 30_000, topics: int = 10) -> Any:
    """Zipf's law for the words, of which a third follow the document's topic."""
    random = np.random.default_rng(0)
    rows = np.repeat(np.arange(n), 5 + random.lognormal(4.2, 0.6, n).astype(int))
    chances = 1 / np.arange(3, words + 3)
    drawn = random.choice(words, len(rows), p=chances / chances.sum())
    orders = np.array([random.permutation(words) for _ in range(topics)])
    drawn = np.where(random.random(len(rows)) < 1 / 3, orders[rows % topics, drawn], drawn)
    places = rows.astype(np.int32), drawn.astype(np.int32)
    return TfidfTransformer().fit_transform(sparse.csr_array((np.ones(len(rows)), places)))


def embeddings(n: int, path: str | None = None) -> Any:
    """Rows of length 1. A file's rows are joined by new ones with their class's mean and spread."""
    random = np.random.default_rng(0)
    if path is None:
        # As in a language model's vectors, the variance falls slowly from one axis to the next.
        scales = np.arange(1, 385) ** -0.4
        means = random.normal(size=(150, 384))[random.integers(150, size=n)]
        return normalize((means + random.normal(size=(n, 384))) * scales).astype(np.float32)
    with np.load(path) as file:
        X, classes = file["X"].astype(np.float32), file["classes"]
    parts = [X]
    for rows in (X[classes == name] for name in np.unique(classes)):
        count = -(-max(n - len(X), 0) * len(rows) // len(X))
        mixtures = random.normal(size=(count, len(rows))) / np.sqrt(len(rows))
        parts.append(rows.mean(axis=0) + mixtures @ (rows - rows.mean(axis=0)))
    return normalize(random.permutation(np.concatenate(parts))[:n]).astype(np.float32)


def _verify(estimator: KMeans, X: Any, **options: Any) -> None:
    """Looked up here, so that smvgen's own imports are timed too."""
    smvgen.verify(estimator, X, **options)


def _compared(work: str, X: Any, k: int, init: str, goal: float | None) -> Row:
    estimator = KMeans(k, init=init, n_init=1, random_state=0)
    plain = first_call(partial(estimator.fit, X)).seconds
    two = first_call(partial(_verify, estimator, X, checks=("process", "structure")))
    three = first_call(partial(_verify, estimator, X))
    measured = (
        f"{two.seconds / plain:.1f}x the {plain:.2g} s fit for process and structure, "
        f"{three.seconds / plain:.1f}x with stability; {three.gigabytes:.1f} GB"
    )
    met = None if goal is None else two.seconds / plain <= goal
    return Row(f"`verify`, K-Means, {work}", measured, f"at most {goal}x", met)


def measure(path: str | None = None) -> Iterator[Row]:
    kind = "embeddings grown from a file" if path else "generated embeddings"
    for work, data, k, init, goal in [
        ("1,000,000 x 2 blobs, k = 100", million, 100, "k-means++", 1.8),
        ("the same from a random start", million, 100, "random", 4),
        (f"17,000 x 384 {kind}, k = 100", partial(embeddings, 17_000, path), 100, "k-means++", 2.5),
        ("100,000 of those", partial(embeddings, 100_000, path), 100, "k-means++", None),
        ("TF-IDF, 50,000 x 30,000 sparse, k = 10", documents, 10, "k-means++", 20),
    ]:
        yield _compared(work, data(), k, init, goal)


if __name__ == "__main__":
    for row in measure(*sys.argv[1:]):
        print(row, flush=True)
