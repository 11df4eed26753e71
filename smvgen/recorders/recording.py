"""Runs an estimator, and holds whatever its recorder finds to the labels of a plain fit."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from smvgen import limits
from smvgen.arrays import NOISE, Floats
from smvgen.errors import InputError
from smvgen.geometry.space import Space
from smvgen.recorders import inspection, pipelines
from smvgen.recorders.job import Fit, Job, NotReplayable, Run, labels_of, refusals_of
from smvgen.recorders.registry import is_registered, recorder_for
from smvgen.recorders.seeds import seeded
from smvgen.tables import Table, as_table
from smvgen.traces import History, Origin, Trace, aligned_history


def record(estimator: Any, X: Any, *, sample_weight: Any = None) -> Trace:
    """The iterations of a clusterer, or of a Pipeline that ends in one, on `X`.

    The trace ends on the labels of a plain fit or, if the estimator is already fitted, on its own.
    Where the iterations cannot be had, it holds those labels alone and `origin.final_only` says
    why. The estimator and the data are left as they were.
    """
    given = inspection.last_step(estimator)
    if not is_registered(given):
        inspection.require_clusterer(given)
    prefitted = inspection.is_fitted(given)
    with refusals_of(given):
        whole, notes = (deepcopy(estimator), ()) if prefitted else seeded(estimator)
    clusterer = inspection.last_step(whole)
    table, feature_names = _input_of(whole, X, prefitted)
    job = _job(clusterer, table, sample_weight, prefitted)
    run, final_only = _run(job)

    fitted: Any = job.result.estimator if job.result else None
    if feature_names is not None and hasattr(fitted, "n_features_in_"):
        fitted.feature_names_in_ = feature_names
    seed = getattr(clusterer, "random_state", None)
    origin = Origin(
        algorithm=type(clusterer).__name__,
        parameters=inspection.as_json(inspection.parameters_of(job.plan)),
        seed=int(seed) if isinstance(seed, Integral) else None,
        notes=(*notes, *pipelines.notes(whole), *run.notes),
        final_only=final_only,
        dtype="float32" if job.data.dtype == np.float32 else "float64",
    )
    memberships: Any = getattr(fitted, "memberships_", None)
    history = run.history
    if np.ndim(memberships) != 2 or len(memberships) != len(job.space):
        memberships = None
    elif history.names == tuple(range(len(history.names))):
        # A fuzzy cluster may be no object's first choice.
        clusters = max(len(history.names), len(memberships[0]))
        history = replace(history, names=tuple(range(clusters)))
    return Trace(
        history,
        job.space,
        run.converged,
        run.growing,
        table.source,
        origin,
        memberships,
        pipelines.ending_in(whole, fitted),
        job.weights,
    )


def _input_of(whole: Any, X: Any, prefitted: bool) -> tuple[Table, Any]:
    """What the clusterer sees, and the feature names that a plain fit would have kept."""
    # All the work is on arrays, about which an estimator that knows names would warn.
    known = vars(inspection.last_step(whole)).pop("feature_names_in_", None)
    if inspection.is_pipeline(whole):
        table, X = pipelines.transformed(whole, X, prefitted)
    elif known is not None and hasattr(X, "columns"):
        table = as_table(X, columns=list(known))
    else:
        table = as_table(X)
    if not hasattr(X, "columns"):
        return table, known
    # A table is float64, but scikit-learn works on a float32 frame in float32.
    dtypes = dict(zip(map(str, X.columns), getattr(X, "dtypes", ()), strict=False))
    if {str(dtypes.get(name)).lower() for name in table.source.columns} == {"float32"}:
        table = replace(table, features=table.features.astype(np.float32))
    if prefitted:
        return table, known
    named = table.source.columns and all(isinstance(column, str) for column in X.columns)
    return table, np.array(table.source.columns, object) if named else None


def _job(clusterer: Any, table: Table, sample_weight: Any, prefitted: bool) -> Job:
    space = Space.of(table.features, inspection.metric_of(clusterer))
    data = table.features if hasattr(table.features, "dtype") else space.points
    k = getattr(clusterer, "n_clusters", getattr(clusterer, "n_components", None))
    if isinstance(k, Integral) and not prefitted:
        if int(k) > len(space):
            raise InputError(
                f"{k:,} clusters were asked for, but the data has only {len(space):,} objects."
            )
        limits.require_within(int(k), limits.CLUSTERS, "clusters")
    weights = None if sample_weight is None else _weights(clusterer, sample_weight, len(space))
    job = Job(clone(clusterer, safe=False), data, weights, space, prefitted)
    if prefitted:
        features = getattr(clusterer, "n_features_in_", data.shape[1])
        if features != data.shape[1]:
            raise InputError(
                f"{type(clusterer).__name__} was fitted on {features:,} features, but the data has "
                f"{data.shape[1]:,}. Pass the data it was fitted on, or an unfitted estimator."
            )
        job.result = Fit(clusterer, labels_of(clusterer, data))
    return job


def _weights(clusterer: Any, sample_weight: Any, n_objects: int) -> Floats:
    if not has_fit_parameter(clusterer, "sample_weight"):
        raise InputError(f"{type(clusterer).__name__} takes no sample_weight: leave it out.")
    with suppress(TypeError, ValueError):
        weights = np.array(sample_weight, np.float64)
        if weights.shape in ((), (n_objects,)) and np.isfinite(weights).all() and weights.any():
            return np.full(n_objects, weights)
    raise InputError(
        f"sample_weight must hold a finite number for each of the {n_objects:,} objects, "
        "and not only zeros."
    )


def _run(job: Job) -> tuple[Run, str]:
    """The run, and the reason if it is the final labels alone."""
    try:
        _require_same_objects(job)
        run = recorder_for(job.plan)(job)
        if job.result is not None:
            run = replace(run, history=_ending_on(job, run.history))
    except NotReplayable as reason:
        fitted, labels = job.plain()
        converged = bool(getattr(fitted, "converged_", True))
        return Run(_single(labels, len(job.space)), converged), str(reason)
    return run, ""


def _require_same_objects(job: Job) -> None:
    if job.result is None or len(job.result.labels) == len(job.space):
        return
    fitted, labels = job.result
    counts = f"holds labels for {len(labels):,} objects, but the data has {len(job.space):,}"
    if not hasattr(fitted, "predict"):
        raise InputError(
            f"The fitted {type(fitted).__name__} {counts}. "
            "Pass the data it was fitted on, or an unfitted estimator."
        )
    with refusals_of(fitted):
        job.result = Fit(fitted, np.asarray(fitted.predict(job.data)))
    raise NotReplayable(f"The fitted estimator {counts}, so its predictions were checked.")


def _ending_on(job: Job, history: History) -> History:
    """The history under the plain fit's names, provided that it ends on the same partition."""
    labels = job.plain().labels
    if np.array_equal(history.named(history.final), labels):
        return history
    ends = aligned_history([history.final, labels], history.n_objects)
    if len(ends.steps[1].rows):
        raise job.mismatch()
    earlier = map(history.named, islice(history.assignments(), len(history) - 1))
    return aligned_history(chain(earlier, [labels]), history.n_objects)


def _single(labels: Any, n_objects: int) -> History:
    numbered = labels.dtype.kind == "i" and labels.shape == (n_objects,)
    if numbered and labels.min() >= NOISE and labels.max() < min(n_objects, limits.CLUSTERS):
        return History.of_codes([labels])
    return aligned_history([labels], n_objects)
