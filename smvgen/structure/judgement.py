"""From labels to trust, kinds and the faults that decide the structure verdict."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smvgen.arrays import NOISE, Flags, Floats, Rows
from smvgen.geometry.blas import one_blas_thread
from smvgen.geometry.graph import SMALLEST_GROUP
from smvgen.geometry.space import Space
from smvgen.geometry.survey import STRAY_SPACING, Survey
from smvgen.structure import trust as scale
from smvgen.structure.evidence import MERGE, NO_GAPS, NOISY, SPLIT, TRIVIAL, Rule
from smvgen.structure.measures import Measures
from smvgen.structure.sampling import Sampler
from smvgen.structure.trust import Kind

MUCH_NOISE = 0.1


@dataclass(frozen=True, eq=False)
class Judgement:
    """Arrays have an entry for each cluster, but for `labels`."""

    survey: Survey
    labels: Rows
    """Of the survey's rows."""
    sizes: Floats
    noise: float
    """How many objects are in no cluster."""
    measures: Measures
    unseen: Flags
    """Among very many small clusters, those that were not looked at."""

    @classmethod
    def of_sample(cls, survey: Survey, labels: Rows) -> "Judgement":
        """As if the sample were all the data. `labels` leave no number unused."""
        sizes = np.bincount(labels + 1).astype(float)
        all_seen = np.zeros(len(sizes) - 1, bool)
        measures = _measured(survey, labels, ~all_seen)
        return cls(survey, labels, sizes[1:], sizes[0], measures, all_seen)

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.sizes / (self.sizes.sum() + self.noise))

    @cached_property
    def cluster_trust(self) -> Floats:
        trust = scale.of_clusters(self.measures, self.shares)
        if self.unseen.any():
            # The clusters that were looked at closely are a fair sample of these.
            alike = ~self.unseen & (self.sizes <= self.sizes[self.unseen].max())
            trust[self.unseen] = trust[alike & self._is_real].mean()
        return np.where(self._is_real & (self._is_real.sum() > 1), trust, 0)

    @cached_property
    def kinds(self) -> list[Kind]:
        found = scale.kinds(self.measures, self.cluster_trust)
        shown = ~self.unseen & self._is_real & (self._is_real.sum() > 1)
        return [
            kind if sure or (kind is Kind.MIXED and not unseen) else Kind.UNCLEAR
            for kind, sure, unseen in zip(found, shown, self.unseen, strict=True)
        ]

    @cached_property
    def trust(self) -> float:
        if self.is_trivial:
            return 0.0
        return scale.of_partition(self.cluster_trust, self.shares, float(self.lost.mean()))

    @cached_property
    def sparseness(self) -> Floats:
        """Each sampled object's spacing, over the usual one among the clustered objects."""
        clustered, spacing = self.labels != NOISE, self.survey.graph.spacing
        return np.asarray(spacing / np.median(spacing[clustered] if clustered.any() else spacing))

    @cached_property
    def lost(self) -> Flags:
        """The sampled objects that are noise although they lie in a crowd."""
        return np.asarray((self.labels == NOISE) & (self.sparseness < STRAY_SPACING))

    @property
    def is_trivial(self) -> bool:
        return bool(
            self._is_real.sum() < 2 or self.sizes[self._is_real].sum() < self.sizes.sum() / 2
        )

    @property
    def is_one_cloud(self) -> bool:
        """The survey shows no clear gap, and the run no natural cluster."""
        return bool(self.survey.real_groups.max() == 0 and Kind.NATURAL not in self.kinds)

    @cached_property
    def faults(self) -> frozenset[Rule]:
        """The rules that the partition breaks. With none it is valid, unless its trust is low."""
        doubted, measures = self.trust < scale.UNLIKELY, self.measures
        parted = (measures.cohesion < scale.PARTED) & (self.cluster_trust < scale.TRUSTED)
        parts = np.array([kind is Kind.PART for kind in self.kinds], bool)
        plain_parts = parts & (self.cluster_trust < 1 - scale.TRUSTED)
        broken = {
            TRIVIAL: self.is_trivial,
            NOISY: self.shares.sum() < 1 / 2 or (doubted and self.lost.mean() > MUCH_NOISE),
            NO_GAPS: self._is_real.sum() < 2 or (doubted and self.is_one_cloud),
            SPLIT: (parted | (measures.broken > 0))[~self.unseen].any()
            or (self.trust < scale.LIKELY and Kind.MIXED in self.kinds),
            MERGE: (doubted and parts.any()) or (self.trust < scale.LIKELY and plain_parts.any()),
        }
        return frozenset(rule for rule, found in broken.items() if found)

    @property
    def is_weak(self) -> bool:
        natural = np.array([kind is Kind.NATURAL for kind in self.kinds], bool)
        mostly_natural = self.sizes[natural].sum() >= self.sizes[~self.unseen].sum() / 2
        return not self.faults and not (self.trust >= scale.LIKELY and mostly_natural)

    @property
    def is_valid(self) -> bool:
        return not self.faults and not self.is_weak

    @property
    def _smallest(self) -> int:
        return min(SMALLEST_GROUP, max(len(self.labels) // 6, 2))

    @cached_property
    def _is_real(self) -> Flags:
        """Smaller clusters are specks, of which nothing can be shown."""
        return np.asarray(self.sizes >= self._smallest)


@one_blas_thread()
def judge(space: Space, clusters: Rows, weights: Floats | None = None) -> Judgement:
    """`clusters` count from 0 with none unused, or are NOISE."""
    return judge_from(Sampler.of(space, clusters, weights))


def judge_from(sampler: Sampler) -> Judgement:
    clusters, sizes, survey = sampler.clusters, sampler.population.sizes, sampler.overview()
    labels, unseen = clusters[survey.rows], sampler.missed.copy()
    measures = _measured(survey, labels, ~unseen)
    for chosen, close_up in sampler.close_ups():
        wanted = np.isin(np.arange(len(unseen)), chosen)
        closer = _measured(close_up, clusters[close_up.rows], wanted)
        measures = measures.updated(chosen, closer, chosen)
        unseen[chosen] = False
    return Judgement(survey, labels, sizes[:-1], sizes[-1], measures, unseen)


def _measured(survey: Survey, labels: Rows, wanted: Flags) -> Measures:
    """Only clusters that the sample shows are measured, so that the cost does not grow with k."""
    k = len(wanted)
    counts = np.bincount(labels + 1, minlength=k + 1)[1:]
    shown = np.flatnonzero(counts > 1)
    # Both tables end in an entry that NOISE finds.
    short = np.full(k + 1, NOISE)
    short[shown] = np.arange(len(shown))
    found = Measures.of(survey, short[labels], wanted[shown])
    found = replace(found, neighbour=np.append(shown, NOISE)[found.neighbour])
    return Measures.blank(k).updated(shown, found, np.arange(len(shown)))
