"""A checked timeline as sentences, as JSON and as CSV."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import IO, Any, NamedTuple

import numpy as np

from smvgen.diagnosis.findings import SpecResult
from smvgen.diagnosis.timeline import PeriodPath
from smvgen.engines.protocol import EngineInfo
from smvgen.model.model import Model
from smvgen.model.timeline import NO_DEATH, NO_FLICKER, indices_of
from smvgen.reports.phrases import counted, joined, listed, score
from smvgen.reports.profiles import told_apart
from smvgen.reports.specs import missing_note, spec_label
from smvgen.reports.spreadsheet import harmless, write_csv
from smvgen.reports.terminal import marked, paragraphs, section
from smvgen.traces.history import Name
from smvgen.tracking import Cluster, Event, Kind, Lineage, Period, members
from smvgen.version import REPORT_FORMAT

CHECKS = {NO_DEATH: "No trusted cluster dies", NO_FLICKER: "No cluster comes and goes"}
MOVE_COLUMNS = ("period", "id", "change", "before", "after")
LISTED_MOVES = 1_000
SHOWN_EVENTS = 30
SHOWN_CLUSTERS = 15


class Check(NamedTuple):
    """One built-in rule, over all the clusters."""

    name: str
    meaning: str
    holds: bool | None
    failures: list[SpecResult]


@dataclass(frozen=True, eq=False, repr=False)
class Tracked:
    lineage: Lineage
    model: Model
    engine: EngineInfo
    built_in: list[SpecResult]
    """Two for each lasting cluster."""
    specs: list[SpecResult]
    """The user's own."""
    edited: list[str]
    missing: list[str]
    """What an edited model changed, and the specs that it lost."""

    @property
    def periods(self) -> tuple[Period, ...]:
        return self.lineage.periods

    @property
    def events(self) -> list[Event]:
        return [event for period in self.periods for event in period.events]

    @property
    def checks(self) -> list[Check]:
        decided = bool(self.built_in) or not self.lineage.names
        checks = []
        for name, meaning in CHECKS.items():
            failures = [x for x in self.built_in if x.name.startswith(name) and not x.holds]
            failures.sort(key=lambda spec: len(x.iterations) if (x := spec.counterexample) else 0)
            checks.append(Check(name, meaning, not failures if decided else None, failures))
        return checks


def headline(found: Tracked) -> str:
    periods, kinds = found.periods, Counter(event.kind for event in found.events)
    span = counted(len(periods), "period")
    span += f", {periods[0].name} to {periods[-1].name}" if len(periods) > 1 else ""
    happened = ", ".join(f"{kinds[kind]:,} {kind}" for kind in Kind if kinds[kind])
    events = f"{counted(kinds.total(), 'event')} ({happened})" if kinds else "no events"
    answers = [check.holds for check in found.checks] + [spec.holds for spec in found.specs]
    if found.edited or None in answers:
        verdict = "The model that was checked is not the stored one."
    elif failing := answers.count(False):
        verdict = f"{failing} of {len(answers)} specs fail{'s' * (failing == 1)}."
    else:
        verdict = "Every spec holds."
    return f"{span}: {events}. {verdict}"


def event_text(event: Event, lineage: Lineage) -> str:
    before, after = _names(event.before), _names(event.after)
    if event.kind is Kind.SPLIT:
        return f"Cluster {before} split into {after}."
    if event.kind is Kind.MERGED:
        return f"Clusters {before} merged into {after}."
    if event.kind is Kind.DRIFTED:
        moves = [
            "{} from {} to {}".format(x.column, *told_apart(x.before, x.after))
            for x in event.columns
        ]
        since = lineage.periods[(event.since or 1) - 1].name
        return f"Cluster {after} drifted since period {since}: {listed(moves, 3)}."
    if event.kind is Kind.DIED:
        size = _cluster(lineage.periods[event.period - 2], event.before[0]).size
        return f"Cluster {before} died. It had {counted(size, 'object')}."
    size = _cluster(lineage.periods[event.period - 1], event.after[0]).size
    known = any(event.after[0] in period.names for period in lineage.periods[: event.period - 1])
    return (
        f"Cluster {after} {'came back' if known else 'was born'}, with {counted(size, 'object')}."
    )


def failure_text(spec: SpecResult, lineage: Lineage) -> str:
    path = spec.counterexample
    if not isinstance(path, PeriodPath) or path.period is None:
        return "No single period breaks it." if path else ""
    period = lineage.periods[path.period - 1]
    events = [x for x in period.events if {*x.before, *x.after} & {*path.clusters}]
    about = f", for cluster{'s' * (len(path.clusters) > 1)} {_names(list(path.clusters))}"
    sentences = [f"It fails in period {period.name}{about if path.clusters else ''}."]
    sentences += [event_text(event, lineage) for event in events[:3]]
    if path.ids:
        sentences.append(f"Objects: {listed(path.ids, 5, path.n_objects)}.")
    return " ".join(sentences)


def turnover_text(period: Period) -> str:
    if period.turnover is None:
        return ""
    if period.moves is None:
        return "No object is also in the period before."
    changes, counts = _changes(period, 5), period.turnover._asdict()
    told = [
        f"{counts[change]:,} {change} ({listed(table['id'].to_pylist(), 5, counts[change])})"
        for change, table in changes.items()
        if counts[change]
    ]
    return f"{'; '.join([f'{period.turnover.stayed:,} stayed', *told])}."


