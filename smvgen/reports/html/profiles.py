"""The clusters that a page lists, and what it says of each one's columns."""

from typing import NamedTuple

from smvgen.profiles import Summary
from smvgen.reports.clusters import Cluster
from smvgen.reports.profiles import told_apart
from smvgen.reports.result import Result
from smvgen.traces.history import Name

CLUSTERS = 1_000
CELLS = 12_000
"""Clusters times columns. It bounds the size of a page."""
LONGEST_BAR = 2.5


class Line(NamedTuple):
    column: str
    here: str
    overall: str
    difference: float
    """From -1 to 1."""


class Entry(NamedTuple):
    code: int
    cluster: Cluster
    lines: list[Line]
    """The columns in which it differs most come first."""


def cluster_entries(result: Result) -> dict[Name, Entry]:
    """Of very many clusters, the largest."""
    codes = {name: code for code, name in enumerate(result.trace.history.names)}
    largest = set(sorted(result.clusters, key=lambda cluster: -cluster.size)[:CLUSTERS])

    def entry(cluster: Cluster) -> Entry:
        ranked = sorted(cluster.profile.columns.values(), key=lambda x: -abs(x.difference))
        lines = list(map(_line, ranked[: CELLS // len(largest)]))
        return Entry(codes[cluster.name], cluster, lines)

    return {cluster.name: entry(cluster) for cluster in result.clusters if cluster in largest}


def _line(summary: Summary) -> Line:
    if summary.most_common is None:
        here, overall = told_apart(summary.mean, summary.overall)
    else:
        here, overall = f"{summary.most_common}: {summary.mean:.0%}", f"{summary.overall:.0%}"
    return Line(summary.column, here, overall, max(-1, min(summary.difference / LONGEST_BAR, 1)))
