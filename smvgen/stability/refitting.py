"""The run's own estimator, fitted again on a subsample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import cluster, mixture
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from smvgen import algorithms
from smvgen.arrays import Codes, Floats
from smvgen.errors import InputError
from smvgen.geometry.space import Space
from smvgen.recorders.inspection import last_step, parameters_of
from smvgen.recorders.job import Job
from smvgen.stability import parameters
from smvgen.stability.design import Subsample
from smvgen.stability.matching import best_in_partition
from smvgen.traces import Origin, Trace
from smvgen.traces.spelling import encode


@dataclass(frozen=True, eq=False)
class Refit:
    plan: Any
    """The clusterer, unfitted. A Pipeline's earlier steps made the space, and are not refitted."""
    space: Space
    dtype: str
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, trace: Trace) -> "Refit | None":
        """None if the trace does not tell how to repeat it."""
        stored = trace.estimator is None
        if stored and not _is_stored_whole(trace):
            return None
        clusterer = _rebuilt(trace.origin) if stored else last_step(trace.estimator)
        # Fit parameters may point to rows and columns that a sample of the space does not have.
        if clusterer is None or "fit_params" in trace.origin.parameters:
            return None
        plan = clone(clusterer, safe=False)
        fresh_start = parameters.without_given_start(parameters_of(plan))
        vars(plan).update(fresh_start)
        note = "The refits chose their own starts, as the given centres would hold them in place."
        return cls(plan, trace.space, trace.origin.dtype, (note,) if fresh_start else ())

    @property
    def takes_weights(self) -> bool:
        return bool(has_fit_parameter(self.plan, "sample_weight"))

    @property
    def least_share(self) -> float:
        return parameters.least_share(parameters_of(self.plan))

    def matches(self, sample: Subsample) -> Floats:
        """(1, clusters): each cluster's Jaccard index with its best match."""
        return best_in_partition(sample, self.labels(sample))[None]

    def labels(self, sample: Subsample, **changes: Any) -> Codes:
        """Of a fit on the sample, with these parameters changed."""
        rows, points = sample.rows, self.space.points
        data = points[np.ix_(rows, rows)] if self.space.metric == "precomputed" else points[rows]
        weights = sample.weights if (sample.weights != 1).any() and self.takes_weights else None
        job = Job(self.plan, data.astype(self.dtype, copy=False), weights, self.space, False)
        labels = job.fit(**parameters.for_sample(parameters_of(self.plan), sample) | changes).labels
        if labels.shape != rows.shape:
            raise InputError(f"It gave {labels.size:,} labels for {len(rows):,} objects.")
        return labels if labels.dtype.kind == "i" else encode(labels, "The labels")[0]


def _is_stored_whole(trace: Trace) -> bool:
    """Neither a function nor a graph is stored with a run."""
    has_graph = trace.origin.parameters.get("connectivity") is not None
    return not (has_graph or trace.space.distance.is_function)


def _rebuilt(origin: Origin) -> Any:
    """A stored run names its estimator and parameters, which is enough for the well-known ones."""
    for module in (cluster, mixture, algorithms):
        kind = getattr(module, origin.algorithm) if origin.algorithm in module.__all__ else None
        if isinstance(kind, type):
            estimator = kind()
            known = parameters_of(estimator).keys() & origin.parameters.keys()
            return estimator.set_params(**{name: origin.parameters[name] for name in known})
    return None
