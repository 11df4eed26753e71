"""Our own estimators against their peers.

python -m benchmarks.algorithms measures the accuracy of pre-clustering.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist, pdist

from benchmarks.harness import Row, seconds, speedup
from smvgen.algorithms import SOM, FuzzyCMeans, PreClustering

GAP = 8
FEATURES = (2, 3, 5, 10, 20, 50)
LAYOUTS = ("packed", "line", "scattered")
# Strays are uniform in the data's box, widened on each side by this many of its widths.
STRAYS = {"none": None, "among": 0, "around": 1, "far": 30}


def measure() -> Iterator[Row]:
    for shape in (100_000, 2, 10), (5_000, 384, 8):
        yield fuzzy(*shape)
    for shape in (5_000, 2, 10), (2_000, 384, 8):
        yield som(*shape)


def fuzzy(n: int, features: int, k: int) -> Row:
    from skfuzzy import cmeans

    random = np.random.default_rng(0)
    X, _ = gaussian_clusters(random, np.full(k, n // k), features, "packed")
    start, iterations = random.dirichlet(np.ones(k), len(X)), 20
    ours, theirs = FuzzyCMeans(k, init=start, tol=0, max_iter=iterations), []
    peer = seconds(lambda: theirs.append(cmeans(X.T, k, 2, 0, iterations, init=start.T)), 2)
    work = f"fuzzy c-means, {n:,} x {features}, k = {k}"
    row = speedup(work, seconds(lambda: ours.fit(X)), peer, "scikit-fuzzy", 3)
    centres, memberships, *_ = theirs[0]
    objective = (memberships**2 * cdist(centres, X, "sqeuclidean")).sum()
    return with_quality(row, "objective", ours.objective_ / objective)


def som(n: int, features: int, side: int) -> Row:
    from minisom import MiniSom

    X, _ = gaussian_clusters(np.random.default_rng(0), np.full(10, n // 10), features, "packed")
    epochs = 10
    ours = SOM(grid=(side, side), max_iter=epochs, random_state=0)
    theirs = MiniSom(side, side, features, random_seed=0)
    theirs.random_weights_init(X)
    peer = seconds(lambda: theirs.train(X, epochs, random_order=True, use_epochs=True), 1)
    work = f"SOM, {n:,} x {features}, {side} x {side} units"
    row = speedup(work, seconds(lambda: ours.fit(X)), peer, "MiniSom", 10)
    return with_quality(row, "error", ours.quantization_error_ / theirs.quantization_error(X))


def with_quality(row: Row, loss: str, ratio: float) -> Row:
    return replace(row, measured=f"{row.measured}; {ratio:.3f}x its {loss}")


def accuracy() -> Iterator[Row]:
    for seed, strays in enumerate(STRAYS):
        random = np.random.default_rng(seed)
        for work, trials in ("one cloud", clouds), ("2 to 20 clusters", mixtures):
            right = [
                PreClustering().fit(with_strays(random, X, strays)).n_clusters_ == k
                for X, k in trials(random)
            ]
            measured = f"{sum(right)} of {len(right)} right"
            met = bool(np.mean(right) >= 0.95)
            yield Row(f"pre-clustering, {work}, strays: {strays}", measured, "at least 95%", met)


def clouds(random: Any) -> Iterator[tuple[Any, int]]:
    for features, n, _ in product(FEATURES, (30, 100, 500, 2_000), range(2)):
        yield random.normal(size=(n, features)), 1
        yield random.random((n, features)), 1


def mixtures(random: Any) -> Iterator[tuple[Any, int]]:
    for features, layout, size, _ in product(FEATURES, LAYOUTS, (20, 50, 200, None), range(2)):
        k = random.integers(2, 21)
        sizes = np.full(k, size) if size else (20 * 25 ** random.random(k)).astype(int)
        yield gaussian_clusters(random, sizes, features, layout)[0], k


def gaussian_clusters(random: Any, sizes: Any, features: int, layout: str) -> tuple[Any, Any]:
    """Clusters of deviation 1. In a line or packed, each is exactly GAP from its nearest."""
    centres = random.normal(size=(len(sizes), features))
    if layout == "line":
        centres = np.outer(range(len(sizes)), centres[0])
    elif layout == "packed":
        for count in range(1, len(sizes)):
            centres[count] = centres[0]
            while pdist(centres[: count + 1]).min() < 1 - 1e-9:
                step = random.normal(size=features)
                centres[count] = centres[random.integers(count)] + step / np.linalg.norm(step)
    truth = np.repeat(range(len(sizes)), sizes)
    centres *= GAP / pdist(centres).min()
    return centres[truth] + random.normal(size=(len(truth), features)), truth


def with_strays(random: Any, X: Any, strays: str) -> Any:
    if (widths := STRAYS[strays]) is None:
        return X
    margin = widths * np.ptp(X, axis=0)
    shape = (max(len(X) // 100, 1), X.shape[1])
    return np.r_[X, random.uniform(X.min(axis=0) - margin, X.max(axis=0) + margin, shape)]


if __name__ == "__main__":
    for row in accuracy():
        print(row, flush=True)