def cluster_text(cluster: Cluster) -> str:
    trust, _, _, rule = cluster.standing
    facts = [counted(cluster.size, "object"), *([] if trust is None else [f"trust {score(trust)}"])]
    return f"{cluster.name}: {', '.join(facts)}{f'; {rule}' if rule else ''}"


def notes(found: Tracked) -> list[str]:
    texts = [f"Period {period.name}: {note}" for period in found.periods for note in period.notes]
    if all(len(period.clusters) == 1 for period in found.periods):
        texts.append("Every period is one cluster. To follow segments, set their number.")
    indices = indices_of(found.lineage)
    if any(name != index for name, index in indices.items()):
        places = [f"{index} for {name}" for name, index in indices.items()]
        texts.append(f"In specs, the i of alive[i] is {listed(places, 12)}.")
    edited = [f"The model was edited: {listed(found.edited, 8)}."] if found.edited else []
    return [*edited, *([missing_note(found.missing)] if found.missing else []), *texts]


def timeline_text(found: Tracked) -> str:
    lineage, last, events = found.lineage, found.periods[-1], found.events
    told = [
        f"{found.periods[x.period - 1].name}: {event_text(x, lineage)}"
        for x in events[-SHOWN_EVENTS:]
    ]
    specs = []
    for check in found.checks:
        specs += marked(check.holds, check.meaning)
        reasons = [failure_text(spec, lineage) for spec in check.failures[:3]]
        specs += paragraphs(_with_rest(reasons, len(check.failures), "cluster"), 3)
    for spec in found.specs:
        specs += marked(spec.holds, spec_label(spec)) + paragraphs([failure_text(spec, lineage)], 3)
    clusters = [cluster_text(cluster) for cluster in last.clusters[:SHOWN_CLUSTERS]]
    remarks = notes(found)
    return "\n".join(
        [
            *paragraphs([headline(found)], 0),
            *section("Events", paragraphs(_with_rest(told, len(events), "earlier event"))),
            *section("Specs", specs),
            *section(
                f"Clusters in period {last.name}",
                paragraphs(
                    [*_with_rest(clusters, len(last.clusters), "cluster"), turnover_text(last)]
                ),
            ),
            *section("Notes", paragraphs(_with_rest(remarks[:8], len(remarks), "note"))),
            f"\nEngine: {found.engine.name} {found.engine.version}",
        ]
    )


def timeline_dict(found: Tracked) -> dict[str, Any]:
    lineage = found.lineage
    return {
        "format": REPORT_FORMAT,
        "summary": headline(found),
        "engine": asdict(found.engine),
        "clusters": [{"name": name, "index": index} for name, index in indices_of(lineage).items()],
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


def move_rows(lineage: Lineage) -> Iterator[tuple[Any, ...]]:
    """MOVE_COLUMNS, for every object that moved, joined or left."""
    for period in lineage.periods:
        for change, table in _changes(period).items():
            for move in _moves(table, lineage):
                yield (period.name, move[0], change, *move[1:])


def write_moves(lineage: Lineage, file: IO[bytes]) -> None:
    cells = {name: harmless(name) for name in (*lineage.names, *(x.name for x in lineage.periods))}
    rows = (
        (cells[period], harmless(id), change, cells.get(before, before), cells.get(after, after))
        for period, id, change, before, after in move_rows(lineage)
    )
    write_csv(MOVE_COLUMNS, rows, file)


def _changes(period: Period, most: int | None = None) -> dict[str, Any]:
    if period.moves is None:
        return {}
    return {x: table[:most] for x, table in members.by_change(period.moves.unpacked()).items()}


def _moves(table: Any, lineage: Lineage) -> Iterator[tuple[str, Name | None, Name | None]]:
    # The negative codes index from the end: absent, pending, noise.
    names = np.array([*lineage.names, None, None, -1], object)
    before, after = (names[table[side].to_numpy()].tolist() for side in ("before", "after"))
    return zip(table["id"].to_pylist(), before, after, strict=True)


def _period_dict(number: int, period: Period, lineage: Lineage) -> dict[str, Any]:
    changes = {
        change: [
            dict(zip(("id", "before", "after"), x, strict=True)) for x in _moves(table, lineage)
        ]
        for change, table in _changes(period, LISTED_MOVES).items()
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
    }


def _event_dict(event: Event) -> dict[str, Any]:
    entry: dict[str, Any] = {"period": event.period, "kind": event.kind.value}
    entry |= {"before": list(event.before), "after": list(event.after)}
    drift = {"since": event.since, "columns": [shift._asdict() for shift in event.columns]}
    return entry | drift if event.kind is Kind.DRIFTED else entry


def _spec_dict(spec: SpecResult) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": spec.name, "formula": spec.formula, "holds": spec.holds}
    if not isinstance(path := spec.counterexample, PeriodPath):
        return entry | {"counterexample": None}
    where = {"period": path.period, "clusters": list(path.clusters)}
    who = {"objects_from": path.objects_from, "n_objects": path.n_objects, "objects": path.objects}
    return entry | {"counterexample": where | who | {"ids": list(path.ids)}}


def _cluster(period: Period, name: Name) -> Cluster:
    return period.clusters[period.names.index(name)]


def _names(names: list[Name]) -> str:
    return joined(names) if names else ""


def _with_rest(texts: list[str], total: int, noun: str) -> list[str]:
    rest = total - len(texts)
    return [*texts, *([f"And {counted(rest, f'more {noun}')}: see the JSON."] if rest else [])]
