"""Runs an estimator, and holds whatever its recorder finds to the labels of a plain fit."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from smvgen import limits
from smvgen.arrays import NOISE, PENDING
from smvgen.errors import InputError
from smvgen.geometry.metrics import Metric
from smvgen.geometry.space import Space
from smvgen.recorders import inputs, inspection, measures, pipelines, searches, translation
from smvgen.recorders.job import Fit, Job, NotReplayable, Run, labels_of, refusals_of
from smvgen.recorders.registry import is_registered, recorder_for
from smvgen.recorders.seeds import seeded
from smvgen.tables import in_order_of, index_of
from smvgen.traces import History, Origin, Trace, aligned_history


def record(
    estimator: Any,
    X: Any,
    *,
    sample_weight: Any = None,
    metric: Any = None,
    fit_params: Mapping[str, Any] | None = None,
    space: Space | None = None,
) -> Trace:
    """The iterations of a clusterer on `X`. It may end a Pipeline, or be inside a search.

    The trace ends on the labels of a plain fit or, if the estimator is already fitted, on its own.
    Where the iterations cannot be had, it holds those labels alone and `origin.final_only` says
    why. The estimator and the data are left as they were.

    metric: the distance to judge by, if not the estimator's own. It does not change the fit.
    fit_params: further keywords for `fit`, such as KPrototypes' `categorical`.
    space: that of an earlier trace on X, to be shared if this run has its metric.
    """
    estimator = estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator
    sample_weight, weight_notes = inputs.weights_for(estimator, X, sample_weight)
    params = _params(estimator, X, sample_weight, fit_params)
    estimator, search_notes = searches.settled(estimator, X, params)
    given = inspection.last_step(estimator)
    if not is_registered(given):
        inspection.require_clusterer(given)
    prefitted = inspection.is_fitted(given)
    with refusals_of(given):
        whole, seed_notes = (deepcopy(estimator), ()) if prefitted else seeded(estimator)
    clusterer = inspection.last_step(whole)
    own_params = pipelines.params_of_last_step(whole, params)
    distance = measures.judging_metric(clusterer, own_params, metric)
    if space and not prefitted and whole is clusterer and _measures_by(space, distance):
        seen = inputs.input_in(space, X)
    else:
        seen = inputs.input_of(whole, X, params, distance or Metric(), prefitted)
    job = _job(clusterer, seen, own_params, prefitted)
    run, final_only = _run(job)

    fitted: Any = job.result.estimator if job.result else None
    if seen.feature_names is not None and hasattr(fitted, "n_features_in_"):
        fitted.feature_names_in_ = seen.feature_names
    notes = (*weight_notes, *search_notes, *seed_notes, *pipelines.notes(whole), *run.notes)
    if distance is not None:
        space = measures.as_fitted(job.space, fitted)
    elif run.space is not None:
        space = run.space
    else:
        space, notes = job.space, notes + measures.assumption(given)
    origin = _origin(job, notes, final_only, pipelines.step_names(whole))
    history, memberships = _with_memberships(run.history, fitted)
    return Trace(
        history,
        space,
        run.converged,
        run.growing,
        seen.source,
        origin,
        memberships,
        searches.ending_in(whole, fitted),
        job.weights,
        index_of(X),
    )


def _params(estimator: Any, X: Any, sample_weight: Any, fit_params: Any) -> dict[str, Any]:
    if not isinstance(fit_params, Mapping | None):
        raise InputError('fit_params must map names to values, as in {"categorical": [0, 2]}.')
    params = {
        key: in_order_of(X, value, "weights") if key.endswith("sample_weight") else value
        for key, value in (fit_params or {}).items()
    }
    if sample_weight is not None:
        params["sample_weight"] = sample_weight
    return pipelines.addressed(estimator, params)


def _measures_by(space: Space, distance: Metric | None) -> bool:
    return space.distance == (distance or Metric())


def _origin(job: Job, notes: tuple[str, ...], final_only: str, steps: tuple[str, ...]) -> Origin:
    seed = getattr(job.plan, "random_state", None)
    parameters = inspection.parameters_of(job.plan)
    if job.fit_params:
        parameters["fit_params"] = job.fit_params
    return Origin(
        algorithm=type(job.plan).__name__,
        parameters=inspection.as_json(parameters),
        seed=int(seed) if isinstance(seed, Integral) else None,
        notes=notes,
        final_only=final_only,
        dtype="float32" if job.data.dtype == np.float32 else "float64",
        steps=steps,
    )


def _with_memberships(history: History, fitted: Any) -> tuple[History, Any]:
    memberships: Any = getattr(fitted, "memberships_", None)
    if np.ndim(memberships) != 2 or len(memberships) != history.n_objects:
        return history, None
    if history.names == tuple(range(len(history.names))):
        # A fuzzy cluster may be no object's first choice.
        clusters = max(len(history.names), len(memberships[0]))
        history = replace(history, names=tuple(range(clusters)))
    return history, memberships


def _job(clusterer: Any, seen: inputs.Input, params: Mapping[str, Any], prefitted: bool) -> Job:
    data, space = seen.data, seen.space
    k = getattr(clusterer, "n_clusters", getattr(clusterer, "n_components", None))
    if isinstance(k, Integral) and not prefitted:
        if int(k) > len(space):
            raise InputError(
                f"{k:,} clusters were asked for, but the data has only {len(space):,} objects."
            )
        limits.require_within(int(k), limits.CLUSTERS, "clusters")
    others = dict(params)
    weights = inputs.checked_weights(clusterer, others.pop("sample_weight", None), len(space))
    job = Job(clone(clusterer, safe=False), data, weights, space, prefitted, fit_params=others)
    if not prefitted:
        translation.spell_out(job.plan, space, seen.source)
        return job
    features = getattr(clusterer, "n_features_in_", data.shape[1])
    if features != data.shape[1]:
        raise InputError(
            f"{type(clusterer).__name__} was fitted on {features:,} features, but the data has "
            f"{data.shape[1]:,}. Pass the data it was fitted on, or an unfitted estimator."
        )
    job.result = Fit(clusterer, labels_of(clusterer, data))
    return job


def _run(job: Job) -> tuple[Run, str]:
    """The run, and the reason if it is the final labels alone."""
    try:
        _require_same_objects(job)
        run = recorder_for(job.plan)(job)
        if job.result is not None:
            run = replace(run, history=_ending_on(job, run.history))
    except NotReplayable as reason:
        fitted, labels = job.plain()
        return Run(_single(labels, len(job.space)), inspection.converged(fitted)), str(reason)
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
    return aligned_history([labels], n_objects, noise=[PENDING])  # nothing waits in final labels
