"""A fitted estimator's clusters on any rows, as a search's scorer needs them."""

from copy import deepcopy
from typing import Any

from sklearn.base import clone

from smvgen.geometry.metrics import Metric
from smvgen.geometry.validation import valid_weights
from smvgen.recorders import inputs, inspection, measures
from smvgen.recorders.job import Job, refusals_of
from smvgen.traces import Trace, aligned_history


def labelled_by(estimator: Any, X: Any, sample_weight: Any) -> Trace:
    """`labels_` is never read: those may be of another fold that has as many rows."""
    estimator = deepcopy(estimator)  # reading its input takes its feature names away
    clusterer = inspection.last_step(estimator)
    inspection.require_clusterer(clusterer)
    distance = measures.named_metric(clusterer) or Metric()
    seen = inputs.input_of(estimator, X, {}, distance, inspection.is_fitted(clusterer))
    weights = None if sample_weight is None else valid_weights(sample_weight, len(seen.space))
    if hasattr(clusterer, "predict") and inspection.is_fitted(clusterer):
        with refusals_of(clusterer):
            labels = clusterer.predict(seen.data)
    else:
        own_weights = inputs.checked_weights(clusterer, weights, len(seen.space))
        job = Job(clone(clusterer, safe=False), seen.data, own_weights, seen.space, False)
        labels = job.fit().labels
    history = aligned_history([labels], len(seen.space))
    return Trace(history, seen.space, True, sample_weight=weights)
