"""The search, on the structure check's own sample, for a partition that deserves more trust."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from smvgen.arrays import NOISE, Rows
from smvgen.geometry.graph import SMALLEST_GROUP
from smvgen.geometry.hierarchy import renumbered
from smvgen.geometry.survey import FLAT, Survey
from smvgen.repairing.proposals import Proposals
from smvgen.structure import opinions
from smvgen.structure.judgement import Judgement
from smvgen.structure.trust import LIKELY, Kind
from smvgen.traces.clusters import compacted

LEAST_GAIN = 0.02
"""In worth, if no cluster is kept. A repair of fewer objects need gain only their share of it."""
# The numbers of groups that are tried first, as multiples of the run's own.
LADDER = (1, 0.5, 1.5, 0.25)


class _Caution(NamedTuple):
    price_of_joining: float
    """Two coarse groups nearly always look sound, so joining what the run told apart has a price.
    It is paid in full if no pair of objects in a new cluster was together before."""
    most_contact: float
    """Any cloud has narrow places by chance, and a search would find them. So borders need gaps."""


# In up to three dimensions every gap shows, and chance necks abound: a border with no gap is cheap.
_USUAL, _IN_FLAT_DATA = _Caution(0.62, 0.65), _Caution(0.25, 0.5)


@dataclass
class _Best:
    proposals: Proposals
    most_clusters: int | None
    merit: float
    """What the next proposal must beat."""
    labels: Rows | None = None
    merits: dict[bytes, float] = field(default_factory=dict)

    def weigh(self, labels: Rows) -> float:
        key = renumbered(labels + 1).tobytes()
        if key not in self.merits:
            self.merits[key] = merit = self._merit_of(compacted(labels)[0])
            if merit > self.merit:
                self.merit, self.labels = merit, labels
        return self.merits[key]

    def _merit_of(self, labels: Rows) -> float:
        judged = self.proposals.judged
        if labels.max() >= (self.most_clusters or np.inf):
            return -np.inf
        price = (
            0
            if is_over_cap(judged, self.most_clusters)
            else price_of(judged.survey, judged.labels, labels)
        )
        if worth(1) - price <= self.merit:
            return -np.inf
        proposed = Judgement.of_sample(judged.survey, labels)
        follows_gaps = (
            proposed.measures.contact @ proposed.shares < _caution(judged.survey).most_contact
        )
        return worth(proposed.trust) - price - (not follows_gaps)


def better_partition(proposals: Proposals, most_clusters: int | None = None) -> Rows | None:
    """Labels for the sample, or None if no proposal gains enough."""
    judged = proposals.judged
    free_share = 1 - judged.shares[proposals.kept].sum()
    best = _Best(proposals, most_clusters, worth(judged.trust) + LEAST_GAIN * free_share)
    own = opinions.sizeable_count(judged.labels)
    most = min(most_clusters or len(judged.labels), len(judged.labels) // SMALLEST_GROUP)
    best.weigh(proposals.natural())
    if judged.survey.graph.points.shape[1] == 1:  # on a line, the graph breaks at any chance gap
        return best.labels
    if len(judged.sizes) > 1:
        best.weigh(proposals.by_merging(min(own, most)))
    if _is_cut_too_finely(judged):
        most = min(most, max(own, 2))
    merits: dict[int, float] = {}
    counts = [round(own * factor) for factor in LADDER] if most > 1 else []
    while counts := sorted({min(max(count, 2), most) for count in counts} - merits.keys()):
        merits |= {count: best.weigh(proposals.by_links(count)) for count in counts}
        counts = _around_the_best(merits, own)
    return best.labels


def _is_cut_too_finely(judged: Judgement) -> bool:
    """Then more clusters are not tried."""
    kinds = np.array(judged.kinds)
    parts, mixed = (judged.shares[kinds == kind].sum() for kind in (Kind.PART, Kind.MIXED))
    return bool(parts > mixed + judged.lost.mean())


def worth(trust: float) -> float:
    """Once a partition is likely to be right, more trust in it counts half."""
    return trust - max(trust - LIKELY, 0) / 2


def is_over_cap(judged: Judgement, most_clusters: int | None) -> bool:
    return most_clusters is not None and len(judged.sizes) > most_clusters


def price_of(survey: Survey, before: Rows, after: Rows) -> float:
    """By the share of the pairs within the new clusters that were in two clusters before."""
    clustered = (before != NOISE) & (after != NOISE)
    if not clustered.any():
        return 0.0
    shared = opinions.overlaps(before[clustered], after[clustered], before.max() + 1)
    newly_together = 1 - (shared**2).sum() / (shared.sum(axis=0) ** 2).sum()
    return _caution(survey).price_of_joining * float(newly_together)


def _caution(survey: Survey) -> _Caution:
    return _IN_FLAT_DATA if survey.graph.points.shape[1] <= FLAT else _USUAL


def _around_the_best(merits: dict[int, float], own: int) -> list[int]:
    """Halfway to the counts that were tried on each side, until those are within a tenth."""
    top = max(merits, key=lambda count: (merits[count], -abs(count - own)))
    below = max((count for count in merits if count < top), default=top // 2)
    above = min((count for count in merits if count > top), default=2 * top)
    if merits[top] <= 0 and top > 2 * own:
        return []
    return [(top + other) // 2 for other in (below, above) if abs(other - top) > max(top / 10, 1)]
