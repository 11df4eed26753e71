"""Which objects are looked at: one sample of all, and close-ups of clusters that it misses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smvgen.arrays import Codes, Flags, Floats, Rows
from smvgen.geometry.blocks import chunks
from smvgen.geometry.centres import cluster_means
from smvgen.geometry.embedding import embed
from smvgen.geometry.graph import SMALLEST_GROUP
from smvgen.geometry.hierarchy import members
from smvgen.geometry.population import Population
from smvgen.geometry.space import Space
from smvgen.geometry.survey import Survey, draw, sample_size

ENOUGH = 2 * SMALLEST_GROUP
"""Sampled objects that show a cluster."""
CLOSE_UP_MEMBERS, CLOSE_UP_OTHERS = 30, 90
CLUSTERS_A_CLOSE_UP, CLOSE_UPS = 50, 6


@dataclass(frozen=True, eq=False)
class Sampler:
    space: Space
    clusters: Rows
    """For all objects: from 0 with none unused, or NOISE."""
    population: Population

    @classmethod
    def of(cls, space: Space, clusters: Rows, weights: Floats | None) -> "Sampler":
        if weights is not None:
            weights = abs(weights)
            if not np.array_equal(weights, np.rint(weights)):
                weights = np.ceil(weights / np.median(weights[weights > 0]))
        codes: Codes = clusters.astype(np.int32)
        return cls(space, clusters, Population.of(space, codes, weights, merge=True))

    @cached_property
    def drawn(self) -> Rows:
        return draw(self.population, sample_size(self.space))

    @property
    def is_whole(self) -> bool:
        return len(self.drawn) == int(self.population.counts.sum())

    @cached_property
    def coordinates(self) -> Floats:
        """Of all objects."""
        key = "coordinates", self.drawn.tobytes()
        return self.space.shared(key, lambda: embed(self.space, self.drawn))

    @cached_property
    def radii(self) -> Floats:
        """Each object's distance from the centre of its cluster."""
        points, labels = self.coordinates, self.clusters + 1
        middles, squares = cluster_means(points, labels, labels.max() + 1), np.empty(len(points))
        for block in chunks(len(points), 2**14):
            offsets = points[block] - middles[labels[block]]
            squares[block] = np.einsum("ij,ij->i", offsets, offsets)
        return np.sqrt(squares)

    @cached_property
    def missed(self) -> Flags:
        """The clusters that the sample shows too little of."""
        sizes = self.population.sizes[:-1]
        sampled = np.bincount(self.clusters[self.drawn] + 1, minlength=len(sizes) + 1)[1:]
        sizeable = sizes >= SMALLEST_GROUP
        missed = sizeable & (sampled < np.minimum(sizes, ENOUGH))
        if sizes[missed].sum() > sizes.sum() / 2:
            # Among neighbours that hardly show, even a better sampled cluster is misjudged.
            missed = sizeable & (sampled < np.minimum(sizes, CLOSE_UP_MEMBERS))
        return np.asarray(missed)

    def overview(self) -> Survey:
        """The sample, with a few objects of the rare clusters and remote groups that it lacks."""
        pieces = [self.drawn]
        if not self.is_whole:
            rare = np.flatnonzero(self.missed)
            # Too many would change the density of the sample.
            if len(rare) <= CLUSTERS_A_CLOSE_UP:
                pieces += [draw(self.population, ENOUGH, self._entries[c]) for c in rare]
            pieces += self._remote_groups()
        added = np.concatenate(pieces)[len(self.drawn) :]
        rows = np.append(self.drawn, added[~np.isin(added, self.drawn)])
        return Survey.of(self.space, rows, self.clusters)

    def close_ups(self) -> Iterator[tuple[Rows, Survey]]:
        """Missed clusters, evenly spread over their sizes if there are too many, with a survey."""
        missed = np.flatnonzero(self.missed)
        first_entries = [self._entries[cluster][0] for cluster in missed]
        missed = missed[np.lexsort((first_entries, self.population.sizes[missed]))]
        chosen = missed[:: -(-len(missed) // (CLOSE_UPS * CLUSTERS_A_CLOSE_UP)) or 1]
        lots = np.random.default_rng(0).random(len(self.population.rows) if len(chosen) else 0)
        for batch in chunks(len(chosen), CLUSTERS_A_CLOSE_UP):
            entries = np.unique(np.concatenate([self._around(c, lots) for c in chosen[batch]]))
            copies = np.minimum(self.population.counts[entries], CLOSE_UP_MEMBERS)
            rows = np.repeat(self.population.rows[entries], copies)
            yield chosen[batch], Survey.of(self.space, rows, self.clusters)

    @cached_property
    def _entries(self) -> list[Rows]:
        """Each cluster's places in the population."""
        places = members(self.population.clusters + 1)[1:]
        return places + [np.empty(0, np.intp)] * (self.population.n_clusters - len(places))

    def _around(self, cluster: int, lots: Floats) -> Rows:
        """Its members and its nearest others, all at one rate, so that no gap is made or hidden."""
        population, own = self.population, self._entries[cluster]
        rate = np.sort(lots[own])[:CLOSE_UP_MEMBERS][-1] if len(own) > CLOSE_UP_MEMBERS else 1
        own = own[lots[own] <= rate]
        others = np.flatnonzero((lots <= rate) & (population.clusters != cluster))
        middle = self.coordinates[population.rows[own]].mean(axis=0)
        offsets = self.coordinates[population.rows[others]] - middle
        order = np.argpartition((offsets**2).sum(axis=1), min(CLOSE_UP_OTHERS, len(others) - 1))
        return np.append(own, others[order[:CLOSE_UP_OTHERS]])

    def _remote_groups(self) -> Iterator[Rows]:
        """In each cluster, objects that are twice as far from its centre as all the others."""
        for entries in filter(len, self._entries):
            rows = self.population.rows[entries]
            # The sample shows any group that is larger than this.
            most = min(len(rows) // 2, 3 * ENOUGH * len(self.population.rows) // len(self.drawn))
            outer = rows[np.argsort(-self.radii[rows], kind="stable")[: most + 1]]
            jumps = np.flatnonzero(self.radii[outer[:-1]] > 2 * self.radii[outer[1:]]) + 1
            if len(jumps) and jumps[-1] >= ENOUGH:
                yield outer[: jumps[-1]][:: jumps[-1] // (2 * CLOSE_UP_MEMBERS) + 1]
