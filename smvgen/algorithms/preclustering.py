"""Is there cluster structure at all, and how many clusters?"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from smvgen.algorithms import checks, mosorov
from smvgen.arrays import NOISE, Codes, Floats, Rows
from smvgen.geometry.blas import one_blas_thread
from smvgen.geometry.centres import TREE_DIMENSIONS, cluster_means, nearest
from smvgen.geometry.hierarchy import members
from smvgen.geometry.population import Population
from smvgen.geometry.space import Space
from smvgen.geometry.survey import Survey, draw, sample_size

RULES = ("valley", "mosorov", "modified")
PRECISIONS = [np.float64, np.float32]
MARKS, FEWEST_MARKS_A_CLUSTER = 1_000, 20


class PreClustering(ClusterMixin, BaseEstimator):
    """Finds the number of clusters, which is 1 if the data has no cluster structure.

    Parameters
    ----------
    rule : "valley", "mosorov" or "modified"
        "valley" counts the natural groups, as the structure check finds them. "mosorov" is the
        published rule: it forces a split in two, and answers 2 if the mean distance in the whole
        exceeds the sum of those in the halves, else 1. "modified" is that rule with the distances
        worked out from the halves' means and standard deviations.
    max_samples : int
        The valley rule looks at a random sample of this many objects. All objects get a label.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_clusters_, has_structure_
    labels_ : (objects,), the largest cluster first
    cluster_centers_ : (clusters, features)
    reason_ : the evidence for the answer, as a sentence
    distances_ : Mosorov's `d1`, `d2` and `d12`, or None
    """

    def __init__(
        self, rule: str = "valley", *, max_samples: int = 10_000, random_state: Any = 0
    ) -> None:
        self.rule = rule
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        checks.require_option("rule", self.rule, RULES)
        checks.require_count("max_samples", self.max_samples)
        X = validate_data(self, X, dtype=PRECISIONS, order="C")
        random = check_random_state(self.random_state)
        self.distances_: mosorov.MeanDistances | None = None
        self.labels_ = np.full(len(X), NOISE, np.int32)
        if (X[0] == X).all():
            self._marks, self._clusters = X[:1].copy(), np.zeros(1, np.int32)
            self.reason_ = "All the objects are equal."
        elif self.rule == "valley":
            rows, clusters, self.reason_ = self._by_gaps(Space.of(X), random)
            self.labels_[rows] = clusters
            kept = _marking(clusters) if _has_many_to_place(X, rows) else slice(None)
            self._marks, self._clusters = X[rows[kept]], clusters[kept]
        else:
            self._marks, self.reason_ = self._by_distances(Space.of(X).points, random)
            self._clusters = np.arange(len(self._marks), dtype=np.int32)
        unplaced = self.labels_ == NOISE
        self.labels_[unplaced] = self._placed(X[unplaced])
        self.n_clusters_ = int(self._clusters.max()) + 1
        self.cluster_centers_ = cluster_means(X, self.labels_, self.n_clusters_)
        self.has_structure_ = self.n_clusters_ > 1
        return self

    def predict(self, X: Any) -> Codes:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=PRECISIONS, order="C", reset=False)
        return self._placed(X)

    def _placed(self, X: Floats) -> Codes:
        if not (len(X) and self._clusters.any()):
            return np.zeros(len(X), np.int32)
        return self._clusters[nearest(X, self._marks)]

    @one_blas_thread()
    def _by_gaps(self, space: Space, random: Any) -> tuple[Rows, Codes, str]:
        """The sampled objects that are in a group, the cluster of each, and the reason."""
        together = np.zeros(len(space), np.int32)
        size = min(self.max_samples, sample_size(space))
        rows = draw(
            Population.of(space, together, None, merge=True), size, seed=random.randint(2**31)
        )
        survey = Survey.of(space, rows, together.astype(np.intp))
        groups = survey.real_groups
        order = np.argsort(-np.bincount(groups[groups >= 0]), kind="stable")
        sampled = f" in a sample of {len(rows):,} objects" if len(rows) < len(space) else ""
        reason = (
            f"A clear gap separates every two of the {len(order)} groups{sampled}."
            if len(order) > 1
            else f"No clear gap separates any two groups{sampled}."
        )
        clusters = np.argsort(order).astype(np.int32)[groups[groups >= 0]]
        return survey.rows[groups >= 0], clusters, reason

    def _by_distances(self, X: Floats, random: Any) -> tuple[Floats, str]:
        split = KMeans(2, n_init=3, random_state=random).fit(X)
        first, second = X[split.labels_ == 0], X[split.labels_ == 1]
        self.distances_ = (
            mosorov.measured(first, second, random)
            if self.rule == "mosorov"
            else mosorov.modelled(first, second)
        )
        d1, d2, d12 = self.distances_
        two = self.distances_.two_clusters
        return split.cluster_centers_ if two else X.mean(axis=0, keepdims=True), (
            f"The mean distance in the whole, {d12:.4g}, is {'above' if two else 'not above'} "
            f"the sum of those in the halves of a forced split, {d1:.4g} + {d2:.4g}."
        )


def _has_many_to_place(X: Floats, sampled: Rows) -> bool:
    """Without a tree, each mark costs a pass over the objects that were not sampled."""
    return X.shape[1] > TREE_DIMENSIONS and len(X) > 2 * len(sampled) > MARKS


def _marking(clusters: Codes) -> Rows:
    """Some of each cluster's places, evenly spread."""
    stride = len(clusters) // MARKS + 1
    return np.concatenate(
        [
            places[:: min(stride, len(places) // FEWEST_MARKS_A_CLUSTER + 1)]
            for places in members(clusters)
        ]
    )
