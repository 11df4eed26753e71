"""The base of estimators whose fit can be watched."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

from sklearn.base import BaseEstimator, ClusterMixin

from smvgen.arrays import Codes


class Stepwise(ClusterMixin, BaseEstimator, ABC):
    @abstractmethod
    def iterate(self, X: Any) -> Iterator[Codes]:
        """Fit, yielding the labels of each iteration. Ends with `labels_` and `converged_` set."""

    def fit(self, X: Any, y: Any = None) -> Self:
        for _ in self.iterate(X):
            pass
        return self
