"""Trust as a score, for parameter searches. No engine is started."""

from typing import Any

from smvgen.api.checking import labelled
from smvgen.structure import judge
from smvgen.traces import Trace
from smvgen.traces.clusters import compacted


def trust_score(
    X: Any, labels: Any, *, metric: Any = "euclidean", noise: Any = None, sample_weight: Any = None
) -> float:
    """The partition's trust, from 0 to 1: `verify(labels, X).trust`, called as silhouette is.

    A single cluster, or nothing but noise, scores 0.
    """
    return _trust(labelled(labels, X, metric=metric, noise=noise, sample_weight=sample_weight))


def scorer(estimator: Any, X: Any, y: Any = None, *, sample_weight: Any = None) -> float:
    """For `scoring=`: the trust of the fitted estimator's clusters on X, by its own distance.

    A Pipeline is judged in the space that its last step sees. An estimator without `predict`,
    such as DBSCAN, is fitted again on X. `y` is ignored.
    """
    from smvgen.recorders.scoring import labelled_by  # scikit-learn is slow to import

    return _trust(labelled_by(estimator, X, sample_weight))


def _trust(trace: Trace) -> float:
    return judge(trace.space, compacted(trace.history.final)[0], trace.sample_weight).trust
