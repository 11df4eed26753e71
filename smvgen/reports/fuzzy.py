"""What the reports say about a fuzzy run's memberships."""

from typing import Any

from smvgen.algorithms.memberships import summarise
from smvgen.reports.phrases import counted
from smvgen.reports.wording import object_ids
from smvgen.traces import Trace

_CLUSTERS_SHOWN = 12


def fuzzy_notes(trace: Trace) -> list[str]:
    if trace.memberships is None:
        return []
    summary = summarise(trace.memberships)
    notes = [
        f"At a membership of {summary.threshold:g}, {len(summary.shared):,} objects are in more "
        f"than one cluster, and {len(summary.unclaimed):,} in none."
    ]
    for cluster, rows in enumerate(summary.clusters[:_CLUSTERS_SHOWN]):
        typical = object_ids(trace, summary.typical[cluster].tolist()) or "none"
        notes.append(
            f"Cluster {cluster} has {counted(len(rows), 'object')}; most typical: {typical}."
        )
    ambiguous = object_ids(trace, summary.ambiguous.tolist()) or "none"
    return [*notes, f"Ambiguous (top two memberships within {summary.margin:g}): {ambiguous}."]


def fuzzy_dict(trace: Trace) -> dict[str, Any] | None:
    if trace.memberships is None:
        return None
    summary = summarise(trace.memberships)
    return {
        "threshold": summary.threshold,
        "margin": summary.margin,
        "clusters": [rows.tolist() for rows in summary.clusters],
        "typical": [rows.tolist() for rows in summary.typical],
        "shared": summary.shared.tolist(),
        "ambiguous": summary.ambiguous.tolist(),
    }
