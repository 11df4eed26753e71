"""A Pipeline is checked in the space that its last step sees."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from smvgen.errors import InputError
from smvgen.recorders.inspection import is_pipeline
from smvgen.recorders.job import refusals_of
from smvgen.tables import Source, Table, as_table, read_table


def transformed(pipeline: Any, X: Any, prefitted: bool) -> tuple[Table, Any]:
    """The last step's input, as a table and as it came. Fits the other steps unless prefitted."""
    # A step with copy=False writes to its input.
    data = deepcopy(X.features if isinstance(X, Table) else X)
    known = getattr(pipeline, "feature_names_in_", None) if prefitted else None
    if known is not None and set(known) <= set(getattr(data, "columns", ())):
        data = data[list(known)]
    source = _source_of(X)
    names = tuple(map(str, getattr(data, "columns", source.columns)))
    for step in _transformers(pipeline):
        with refusals_of(step):
            if prefitted:
                data = step.transform(data)
            elif hasattr(step, "fit_transform"):
                data = step.fit_transform(data, None)
            else:
                data = step.fit(data, None).transform(data)
        names = _names_after(step, names)
    # Every column counts here, even one that looks like an id.
    features = as_table(np.asarray(data) if hasattr(data, "columns") else data).features
    names = tuple(map(str, getattr(data, "columns", names)))
    columns = names if np.shape(features)[1:] == (len(names),) else ()
    return Table(features, replace(source, columns=columns)), data


def ending_in(whole: Any, fitted: Any) -> Any:
    if not is_pipeline(whole):
        return fitted
    name, last = whole.steps[-1]
    whole.steps = [*whole.steps[:-1], (name, ending_in(last, fitted))]
    return whole


def notes(whole: Any) -> tuple[str, ...]:
    steps = ", ".join(type(step).__name__ for step in _transformers(whole))
    return (f"Distances are measured after the Pipeline's {steps}.",) if steps else ()


def _transformers(estimator: Any) -> Iterator[Any]:
    while is_pipeline(estimator):
        *earlier, (_, estimator) = estimator.steps
        yield from (step for _, step in earlier if step not in (None, "passthrough"))


def _source_of(X: Any) -> Source:
    if isinstance(X, Table):
        return X.source
    if hasattr(X, "columns"):
        # Only the ids are wanted: text and gaps are the Pipeline's business.
        with suppress(InputError):
            return Source(ids=read_table(X, missing="mean").source.ids)
    return Source()


def _names_after(step: Any, names: tuple[str, ...]) -> tuple[str, ...]:
    if names:
        with suppress(AttributeError, ValueError):  # not every step can name its output
            return tuple(map(str, step.get_feature_names_out(names)))
    return ()
