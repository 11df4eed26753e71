"""Labelled datasets in the layout of Gagolewski's suite, and the runs that are judged on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN, Birch, KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import NearestNeighbors

GOOD_AGREEMENT = 0.8


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    points: np.ndarray
    classes: np.ndarray
    """Class 0 marks noise, which no score counts."""

    @property
    def k(self) -> int:
        return len(np.unique(self.classes[self.classes != 0]))

    def agreement(self, labels: np.ndarray) -> float:
        """The adjusted Rand index."""
        counted = self.classes != 0
        return float(adjusted_rand_score(self.classes[counted], labels[counted]))

    def is_good(self, labels: np.ndarray) -> bool:
        return self.agreement(labels) >= GOOD_AGREEMENT

    def misassigned(self, labels: np.ndarray) -> np.ndarray:
        """For each object that has a class: is it outside the best one-to-one matching?"""
        counted = self.classes != 0
        classes = np.unique(self.classes[counted], return_inverse=True)[1]
        clusters = np.unique(labels[counted], return_inverse=True)[1]
        table = contingency_matrix(classes, clusters)
        matched = np.zeros(table.shape, dtype=bool)
        matched[linear_sum_assignment(table, maximize=True)] = True
        return ~matched[classes, clusters]


def load(folder: Path) -> Iterator[Dataset]:
    """Every NAME.data.gz of the folder, with its NAME.labels.gz."""
    for path in sorted(folder.glob("*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        classes = np.loadtxt(folder / f"{name}.labels.gz", dtype=int)
        yield Dataset(name, np.loadtxt(path, ndmin=2), classes)


def ten_runs(dataset: Dataset) -> dict[str, BaseEstimator]:
    """Unfitted estimators by name: six of K-Means, three of DBSCAN and one of BIRCH."""
    k = dataset.k
    runs = {
        f"kmeans {init} {seed}": KMeans(k, init=init, n_init=1, random_state=seed)
        for init in ("random", "k-means++")
        for seed in (0, 1)
    }
    runs["kmeans best of 10"] = KMeans(k, n_init=10, random_state=0)
    runs["kmeans 2k"] = KMeans(2 * k, n_init=1, random_state=0)
    return runs | dbscan_runs(dataset) | {"birch": birch(dataset, k)}


def dbscan_runs(dataset: Dataset) -> dict[str, BaseEstimator]:
    fifth = NearestNeighbors(n_neighbors=5).fit(dataset.points).kneighbors(dataset.points)[0][:, -1]
    radii = {
        "tight": np.quantile(fifth, 0.8),
        "middle": np.quantile(fifth, 0.95),
        "loose": 1.2 * fifth.max(),
    }
    return {f"dbscan {name}": DBSCAN(eps, min_samples=5) for name, eps in radii.items()}


def birch(dataset: Dataset, k: int) -> BaseEstimator:
    return Birch(n_clusters=k, threshold=0.05 * np.sqrt(dataset.points.var(axis=0).sum()))


@dataclass(frozen=True, eq=False)
class Task:
    """Data with known classes, and several partitions of it."""

    name: str
    source: str
    """Tasks of one source share objects, so they are held out together."""
    points: np.ndarray
    classes: np.ndarray
    """From 0. A negative class marks noise, which no score counts."""
    runs: dict[str, np.ndarray]

    def agreement(self, labels: np.ndarray) -> float:
        counted = self.classes >= 0
        return float(adjusted_rand_score(self.classes[counted], labels[counted]))

    def jaccard(self, labels: np.ndarray) -> np.ndarray:
        """Each cluster's best Jaccard index with a class. No cut of a single class is right."""
        counted = self.classes >= 0
        shared = np.zeros((labels.max() + 2, self.classes.max() + 1))
        np.add.at(shared, (labels[counted], self.classes[counted]), 1)
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        best = (shared / np.maximum(either, 1)).max(axis=1) * (self.classes.max() > 0)
        return np.where(shared.any(axis=1), best, np.nan)[:-1]

    def clusters_are_right(self, labels: np.ndarray) -> np.ndarray:
        """1, 0, or nan where the classes do not settle it."""
        best = self.jaccard(labels)
        return np.select([best >= 0.75, best < 0.6], [1.0, 0.0], np.nan)

    def run_is_good(self, labels: np.ndarray) -> float:
        """The same for a run. A good one's clusters pair off with the classes."""
        agreement, best = self.agreement(labels), self.jaccard(labels)
        best = best[~np.isnan(best)]
        paired = len(best) == len(np.unique(self.classes[self.classes >= 0])) and best.min() > 0.5
        return (
            1.0 if agreement >= GOOD_AGREEMENT and paired else 0.0 if agreement < 0.65 else np.nan
        )


def real_tasks(folder: Path) -> Iterator[Task]:
    """Every NAME.npz has `X`, `classes` and `algorithms`, and each task's `rowsN` and `runsN`."""
    for path in sorted(folder.glob("*.npz")):
        file = dict(np.load(path))
        for number in range(sum(key.startswith("rows") for key in file)):
            rows, runs = file[f"rows{number}"], file[f"runs{number}"].astype(int)
            named = dict(zip(file["algorithms"].tolist(), runs, strict=True))
            points, classes = file["X"][rows].astype(float), file["classes"][rows].astype(int)
            classes = np.unique(classes, return_inverse=True)[1]
            yield Task(f"{path.stem}/{number}", path.stem, points, classes, named)


def shape_tasks(folder: Path) -> Iterator[Task]:
    for dataset in load(folder):
        runs = {name: run.fit_predict(dataset.points) for name, run in ten_runs(dataset).items()}
        yield Task(dataset.name, dataset.name, dataset.points, dataset.classes - 1, runs)
