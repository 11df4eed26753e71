"""A timeline's counterexamples -> periods, clusters and objects."""

from dataclasses import dataclass, replace

import numpy as np

from smvgen.diagnosis.findings import Path, SpecResult
from smvgen.diagnosis.matching import parsed
from smvgen.model.formulas import TRUE, Formula
from smvgen.model.subscripts import cluster_indices, clusters_named
from smvgen.traces.history import Name
from smvgen.tracking import Lineage, Period, members

LISTED_OBJECTS = 1_000


@dataclass(frozen=True)
class PeriodPath(Path):
    """`iterations` are periods. `objects` are rows of the period `objects_from`, from 0."""

    period: int | None = None
    """The one that breaks the spec, from 1. None if no single period does."""
    clusters: tuple[Name, ...] = ()
    objects_from: int | None = None
    n_objects: int = 0
    """`objects` and `ids` hold the first thousand."""
    ids: tuple[str, ...] = ()
    """Empty if the objects have no real ids."""


def in_periods(spec: SpecResult, lineage: Lineage) -> SpecResult:
    if (path := spec.counterexample) is None:
        return spec
    found = PeriodPath(**vars(path))
    if path.iterations and not path.reaches_end:
        formula = parsed(spec.formula) or TRUE
        found = _with_objects(replace(found, period=path.iterations[-1]), formula, lineage)
    return replace(spec, counterexample=found)


def _with_objects(path: PeriodPath, formula: Formula, lineage: Lineage) -> PeriodPath:
    """The objects that the spec names, or else those of its clusters, or else those that moved."""
    number = path.iterations[-1]
    period = lineage.periods[number - 1]
    clusters = _clusters_meant(formula, lineage, period)
    lost = [name for name in clusters if name not in period.names]
    if number > 1 and set(lost) & set(lineage.periods[number - 2].names):
        number, chosen = number - 1, lost
    else:
        chosen = clusters
    table = lineage.periods[number - 1].members.unpacked()
    if named := formula.arguments_of("moved", "together"):
        rows = members.rows_with(table, sorted(named))
    elif not clusters and period.moves and "moved" in _words(formula):
        rows = members.rows_with(table, members.by_change(period.moves.unpacked())["moved"]["id"])
    else:
        places = [lineage.names.index(name) for name in chosen]
        rows = np.flatnonzero(np.isin(members.codes_in(table), places))
    listed = rows[:LISTED_OBJECTS]
    ids = table["id"].take(listed).drop_null().to_pylist() if "id" in table.column_names else []
    return replace(
        path,
        objects=listed.tolist(),
        clusters=tuple(clusters),
        objects_from=number,
        n_objects=len(rows),
        ids=tuple(ids),
    )


def _clusters_meant(formula: Formula, lineage: Lineage, period: Period) -> list[Name]:
    """Those that the formula names, and those of the period's events of a kind that it names."""
    indices = cluster_indices(lineage.names)
    meant = set(clusters_named(formula, indices, "size", "trust", "stability"))
    words = _words(formula)
    for event in period.events:
        if event.kind in words or "clusters" in words:
            meant |= {*event.before, *event.after}
    return [name for name in lineage.names if name in meant]


def _words(formula: Formula) -> set[str]:
    """Its propositions, and its measures that are about no one cluster or object."""
    measures = (term.name for term in formula.terms() if not term.arguments)
    return {*(leaf.op for leaf in formula.leaves()), *measures}
