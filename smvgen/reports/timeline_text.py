"""A timeline in the terminal."""

from smvgen.reports.phrases import counted
from smvgen.reports.specs import spec_label
from smvgen.reports.terminal import marked, paragraphs, section
from smvgen.reports.timeline import (
    Tracked,
    cluster_text,
    event_text,
    failure_text,
    headline,
    notes,
    turnover_text,
)

SHOWN_EVENTS = 30
SHOWN_CLUSTERS = 15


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
    oldest_first = sorted(last.clusters, key=lambda cluster: lineage.names.index(cluster.name))
    clusters = [cluster_text(cluster) for cluster in oldest_first[:SHOWN_CLUSTERS]]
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
            "",
            *paragraphs([" ".join(last.reading)], 0),
            f"Engine: {found.engine.name} {found.engine.version}",
        ]
    )


def _with_rest(texts: list[str], total: int, noun: str) -> list[str]:
    rest = total - len(texts)
    return [*texts, *([f"And {counted(rest, f'more {noun}')}: see the JSON."] if rest else [])]
