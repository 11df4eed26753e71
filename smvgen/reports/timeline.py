"""A checked timeline and the sentences that its reports share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from smvgen.diagnosis.findings import SpecResult
from smvgen.diagnosis.timeline import PeriodPath
from smvgen.engines.protocol import EngineInfo
from smvgen.model.model import Model
from smvgen.model.timeline import NO_DEATH, NO_FLICKER
from smvgen.reports.moves import changes_in
from smvgen.reports.phrases import counted, joined, listed, score
from smvgen.reports.profiles import told_apart
from smvgen.reports.specs import missing_note
from smvgen.traces.history import Name
from smvgen.tracking import Cluster, Event, Kind, Lineage, Period

CHECKS = {NO_DEATH: "No trusted cluster dies", NO_FLICKER: "No cluster comes and goes"}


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
    recut = ", though the data there is much as it was" * event.recut
    if event.kind is Kind.SPLIT:
        return f"Cluster {before} split into {after}{recut}."
    if event.kind is Kind.MERGED:
        return f"Clusters {before} merged into {after}{recut}."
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
    changes, counts = changes_in(period, 5), period.turnover._asdict()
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
    texts = list(_period_notes(found.periods))
    if all(len(period.clusters) == 1 for period in found.periods):
        texts.append("Every period is one cluster. To follow segments, set their number.")
    edited = [f"The model was edited: {listed(found.edited, 8)}."] if found.edited else []
    return [*edited, *([missing_note(found.missing)] if found.missing else []), *texts]


def _period_notes(periods: Sequence[Period]) -> Iterator[str]:
    """The latest first. Notes that differ only in their figures are given once."""
    alike: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for period in reversed(periods):
        for note in period.notes:
            alike[re.sub(r"(?<=[ (])[\d.,]+(?=[%)])", "", note)].append((period.name, note))
    for (name, note), *others in alike.values():
        more = f", and {len(others):,} more" if others else ""
        yield f"Period {name}{more}: {note}"


def _cluster(period: Period, name: Name) -> Cluster:
    return period.clusters[period.names.index(name)]


def _names(names: list[Name]) -> str:
    return joined(names) if names else ""
