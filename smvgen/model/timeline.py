"""A lineage -> Model: a state for each period, and propositions for each cluster and event."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from smvgen.arrays import PENDING, Flags, Floats
from smvgen.errors import SpecError
from smvgen.model.atoms import Facts
from smvgen.model.chains import Chain, assemble
from smvgen.model.model import Model, Role, Run, Spec
from smvgen.model.propositions import Truth, event, lasting
from smvgen.model.specs import built_in
from smvgen.model.subscripts import cluster_indices
from smvgen.tracking import Kind, Lineage, members

NO_DEATH, NO_FLICKER = "no_trusted_cluster_dies", "no_cluster_comes_and_goes"
"""Each is one spec for every lasting cluster, with its index added to the name."""
_HAPPENED = {
    Kind.BORN: "was born",
    Kind.DIED: "died",
    Kind.SPLIT: "took part in a split",
    Kind.MERGED: "took part in a merge",
    Kind.DRIFTED: "drifted",
}


def timeline_model(lineage: Lineage, specs: Sequence[str]) -> Model:
    periods = lineage.periods
    run = Run(tuple(_moved(lineage)), labels=tuple(period.name for period in periods))
    chain = Chain(run, _truths(lineage), _PeriodFacts(lineage))
    title = f"The clusters of {len(periods):,} period{'s' * (len(periods) > 1)}"
    checks = list(_built_in(lineage))
    identity, indices = identity_of(lineage), cluster_indices(lineage.names)
    return assemble(
        title, [chain], checks, specs, identity=identity, indices=indices, kind="timeline"
    )


def identity_of(lineage: Lineage) -> list[object]:
    return [(period.name, period.key) for period in lineage.periods]


def _truths(lineage: Lineage) -> dict[str, Truth]:
    places = {name: place for place, name in enumerate(lineage.names)}
    flags: dict[str, Flags] = {
        word: np.zeros((len(places), len(lineage.periods)), bool)
        for word in ("alive", "trusted", *Kind)
    }
    for step, period in enumerate(lineage.periods):
        for cluster in period.clusters:
            flags["alive"][places[cluster.name], step] = True
            flags["trusted"][places[cluster.name], step] = cluster.standing.trusted
        for happening in period.events:
            involved = [places[name] for name in (*happening.before, *happening.after)]
            flags[happening.kind][involved, step] = True
    truths = {
        str(kind): event(np.asarray(flags[kind].any(axis=0)), f"some cluster {words}")
        for kind, words in _HAPPENED.items()
    }
    for place, (name, index) in enumerate(cluster_indices(lineage.names).items()):
        truths[f"alive[{index}]"] = lasting(flags["alive"][place], f"cluster {name} is there")
        truths[f"trusted[{index}]"] = lasting(flags["trusted"][place], f"cluster {name} is trusted")
        for kind, words in _HAPPENED.items():
            truths[f"{kind}[{index}]"] = event(flags[kind][place], f"cluster {name} {words}")
    return truths


def _built_in(lineage: Lineage) -> Iterator[Spec]:
    for name, i in cluster_indices(lineage.names).items():
        formula = f"AG (trusted[{i}] -> AX !died[{i}])"
        meaning = f"Cluster {name} does not die while it is trusted."
        yield built_in(f"{NO_DEATH}_{i}", formula, Role.TIMELINE, meaning)
        here, gone = f"alive[{i}]", f"!alive[{i}]"
        formula = f"({here} -> AG ({gone} -> AG {gone})) & ({gone} -> AG ({here} -> AG {here}))"
        meaning = f"Cluster {name} does not come back once gone, nor go once it has come."
        yield built_in(f"{NO_FLICKER}_{i}", formula, Role.TIMELINE, meaning)


def _moved(lineage: Lineage) -> list[int]:
    return [period.turnover.moved if period.turnover else 0 for period in lineage.periods]


class _PeriodFacts(Facts):
    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.periods = lineage, lineage.periods
        self.names = {str(name): name for name in lineage.names}

    def sizes(self, cluster: str) -> Floats | None:
        if cluster not in self.names:
            return None
        sizes = ({x.name: x.size for x in period.clusters} for period in self.periods)
        return np.array([each.get(self.names[cluster], 0) for each in sizes], float)

    def clusters(self) -> list[int]:
        return [len(period.clusters) for period in self.periods]

    def moved(self) -> list[int]:
        self._require_ids("moved")
        return _moved(self.lineage)

    def cluster_of(self, id: str) -> list[int] | None:
        self._require_ids("an object's id")
        found = [members.cluster_of(period.members.unpacked(), id) for period in self.periods]
        if set(found) == {members.ABSENT}:
            return None
        return [PENDING if code == members.ABSENT else code for code in found]

    def inertia(self) -> list[float]:
        return [np.nan if period.inertia is None else period.inertia for period in self.periods]

    def partitions(self) -> Iterator[Hashable]:
        self._require_ids("repeats")
        return (members.partition_digest(period.members.unpacked()) for period in self.periods)

    def trust(self, cluster: str) -> Floats | None:
        return self._standings(cluster, "trust")

    def stability(self, cluster: str) -> Floats | None:
        return self._standings(cluster, "stability")

    def _standings(self, cluster: str, what: str) -> Floats | None:
        if cluster not in self.names:
            return None
        values = np.full(len(self.periods), np.nan)
        for step, period in enumerate(self.periods):
            for found in (x for x in period.clusters if x.name == self.names[cluster]):
                if (value := getattr(found.standing, what)) is None:
                    raise SpecError(f"The {what} of period {period.name} was not measured.")
                values[step] = value
        return values

    def _require_ids(self, what: str) -> None:
        if lacking := [period.name for period in self.periods if not period.has_ids]:
            raise SpecError(f"A spec that uses {what} needs ids, and period {lacking[0]} has none.")
