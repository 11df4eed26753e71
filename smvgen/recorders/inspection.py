"""What can be told about an estimator without running it."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from smvgen.errors import InputError

LISTED_VALUES = 1_000


def is_pipeline(estimator: Any) -> bool:
    return not isinstance(estimator, type) and hasattr(estimator, "named_steps")


def is_search(estimator: Any) -> bool:
    """GridSearchCV, and those that follow its interface, as Optuna's does."""
    settings = getattr(estimator, "__dict__", {})
    return "estimator" in settings and "refit" in settings


def last_step(estimator: Any) -> Any:
    while is_pipeline(estimator) and estimator.steps:
        estimator = estimator.steps[-1][1]
    return estimator


def is_fitted(estimator: Any) -> bool:
    state = getattr(estimator, "__dict__", {})
    return any(
        name.endswith("_") and not name.startswith("_") and value is not None
        for name, value in state.items()
    )


def converged(fitted: Any) -> bool:
    """As far as its attributes tell. One that used all its iterations has not shown it."""
    if hasattr(fitted, "converged_"):
        return bool(fitted.converged_)
    used, allowed = getattr(fitted, "n_iter_", None), getattr(fitted, "max_iter", None)
    if isinstance(used, Integral) and isinstance(allowed, Integral):
        return not int(used) >= int(allowed) > 0
    return True


def parameters_of(estimator: Any, *, deep: bool = False) -> dict[str, Any]:
    return dict(estimator.get_params(deep=deep)) if hasattr(estimator, "get_params") else {}


def count_parameter(parameters: Mapping[str, Any]) -> str | None:
    """The name of the one that sets the number of clusters, if any does."""
    name = "n_clusters" if "n_clusters" in parameters else "n_components"
    # A map with a grid of its own has as many clusters as units.
    is_set = isinstance(parameters.get(name), Integral) and parameters.get("grid") is None
    return name if is_set else None


def require_clusterer(estimator: Any) -> None:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise InputError(f"{name} is a class. Pass an instance of it, such as {name}().")
    kind = get_tags(estimator).estimator_type if isinstance(estimator, BaseEstimator) else None
    can_fit = hasattr(estimator, "fit") or hasattr(estimator, "fit_predict")
    if not can_fit or kind in ("classifier", "regressor", "outlier_detector"):
        what = repr(estimator[:40]) if isinstance(estimator, str) else type(estimator).__name__
        raise InputError(f"{what} is not a clusterer. Pass an estimator such as KMeans(3).")


def as_json(value: Any) -> Any:
    """A parameter as plain values, the same in every process: no addresses, no NaN."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, BaseEstimator):
        return {type(value).__name__: as_json(parameters_of(value))}
    if hasattr(value, "shape"):
        listed = hasattr(value, "__array__") and math.prod(value.shape) <= LISTED_VALUES
        return as_json(np.asarray(value).tolist()) if listed else f"array of shape {value.shape}"
    return getattr(value, "__name__", type(value).__name__)
