"""A user's data and metric -> a Space. The metric decides what becomes of columns of text."""

from dataclasses import replace
from typing import Any

import numpy as np

from smvgen.errors import option
from smvgen.geometry import mixed
from smvgen.geometry.metrics import Metric
from smvgen.geometry.space import Space
from smvgen.tables import Table, as_table, given_directly, read_table


def space_of(X: Any, metric: Any, *, every_column: bool = False) -> tuple[Table, Space]:
    """`every_column` keeps ids and dates too, for an estimator that takes a table of text whole."""
    distance = Metric.of(metric)
    if distance.name not in mixed.OPTIONS or "shares" in distance.options:
        table = as_table(X)
        space = Space.of(table.features, distance)
        return _noting_a_matrix(table, space), space
    table, options = _with_categories(X, dict(distance.options), every_column)
    if encoded := _encoded(table):
        widths = np.zeros(table.shape[1], int)
        for places in encoded:
            widths[places] = len(places)
        options["encoded"] = widths.tolist()
    return table, Space.of(table.features, replace(distance, options=options))


def _noting_a_matrix(table: Table, space: Space) -> Table:
    points = space.points
    is_square = isinstance(points, np.ndarray) and points.shape[0] == points.shape[1] > 3
    if space.metric == "precomputed" or not is_square or points.diagonal().any():
        return table
    if not (points[0].any() and np.allclose(points[:4], points[:, :4].T)):
        return table
    note = (
        "The data looks like a matrix of distances, but its rows were read as features. "
        f"If it is one, give {option('metric', 'precomputed')}."
    )
    notes = tuple(dict.fromkeys([*table.source.notes, note]))
    return replace(table, source=replace(table.source, notes=notes))


def _with_categories(
    X: Any, options: dict[str, Any], every_column: bool
) -> tuple[Table, dict[str, Any]]:
    """The table with its text encoded, and the options that are still to be applied to it."""
    if isinstance(X, list | tuple):
        X = np.array(X, object)
    is_text = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "OUS"
    if not (is_text or hasattr(X, "columns")):
        return as_table(X), options
    width = X.shape[1]
    # A table's columns have names, or else count from 1.
    names = [str(at + 1) for at in range(width)] if is_text else list(map(str, X.columns))
    asked = [names[at] for at in np.flatnonzero(mixed.chosen(options, width))]
    columns = names if every_column else None
    with given_directly():
        table = read_table(X, columns=columns, categorical=["all", *asked], scale="none")
    if not _encoded(table) and not is_text:
        return as_table(X), options
    return table, {key: value for key, value in options.items() if key != "categorical"}


def _encoded(table: Table) -> list[range]:
    known = table.source.preparation
    return known.encoded if known and table.source.pipeline_input is None else []
