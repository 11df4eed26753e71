"""A Pipeline is checked in the space that its last step sees."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn import get_config
from sklearn.utils.metadata_routing import process_routing

from smvgen.errors import InputError
from smvgen.recorders.inspection import is_pipeline, is_search
from smvgen.recorders.job import refusals_of
from smvgen.tables import Source, Table, source_before_pipeline

Params = Mapping[str, Any]
# These go to a Pipeline or a search itself, and to no one step.
_OF_THE_WHOLE = ("y", "groups")


class _Step(NamedTuple):
    estimator: Any
    params: Mapping[str, Params]
    """The keywords for each of its methods."""


def addressed(estimator: Any, params: Params) -> dict[str, Any]:
    """As `fit` takes them. Without metadata routing, a plain name is meant for the last step."""
    prefix = ""
    while not _routing() and (is_pipeline(estimator) or is_search(estimator)):
        name, estimator = (
            estimator.steps[-1] if is_pipeline(estimator) else ("", estimator.estimator)
        )
        prefix += f"{name}__" if name else ""
    return {
        key if "__" in key or key in _OF_THE_WHOLE else prefix + key: value
        for key, value in params.items()
    }


def params_of_last_step(whole: Any, params: Params) -> dict[str, Any]:
    *_, last = _steps(whole, params)
    return dict(last.params.get("fit", {}))


def transformed(pipeline: Any, X: Any, params: Params, prefitted: bool) -> tuple[Any, Source]:
    """The last step's input, and where it came from. Fits the other steps unless prefitted."""
    source = source_before_pipeline(X)
    # A step with copy=False writes to its input.
    data = deepcopy(X.features if isinstance(X, Table) else X)
    known = getattr(pipeline, "feature_names_in_", None) if prefitted else None
    if known is not None and set(known) <= set(getattr(data, "columns", ())):
        data = data[list(known)]
    names, y = tuple(map(str, getattr(data, "columns", source.columns))), params.get("y")
    *earlier, _ = _steps(pipeline, params)
    for step, keywords in earlier:
        with refusals_of(step):
            if not prefitted and hasattr(step, "fit_transform"):
                data = step.fit_transform(data, y, **keywords.get("fit_transform", {}))
            else:
                fitted = step if prefitted else step.fit(data, y, **keywords.get("fit", {}))
                data = fitted.transform(data, **keywords.get("transform", {}))
        names = _names_after(step, names)
    names = tuple(map(str, getattr(data, "columns", names)))
    if earlier and (used := _columns_used(earlier[0].estimator, X)):
        source = replace(
            source_before_pipeline(X[used]), ids=source.ids, id_column=source.id_column
        )
    return data, replace(source, columns=names if np.shape(data)[1:] == (len(names),) else ())


def transformers(whole: Any) -> list[Any]:
    """The steps before the clusterer."""
    return [step.estimator for step in _steps(whole, {})][:-1]


def step_names(whole: Any) -> tuple[str, ...]:
    return tuple(type(step).__name__ for step in transformers(whole))


def notes(whole: Any) -> tuple[str, ...]:
    steps = ", ".join(step_names(whole))
    return (f"Distances are measured after the Pipeline's {steps}.",) if steps else ()


def _steps(estimator: Any, params: Params) -> Iterator[_Step]:
    """Each step that does something, with the parameters that a plain fit would hand it."""
    params = {key: value for key, value in params.items() if key not in _OF_THE_WHOLE}
    while is_pipeline(estimator):
        routed = _routed(estimator, params)
        *earlier, (last, estimator) = estimator.steps
        for name, step in earlier:
            if step not in (None, "passthrough"):
                yield _Step(step, routed.get(name, {}))
        params = routed.get(last, {}).get("fit", {})
    yield _Step(estimator, {"fit": params})


def _routed(pipeline: Any, params: Params) -> Mapping[str, Mapping[str, Params]]:
    """Step -> method -> keywords."""
    if params and _routing():
        with refusals_of(pipeline):
            return dict(process_routing(pipeline, "fit", **params))
    given: dict[str, dict[str, Any]] = {name: {} for name, _ in pipeline.steps}
    for key, value in params.items():
        step, _, keyword = key.partition("__")
        if step not in given:
            raise InputError(f"{key} names no step of the Pipeline: use {', '.join(given)}.")
        given[step][keyword] = value
    return {step: {"fit": own, "fit_transform": own} for step, own in given.items()}


def _routing() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def _columns_used(step: Any, X: Any) -> list[str]:
    """The columns of a frame that a fitted ColumnTransformer reads, if it leaves any out."""
    names = list(getattr(step, "feature_names_in_", ()))
    if not (names and hasattr(step, "transformers_") and hasattr(X, "columns")):
        return []
    if step.remainder != "drop":
        return []
    used = set()
    for _, transformer, selector in step.transformers_:
        if transformer == "drop":
            continue
        if isinstance(selector, slice):
            return []  # its ends may be places or names, so everything is kept
        chosen = np.atleast_1d(selector)
        if len(chosen):
            used |= set(chosen if isinstance(chosen[0], str) else np.array(names)[chosen])
    return [name for name in names if name in used] if len(used) < len(names) else []


def _names_after(step: Any, names: tuple[str, ...]) -> tuple[str, ...]:
    if names:
        with suppress(AttributeError, ValueError):  # not every step can name its output
            return tuple(map(str, step.get_feature_names_out(names)))
    return ()
