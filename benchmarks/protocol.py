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


def sweep(dataset: Dataset) -> dict[str, np.ndarray]:
    """The labels of the runs among which `compare` must choose, for k from 2 to the true k + 5."""
    from scipy.cluster.hierarchy import fcluster, ward

    points = dataset.points
    runs = {name: run.fit_predict(points) for name, run in dbscan_runs(dataset).items()}
    # One tree serves every k: BIRCH's last step is Ward's method on its subclusters.
    summary = birch(dataset, dataset.k).set_params(n_clusters=None).fit(points)
    birch_tree, ward_tree = ward(summary.subcluster_centers_), ward(points)
    for k in range(2, dataset.k + 6):
        runs[f"kmeans {k}"] = KMeans(k, n_init=1, random_state=0).fit_predict(points)
        runs[f"birch {k}"] = fcluster(birch_tree, k, "maxclust")[summary.labels_] - 1
        runs[f"agglomerative {k}"] = fcluster(ward_tree, k, "maxclust") - 1
    return runs
