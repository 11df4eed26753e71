"""A timeline as JSON."""

from dataclasses import asdict
from typing import Any

from smvgen.diagnosis.findings import SpecResult
from smvgen.diagnosis.timeline import PeriodPath
from smvgen.model.subscripts import cluster_indices
from smvgen.reports.moves import changes_in, named_moves
from smvgen.reports.timeline import (
    Tracked,
    headline,
)
from smvgen.tracking import Event, Kind, Lineage, Period, members
from smvgen.version import REPORT_FORMAT

LISTED_MOVES = 1_000


def timeline_dict(found: Tracked) -> dict[str, Any]:
    lineage = found.lineage
    return {
        "format": REPORT_FORMAT,
        "summary": headline(found),
        "engine": asdict(found.engine),
        "clusters": [
            {"name": name, "index": index} for name, index in cluster_indices(lineage.names).items()
        ],
        "periods": [_period_dict(number, x, lineage) for number, x in enumerate(found.periods, 1)],
        "events": [_event_dict(event) for event in found.events],
        "checks": [
            {"name": x.name, "holds": x.holds, "failures": list(map(_spec_dict, x.failures))}
            for x in found.checks
        ],
        "specs": list(map(_spec_dict, found.specs)),
        "edited": list(found.edited),
        "missing": list(found.missing),
        "model": {"fingerprint": found.model.fingerprint},
    }


def _period_dict(number: int, period: Period, lineage: Lineage) -> dict[str, Any]:
    changes = {
        change: [
            dict(zip(("id", "before", "after"), x, strict=True))
            for x in named_moves(table, lineage)
        ]
        for change, table in changes_in(period, LISTED_MOVES).items()
    }
    return {
        "period": number,
        "name": period.name,
        "objects": period.n_objects,
        "clusters": [
            {"name": x.name, "own_name": x.own_name, "size": x.size, **x.standing._asdict()}
            for x in period.clusters
        ],
        "turnover": period.turnover and period.turnover._asdict(),
        **{change: changes.get(change) for change in members.CHANGES},
        "flows": [dict(zip(("before", "after", "objects"), x, strict=True)) for x in period.flows],
        "notes": list(period.notes),
        "reading": list(period.reading),
    }


def _event_dict(event: Event) -> dict[str, Any]:
    entry: dict[str, Any] = {"period": event.period, "kind": event.kind.value}
    entry |= {"before": list(event.before), "after": list(event.after)}
    if event.kind is Kind.DRIFTED:
        entry |= {"since": event.since, "columns": [shift._asdict() for shift in event.columns]}
    elif event.kind in (Kind.SPLIT, Kind.MERGED):
        entry["recut"] = event.recut
    return entry


def _spec_dict(spec: SpecResult) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": spec.name, "formula": spec.formula, "holds": spec.holds}
    if not isinstance(path := spec.counterexample, PeriodPath):
        return entry | {"counterexample": None}
    where = {"period": path.period, "clusters": list(path.clusters)}
    who = {"objects_from": path.objects_from, "n_objects": path.n_objects, "objects": path.objects}
    return entry | {"counterexample": where | who | {"ids": list(path.ids)}}
