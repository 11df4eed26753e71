"""Is there cluster structure at all, and how many clusters?"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from smvgen.algorithms import checks, mosorov, valleys
from smvgen.algorithms.centres import nearest
from smvgen.arrays import Codes, Floats

RULES = ("valley", "mosorov", "modified")
# With no more distinct objects than this, each is taken as it stands, not as a rounded value.
FEW_DISTINCT = 8


class PreClustering(ClusterMixin, BaseEstimator):
    """Finds the number of compact clusters, which is 1 if the data has no cluster structure.

    Parameters
    ----------
    rule : "valley", "mosorov" or "modified"
        "valley" counts the groups that valleys in the density separate. "mosorov" is the published
        rule: it forces a split in two, and answers 2 if the mean distance in the whole exceeds the
        sum of those in the halves, else 1. "modified" is that rule with the distances worked out
        from the halves' means and standard deviations.
    max_samples : int
        The valley rule looks at a random sample of this many objects. All objects get a label.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_clusters_, has_structure_
    labels_ : (objects,), the nearest centre
    cluster_centers_ : (clusters, features)
    reason_ : the evidence for the answer, as a sentence
    valley_ : the shallowest valley between two clusters (`peak`, `floor`, `errors`), or None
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
        X = validate_data(self, X, dtype=np.float64, order="C")
        random = check_random_state(self.random_state)
        self.valley_: valleys.Valley | None = None
        self.distances_: mosorov.MeanDistances | None = None
        if (X[0] == X).all():
            centres, self.reason_ = X[:1].copy(), "All the objects are equal."
        elif self.rule == "valley":
            centres, self.reason_ = self._by_valleys(X, random)
        else:
            centres, self.reason_ = self._by_distances(X, random)
        self.cluster_centers_, self.labels_ = centres, nearest(X, centres)
        self.n_clusters_, self.has_structure_ = len(centres), len(centres) > 1
        return self

    def predict(self, X: Any) -> Codes:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return nearest(X, self.cluster_centers_)

    def _by_valleys(self, X: Floats, random: Any) -> tuple[Floats, str]:
        sample = X[random.choice(len(X), min(len(X), self.max_samples), replace=False)]
        origin = np.median(sample, axis=0)
        groups = valleys.clusters(_unrounded(sample, random) - origin, random)
        centres = np.array([group.centre for group in groups]) + origin
        sampled = f" in a sample of {len(sample):,} objects" if len(sample) < len(X) else ""
        if len(groups) == 1:
            return centres, f"No valley in the density separates any two groups{sampled}."
        self.valley_ = valleys.shallowest(groups)
        return centres, (
            f"A valley in the density separates every two of the {len(groups)} groups{sampled}. "
            f"In the least certain, the count falls from {self.valley_.peak:,} objects at the "
            f"lower peak to {self.valley_.floor:,} in an equal stretch between them."
        )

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


def _unrounded(sample: Floats, random: Any) -> Floats:
    """Spreads tied values over their rounding step, so that the gaps of a scale are no valleys."""
    if len(np.unique(sample, axis=0)) <= FEW_DISTINCT:
        return sample
    gaps = np.diff(np.sort(sample, axis=0), axis=0)
    steps = np.where(gaps > 0, gaps, gaps.max(axis=0)).min(axis=0)
    steps[gaps.all(axis=0)] = 0
    return np.asarray(sample + steps * random.uniform(-0.5, 0.5, sample.shape))
