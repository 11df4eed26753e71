"""Puts the differences between a run and its repair into words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smvgen.arrays import Flags, Floats, Rows
from smvgen.geometry.gaps import contact
from smvgen.geometry.neighbours import nearest
from smvgen.geometry.steps import centres
from smvgen.structure.cautions import noise_finding
from smvgen.structure.evidence import MERGE, NO_GAPS, NOISY, SPLIT, Finding, Rule
from smvgen.structure.faults import Faults
from smvgen.structure.repair import Repair
from smvgen.structure.view import View
from smvgen.traces.history import Name

MOST_OF_A_KIND = 4
MOST_NAMED = 6
BLAMED_SHARE = 0.25
WORTH_A_WARNING = 0.01
SIZEABLE = 0.1
FEW_GROUPS = 5
SURPLUS_SHARE = 0.05
NO_DIP = 0.9


@dataclass(frozen=True, eq=False)
class Critic:
    view: View
    repair: Repair
    names: Sequence[Name]

    def no_gaps(self) -> Finding:
        largest = _largest(self.view.labels)[:MOST_NAMED]
        return Finding(
            "no_natural_gaps",
            tuple(self.names[cluster] for cluster in largest),
            {"natural_groups": 1, **self._contact_of_clusters(np.ones(len(self.view.graph), bool))},
            "This data has no natural gaps: any clusters are slices of one cloud.",
            "Another k will not help. Try other columns or another scaling, or use the "
            "clusters only as convenient segments.",
            NO_GAPS.proposition,
        )

    def findings(self, faults: Faults, fails: bool) -> list[Finding]:
        """The faults that fail the run, if it fails, and then warnings. Each the largest first."""

        def blame(share: float, rule: Rule) -> str | None:
            blamed = fails and share >= BLAMED_SHARE * (1 - faults.agreement)
            return rule.proposition if blamed else None

        split, merge = blame(faults.split.sum(), SPLIT), blame(faults.merge.sum(), MERGE)
        weighed = [
            *self._worst(faults.split, split, self._split),
            *self._worst(faults.merge, merge, self._merge),
        ]
        if (noisy := blame(faults.noise, NOISY)) or faults.noise >= 5 * WORTH_A_WARNING:
            noise, objects = int((self.view.clusters < 0).sum()), len(self.view.clusters)
            message = f"{noise / objects:.0%} of the objects are noise, many inside natural groups."
            weighed.append((faults.noise, noise_finding(noise, objects, message, noisy)))
        weighed.sort(key=lambda entry: (entry[1].proposition is None, -entry[0]))
        return [finding for _, finding in weighed] + list(self._caveats())

    def has_surplus(self, faults: Faults) -> bool:
        """Among a few groups, people act on each, so a cluster that is a mere slice fails."""
        if len(faults.merge) > FEW_GROUPS or faults.split.sum() + faults.noise >= WORTH_A_WARNING:
            return False
        cut = self._contact_of_clusters(self.repair.groups == faults.merge.argmax())
        return bool(faults.merge.max() >= SURPLUS_SHARE and cut.get("contact", 0) >= NO_DIP)

    def _worst(
        self,
        shares: Floats,
        proposition: str | None,
        describe: Callable[[int, float, str | None], Finding | None],
    ) -> Iterator[tuple[float, Finding]]:
        least = shares.max(initial=0) / 5 if proposition else WORTH_A_WARNING
        for place in np.argsort(-shares, kind="stable")[:MOST_OF_A_KIND].tolist():
            share = float(shares[place])
            if share >= least and (finding := describe(place, round(share, 3), proposition)):
                yield share, finding

    def _split(self, cluster: int, share: float, proposition: str | None) -> Finding | None:
        parts = np.where(self.view.labels == cluster, self.repair.groups, -1)
        sizeable = _sizeable(parts)
        if len(sizeable) < 2 and not proposition:
            return None
        first, second = (np.flatnonzero(parts == part) for part in _largest(parts)[:2])
        sizes = [round(len(rows) * self.view.weight) for rows in (first, second)]
        count, name = max(len(sizeable), 2), self.names[cluster]
        about = "about " if self.view.weight > 1 else ""
        return Finding(
            "should_split",
            (name,),
            {
                "parts": count,
                "largest_part": sizes[0],
                "second_part": sizes[1],
                **self._contact(first, second),
                "share_of_pairs": share,
            },
            f"Cluster {name} spans {count} natural groups, with {about}{sizes[0]:,} objects in "
            f"one and {sizes[1]:,} in another.",
            self._advice,
            proposition,
        )

    def _merge(self, group: int, share: float, proposition: str | None) -> Finding | None:
        inside = self.repair.groups == group
        parts = np.where(inside, self.view.labels, -1)
        count = len(_sizeable(parts))
        if count < 2 and not proposition:
            return None
        named = sorted(_largest(parts)[: min(max(count, 2), MOST_NAMED)])
        names = tuple(self.names[cluster] for cluster in named)
        more = [f"{count - len(names):,} more"] * (count > len(names))
        return Finding(
            "should_merge",
            names,
            {"parts": max(count, 2), **self._contact_of_clusters(inside), "share_of_pairs": share},
            f"Clusters {_listed([*names, *more])} have no gap between them.",
            self._advice,
            proposition,
        )

    def _caveats(self) -> Iterator[Finding]:
        if self.repair.doubtful:
            names = tuple(self.names[cluster] for cluster in sorted(self.repair.doubtful))
            yield Finding(
                "touching_clusters",
                names,
                self._contact_of_clusters(np.isin(self.view.labels, self.repair.doubtful)),
                f"Clusters {_listed(names)} touch, and are too small to show whether they are "
                "one group or two.",
                "Treat the objects near their border as uncertain.",
                None,
            )
        if self.view.is_partial:
            seen = len(np.unique(self.view.labels))
            yield Finding(
                "judged_in_part",
                (),
                {"clusters": len(self.names), "judged": seen},
                f"Gaps were sought among only {seen} neighbouring clusters of {len(self.names):,}.",
                "To judge other clusters, check their objects alone.",
                None,
            )

    def _contact_of_clusters(self, among: Flags) -> dict[str, float]:
        """Of the largest cluster among these points with the one that it is most linked to."""
        labels = np.where(among, self.view.labels, -1)
        if not (largest := _largest(labels)):
            return {}
        first = np.flatnonzero(labels == largest[0])
        linked = labels[self.view.graph.links[first]]
        if not (rivals := _largest(linked[linked != largest[0]])):
            return {}
        return self._contact(first, np.flatnonzero(labels == rivals[0]))

    def _contact(self, first: Rows, second: Rows) -> dict[str, float]:
        return {"contact": round(contact(self.view.graph, first, second).level, 2)}

    @cached_property
    def _advice(self) -> str:
        groups, points = self.repair.groups, self.view.graph.points
        if self.view.is_partial:
            fewer = groups.max() + 1 < len(np.unique(self.view.labels))
            return f"Try {'fewer' if fewer else 'more'} clusters."
        sizeable = _sizeable(groups, SIZEABLE / 4)
        k, kept = max(len(sizeable), 2), np.isin(groups, sizeable)
        by_centre = nearest(centres(points, groups)[sizeable], points[kept])
        if (np.array(sizeable)[by_centre] == groups[kept]).mean() < 0.9:
            return f"The {k} natural groups are not round: try DBSCAN or single linkage."
        if k == len(self.names):
            return f"Keep k = {k}, and try more restarts or another algorithm."
        return f"Try k = {k}."


def _largest(labels: Rows) -> list[int]:
    """The labels in use, but for negative ones, the commonest first."""
    counts = np.bincount(labels[labels >= 0])
    return list(np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist())


def _sizeable(labels: Rows, share: float = SIZEABLE) -> list[int]:
    """The labels that are not dwarfed by the commonest."""
    counts = np.bincount(labels[labels >= 0])
    return list(np.flatnonzero(counts >= share * counts.max()).tolist())


def _listed(names: Sequence[Name]) -> str:
    return f"{', '.join(map(str, names[:-1]))} and {names[-1]}"
