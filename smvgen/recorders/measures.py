"""The distance that an estimator clusters by. One that cannot be told is refused, never guessed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from smvgen.errors import InputError
from smvgen.geometry.metrics import Metric
from smvgen.geometry.space import Space
from smvgen.recorders.inspection import is_pipeline, parameters_of

# A parameter with one of these words in its name says how objects are compared.
_DISTANCE_WORDS = {"metric", "distance", "dist", "dissim", "dissimilarity"}
_LIKENESS_WORDS = {"affinity", "kernel", "similarity"}
# The affinities that fall as one distance rises.
_FALLS_WITH = {
    "rbf": "euclidean",
    "euclidean": "euclidean",
    "nearest_neighbors": "euclidean",
    "laplacian": "manhattan",
    "cosine": "cosine",
    "precomputed_nearest_neighbors": "precomputed",
}
# The functions of the kmodes package.
_DISSIMILARITIES = {"matching_dissim": "hamming", "jaccard_dissim_binary": "jaccard"}


class UnknownDistance(InputError):
    """The user can settle it by naming a metric."""


def named_metric(estimator: Any, fit_params: Mapping[str, Any] | None = None) -> Metric | None:
    """None if no parameter speaks of a distance."""
    settings = {**getattr(estimator, "__dict__", {}), **parameters_of(estimator)}
    if getattr(settings.get("num_dissim"), "__name__", "") == "euclidean_dissim":
        return _of_prototypes(estimator, fit_params or {})
    _require_no_hidden_distance(estimator)
    named = {key: _metric(estimator, key, value) for key, value in _comparing(settings)}
    if len({metric.as_json() for metric in named.values()}) > 1:
        raise _unknown(estimator, f"has both {' and '.join(named)}")
    return next(iter(named.values()), None)


def judging_metric(estimator: Any, fit_params: Mapping[str, Any], given: Any) -> Metric | None:
    """The metric that the user gave, or else the estimator's."""
    if given is None:
        return named_metric(estimator, fit_params)
    metric = Metric.of(given)
    try:
        own = named_metric(estimator, fit_params)
    except UnknownDistance:
        return metric
    if own and (own.name == "precomputed") != (metric.name == "precomputed"):
        raise InputError(
            f"{type(estimator).__name__} reads the data by the metric {own}, so it cannot be read "
            f"as {metric} too. To judge its labels on other data, call verify(labels, X)."
        )
    return metric


def as_fitted(space: Space, fitted: Any) -> Space:
    """KPrototypes settles the weight of its categories only as it fits."""
    options = space.distance.options
    if space.distance.name != "prototypes" or "gamma" in options or not hasattr(fitted, "gamma"):
        return space
    shares = np.array(options["shares"])
    shares[options["categorical"]] *= fitted.gamma
    learned = {"gamma": fitted.gamma, **options, "shares": shares}
    return Space(space.points, Metric.of("prototypes", learned))


def takes_text(estimator: Any) -> bool:
    return hasattr(estimator, "cat_dissim")


def assumption(estimator: Any) -> tuple[str, ...]:
    """A note for an estimator that names no distance, unless it is known to be Euclidean."""
    if type(estimator).__module__.partition(".")[0] in ("sklearn", "smvgen"):
        return ()
    name = type(estimator).__name__
    return (f"{name} names no distance, so Euclidean was used. Pass metric= if it has another.",)


def _comparing(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        is_parameter = not key.startswith("_") and not key.endswith("_")
        speaks = {*key.split("_")} & (_DISTANCE_WORDS | _LIKENESS_WORDS)
        if is_parameter and speaks and (isinstance(value, str) or callable(value)):
            yield key, value


def _metric(estimator: Any, key: str, value: Any) -> Metric:
    name = value if isinstance(value, str) else getattr(value, "__name__", "a function")
    if {*key.split("_")} & _LIKENESS_WORDS:
        if name == "precomputed":
            raise InputError(
                f"{type(estimator).__name__} with a precomputed {key} gives no distances to check. "
                "Call verify(labels, X) with its labels and the features."
            )
        value = _FALLS_WITH.get(value) if isinstance(value, str) else None
    elif "dissim" in key.split("_"):  # these compare many rows at once, so they are no metrics
        value = _DISSIMILARITIES.get(name)
    if value is None:
        raise _unknown(estimator, f"has the {key} {name}, which follows no known distance")
    options = dict(getattr(estimator, f"{key}_params", None) or {}) if key == "metric" else {}
    if value in ("minkowski", "p"):
        options.setdefault("p", getattr(estimator, "p", None))
    try:
        return Metric.of(value, options)
    except InputError as error:
        raise UnknownDistance(
            f"{type(estimator).__name__}'s {key} cannot be used. {error}"
        ) from None


def _of_prototypes(estimator: Any, fit_params: Mapping[str, Any]) -> Metric:
    if estimator.cat_dissim.__name__ != "matching_dissim":
        raise _unknown(estimator, "has a cat_dissim that follows no known distance")
    if fit_params.get("categorical") is None:
        raise InputError(
            f"{type(estimator).__name__} needs the places of the categorical columns: "
            'pass fit_params={"categorical": [...]}.'
        )
    places = np.atleast_1d(fit_params["categorical"])
    return Metric.of("prototypes", {"categorical": places, "gamma": estimator.gamma})


def _require_no_hidden_distance(estimator: Any) -> None:
    """What a wrapper does with the estimators inside it is not known."""
    for inner in parameters_of(estimator).values():
        if not hasattr(inner, "get_params") or isinstance(inner, type):
            continue
        if is_pipeline(inner) or (named_metric(inner) or Metric()) != Metric():
            what = type(inner).__name__
            raise _unknown(estimator, f"wraps a {what} that measures in its own way")


def _unknown(estimator: Any, cause: str) -> UnknownDistance:
    return UnknownDistance(
        f"{type(estimator).__name__} {cause}. Pass metric= to say which distance to judge it by."
    )
