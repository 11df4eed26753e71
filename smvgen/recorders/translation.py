"""Lets scikit-learn's clusterers use the metrics that only smvgen knows, such as Gower's."""

from typing import Any

import numpy as np

from smvgen import limits
from smvgen.geometry.blocks import chunks
from smvgen.geometry.formulas import radians
from smvgen.geometry.metrics import Metric
from smvgen.geometry.space import Space
from smvgen.tables import Source

# The matrix takes 3.2 GB at this size.
MATRIX_OBJECTS = 20_000
BLOCK_PAIRS = 2**22


def is_needed(estimator: Any) -> bool:
    metric = getattr(estimator, "metric", None)
    if not type(estimator).__module__.startswith("sklearn."):
        return False
    if not isinstance(metric, str):
        # AgglomerativeClustering hands a function the whole table, and not two rows.
        is_of_rows = callable(metric) and not Metric.of(metric).takes_table
        return is_of_rows and _hands_over_table(estimator) and not _is_sklearns(metric)
    lacking = ["gower", "jensenshannon"]
    if hasattr(estimator, "linkage"):
        lacking += ["haversine", "nan_euclidean"]
    if not _hands_over_table(estimator) and not getattr(estimator, "metric_params", None):
        lacking += ["seuclidean", "mahalanobis"]
    return "(" in metric or metric in lacking


def _hands_over_table(estimator: Any) -> bool:
    return hasattr(estimator, "linkage") and estimator.connectivity is None


def _is_sklearns(function: Any) -> bool:
    return str(getattr(function, "__module__", "")).startswith("sklearn.")


def spell_out(estimator: Any, space: Space, source: Source) -> None:
    """Puts what the metric took from the whole table, such as its encoded columns, in its name."""
    metric = getattr(estimator, "metric", None)
    if not isinstance(metric, str) or metric.partition("(")[0] != space.distance.name:
        return
    has_categories = source.preparation and source.preparation.encoded
    is_known = type(estimator).__module__.startswith(("sklearn.", "smvgen."))
    if is_known and has_categories and "shares" in space.distance.options:
        estimator.metric = space.distance.as_json()


def translated(estimator: Any, data: Any) -> tuple[str, Any]:
    """A metric that the estimator knows, and data that gives the same distances under it."""
    space = Space.of(data, estimator.metric)
    straight = space.straight()
    if straight and not straight.finish:
        return ("manhattan" if straight.power == 1 else "euclidean"), straight.points
    if space.distance.name == "haversine" and not hasattr(estimator, "linkage"):
        return "haversine", radians(space.points, space.distance.options)
    what = f"objects for {type(estimator).__name__} under the metric {space.metric}"
    limits.require_within(len(space), MATRIX_OBJECTS, what)
    everyone, matrix = np.arange(len(space)), np.empty((len(space), len(space)))
    for block in chunks(len(space), BLOCK_PAIRS // len(space)):
        matrix[block] = space.between(everyone[block], everyone)
    return "precomputed", matrix
