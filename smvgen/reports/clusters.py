"""The table of clusters that every report opens with."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from smvgen.profiles import Profile
from smvgen.reports.phrases import counted, score
from smvgen.reports.profiles import profile_dict
from smvgen.reports.terminal import WIDTH, paragraphs, printable
from smvgen.stability import Resamples
from smvgen.structure import Evidence, Kind
from smvgen.traces.history import Name

KINDS = {
    Kind.NATURAL: "one whole group, set apart from the rest",
    Kind.MIXED: "holds more than one group",
    Kind.PART: "shares a group with other clusters",
    Kind.UNCLEAR: "the data does not show",
}
_ROWS_SHOWN = 40


@dataclass(frozen=True, eq=False)
class Cluster:
    """What a check did not measure is None."""

    name: Name
    size: int
    trust: float | None
    kind: Kind | None
    stability: float | None
    profile: Profile = field(repr=False)
    measures: Mapping[str, float] | None = field(repr=False)
    """What the trust rests on."""

    @property
    def rule(self) -> str | None:
        """A short condition on the user's columns that picks out most of its objects."""
        return self.profile.rule.text if self.profile.rule else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "size": self.size,
            "trust": self.trust,
            "kind": self.kind and self.kind.value,
            "stability": self.stability,
            "measures": self.measures and dict(self.measures),
            **profile_dict(self.profile),
        }


def clusters_of(
    profiles: Sequence[Profile], evidence: Evidence | None, resamples: Resamples | None
) -> tuple[Cluster, ...]:
    judged = {cluster.name: cluster for cluster in evidence.clusters} if evidence else {}
    means = zip(resamples.names, resamples.stability.tolist(), strict=True) if resamples else ()
    stability = {name: mean for name, mean in means if not math.isnan(mean)}

    def cluster(profile: Profile) -> Cluster:
        found = judged.get(profile.name)
        return Cluster(
            name=profile.name,
            size=profile.size,
            trust=found.trust if found else None,
            kind=found.kind if found else None,
            stability=stability.get(profile.name),
            profile=profile,
            measures=found.measures if found else None,
        )

    return tuple(map(cluster, profiles))


def cluster_table(clusters: Sequence[Cluster]) -> list[str]:
    """Of many clusters, the largest."""
    largest = set(sorted(clusters, key=lambda cluster: -cluster.size)[:_ROWS_SHOWN])
    shown = [cluster for cluster in clusters if cluster in largest]
    columns = {
        "cluster": [printable(str(cluster.name)) for cluster in shown],
        "size": [f"{cluster.size:,}" for cluster in shown],
        "trust": [score(cluster.trust) for cluster in shown],
        "kind": [cluster.kind or "-" for cluster in shown],
        "stability": [score(cluster.stability) for cluster in shown],
    }
    padded = [
        [cell.rjust(width) if title == "size" else cell.ljust(width) for cell in (title, *cells)]
        for title, cells in columns.items()
        if set(cells) - {"-"} or title == "cluster"
        for width in [max(map(len, (title, *cells)))]
    ]
    lines = []
    for *cells, what in zip(*padded, ["what it is", *map(_described, shown)], strict=True):
        start = "  ".join(cells) + "  "
        fits = len(start) < WIDTH / 2
        lines += paragraphs([what], bullet=start) if fits else [f"  {start}{printable(what)}"]
    more = len(clusters) - len(shown)
    lines += paragraphs([f"And {counted(more, 'smaller cluster')}: see --json."] * (more > 0))
    return lines if clusters else []


def legend(clusters: Sequence[Cluster]) -> list[str]:
    meanings = {
        "trust": "the chance that it is one whole group",
        "stability": "how well it comes back",
    }
    measured = [name for name in meanings if any(getattr(c, name) is not None for c in clusters)]
    return [f"({'; '.join(f'{name}: {meanings[name]}' for name in measured)})"] * bool(measured)


def _described(cluster: Cluster) -> str:
    rule = cluster.profile.rule
    if rule is None:
        return f"like {', '.join(cluster.profile.typical_ids[:3])}"
    return f"{'roughly ' * (min(rule.precision, rule.recall) < 0.8)}{rule.text}"
