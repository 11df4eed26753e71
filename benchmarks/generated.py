"""Generated tasks whose groups are known, at sizes and in shapes that the real tasks lack."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_circles, make_moons

from benchmarks.protocol import Task


def generated_tasks(seed: int = 0) -> Iterator[Task]:
    random = np.random.default_rng(seed)
    for size, features in product((60, 200, 1000, 4000), (1, 2, 5, 30)):
        yield _cloud(random, size, features)
        yield _blobs(random, size, features)
    for size in (300, 1500):
        yield from _curves(random, size)


def _cloud(random: np.random.Generator, size: int, features: int) -> Task:
    """One group, so that every cut of it is wrong."""
    kind = random.choice(["normal", "uniform", "exponential"])
    points = getattr(random, kind)(size=(size, features)) * random.uniform(0.4, 1, features)
    runs = {f"kmeans {k}": _kmeans(points, k) for k in (2, 3, 5)}
    return Task(f"{kind} {size} x {features}", f"clouds {size}", points, np.zeros(size, int), runs)


def _blobs(random: np.random.Generator, size: int, features: int) -> Task:
    """Groups of unequal sizes, of which the closest two are 4 to 10 deviations apart."""
    k = int(random.integers(2, 4 if size < 100 else 9))
    classes = random.choice(k, size, p=random.dirichlet(np.full(k, 8)))
    side = int(np.ceil(k ** (1 / features)))
    cells = random.permutation(side ** min(features, 3))[:k]
    centres = np.zeros((k, features))
    centres[:, :3] = np.column_stack(np.unravel_index(cells, (side,) * min(features, 3)))
    points = random.uniform(4, 10) * centres[classes] + random.normal(size=(size, features))
    runs = {f"kmeans {n}": _kmeans(points, n) for n in {max(k - 1, 2), k, k + 1, 2 * k}}
    return Task(f"blobs {size} x {features}", f"blobs {size}", points, classes, runs)


def _curves(random: np.random.Generator, size: int) -> Iterator[Task]:
    seed = int(random.integers(2**31))
    arms, along = random.integers(0, 3, size), np.linspace(2, 9, size)
    angle = along + arms * 2 * np.pi / 3
    lines = random.integers(0, 4, size)
    shapes = {
        "moons": make_moons(size, noise=0.06, random_state=seed),
        "rings": make_circles(size, noise=0.04, factor=0.5, random_state=seed),
        "spiral": (np.column_stack([np.cos(angle), np.sin(angle)]) * along[:, None], arms),
        "lines": (np.column_stack([random.random(size), random.normal(lines, 0.05) / 8]), lines),
    }
    for name, (points, classes) in shapes.items():
        k = classes.max() + 1
        runs = {"classes": classes, "kmeans": _kmeans(points, k), "double": _kmeans(points, 2 * k)}
        yield Task(f"{name} {size}", name, points, classes, runs)


def _kmeans(points: np.ndarray, k: int) -> np.ndarray:
    return KMeans(k, n_init=3, random_state=0).fit_predict(points)
