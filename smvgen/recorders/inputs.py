"""What the clusterer sees, and the space in which its clusters are judged."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from smvgen.arrays import Floats
from smvgen.errors import InputError
from smvgen.geometry.metrics import Metric
from smvgen.geometry.reading import space_of
from smvgen.geometry.space import Space
from smvgen.geometry.validation import valid_weights
from smvgen.recorders import measures, pipelines
from smvgen.recorders.inspection import is_pipeline, last_step
from smvgen.tables import Source, Table, as_table, in_order_of


class Input(NamedTuple):
    data: Any
    space: Space
    source: Source
    feature_names: Any
    """Those that a plain fit would keep, or None."""


def input_of(
    whole: Any, X: Any, params: Mapping[str, Any], metric: Metric, prefitted: bool
) -> Input:
    """Fits a Pipeline's earlier steps, unless they are fitted."""
    clusterer, source = last_step(whole), None
    # All the work is on arrays, about which an estimator that knows names would warn.
    names = vars(clusterer).pop("feature_names_in_", None)
    given = X
    if is_pipeline(whole):
        given, source = pipelines.transformed(whole, X, params, prefitted)
        X = np.asarray(given) if hasattr(given, "columns") else given
    elif names is not None and hasattr(X, "columns"):
        X = as_table(X, columns=list(names))
    takes_text = measures.takes_text(clusterer)
    table, space = space_of(X, metric, every_column=takes_text)
    if takes_text:
        data = np.asarray(given)
    elif metric.name == "precomputed" or not hasattr(table.features, "dtype"):
        data = space.points  # a matrix has lost its rounding errors below 0
    else:
        data = table.features
    if source is None:
        source = table.source
    elif table.source.columns:  # the Pipeline handed on text, which is now encoded
        source = replace(source, columns=table.source.columns)
    columns = getattr(given, "columns", [None])
    if not prefitted and source.columns and all(isinstance(name, str) for name in columns):
        names = None if takes_text else np.array(source.columns, object)
    return Input(data, space, source, names)


def input_in(space: Space, X: Any) -> Input:
    """For a Space that was made of X already."""
    table: Table = as_table(X)
    is_raw = hasattr(table.features, "dtype") and space.metric != "precomputed"
    return Input(table.features if is_raw else space.points, space, table.source, None)


def weights_for(estimator: Any, X: Any, given: Any) -> tuple[Any, tuple[str, ...]]:
    """The given weights in the order of the data, or else the file's own; and a note on those."""
    if given is not None or not isinstance(X, Table) or X.weights is None:
        return in_order_of(X, given, "weights"), ()
    clusterer = last_step(estimator)
    if has_fit_parameter(clusterer, "sample_weight"):
        return X.weights, ()
    return None, (f"{type(clusterer).__name__} takes no weights, so the file's were not used.",)


def checked_weights(clusterer: Any, sample_weight: Any, n_objects: int) -> Floats | None:
    if sample_weight is None:
        return None
    if not has_fit_parameter(clusterer, "sample_weight"):
        raise InputError(f"{type(clusterer).__name__} takes no sample_weight: leave it out.")
    return valid_weights(sample_weight, n_objects)
