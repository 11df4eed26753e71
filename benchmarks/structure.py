"""The structure check against scikit-learn's silhouette, and its growth with the data."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import silhouette_score

from benchmarks.harness import Row, cost, memory, peak_gigabytes, seconds, speedup
from smvgen.geometry import Space
from smvgen.structure import assess


def measure() -> Iterator[Row]:
    points, labels = blobs(50_000, 16, 10)
    ours = seconds(partial(check, points, labels))
    theirs = seconds(partial(silhouette_score, points, labels), repeats=1)
    yield speedup("structure, 50,000 x 16", ours, theirs, "silhouette_score", 10)
    larger = seconds(partial(check, *blobs(500_000, 16, 10)))
    yield cost("structure, 500,000 x 16", larger, ours, "50,000 x 16", 12)

    cloud, iris = np.random.default_rng(0).random((50_000, 16)), load_iris().data
    cases = {
        "iris": (iris, KMeans(3, random_state=0).fit_predict(iris)),
        "50,000 x 16 uniform noise": (cloud, KMeans(10, random_state=0).fit_predict(cloud)),
        "50,000 x 16 integers": ((points / 3).round(), labels),
        "20,000 x 384, k = 20": blobs(20_000, 384, 20),
        "100,000 x 64, k = 50": blobs(100_000, 64, 50),
        "1,000,000 x 2, k = 100": blobs(1_000_000, 2, 100),
    }
    for name, case in cases.items():
        yield Row(f"structure, {name}", f"{seconds(partial(check, *case)):.3g} s")
    yield memory("structure, 1,000,000 x 2, k = 100", peak_gigabytes(check_a_million), 0.5)


def blobs(objects: int, features: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    return make_blobs(objects, features, centers=k, center_box=(-k, k), random_state=0)


def check(points: np.ndarray, labels: np.ndarray) -> None:
    """On a fresh space, so that no work is shared between repeats."""
    assess(Space.of(points), labels.astype(np.int32), range(labels.max() + 1))


def check_a_million() -> None:
    check(*blobs(1_000_000, 2, 100))
