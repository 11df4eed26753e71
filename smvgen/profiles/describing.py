"""What each cluster is, in the user's own columns and units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from smvgen.arrays import Floats, Rows
from smvgen.profiles.clusterwise import object_counts
from smvgen.profiles.rules import Rule, RuleFinder
from smvgen.profiles.typical import typical_objects
from smvgen.tables import Original
from smvgen.traces import Trace
from smvgen.traces.history import Name

TYPICAL = 5
DISTINCTIVE = 3
LEAST_DIFFERENCE = 0.25
# More columns than this, told apart by a number alone, are the axes of an embedding.
NUMBERED_COLUMNS = 20
RULE_COLUMNS = 16
CLUSTERS_WITH_RULES = 200


class Summary(NamedTuple):
    """One column in one cluster."""

    column: str
    mean: float
    """For a column of categories, the share of the most common one."""
    overall: float
    """The same over all objects."""
    difference: float
    """Between the two, in standard deviations of all objects."""
    most_common: Name | None = None
    """None for a column of numbers."""


@dataclass(frozen=True)
class Profile:
    name: Name
    size: int
    """A row whose weight is a count stands for that many objects."""
    columns: Mapping[str, Summary]
    """Empty if the data has no meaningful columns."""
    typical: tuple[int, ...]
    """Objects, the most typical first."""
    typical_ids: tuple[str, ...]
    rule: Rule | None

    @property
    def distinctive(self) -> list[Summary]:
        """The columns in which the cluster differs most from the whole."""
        ranked = sorted(self.columns.values(), key=lambda summary: -abs(summary.difference))
        return [x for x in ranked[:DISTINCTIVE] if abs(x.difference) >= LEAST_DIFFERENCE]


def describe(trace: Trace) -> tuple[Profile, ...]:
    """A profile for each final cluster that has objects, in the order of their codes."""
    codes, names = trace.history.final, trace.history.names
    # Pending objects and noise take the first two places.
    groups = codes.astype(np.intp) + 2
    present = np.flatnonzero(np.bincount(groups)[2:]).tolist()
    if not present:
        return ()
    columns = meaningful_columns(trace)
    weights = None if trace.sample_weight is None else np.abs(trace.sample_weight)
    sizes = np.bincount(groups, object_counts(trace), len(names) + 2)
    totals = np.bincount(groups, weights, len(sizes))
    summaries = [_summaries(column, groups, weights, totals)[2:] for column in columns]
    typical = typical_objects(trace.space, codes, len(names), TYPICAL, weights)
    rules = {}
    if columns:
        finder = RuleFinder(columns, codes, weights)
        weighed = np.flatnonzero(totals[2:]).tolist()
        for code in sorted(weighed, key=lambda code: -sizes[code + 2])[:CLUSTERS_WITH_RULES]:
            ranked = np.argsort([-abs(each[code].difference) for each in summaries], kind="stable")
            rules[code] = finder.rule_for(code, ranked[:RULE_COLUMNS].tolist())
    return tuple(
        Profile(
            name=names[code],
            size=int(sizes[code + 2]),
            columns={each[code].column: each[code] for each in summaries if totals[code + 2]},
            typical=tuple(typical[code].tolist()),
            typical_ids=tuple(map(trace.source.id_of, typical[code].tolist())),
            rule=rules.get(code),
        )
        for code in present
    )


def meaningful_columns(trace: Trace, rows: Rows | None = None) -> list[Original]:
    """The user's own columns and units, for all objects or for `rows`. Empty for an embedding."""
    source, features = trace.source, trace.space.points
    if source.pipeline_input is not None:
        features = source.pipeline_input
        source = replace(source, pipeline_input=None)
    elif trace.space.metric == "precomputed":
        return []
    names = [column.name for column in source.preparation.inputs] if source.preparation else []
    if sparse.issparse(features) or are_axes(names, features.shape[1]):
        return []
    columns = source.originals(features if rows is None else features[rows])
    return [column for column in columns if not _is_empty(column.values)]


def _is_empty(values: Floats) -> bool:
    return bool(np.isnan(values[:1]).all() and np.isnan(values).all())  # the first is far quicker


def are_axes(names: Sequence[str], width: int) -> bool:
    """Whether the columns are those of an embedding, which mean nothing one by one."""
    stems = {re.sub(r"\d+", "", name) for name in names}
    return (len(names) or width) > NUMBERED_COLUMNS and len(stems) <= 1


def _summaries(
    column: Original, groups: Rows, weights: Floats | None, sizes: Rows
) -> list[Summary]:
    """One for each group. `sizes` are the groups' total weights."""
    divisors, most_common = np.where(sizes > 0, sizes, 1), list[Name | None]([None] * len(sizes))
    total = sizes.sum() or 1
    if column.categories:
        each_row = np.ones(len(groups)) if weights is None else weights
        counts = sparse.csr_array((each_row, (groups, column.values)))
        counts.resize(len(sizes), len(column.categories))
        commonest = counts.argmax(axis=1)
        most_common = [column.categories[place] for place in commonest]
        means = counts[np.arange(len(sizes)), commonest] / divisors
        overall = counts.sum(axis=0)[commonest] / total
        spread = np.sqrt(np.maximum(overall * (1 - overall), 0))
    else:
        # Measuring from one of the values keeps a constant column exact.
        first = float(column.values[0])
        offsets = np.subtract(column.values, first, dtype=np.float64)
        sums = np.bincount(groups, offsets if weights is None else offsets * weights, len(sizes))
        # A distance such as nan_euclidean lets gaps through.
        if np.isnan(sums).any() and not (known := ~np.isnan(column.values)).all():
            column, groups = column._replace(values=column.values[known]), groups[known]
            weights = None if weights is None else weights[known]
            return _summaries(column, groups, weights, np.bincount(groups, weights, len(sizes)))
        means = first + sums / divisors
        overall = np.full(len(sizes), first + sums.sum() / total)
        offsets -= sums.sum() / total
        spread = np.sqrt(offsets @ (offsets if weights is None else offsets * weights) / total)
    differences = (means - overall) / np.where(spread > 0, spread, np.inf)
    numbers = (each.tolist() for each in (means, overall, differences))
    return [Summary(column.name, *fields) for fields in zip(*numbers, most_common, strict=True)]
